use gamewarden_op::{Budget, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Bench,
    bench::Look,
    disk,
    plugin::{self, Plugin},
    wanted::Wanted,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The text, in any letter case.
    query: String,
    /// The most to return.
    #[serde(default = "super::default::<20>")]
    #[schemars(range(min = 1, max = 100))]
    max_results: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    local_source_root: String,
    total: usize,
    matches: Vec<Match>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct FindPluginExamples;

impl Look for FindPluginExamples {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "find_plugin_examples",
        title: "Search plugin sources",
        description: "The first line with a text in each .cs, .csproj and .md file of the installed source plugins.",
        command: "examples",
        positional: Some("query"),
        count: Some("max_results"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        super::needed("query", &input.query)?;
        let (install, query) = (bench.install()?, Wanted::new(&input.query)?);
        let window = Window::new(input.cursor.as_deref(), input.max_results)?;
        let root = install.plugins("Source");
        let files = Plugin::all(&install).into_iter().flat_map(|it| plugin::files(&it, &["cs", "csproj", "md"]));
        let found: Vec<_> = files
            .filter_map(|file| {
                let text = disk::read_text(&file, LARGEST_SOURCE).ok()?;
                let before = memchr::memchr_iter(b'\n', &text.as_bytes()[..query.find(&text)?]).count();
                Some(Match {
                    path: disk::shown(file.strip_prefix(&root).ok()?),
                    line: before + 1,
                    snippet: text::clip(text.lines().nth(before)?.trim(), 300).into(),
                })
            })
            .collect();
        let total = found.len();
        let matches = window.rows(found, &mut Budget::new(Budget::TOOL), |it| it);
        Ok(Output {
            local_source_root: disk::shown(&root),
            total,
            next_cursor: window.next_cursor(matches.len(), total),
            matches,
        })
    }
}

const LARGEST_SOURCE: u64 = 8 << 20;

#[derive(Serialize, JsonSchema)]
struct Match {
    path: String,
    line: usize,
    snippet: String,
}
