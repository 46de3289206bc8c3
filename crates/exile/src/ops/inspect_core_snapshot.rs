use std::collections::BTreeMap;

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
    /// Only members whose path starts with this.
    #[serde(default)]
    path_prefix: String,
    /// Only members with this in their path.
    #[serde(default)]
    query: String,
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
    size: u64,
    entry_count: usize,
    /// Members that a later one of the same name replaces.
    duplicates: usize,
    top_level: Vec<Top>,
    top_level_truncated: bool,
    #[serde(flatten)]
    found: Matches,
}

pub struct InspectCoreSnapshot;

impl Look for InspectCoreSnapshot {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "inspect_core_snapshot",
        title: "Survey a core snapshot",
        description: "An archive's state, its top-level folders, and its members.",
        command: "core inspect",
        positional: Some("snapshot_name"),
        count: Some("limit"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let (archive, window) =
            (Archive::open(bench, &input.snapshot_name)?, Window::new(input.cursor.as_deref(), input.limit)?);
        let (index, mut tops, mut entry_count, mut has_more) =
            (&archive.index, BTreeMap::<_, (usize, u64)>::new(), 0, false);
        for (at, member) in index.members.iter().enumerate().filter(|it| !it.1.is_replaced) {
            let top = index.name(at).split('/').find(|it| !matches!(*it, "" | ".")).unwrap_or(".");
            entry_count += 1;
            if tops.len() == MOST_TOPS && !tops.contains_key(top) {
                has_more = true;
                continue;
            }
            let (entries, bytes) = tops.entry(top).or_default();
            (*entries, *bytes) = (*entries + 1, bytes.saturating_add(member.size));
        }
        let top_level = Budget::new(Budget::TOOL / 3).take(tops.iter().map(|(path, (entries, bytes))| Top {
            path: (*path).into(),
            entries: *entries,
            bytes: *bytes,
        }));
        Ok(Output {
            condition: archive.condition(),
            size: archive.stamp.size,
            entry_count,
            duplicates: index.members.len() - entry_count,
            top_level_truncated: has_more || top_level.len() < tops.len(),
            top_level,
            found: archive.find(&input.path_prefix, &[input.query], &[], window, Budget::new(Budget::TOOL * 2 / 3)),
        })
    }
}

const MOST_TOPS: usize = 100;

#[derive(Serialize, JsonSchema)]
struct Top {
    path: String,
    entries: usize,
    bytes: u64,
}
