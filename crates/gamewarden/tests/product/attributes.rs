use gamewarden_standin::Fate;
use serde_json::json;

use crate::{
    rig::{User, writable},
    world::*,
};

const TOOL: &str = "update_actor_attributes";

#[test]
fn a_write_reaches_the_server_and_the_next_read() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let patch = json!({"system.attributes.hp.value": 30, "attributes.hp.max": 30, "attributes.hp.temp": 4});
    let answer = mcp.call(TOOL, json!({"actorId": "brannoch", "patch": patch}));
    assert_eq!(answer["changes"][0], json!({"of": "Brannoch", "field": "HP", "before": 21, "after": 30}));
    assert_eq!(
        mcp.call("get_actor_details", json!({"actorId": BRANNOCH}))["hp"],
        json!({"value": 30, "max": 30, "temp": 4})
    );
    assert_eq!(hp_on_server(&server, "Brannoch"), 30);

    user.run(&["foundry", "update-actor", "Brannoch", "--patch", "attributes.hp.value=3", "--json"]).json();
    assert_eq!((hp_on_server(&server, "Brannoch"), server.state().downloads), (json!(3), 1));
}

#[test]
fn an_unlinked_token_gets_its_own_change() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    for token in ["Lookout", "tokenGoblinA0000"] {
        assert!(mcp.call(TOOL, set_hp(token, 1))["uuid"].as_str().unwrap().starts_with("Scene."));
        assert_eq!(mcp.call("get_actor_details", json!({"actorId": token}))["hp"]["value"], 1);
    }
    let request = server.state().writes[0].clone();
    assert_eq!(request["type"], "ActorDelta");
    assert_eq!(request["operation"]["parentUuid"], format!("Scene.{BRIDGE}.Token.tokenGoblinB0000"));
    assert_eq!(hp_on_server(&server, "Ash Goblin"), 9);

    assert!(mcp.call(TOOL, set_hp(GOBLIN, 8))["notes"][0].as_str().unwrap().contains("2 unlinked tokens"));
    assert_eq!(mcp.call(TOOL, set_hp("Pip", 8))["uuid"], "Actor.heroPip000000000");
}

#[test]
fn what_would_damage_an_actor_is_never_sent() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    for (patch, why) in [
        (json!({}), "from 1 to 100"),
        (json!({"attributes.hp.valeu": 1}), "Did you mean attributes.hp.value?"),
        (json!({"attributes.hp.value": "1"}), "takes a number"),
        (json!({"attributes.hp.value": null}), "takes a number"),
        (json!({"attributes.hp.value": 1.5}), "a whole number"),
        (json!({"attributes.hp.value": -1}), "at least 0"),
        (json!({"attributes.hp.value": 99}), "at most"),
        (json!({"attributes.hp.temp": 1e300}), "smaller number"),
        (json!({"attributes.hp": {"value": 1}}), "such as attributes.hp.value"),
        (json!({"attributes.exhaustion": 7}), "at most 6"),
        (json!({"attributes.hp.max": 1}), "more HP than that maximum"),
        (json!({"attributes.ac.calc": "bogus"}), "one of"),
        (json!({"spells.spell1.value": 9}), "at most 4"),
        (json!({"attributes.-=hp": null}), "operator"),
        (json!({"attributes.hp.__$OPERATOR$__": "ForcedDeletion"}), "operator"),
        (json!({"__proto__.x": 1}), "not a path"),
        (json!({"attributes.hp.value": 1, "system.attributes.hp.value": 2}), "twice"),
        (json!({"attributes.ac.calc": "<img src=x>"}), "HTML"),
    ] {
        let error = mcp.error(TOOL, json!({"actorId": "Séléste", "patch": patch}));
        assert!(error.contains(why), "{patch}: {error}");
    }
    assert!(mcp.error(TOOL, set_hp("Goblin", 1)).contains("No actor has"), "part of a name is not enough");
    assert!(server.state().writes.is_empty());
}

#[test]
fn a_player_changes_only_what_they_own() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&["--as-user", "Player One"]);
    mcp.call(TOOL, set_hp("Brannoch", 1));
    assert!(mcp.error(TOOL, set_hp("Séléste", 1)).contains("does not own"));
    let [hidden, missing] =
        ["dragonVerrax0000", "dragonNobody0000"].map(|id| mcp.error(TOOL, set_hp(id, 1)).replace(id, ""));
    assert_eq!((hidden, server.state().writes.len()), (missing, 1));
}

