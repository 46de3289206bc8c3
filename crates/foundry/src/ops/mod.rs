//! The tools, one to a file.

mod get_actor_details;
mod get_chat_messages;
pub(crate) mod get_combat_state;
mod get_document;
mod get_journal;
pub(crate) mod get_scene_info;
mod get_users;
mod get_world_summary;
mod hits;
mod refresh_world_data;
mod search_actors;
mod search_items;
mod search_journals;
mod search_world;
mod update_actor_attributes;

use gamewarden_op::Definition;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<search_world::SearchWorld>(),
        Definition::of::<search_actors::SearchActors>(),
        Definition::of::<search_items::SearchItems>(),
        Definition::of::<search_journals::SearchJournals>(),
        Definition::of::<get_actor_details::GetActorDetails>(),
        Definition::of::<get_journal::GetJournal>(),
        Definition::of::<get_scene_info::GetSceneInfo>(),
        Definition::of::<get_combat_state::GetCombatState>(),
        Definition::of::<get_chat_messages::GetChatMessages>(),
        Definition::of::<get_users::GetUsers>(),
        Definition::of::<get_document::GetDocument>(),
        Definition::of::<get_world_summary::GetWorldSummary>(),
        Definition::of::<refresh_world_data::RefreshWorldData>(),
        Definition::of::<update_actor_attributes::UpdateActorAttributes>(),
    ]
}

/// An optional parameter that says something. Models pass "" for one that they do not mean to use.
fn given(parameter: &Option<String>) -> Option<&str> {
    parameter.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn default_limit<const N: usize>() -> usize {
    N
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// A time in milliseconds as UTC, to the second.
fn utc(milliseconds: i64) -> String {
    jiff::Timestamp::from_millisecond(milliseconds)
        .ok()
        .filter(|_| milliseconds > 0)
        .map_or("unknown".into(), |at| format!("{at:.0}"))
}
