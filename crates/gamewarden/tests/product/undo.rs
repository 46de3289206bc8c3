use serde_json::json;

use crate::{rig::writable, world::*};

#[test]
fn undo_goes_back_a_write_at_a_time_and_survives_the_hub() {
    let (server, user) = writable(demo());
    let (mut mcp, mut other) = (user.mcp(&[]), user.mcp(&[]));
    assert!(mcp.error("undo", json!({})).contains("no write left"));
    let first =
        mcp.call("apply_damage", json!({"tokenIds": ["Brannoch", "Lookout"], "amount": 4}))["activityId"].take();
    mcp.call("end_combat", json!({}));
    let theirs = other.call("update_actor_attributes", set_hp("Pip", 1))["activityId"].take();
    user.run(&["hub", "stop"]);

    assert_eq!(mcp.call("undo", json!({"dryRun": true}))["tool"], "end_combat");
    assert_eq!(mcp.call("undo", json!({}))["tool"], "end_combat");
    let undone = mcp.call("undo", json!({}));
    assert_eq!(
        (&undone["undone"], &undone["changes"][0]),
        (&first, &json!({"of": "Brannoch", "field": "HP", "before": 17, "after": 21}))
    );
    assert!(mcp.error("undo", json!({})).contains("no write left"));
    assert!(mcp.error("undo", json!({"activityId": first})).contains("already been undone"));
    user.run(&["foundry", "undo", &theirs.to_string(), "--json"]).json();
    assert_eq!(essence(&server.state().world), essence(&demo()));

    mcp.call("undo", json!({"activityId": undone["activityId"]}));
    assert_eq!(hp_on_server(&server, "Brannoch"), 17);
}

#[test]
fn undo_keeps_what_others_have_done() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    mcp.call("apply_damage", json!({"tokenIds": ["Pip", "Brannoch"], "amount": 4}));
    let edit = |mcp: &mut crate::rig::Mcp, hp: u8| {
        server.modify(&update("Actor", "", json!({"_id": BRANNOCH, "name": "Bran", "system.attributes.hp.value": hp})));
        mcp.until("get_actor_details", json!({"actorId": BRANNOCH}), "/hp/value", json!(hp));
    };
    edit(&mut mcp, 9);
    assert!(mcp.error("undo", json!({})).contains("system.attributes.hp.value was left at 17, and is now 9"));
    assert_eq!(hp_on_server(&server, "Pip Underbough"), 17);
    edit(&mut mcp, 17);
    mcp.call("undo", json!({}));
    assert_eq!(hp_on_server(&server, "Bran"), 21);

    mcp.call("modify_document", json!({"action": "delete", "uuid": "Item.Cloak of Smoke"}));
    server.modify(&json!({"type": "Item", "action": "create", "operation": {"keepId": true, "data": [{"_id": "smokeCloak000000", "name": "Hat"}]}}));
    mcp.until("get_document", json!({"uuid": "Item.Hat"}), "/uuid", json!("Item.smokeCloak000000"));
    assert!(mcp.error("undo", json!({})).contains("id is in use again"));
}

#[test]
fn undo_passes_the_policy_of_the_write_and_stays_with_its_user() {
    let (server, user) = writable(demo());
    let _hub = user.start_hub("0");
    let mut mcp = user.mcp(&[]);
    let id = mcp.call("update_actor_attributes", set_hp(BRANNOCH, 1))["activityId"].take();
    assert!(user.mcp(&["--as-user", "Player One"]).error("undo", json!({"activityId": id})).contains("another user"));
    for (policy, why) in [
        ("tool.update_actor_attributes.mode = 'deny'", "is denied"),
        ("capability.foundry.write.actor.actors = ['Pip Underbough']", "certain actors"),
        ("capability.foundry.write.mode = 'ask'", "waits for a person"),
    ] {
        user.set_policy(policy);
        assert!(mcp.error("undo", json!({})).contains(why), "{policy}");
    }
    assert!(user.run(&["approvals", "list"]).stdout.contains("Brannoch: HP 1 → 21"));
    assert_eq!(server.state().writes.len(), 1);
}

#[test]
fn a_write_that_stopped_halfway_is_undone_as_far_as_it_got() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    mcp.call("get_users", json!({}));
    let pip = server.state().world["actors"].as_array_mut().unwrap().remove(2);
    assert!(mcp.error("apply_damage", json!({"tokenIds": ["Brannoch", "Pip"], "amount": 4})).contains("Only 1 of 2"));
    push(&mut server.state().world["actors"], pip);
    mcp.call("undo", json!({}));
    assert_eq!(essence(&server.state().world), essence(&demo()));
}

#[test]
fn undo_notices_what_has_come_to_depend_on_a_write() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let combat = "Combat.combatBridge0000";
    mcp.call("next_turn", json!({}));
    server.modify(&update("Combatant", combat, json!({"_id": "fightsBrannoch00", "initiative": 30})));
    mcp.until("get_combat_state", json!({}), "/combatants/0/name", json!("Brannoch"));
    assert!(mcp.error("undo", json!({})).contains("the turn order has changed"));

    let token = mcp.call("modify_document", json!({"action": "create", "uuid": "Scene.Toll Bridge", "documentType": "Token", "data": {"actorId": "Marta Quill"}}));
    mcp.call(
        "modify_document",
        json!({"action": "create", "uuid": combat, "documentType": "Combatant", "data": {"tokenId": "Marta Quill"}}),
    );
    assert!(mcp.error("undo", json!({"activityId": token["activityId"]})).contains("now depends on"));
}

#[test]
fn undo_on_a_token_leaves_its_other_items_alone() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let id = mcp.call("delete_actor_item", json!({"actorId": "Lookout", "itemId": "Hot Poker"}))["activityId"].take();
    mcp.call("delete_actor_item", json!({"actorId": "Lookout", "itemId": "Scorched Apron"}));
    mcp.call("undo", json!({"activityId": id}));
    assert_eq!(
        token_on_server(&server, "Lookout")["delta"]["items"],
        json!([{"_id": "apron00000000000", "_tombstone": true}])
    );
}

#[test]
fn undo_shows_and_changes_nothing_that_has_since_been_closed() {
    let (server, user) = writable(demo());
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    let id = player.call("update_actor_attributes", set_hp(BRANNOCH, 1))["activityId"].take();
    server.modify(&update(
        "Actor",
        "",
        json!({"_id": BRANNOCH, "ownership": {PLAYER_ONE: 2}, "system.attributes.hp.value": 2}),
    ));
    mcp.until("get_actor_details", json!({"actorId": BRANNOCH}), "/hp/value", json!(2));
    assert!(player.error("undo", json!({})).contains("no longer owns"));
    user.set_policy("capability.foundry.actors = []");
    assert!(mcp.error("undo", json!({"activityId": id})).contains("certain actors"));
}
