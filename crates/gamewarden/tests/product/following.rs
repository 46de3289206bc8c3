//! Our copy keeps up with the server.

use std::time::Duration;

use gamewarden_standin::StandIn;
use serde_json::{Value, json};

use crate::{
    rig::{Mcp, User, column, eventually, table},
    world::{self, BRANNOCH, BRIDGE, GM, GOBLIN, ROAD, change},
};

fn connected() -> (StandIn, Mcp, User) {
    let (server, user) = table(world::demo());
    let mut mcp = user.mcp(&[]);
    mcp.call("search_world", json!({"query": "dragon"}));
    (server, mcp, user)
}

fn actor(name: &str) -> Value {
    json!({"actorId": name})
}

#[test]
fn documents_are_created_changed_and_deleted_and_the_index_follows() {
    let (server, mut mcp, _user) = connected();
    let send = |action, result| server.broadcast("modifyDocument", &change("Actor", action, "", result));
    let search = |word| json!({"query": word});
    for _ in 0..2 {
        send("create", json!([{"_id": "new", "name": "Quokka", "type": "npc"}]));
    }
    mcp.until("search_actors", search("quokka"), "/total", json!(1));
    send(
        "update",
        json!([{"_id": "new", "name": "Numbat", "system.details.biography": {"value": "<p>Eats termites.</p>"}}]),
    );
    mcp.until("search_actors", search("termites"), "/actors/0/name", json!("Numbat"));
    assert_eq!(mcp.call("search_actors", search("quokka"))["total"], 0);
    send("delete", json!(["new"]));
    mcp.until("search_actors", search("termites"), "/total", json!(0));

    let armour = json!([{"_id": "shield0000000000", "system": {"equipped": false}}]);
    server.broadcast("modifyDocument", &change("Item", "update", &format!("Actor.{BRANNOCH}"), armour));
    mcp.until("get_actor_details", actor("Brannoch"), "/ac", json!(16));
    assert_eq!(server.state().downloads, 1);
}

#[test]
fn an_unlinked_token_changes_alone() {
    let (server, mut mcp, _user) = connected();
    let token = format!("Scene.{BRIDGE}.Token.tokenGoblinB0000");
    let wound = json!([{"_id": "tokenGoblinB0000", "system.attributes.hp.value": 1}]);
    server.broadcast("modifyDocument", &change("ActorDelta", "update", &token, wound));
    let effect = json!([{"_id": "e", "name": "Poisoned", "statuses": ["poisoned"]}]);
    server.broadcast(
        "modifyDocument",
        &change("ActiveEffect", "create", &format!("{token}.ActorDelta.tokenGoblinB0000"), effect),
    );
    mcp.until("get_scene_info", json!({}), "/tokens/5/conditions", json!(["poisoned"]));
    assert_eq!(mcp.call("get_actor_details", actor("Lookout"))["hp"], json!({"value": 1, "max": 9}));
    assert_eq!(mcp.call("get_actor_details", actor(GOBLIN))["hp"], json!({"value": 9, "max": 9}));
}

#[test]
fn batches_apply_in_order_and_skip_what_failed_or_is_not_the_worlds() {
    let (server, mut mcp, _user) = connected();
    let rename = |name: &str| change("Actor", "update", "", json!([{"_id": GOBLIN, "name": name}]));
    let (mut failed, mut in_pack) = (rename("Failed"), rename("In a pack"));
    failed["error"] = json!({"message": "no"});
    in_pack["operation"]["pack"] = "dnd5e.monsters".into();
    let unroll = change(
        "Combatant",
        "update",
        "Combat.combatBridge0000",
        json!([{"_id": "fightsPip0000000", "initiative": null}]),
    );
    server.broadcast(
        "modifyDocumentBatch",
        &json!({"results": [rename("First"), rename("Second"), failed, in_pack, unroll]}),
    );
    mcp.until("get_combat_state", json!({}), "/combatants/6/name", json!("Pip"));
    assert_eq!(mcp.call("get_actor_details", actor(GOBLIN))["name"], "Second");
}

#[test]
fn presence_pause_and_the_active_scene_are_live() {
    let (server, mut mcp, _user) = connected();
    server.broadcast("userActivity", &("userPlayerTwo000", json!({"cursor": {"x": 1}})));
    server.broadcast("userActivity", &("userPlayerOne000", json!({"active": false})));
    server.broadcast("pause", &(true, json!({})));
    server.broadcast(
        "modifyDocument",
        &change("Scene", "update", "", json!([{"_id": "sceneKiln0000000", "active": true}])),
    );
    mcp.until("get_scene_info", json!({}), "/name", json!("The Dragon’s Kiln"));
    let summary = mcp.call("get_world_summary", json!({}));
    assert_eq!((&summary["online"], &summary["paused"]), (&json!(["Gamemaster", "Player Two"]), &json!(true)));
    assert_eq!(mcp.call("get_scene_info", json!({"sceneId": BRIDGE}))["active"], false);
}

#[test]
fn an_autosave_or_a_change_to_something_unknown_is_read_from_the_server() {
    let (server, mut mcp, _user) = connected();
    server.state().world["journal"][0]["pages"][0]["text"]["content"] = "<p>Axolotl</p>".into();
    server.broadcast(
        "pm.autosave",
        &(format!("JournalEntry.{ROAD}.JournalEntryPage.pageLantern00000#text.content"), "<p>Axolotl</p>"),
    );
    mcp.until("search_journals", json!({"query": "axolotl"}), "/total", json!(1));

    world::push(&mut server.state().world["items"], json!({"_id": "missed", "name": "Missed", "type": "loot"}));
    server.broadcast("modifyDocument", &change("Item", "update", "", json!([{"_id": "missed", "sort": 1}])));
    mcp.until("search_items", json!({"query": "missed"}), "/total", json!(1));

    server.state().world["items"] = json!([]);
    server.broadcast("modifyDocument", &change("Folder", "delete", "", json!(["folderTreasure00"])));
    mcp.until("get_world_summary", json!({}), "/counts/items", json!(0));
}

