use std::fmt::Write;

use gamewarden_op::{Budget, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Bench,
    bench::Look,
    capture::{self, Capture, Origin},
    wanted::Wanted,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Only entries with this in their path or value.
    #[serde(default)]
    query: String,
    /// The most to return.
    #[serde(default = "super::default::<2000>")]
    #[schemars(range(min = 1, max = 20000))]
    max_entries: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    origin: Origin,
    entry_count: usize,
    truncated_index: bool,
    entries: Vec<Entry>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct InspectGameSnapshot;

impl Look for InspectGameSnapshot {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "inspect_game_snapshot",
        title: "Search the game snapshot",
        description: "The paths in the last game snapshot, with their kinds and values.",
        command: "snapshot inspect",
        positional: Some("query"),
        count: Some("max_entries"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let (capture, query) = (Capture::open(bench)?, Wanted::new(&input.query)?);
        let (window, mut budget) =
            (Window::new(input.cursor.as_deref(), input.max_entries)?, Budget::new(Budget::TOOL - 300));
        let (mut entry_count, mut entries, mut is_full) = (0, Vec::new(), false);
        Search { query, path: String::new(), plain: String::new() }.walk(
            capture.sections(),
            false,
            &mut |path, value| {
                if !is_full && (window.start..window.end()).contains(&entry_count) {
                    let entry = entry(path, value);
                    is_full = !budget.spend(&entry) && !entries.is_empty();
                    entries.extend((!is_full).then_some(entry));
                }
                entry_count += 1;
            },
        );
        let next_cursor = window.next_cursor(entries.len(), entry_count);
        Ok(Output {
            origin: capture.origin(),
            entry_count,
            truncated_index: next_cursor.is_some(),
            entries,
            next_cursor,
        })
    }
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    path: String,
    kind: &'static str,
    value: String,
}

fn entry(path: &str, value: &Value) -> Entry {
    let count = || format!("{} entries", capture::size(value));
    let (kind, value) = match value {
        Value::Object(_) => ("object", count()),
        Value::Array(_) => ("array", count()),
        Value::String(plain) => ("string", text::clip(plain, 160).into()),
        Value::Number(_) => ("number", value.to_string()),
        Value::Bool(_) => ("boolean", value.to_string()),
        Value::Null => ("null", value.to_string()),
    };
    Entry { path: path.into(), kind, value }
}

struct Search {
    query: Wanted,
    path: String,
    /// A number or a word as text, kept so that no value allocates.
    plain: String,
}

impl Search {
    /// Visits what matches. Below a path that matches, all does.
    fn walk(&mut self, value: &Value, matches: bool, visit: &mut impl FnMut(&str, &Value)) {
        let length = self.path.len();
        let fields = value.as_object().into_iter().flatten().map(|(key, it)| (Some(key), it));
        for (at, (key, inner)) in fields.chain(value.as_array().into_iter().flatten().map(|it| (None, it))).enumerate()
        {
            match key {
                Some(key) => self.path.extend([if length == 0 { "" } else { "." }, key]),
                None => _ = write!(self.path, "[{at}]"),
            }
            let matches = matches || self.query.is_in(&self.path);
            if matches || self.is_in_value(inner) {
                visit(&self.path, inner);
            }
            self.walk(inner, matches, visit);
            self.path.truncate(length);
        }
    }

    fn is_in_value(&mut self, value: &Value) -> bool {
        match value {
            Value::Object(_) | Value::Array(_) => false,
            Value::String(text) => self.query.is_in(text),
            _ => {
                self.plain.clear();
                _ = write!(self.plain, "{value}");
                self.query.is_in(&self.plain)
            }
        }
    }
}
