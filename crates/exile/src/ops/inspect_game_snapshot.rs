use gamewarden_op::{Budget, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Bench,
    bench::Look,
    capture::{self, Capture, Origin},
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
        let (capture, query) = (Capture::open(bench)?, input.query.trim().to_lowercase());
        let (window, mut budget) =
            (Window::new(input.cursor.as_deref(), input.max_entries)?, Budget::new(Budget::TOOL - 300));
        let (mut entry_count, mut entries, mut is_full) = (0, Vec::new(), false);
        walk(capture.sections(), &mut String::new(), &mut |path, value| {
            let plain = match value {
                Value::String(text) => text.clone(),
                Value::Object(_) | Value::Array(_) => String::new(),
                other => other.to_string(),
            };
            if !path.to_lowercase().contains(&query) && !plain.to_lowercase().contains(&query) {
                return;
            }
            if !is_full && (window.start..window.end()).contains(&entry_count) {
                let entry = entry(path, value, &plain);
                is_full = !budget.spend(&entry) && !entries.is_empty();
                entries.extend((!is_full).then_some(entry));
            }
            entry_count += 1;
        });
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

fn entry(path: &str, value: &Value, plain: &str) -> Entry {
    let count = || format!("{} entries", capture::size(value));
    let (kind, value) = match value {
        Value::Object(_) => ("object", count()),
        Value::Array(_) => ("array", count()),
        Value::String(_) => ("string", text::clip(plain, 160).into()),
        Value::Number(_) => ("number", plain.into()),
        Value::Bool(_) => ("boolean", plain.into()),
        Value::Null => ("null", plain.into()),
    };
    Entry { path: path.into(), kind, value }
}

fn walk(value: &Value, path: &mut String, visit: &mut impl FnMut(&str, &Value)) {
    let (length, dot) = (path.len(), if path.is_empty() { "" } else { "." });
    let fields = value.as_object().into_iter().flatten().map(|(key, it)| (format!("{dot}{key}"), it));
    for (step, inner) in
        fields.chain(value.as_array().into_iter().flatten().enumerate().map(|(at, it)| (format!("[{at}]"), it)))
    {
        path.push_str(&step);
        visit(path, inner);
        walk(inner, path, visit);
        path.truncate(length);
    }
}
