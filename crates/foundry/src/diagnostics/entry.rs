use gamewarden_op::{Budget, Error, Result, text};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Log;
use crate::Settings;

const LONGEST_MESSAGE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub time: Option<Timestamp>,
    pub level: Level,
    pub message: String,
    pub stack: String,
}

impl Entry {
    pub fn read(json: &gamewarden_op::Json<'_>, zone: &TimeZone) -> Option<Self> {
        let level = match json.text("level").to_lowercase().as_str() {
            "error" => Level::Error,
            "warn" | "warning" => Level::Warn,
            "debug" | "log" | "verbose" => Level::Debug,
            _ => Level::Info,
        };
        let time = Self::time(json.text("timestamp"), zone)
            .or_else(|| Timestamp::from_millisecond(json.number("timestamp")? as i64).ok());
        Some(Self {
            time,
            level,
            message: json.first_text(&["message", "stack"])?.into(),
            stack: json.text("stack").into(),
        })
    }

    /// One with no offset is in `zone`.
    pub fn time(text: &str, zone: &TimeZone) -> Option<Timestamp> {
        let local = || zone.to_timestamp(text.parse::<DateTime>().ok()?).ok();
        if text.len() <= "2027-01-31 18:00:00".len() && !text.ends_with(['Z', 'z']) {
            local()
        } else {
            text.parse().ok().or_else(local)
        }
    }

    /// Foundry logs session ids, and modules log their keys. Both are long runs of letters and digits.
    pub(super) fn hide_secrets(&mut self, settings: &Settings) {
        let is_token = |word: &&str| {
            word.len() >= 24 && word.bytes().any(|it| it.is_ascii_digit()) && word.matches('-').count() * 5 < word.len()
        };
        for words in [&mut self.message, &mut self.stack] {
            *words = settings.without_secrets(words);
            if words.split(is_between_words).any(|word| is_token(&word)) {
                let hidden = |piece: &str| {
                    let word = piece.trim_end_matches(is_between_words);
                    [if is_token(&word) { "[redacted]" } else { word }, &piece[word.len()..]].concat()
                };
                *words = words.split_inclusive(is_between_words).map(hidden).collect();
            }
        }
    }
}

fn is_between_words(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && letter != '-'
}

/// The answer of a tool that lists entries.
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    source: &'static str,
    /// How many match.
    total: usize,
    /// The latest, oldest first.
    logs: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    time: String,
    level: Level,
    text: String,
}

pub fn shown_time(time: Option<Timestamp>) -> String {
    time.map_or("unknown".into(), |time| format!("{time:.0}"))
}

impl Log {
    pub fn list(&self, level: Option<Level>, limit: usize, matches: impl Fn(&Entry) -> bool) -> Listed {
        let found: Vec<_> =
            self.entries.iter().filter(|it| level.is_none_or(|level| level == it.level) && matches(it)).collect();
        let row = |it: &&Entry| Row {
            time: shown_time(it.time),
            level: it.level,
            text: text::one_line(&text::clip(&it.message, LONGEST_MESSAGE)),
        };
        let mut logs = Budget::new(Budget::TOOL).take(found.iter().rev().take(limit).map(row));
        logs.reverse();
        Listed { source: self.source, total: found.len(), logs }
    }

    /// A caller's ISO time, which is in UTC unless it says otherwise.
    pub fn since(text: Option<&str>) -> Result<Option<Timestamp>> {
        let unreadable = || Error::invalid("`since` is not a time.").hint("Write it like 2027-01-31T18:00:00Z.");
        text.map(|text| Entry::time(text, &TimeZone::UTC).ok_or_else(unreadable)).transpose()
    }
}
