use gamewarden_op::{Budget, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Bench,
    archive::{Archive, Condition, Matches},
    bench::Look,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A file name from list_core_snapshots.
    snapshot_name: String,
    /// All must occur, in any letter case.
    #[schemars(length(max = 64))]
    include_terms: Vec<String>,
    /// None may occur.
    #[serde(default)]
    #[schemars(length(max = 64))]
    exclude_terms: Vec<String>,
    /// The most to return.
    #[serde(default = "super::default::<100>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    condition: Condition,
    #[serde(flatten)]
    found: Matches,
}

pub struct FindCoreSnapshotPaths;

impl Look for FindCoreSnapshotPaths {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "find_core_snapshot_paths",
        title: "Search a core snapshot",
        description: "The members of an archive whose paths have all of some terms and none of others.",
        command: "core find",
        positional: Some("snapshot_name"),
        count: Some("limit"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        super::needed("include_terms", &input.include_terms.concat())?;
        let (archive, window) =
            (Archive::open(bench, &input.snapshot_name)?, Window::new(input.cursor.as_deref(), input.limit)?);
        Ok(Output {
            condition: archive.condition(),
            found: archive.find("", &input.include_terms, &input.exclude_terms, window, Budget::new(Budget::TOOL)),
        })
    }
}
