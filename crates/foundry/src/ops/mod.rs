//! The tools, one to a file.

mod apply_damage;
mod apply_status_effect;
mod create_actor_item;
mod create_journal_entry;
mod delete_actor_item;
mod diagnose_errors;
mod end_combat;
mod generate_loot;
mod generate_npc;
mod get_actor_details;
mod get_chat_messages;
pub(crate) mod get_combat_state;
mod get_document;
mod get_health_status;
mod get_journal;
mod get_recent_logs;
pub(crate) mod get_scene_info;
mod get_system_health;
mod get_users;
mod get_world_summary;
mod hits;
mod import_actors;
mod lookup_rule;
mod modify_document;
mod move_token;
mod next_turn;
mod refresh_world_data;
mod roll_dice;
mod roll_table;
mod search_actors;
mod search_compendium;
mod search_items;
mod search_journals;
mod search_logs;
mod search_world;
mod send_chat_message;
mod set_initiative;
mod start_combat;
mod undo;
mod update_actor_attributes;
mod update_actor_item;
mod wait_for_events;

use gamewarden_op::{Definition, Dimension, Spec};

use crate::write::{Write, Writing};

const ACTOR_WRITE: Spec =
    Spec { capability: "foundry.write.actor", reaches: &[Dimension::Actors, Dimension::Scenes], ..Spec::WRITE };
const COMBAT_WRITE: Spec = Spec { capability: "foundry.write.combat", reaches: &[Dimension::Scenes], ..Spec::WRITE };

/// One list, so that no write can be offered without its undo.
macro_rules! writes {
    ($($write:ty),* $(,)?) => {
        const WRITES: [Spec; [$(stringify!($write)),*].len()] = [$(<$write>::SPEC),*];

        fn writes() -> Vec<Definition> {
            vec![$(Definition::of::<Writing<$write>>()),*]
        }
    };
}

writes![
    start_combat::StartCombat,
    next_turn::NextTurn,
    end_combat::EndCombat,
    set_initiative::SetInitiative,
    move_token::MoveToken,
    import_actors::ImportActors,
    apply_damage::ApplyDamage,
    apply_status_effect::ApplyStatusEffect,
    update_actor_attributes::UpdateActorAttributes,
    create_actor_item::CreateActorItem,
    update_actor_item::UpdateActorItem,
    delete_actor_item::DeleteActorItem,
    create_journal_entry::CreateJournalEntry,
    send_chat_message::SendChatMessage,
    modify_document::ModifyDocument,
];

pub fn all() -> Vec<Definition> {
    let others = [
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
        Definition::of::<search_compendium::SearchCompendium>(),
        Definition::of::<lookup_rule::LookupRule>(),
        Definition::of::<generate_npc::GenerateNpc>(),
        Definition::of::<generate_loot::GenerateLoot>(),
        Definition::of::<roll_table::RollTable>(),
        Definition::of::<roll_dice::RollDice>(),
        Definition::of::<wait_for_events::WaitForEvents>(),
        Definition::of::<get_recent_logs::GetRecentLogs>(),
        Definition::of::<search_logs::SearchLogs>(),
        Definition::of::<diagnose_errors::DiagnoseErrors>(),
        Definition::of::<get_system_health::GetSystemHealth>(),
        Definition::of::<get_health_status::GetHealthStatus>(),
        Definition::of::<undo::Undo>(),
    ];
    others.into_iter().chain(writes()).collect()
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
