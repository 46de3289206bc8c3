//! One operation in each file.

mod discover_environment;
mod find_api;
mod find_core_snapshot_paths;
mod find_plugin_examples;
mod get_api_type;
mod inspect_core_snapshot;
mod inspect_game_snapshot;
mod install_companion;
mod list_core_snapshots;
mod prepare_reload;
mod read_core_snapshot_member;
mod read_game_snapshot;
mod read_game_snapshot_path;
mod read_last_build_errors;
mod read_plugin_log;
mod read_runtime_status;
mod scaffold_plugin;

use gamewarden_op::{Definition, Error, Result};

use crate::bench::OnDisk;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<OnDisk<discover_environment::DiscoverEnvironment>>(),
        Definition::of::<scaffold_plugin::ScaffoldPlugin>(),
        Definition::of::<install_companion::InstallCompanion>(),
        Definition::of::<OnDisk<prepare_reload::PrepareReload>>(),
        Definition::of::<read_last_build_errors::ReadLastBuildErrors>(),
        Definition::of::<OnDisk<read_plugin_log::ReadPluginLog>>(),
        Definition::of::<OnDisk<find_plugin_examples::FindPluginExamples>>(),
        Definition::of::<OnDisk<find_api::FindApi>>(),
        Definition::of::<OnDisk<get_api_type::GetApiType>>(),
        Definition::of::<OnDisk<read_runtime_status::ReadRuntimeStatus>>(),
        Definition::of::<OnDisk<read_game_snapshot::ReadGameSnapshot>>(),
        Definition::of::<OnDisk<read_game_snapshot_path::ReadGameSnapshotPath>>(),
        Definition::of::<OnDisk<inspect_game_snapshot::InspectGameSnapshot>>(),
        Definition::of::<OnDisk<list_core_snapshots::ListCoreSnapshots>>(),
        Definition::of::<OnDisk<inspect_core_snapshot::InspectCoreSnapshot>>(),
        Definition::of::<OnDisk<find_core_snapshot_paths::FindCoreSnapshotPaths>>(),
        Definition::of::<OnDisk<read_core_snapshot_member::ReadCoreSnapshotMember>>(),
    ]
}

fn default<const N: usize>() -> usize {
    N
}

/// A text to search for, in lower case.
fn needed(parameter: &str, text: &str) -> Result<String> {
    let blank = || Error::invalid(format!("`{parameter}` is blank.")).hint("Give a text to look for.");
    Some(text.trim().to_lowercase()).filter(|it| !it.is_empty()).ok_or_else(blank)
}
