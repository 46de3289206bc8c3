use std::collections::HashMap;

use gamewarden_op::{Budget, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bench, bench::Look, log::Log, plugin::Plugin};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A folder under Plugins/Source.
    plugin_name: String,
    /// Only warnings and errors.
    #[serde(default)]
    problems_only: bool,
    /// The most to return.
    #[serde(default = "super::default::<30>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    total: usize,
    entries: Vec<Folded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct ReadPluginLog;

impl Look for ReadPluginLog {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "read_plugin_log",
        title: "Read a plugin's log",
        description: "The overlay's recent log entries that name a plugin, newest first, with repeats folded.",
        command: "log",
        positional: Some("plugin_name"),
        count: Some("limit"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let install = bench.install()?;
        let (plugin, log) = (Plugin::find(&install, &input.plugin_name)?, Log::read(&install)?);
        let mut folded = HashMap::new();
        for entry in log
            .entries()
            .filter(|it| plugin.is_named_in(it.message))
            .filter(|it| !input.problems_only || matches!(it.level, "WRN" | "ERR" | "FTL"))
        {
            let (count, first) = folded
                .remove(&(entry.level, entry.message))
                .map_or((0, entry.stamp), |(count, first, _)| (count, first));
            folded.insert((entry.level, entry.message), (count + 1, first, entry));
        }
        let (mut folded, window): (Vec<_>, _) =
            (folded.into_values().collect(), Window::new(input.cursor.as_deref(), input.limit)?);
        folded.sort_by_key(|it| std::cmp::Reverse(it.2.at));
        let entries = window.rows(&folded, &mut Budget::new(Budget::TOOL), |(count, first, last)| Folded {
            time: last.stamp.into(),
            level: last.level.into(),
            count: *count,
            first: (*count > 1).then(|| (*first).into()),
            message: text::clip(last.message, 1500).replace('\r', ""),
        });
        let note = if log.is_empty() {
            Some("The overlay has written no log. A crash at its start is in Logs/Loader.txt.")
        } else {
            log.is_cut.then_some("Only the last 16 MiB of the log were read.")
        };
        Ok(Output { total: folded.len(), next_cursor: window.next_cursor(entries.len(), folded.len()), entries, note })
    }
}

#[derive(Serialize, JsonSchema)]
struct Folded {
    time: String,
    level: String,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<String>,
    message: String,
}