#[test]
fn a_write_that_fails_says_so_and_is_never_sent_again() {
    let (mut server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    server.state().next_write = Fate::Refused;
    assert!(mcp.error(TOOL, set_hp(BRANNOCH, 1)).contains("Foundry refused the change: User lacks permission"));
    assert_eq!(mcp.call("get_actor_details", json!({"actorId": BRANNOCH}))["hp"]["value"], 21);

    server.state().next_write = Fate::Dropped { applied: true };
    mcp.call(TOOL, set_hp(BRANNOCH, 2));
    server.state().next_write = Fate::Dropped { applied: false };
    assert!(mcp.error(TOOL, set_hp(BRANNOCH, 5)).contains("the change was not made"));
    assert_eq!(mcp.call("get_actor_details", json!({"actorId": BRANNOCH}))["hp"]["value"], 2);

    server.crash();
    crate::rig::eventually(|| mcp.call("get_users", json!({})).get("stale").map(drop));
    assert!(mcp.error(TOOL, set_hp(BRANNOCH, 3)).contains("Nothing was changed"));
    server.resume();
    mcp.until("get_users", json!({}), "/stale", json!(null));
    assert_eq!((hp_on_server(&server, "Brannoch"), server.state().writes.len()), (json!(2), 3));
}

#[test]
fn the_demo_takes_writes_too() {
    let user = User::new().with("FOUNDRY_WRITE_ENABLED", "true");
    user.run(&["--demo", "call", TOOL, &set_hp("Lookout", 2).to_string(), "--json"]).json();
    assert_eq!(user.run(&["--demo", "foundry", "actor", "Lookout", "--json"]).json()["hp"]["value"], 2);
}

#[test]
fn damage_takes_temporary_hp_first_and_meets_defences() {
    let mut world = demo();
    let wight = &mut named(&mut world["actors"], "Milestone Wight")["system"]["traits"];
    (wight["dr"], wight["dv"]) = (json!({"value": ["slashing"], "bypasses": ["sil"]}), json!({"value": ["radiant"]}));
    let (server, user) = writable(world);
    let mut mcp = user.mcp(&[]);
    for (arguments, hp) in [
        (json!({"actorId": "Brannoch", "amount": 5, "temporary": true}), json!({"value": 21, "max": 28, "temp": 5})),
        (json!({"tokenId": "Brannoch", "amount": 7}), json!({"value": 19, "max": 28})),
        (json!({"actorId": BRANNOCH, "tokenId": "Brannoch", "amount": 1}), json!({"value": 18, "max": 28})),
        (json!({"actorId": BRANNOCH, "amount": 99, "healing": true}), json!({"value": 28, "max": 28})),
        (json!({"actorId": "Milestone Wight", "amount": 9, "damageType": "Poison"}), json!({"value": 52, "max": 52})),
        (json!({"actorId": "Milestone Wight", "amount": 9, "damageType": "slashing"}), json!({"value": 48, "max": 52})),
        (
            json!({"tokenId": "Milestone Wight", "amount": 9, "damageType": "slashing", "properties": ["silvered"]}),
            json!({"value": 39, "max": 52}),
        ),
        (json!({"tokenId": "Milestone Wight", "amount": 20, "damageType": "radiant"}), json!({"value": 0, "max": 52})),
    ] {
        let targets = mcp.call("apply_damage", arguments.clone())["targets"].take();
        assert_eq!((targets.as_array().unwrap().len(), &targets[0]["hp"]), (1, &hp), "{arguments}");
    }
    let fire = mcp.call(
        "apply_damage",
        json!({"tokenIds": ["Lookout", "Toll Collector", "Pip Underbough"], "amount": 5, "damageType": "fire"}),
    );
    assert_eq!(Vec::from_iter((0..3).map(|at| fire["changes"][at]["after"].clone())), [7, 1, 16]);
    assert_eq!([hp_on_server(&server, "Ash Goblin"), hp_on_server(&server, "Milestone Wight")], [9, 52]);

    let sent = server.state().writes.len();
    for (arguments, why) in [
        (json!({"amount": 1}), "No target"),
        (json!({"tokenId": "Pip", "amount": -1}), "from 0"),
        (json!({"tokenId": "Pip", "amount": 1, "damageType": "fier"}), "no damage type"),
        (json!({"tokenIds": ["Pip", "Nobody"], "amount": 1}), "No token has"),
        (json!({"tokenId": "Ash Goblin", "amount": 1}), "any of 2 tokens"),
    ] {
        assert!(mcp.error("apply_damage", arguments.clone()).contains(why), "{arguments}");
    }
    let rehearsed = mcp.call("apply_damage", json!({"tokenId": "Pip", "amount": 1, "dryRun": true}));
    assert_eq!(
        (&rehearsed["dryRun"], &rehearsed["changes"][0]["after"], server.state().writes.len()),
        (&json!(true), &json!(15), sent)
    );
}

#[test]
fn concurrent_calls_from_two_logins_lose_no_update() {
    let (server, user) = writable(demo());
    let other = User::of(&server, "Player One")
        .with("FOUNDRY_WRITE_ENABLED", "true")
        .with("GAMEWARDEN_HOME", user.home().to_str().unwrap());
    let mut player = other.mcp(&[]);
    let mut master = user.mcp(&[]);
    for mcp in [&mut master, &mut player] {
        mcp.call("get_users", json!({}));
    }
    for _ in 0..10 {
        for mcp in [&mut master, &mut player] {
            mcp.send("tools/call", json!({"name": "apply_damage", "arguments": {"actorId": BRANNOCH, "amount": 1}}));
        }
    }
    (0..10).for_each(|_| _ = (master.receive(), player.receive()));
    assert_eq!(hp_on_server(&server, "Brannoch"), 1);
}