#[test]
fn changes_during_the_download_are_not_lost() {
    let (server, user) = table(world::demo());
    server.state().world_delay = Duration::from_millis(500);
    let mut mcp = user.mcp(&[]);
    eventually(|| (server.state().downloads == 1).then_some(()));
    server.broadcast("modifyDocument", &change("Actor", "update", "", json!([{"_id": GOBLIN, "name": "Early"}])));
    mcp.until("get_actor_details", actor(GOBLIN), "/name", json!("Early"));
}

#[test]
fn answers_are_stale_during_an_outage_and_the_world_returns_unasked() {
    let (mut server, mut mcp, user) = connected();
    server.crash();
    eventually(|| mcp.call("get_users", json!({}))["stale"].as_str().map(drop));
    assert!(
        mcp.result("get_actor_details", actor("Pip"))["content"][0]["text"].as_str().unwrap().starts_with("stale: ")
    );
    assert!(mcp.resource("foundry://actors")["stale"].is_string());
    assert!(mcp.error("get_actor_details", actor("Nobody")).contains("stale"));
    assert!(mcp.error("refresh_world_data", json!({})).contains("Foundry"));

    server.state().world["world"] = json!({"id": "other", "title": "Another World"});
    server.resume();
    eventually(|| (user.hub()["foundry"][0]["status"] == "live").then_some(()));
    let summary = mcp.call("get_world_summary", json!({}));
    assert_eq!((&summary["title"], &summary["stale"]), (&json!("Another World"), &Value::Null));
}

#[test]
fn a_login_that_is_no_longer_accepted_loses_its_copy() {
    let (mut server, mut mcp, _user) = connected();
    server.crash();
    server.state().passwords.insert(GM.into(), "changed".into());
    server.resume();
    eventually(|| (mcp.result("get_users", json!({}))["isError"] == true).then_some(()));
    assert!(mcp.error("get_users", json!({})).contains("refused the password"));
}

#[test]
fn a_refresh_downloads_the_world_again() {
    let (server, mut mcp, _user) = connected();
    server.state().world["actors"] = json!([]);
    assert_eq!(mcp.call("refresh_world_data", json!({}))["counts"]["actors"], 0);
}

#[test]
fn the_index_stays_right_through_many_rewrites() {
    let (server, mut mcp, _user) = connected();
    for n in 0..400 {
        let page = json!([{"_id": "pageLantern00000", "text.content": format!("<p>draft{n}x</p>")}]);
        server
            .broadcast("modifyDocument", &change("JournalEntryPage", "update", &format!("JournalEntry.{ROAD}"), page));
    }
    mcp.until("search_journals", json!({"query": "draft"}), "/journals/0/snippet", json!("draft399x"));
    assert_eq!(mcp.call("search_journals", json!({"query": "draft"}))["total"], 1);
    assert_eq!(column(&mcp.call("search_journals", json!({"query": "athletics"}))["journals"], "page"), ["Grappling"]);
}

#[test]
fn the_turn_moves_with_the_tracker_and_groups_share_an_initiative() {
    let (server, mut mcp, _user) = connected();
    let combat = "Combat.combatBridge0000";
    server.broadcast(
        "modifyDocument",
        &change("CombatantGroup", "create", combat, json!([{"_id": "g", "initiative": 30}])),
    );
    let mut joins = change("Combatant", "create", combat, json!([{"_id": "late", "name": "Latecomer", "group": "g"}]));
    joins["operation"]["combatTurn"] = 5.into();
    server.broadcast("modifyDocument", &joins);
    mcp.until("get_combat_state", json!({}), "/combatants/0/name", json!("Latecomer"));
    assert_eq!(mcp.call("get_combat_state", json!({}))["current"], "Brannoch");
}

#[test]
fn a_reload_is_stale_while_it_lasts_and_a_bad_one_is_tried_again() {
    let (server, mut mcp, _user) = connected();
    server.state().world["actors"] = "not a list".into();
    server.state().world_delay = Duration::from_millis(500);
    // The stand-in has no list of playlists, so reading one again fails.
    server.broadcast("modifyDocument", &change("Playlist", "update", "", json!([{"_id": "unknown"}])));
    eventually(|| mcp.call("get_users", json!({}))["stale"].as_str().map(drop));
    eventually(|| mcp.call("get_users", json!({}))["stale"].as_str().filter(|why| why.contains("malformed")).map(drop));
    server.state().world["actors"] = json!([]);
    mcp.until("get_world_summary", json!({}), "/counts/actors", json!(0));
}

#[test]
fn what_only_a_token_carries_is_found_and_read() {
    let (server, mut mcp, _user) = connected();
    let delta = format!("Scene.{BRIDGE}.Token.tokenGoblinB0000.ActorDelta.tokenGoblinB0000");
    let gem =
        json!([{"_id": "gem", "name": "Stolen Opal", "type": "loot", "system": {"description": {"value": "Milky."}}}]);
    server.broadcast("modifyDocument", &change("Item", "create", &delta, gem));
    mcp.until("search_items", json!({"query": "opal"}), "/items/0/actor", json!("Lookout"));
    let holder = mcp.call("search_world", json!({"query": "opal"}))["items"][0]["actorId"].take();
    assert_eq!(
        mcp.call("get_document", json!({"uuid": format!("{}.Item.gem", holder.as_str().unwrap())}))["text"],
        "Milky."
    );
}
