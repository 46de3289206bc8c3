use gamewarden_op::{Budget, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bench, archive, bench::Look, disk};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    snapshot_root: String,
    snapshots: Vec<Snapshot>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct ListCoreSnapshots;

impl Look for ListCoreSnapshots {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "list_core_snapshots",
        title: "List core snapshots",
        description: "The overlay's own .exapisnap archives, newest first.",
        command: "core list",
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let (install, window) = (bench.install()?, Window::from_cursor(input.cursor.as_deref())?);
        let all = archive::all(&install);
        let snapshots = window.rows(&all, &mut Budget::new(Budget::TOOL), |(name, stamp)| Snapshot {
            name: name.clone(),
            size: stamp.size,
            modified_at: stamp.modified_at(),
            index_cached: archive::is_indexed(&bench.caches.folder, stamp),
        });
        Ok(Output {
            snapshot_root: disk::shown(&archive::folder(&install)),
            next_cursor: window.next_cursor(snapshots.len(), all.len()),
            snapshots,
        })
    }
}

#[derive(Serialize, JsonSchema)]
struct Snapshot {
    name: String,
    size: u64,
    modified_at: String,
    index_cached: bool,
}
