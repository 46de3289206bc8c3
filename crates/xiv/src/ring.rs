//! The latest chat lines and events of one game client.

use std::collections::VecDeque;

use gamewarden_op::{Budget, Code, Context, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::refusal;

pub const EVENT_TYPES: [&str; 8] = [
    "territory.changed",
    "target.changed",
    "cast.changed",
    "condition.changed",
    "party.changed",
    "inventory.changed",
    "action.accepted",
    "action.rejected",
];

/// The plugin numbers them by the machine's clock, so a cursor holds across hubs and reloads.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Entry<T> {
    pub cursor: u64,
    #[serde(flatten)]
    pub content: T,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    timestamp_utc: String,
    pub r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    correlation_id: Option<String>,
    data_json: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChatLine {
    pub timestamp: String,
    pub r#type: u32,
    pub channel_name: String,
    sender_name: String,
    message: String,
    pub source_kind: String,
    target_kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch<T> {
    pub entries: Vec<Entry<T>>,
    /// The last cursor that the plugin no longer has.
    pub evicted_through: u64,
}

pub struct Ring<T> {
    entries: VecDeque<Entry<T>>,
    pub capacity: usize,
    pub newest: u64,
    pub dropped: u64,
    dropped_through: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<Row> {
    pub entries: Vec<Row>,
    pub total_filtered_count: usize,
    pub next_cursor: u64,
    oldest_cursor: u64,
    dropped_count: u64,
    truncated: bool,
}

impl<T> Ring<T> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: VecDeque::new(), capacity, newest: 0, dropped: 0, dropped_through: 0 }
    }

    pub fn buffered(&self) -> usize {
        self.entries.len()
    }

    /// A plugin that reconnects sends again what it has, and what is known already is left out.
    pub fn add(&mut self, batch: Batch<T>, is_kept: impl Fn(&T) -> bool) {
        if batch.evicted_through > self.newest {
            self.dropped_through = batch.evicted_through;
        }
        for entry in batch.entries {
            if entry.cursor > self.newest {
                self.newest = entry.cursor;
                self.entries.extend(is_kept(&entry.content).then_some(entry));
            }
        }
        self.trim();
    }

    pub fn trim(&mut self) {
        for gone in self.entries.drain(..self.entries.len().saturating_sub(self.capacity)) {
            (self.dropped, self.dropped_through) = (self.dropped + 1, self.dropped_through.max(gone.cursor));
        }
    }

    /// The first that follow `after`, or without it the last. Both come oldest first.
    pub fn page<Row: Serialize>(
        &self,
        cx: &Context,
        after: Option<u64>,
        limit: usize,
        is_wanted: impl Fn(&T) -> bool,
        row: impl Fn(&Entry<T>) -> Row,
    ) -> Page<Row> {
        let from = match after {
            Some(after) if after > self.newest => {
                cx.mark_incomplete("The cursor is from another run of the game, so this starts over.");
                0
            }
            Some(after) if after != 0 && after < self.dropped_through => {
                cx.mark_incomplete("Entries after the cursor have been dropped.");
                after
            }
            other => other.unwrap_or(0),
        };
        let later = self.entries.range(self.entries.partition_point(|it| it.cursor <= from)..);
        let mut matching: Vec<_> = later.filter(|it| is_wanted(&it.content)).collect();
        if after.is_none() {
            matching.reverse();
        }
        let mut entries = Budget::new(Budget::TOOL).take(matching.iter().take(limit).map(|it| row(it)));
        let truncated = entries.len() < matching.len();
        let next_cursor = if truncated && after.is_some() { matching[entries.len() - 1].cursor } else { self.newest };
        if after.is_none() {
            entries.reverse();
        }
        let oldest_cursor = self.entries.front().map_or(0, |it| it.cursor);
        Page {
            entries,
            total_filtered_count: matching.len(),
            next_cursor,
            oldest_cursor,
            dropped_count: self.dropped,
            truncated,
        }
    }
}

/// The known spellings of `given`. A name that is unknown is an error, or it would filter everything out unnoticed.
pub fn spell<'a>(given: &[String], known: impl Iterator<Item = &'a str> + Clone, what: &str) -> Result<Vec<String>> {
    let find = |name: &String| {
        known.clone().find(|it| it.eq_ignore_ascii_case(name.trim())).map(Into::into).ok_or_else(|| {
            let hint = text::nearest(name, known.clone()).map(|nearest| format!("Did you mean {nearest}?"));
            refusal(
                Code::InvalidArguments,
                &format!("invalid_{what}"),
                format!("There is no {what} {}", text::quote(name)),
            )
            .hint(hint.unwrap_or_else(|| format!("Choose from {}.", Vec::from_iter(known.clone()).join(", "))))
        })
    };
    given.iter().map(find).collect()
}
