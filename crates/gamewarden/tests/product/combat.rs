use serde_json::json;

use crate::{
    rig::{column, writable},
    world::*,
};

#[test]
fn a_combat_starts_once_and_gives_no_ambush_away() {
    let (server, user) = writable(demo());
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    assert!(mcp.error("start_combat", json!({})).contains("another: true"));
    assert!(player.error("start_combat", json!({"another": true})).contains("Only a game master"));
    let started = mcp.call("start_combat", json!({"another": true, "rollInitiative": true}));
    let order: Vec<_> =
        started["combatants"].as_array().unwrap().iter().map(|it| it["initiative"].as_i64().unwrap()).collect();
    assert!(order.len() == 7 && order.is_sorted_by(|a, b| a >= b), "{order:?}");
    let state = mcp.call("get_combat_state", json!({}));
    assert_eq!(
        (column(&state["combatants"], "id"), &state["round"]),
        (column(&started["combatants"], "id"), &json!(1))
    );
    let stored = last_on_server(&server, "combats");
    let hidden = stored["combatants"].as_array().unwrap().iter().filter(|it| it["hidden"] == true);
    assert_eq!(Vec::from_iter(hidden.map(|it| &it["tokenId"])), ["tokenWight000000"]);
    assert_eq!(server.state().world["combats"][0]["active"], false);

    mcp.call("undo", json!({}));
    mcp.call("end_combat", json!({}));
    assert!(mcp.error("next_turn", json!({})).contains("No combat"));
    mcp.call("start_combat", json!({"tokenIds": ["Pip", "tokenGoblinB0000"]}));
    for (name, initiative) in [("Lookout", 3), ("Pip", 20)] {
        mcp.call("set_initiative", json!({"combatantId": name, "initiative": initiative}));
    }
    assert_eq!(mcp.call("get_combat_state", json!({}))["current"], "Pip");
}

#[test]
fn the_marker_stays_with_whoever_acts() {
    let (_server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let combat = "Combat.combatBridge0000";
    for (tool, arguments, current) in [
        ("set_initiative", json!({"combatantId": "fightsOsric00000", "initiative": 30}), "Brannoch"),
        ("set_initiative", json!({"combatantId": "tokenBrannoch000", "initiative": 19.5}), "Brannoch"),
        (
            "modify_document",
            json!({"action": "delete", "uuid": format!("{combat}.Combatant.fightsPip0000000")}),
            "Brannoch",
        ),
        (
            "modify_document",
            json!({"action": "create", "uuid": combat, "documentType": "Combatant", "data": {"tokenId": "Pip", "initiative": 40}}),
            "Brannoch",
        ),
        (
            "modify_document",
            json!({"action": "delete", "uuid": format!("{combat}.Combatant.fightsBrannoch00")}),
            "Milestone Wight",
        ),
    ] {
        mcp.call(tool, arguments.clone());
        assert_eq!(mcp.call("get_combat_state", json!({}))["current"], current, "{arguments}");
    }
}

#[test]
fn turns_wrap_and_follow_the_worlds_setting() {
    let mut world = demo();
    push(
        &mut world["settings"],
        json!({"_id": "settingTracker00", "key": "core.combatTrackerConfig", "value": "{\"skipDefeated\":true}"}),
    );
    let (server, user) = writable(world);
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    for token in ["Osric", "Pip"] {
        mcp.call("apply_status_effect", json!({"tokenId": token, "statusId": "dead"}));
    }
    assert_eq!(player.call("next_turn", json!({}))["current"], "Séléste");
    assert!(player.error("next_turn", json!({})).contains("someone else's turn"));
    let mut next = |arguments| {
        let answer = mcp.call("next_turn", arguments);
        format!("{} {}", answer["round"], answer["current"].as_str().unwrap())
    };
    assert_eq!([next(json!({"skipDefeated": false})), next(json!({}))], ["2 Osric", "3 Milestone Wight"]);
    assert_eq!(server.state().writes.last().unwrap()["operation"]["worldTime"], json!({"delta": 6}));
}

#[test]
fn a_player_is_not_told_of_a_hidden_combatant() {
    let (_server, user) = writable(demo());
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    mcp.call("set_initiative", json!({"combatantId": "Milestone Wight", "initiative": 11}));
    assert!(
        player
            .error("set_initiative", json!({"combatantId": "fightsWight00000", "initiative": 1}))
            .contains("No combatant has")
    );
    assert!(!player.call("next_turn", json!({})).to_string().contains("Wight"));
}

#[test]
fn tokens_move_by_pixels_or_cells_within_the_scene() {
    let (server, user) = writable(demo());
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    let position = |name| ["x", "y"].map(|axis| token_on_server(&server, name)[axis].clone());
    mcp.call("move_token", json!({"tokenId": "Lookout", "x": 19, "y": 13, "unit": "cells"}));
    assert_eq!(position("Lookout"), [1900, 1300]);
    user.run(&["foundry", "move", "Lookout", "--x", "-2", "--y", "0", "--unit", "Cells", "--relative", "--json"])
        .json();
    assert_eq!(position("Lookout"), [1700, 1300]);
    for (x, y) in [(1901.0, 0.0), (0.0, -1.0), (1e300, 0.0)] {
        assert!(mcp.error("move_token", json!({"tokenId": "Lookout", "x": x, "y": y})).contains("outside the scene"));
    }
    assert_eq!(
        player.call("move_token", json!({"tokenId": BRANNOCH, "x": 5, "y": 6}))["changes"][0]["before"],
        json!([700, 600])
    );
    for (token, why) in [("Lookout", "does not own"), ("tokenWight000000", "No token has")] {
        assert!(player.error("move_token", json!({"tokenId": token, "x": 0, "y": 0})).contains(why));
    }
}
