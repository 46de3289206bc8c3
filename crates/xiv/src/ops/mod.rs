//! The operations, one in each file.

mod capture_game_screenshot;
mod clear_map_flag;
mod events_configure;
mod events_query;
mod events_wait;
mod game_action_execute;
mod game_action_resolve;
mod game_data_describe_sheet;
mod game_data_get_row;
mod game_data_list_sheets;
mod game_data_search;
mod get_addon_list;
mod get_addon_strings;
mod get_addon_tree;
mod get_available_quests;
mod get_chat_log;
mod get_condition_context;
mod get_current_quest_objective;
mod get_duty_context;
mod get_fate_context;
mod get_game_status;
mod get_inventory_currencies;
mod get_inventory_equipment;
mod get_inventory_items;
mod get_inventory_summary;
mod get_navigation_status;
mod get_nearby_interactables;
mod get_party_context;
mod get_player_context;
mod get_quest_status;
mod get_session_status;
mod get_target_context;
mod interact_with_target;
mod invoke_plugin_ipc;
mod move_to_entity;
mod move_to_nearby_interactable;
mod navigate_to;
mod plugin_data_poll;
mod plugin_data_subscribe;
mod plugin_data_unsubscribe;
mod plugin_describe;
mod plugin_lifecycle;
mod plugin_list;
mod plugin_package;
mod reload_plugin;
mod select_addon_menu_item;
mod send_addon_callback_values;
mod send_addon_event;
mod send_addon_input;
mod set_map_flag;
mod slash_command;
mod stop_navigation;
mod target_object;
mod teleport_to_aetheryte;
mod unsafe_invoke_plugin_ipc;
mod use_duty_action;
mod wait_until_arrived;

use gamewarden_op::{Budget, Definition};
use serde::Serialize;

use crate::{game::Game, op::define};

pub fn all() -> Vec<Definition> {
    vec![
        define::<get_session_status::GetSessionStatus>(),
        define::<get_player_context::GetPlayerContext>(),
        define::<get_duty_context::GetDutyContext>(),
        define::<get_target_context::GetTargetContext>(),
        define::<get_party_context::GetPartyContext>(),
        define::<get_condition_context::GetConditionContext>(),
        define::<get_inventory_summary::GetInventorySummary>(),
        define::<get_inventory_items::GetInventoryItems>(),
        define::<get_inventory_equipment::GetInventoryEquipment>(),
        define::<get_inventory_currencies::GetInventoryCurrencies>(),
        define::<get_nearby_interactables::GetNearbyInteractables>(),
        define::<get_fate_context::GetFateContext>(),
        define::<get_quest_status::GetQuestStatus>(),
        define::<get_available_quests::GetAvailableQuests>(),
        define::<get_current_quest_objective::GetCurrentQuestObjective>(),
        define::<get_addon_list::GetAddonList>(),
        define::<get_addon_tree::GetAddonTree>(),
        define::<get_addon_strings::GetAddonStrings>(),
        define::<get_chat_log::GetChatLog>(),
        define::<events_query::EventsQuery>(),
        define::<events_wait::EventsWait>(),
        define::<game_data_list_sheets::GameDataListSheets>(),
        define::<game_data_describe_sheet::GameDataDescribeSheet>(),
        define::<game_data_get_row::GameDataGetRow>(),
        define::<game_data_search::GameDataSearch>(),
        define::<game_action_resolve::GameActionResolve>(),
        define::<plugin_list::PluginList>(),
        define::<plugin_describe::PluginDescribe>(),
        define::<target_object::TargetObject>(),
        define::<interact_with_target::InteractWithTarget>(),
        define::<move_to_entity::MoveToEntity>(),
        define::<move_to_nearby_interactable::MoveToNearbyInteractable>(),
        define::<teleport_to_aetheryte::TeleportToAetheryte>(),
        define::<use_duty_action::UseDutyAction>(),
        define::<game_action_execute::GameActionExecute>(),
        define::<send_addon_input::SendAddonInput>(),
        define::<send_addon_event::SendAddonEvent>(),
        define::<send_addon_callback_values::SendAddonCallbackValues>(),
        define::<select_addon_menu_item::SelectAddonMenuItem>(),
        define::<capture_game_screenshot::CaptureGameScreenshot>(),
        define::<events_configure::EventsConfigure>(),
        define::<slash_command::SlashCommand>(),
        define::<reload_plugin::ReloadPlugin>(),
        define::<plugin_lifecycle::PluginLifecycle>(),
        define::<plugin_package::PluginPackage>(),
        define::<invoke_plugin_ipc::InvokePluginIpc>(),
        define::<unsafe_invoke_plugin_ipc::UnsafeInvokePluginIpc>(),
        define::<plugin_data_subscribe::PluginDataSubscribe>(),
        define::<plugin_data_poll::PluginDataPoll>(),
        define::<plugin_data_unsubscribe::PluginDataUnsubscribe>(),
        define::<get_game_status::GetGameStatus>(),
        define::<navigate_to::NavigateTo>(),
        define::<get_navigation_status::GetNavigationStatus>(),
        define::<stop_navigation::StopNavigation>(),
        define::<wait_until_arrived::WaitUntilArrived>(),
        define::<set_map_flag::SetMapFlag>(),
        define::<clear_map_flag::ClearMapFlag>(),
    ]
}

/// The first `most`, as far as they fit. The answer says if there are more.
fn fitting<T: Serialize>(game: &Game<'_>, all: Vec<T>, most: usize) -> Vec<T> {
    let (total, shown) = (all.len(), Budget::new(Budget::TOOL).take(all.into_iter().take(most)));
    if shown.len() < total {
        game.cx.mark_incomplete(format!("These are the first {} of {total}.", shown.len()));
    }
    shown
}
