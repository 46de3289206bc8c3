use std::time::{Duration, Instant, SystemTime};

use gamewarden_op::{Budget, Context, Operation, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Bench,
    build_errors::{self, Reported},
    disk::{self, Stamp},
    log::Log,
    plugin::{Plugin, SAME_BUILD},
};

const MOST_BYTES: u64 = 4 << 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(400);

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Input {
    /// A folder under Plugins/Source.
    plugin_name: String,
    /// The most diagnostics to return.
    #[serde(default = "super::default::<200>")]
    #[schemars(range(min = 1, max = 1000))]
    max_lines: usize,
    /// Wait this long for the next build, good or bad.
    #[serde(default)]
    #[schemars(range(max = 40))]
    wait_seconds: u64,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: String,
    exists: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified_at: Option<String>,
    /// current, edited_since, stale, see_log or no_errors.
    verdict: &'static str,
    note: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_good_build: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timed_out: Option<bool>,
    total: usize,
    diagnostics: Vec<Diagnostic>,
    truncated: bool,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip)]
    last_build: Option<SystemTime>,
}

#[derive(Serialize, JsonSchema)]
struct Diagnostic {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    /// As the compiler has it, where that is no file of the plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<String>,
}

pub struct ReadLastBuildErrors;

impl Operation for ReadLastBuildErrors {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "read_last_build_errors",
        title: "Read build errors",
        description: "A plugin's Errors.txt as diagnostics, and whether it is stale. It can wait for the next build.",
        command: "errors",
        positional: Some("plugin_name"),
        count: Some("max_lines"),
        ..crate::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let deadline = Instant::now() + Duration::from_secs(input.wait_seconds);
        let look = || {
            let input = input.clone();
            Bench::work(cx, move |bench| read(bench, &input))
        };
        let mut answer = look().await?;
        let before = answer.last_build;
        while answer.last_build == before && Instant::now() < deadline {
            tokio::time::sleep(BETWEEN_LOOKS).await;
            answer = look().await?;
        }
        Ok(Output { timed_out: (input.wait_seconds > 0).then_some(answer.last_build == before), ..answer })
    }
}

fn read(bench: &Bench, input: &Input) -> Result<Output> {
    let install = bench.install()?;
    let plugin = Plugin::find(&install, &input.plugin_name)?;
    let (path, window) = (plugin.errors_file(), Window::new(input.cursor.as_deref(), input.max_lines)?);
    // A plugin may be a stranger's, with a link of that name to any file.
    let stamp = disk::within(&plugin.folder, &path).and_then(|it| Stamp::of(&it));
    let text = stamp.as_ref().map(|_| disk::read_text(&path, MOST_BYTES)).transpose()?.unwrap_or_default();
    let (modified, log) = (stamp.as_ref().map(|it| it.modified), Log::read(&install)?);
    let (failed, built) = (modified.filter(|_| !text.trim().is_empty()), plugin.last_good_build(&install, &log));
    let logged = plugin.logged_failure(&log, built).filter(|it| failed.is_none_or(|file| *it > file + SAME_BUILD));
    let last_build = failed.max(built).max(logged);
    let (reported, is_edited) = (build_errors::parse(&text), plugin.last_edit() > last_build);
    let (verdict, note) = match (failed, is_edited) {
        _ if logged.is_some() => {
            ("see_log", "The last build or load failed, and Errors.txt does not say why. Call read_plugin_log.")
        }
        (None, _) if built.is_none() => ("no_errors", "There is no sign of any build. Call prepare_reload."),
        (None, true) => ("no_errors", "The last build was good, and the sources have changed since."),
        (None, false) => ("no_errors", "The last build was good."),
        (_, true) if built > failed => {
            ("stale", "A later build was good, and the sources have changed since. These errors are old.")
        }
        _ if built > failed => {
            ("stale", "A later build was good. These errors are old: the overlay never clears the file.")
        }
        (_, true) => {
            ("edited_since", "The last build failed, and the sources have changed since, so lines may have moved.")
        }
        (_, false) => ("current", "The last build failed."),
    };
    let diagnostics = window.rows(&reported, &mut Budget::new(Budget::TOOL - 500), |it| diagnostic(&plugin, it));
    let next_cursor = window.next_cursor(diagnostics.len(), reported.len());
    Ok(Output {
        path: disk::shown(&path),
        exists: stamp.is_some(),
        modified_at: modified.map(disk::iso),
        verdict,
        note,
        last_good_build: built.map(disk::iso),
        timed_out: None,
        total: reported.len(),
        diagnostics,
        truncated: next_cursor.is_some() || stamp.is_some_and(|it| it.size > MOST_BYTES),
        next_cursor,
        last_build,
    })
}

fn diagnostic(plugin: &Plugin, reported: &Reported<'_>) -> Diagnostic {
    let some = |it: &str| (!it.is_empty()).then(|| text::clip(it, 400).into_owned());
    let file = plugin.source_named(reported.file);
    let source = file.as_ref().and_then(|it| disk::read_text(it, MOST_BYTES).ok());
    Diagnostic {
        location: some(reported.file).filter(|_| file.is_none()),
        file: file.as_deref().map(disk::shown),
        line: Some(reported.line).filter(|it| *it > 0),
        column: Some(reported.column).filter(|it| *it > 0),
        code: some(reported.code),
        message: text::clip(&reported.message, 2000).into(),
        excerpt: source.and_then(|it| some(it.lines().nth(reported.line.checked_sub(1)?)?.trim())),
    }
}
