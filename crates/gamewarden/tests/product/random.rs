//! Seeded runs of random writes.

use fastrand::Rng;
use gamewarden_standin::{Fate, Options, StandIn};
use serde_json::{Value, json};

use crate::{rig::User, world::*};

fn table(seed: u64) -> (StandIn, User) {
    let server =
        StandIn::start(demo(), Options { build: [(13, 348), (14, 365)][seed as usize % 2], ..Options::default() });
    let user = User::of(&server, "Gamemaster").with("FOUNDRY_WRITE_ENABLED", "true").with("FOUNDRY_RETRY_DELAY", "10");
    (server, user)
}

/// Some are refused, as when they name an item that has gone.
fn any_write(random: &mut Rng) -> (&'static str, Value) {
    let mut pick = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let [token, other] = [(); 2].map(|()| pick(&["Brannoch", "Lookout", "Toll Collector", "Milestone Wight"]));
    let item = pick(&["Hot Poker", "Warhammer", "Rope", "Healing Draught"]);
    let status = pick(&["prone", "unconscious", "exhaustion", "coverHalf", "coverTotal", "dead"]);
    let uuid = pick(&[
        "Item.Cloak of Smoke",
        "JournalEntry.House Rules",
        "Actor.Marta Quill",
        "Scene.Toll Bridge.Token.Osric",
    ]);
    let (number, flag) = (random.u8(1..6), random.bool());
    let writes = [
        ("apply_damage", json!({"tokenIds": [token, other], "amount": number, "healing": flag})),
        ("apply_damage", json!({"tokenId": token, "amount": number, "temporary": true})),
        (
            "update_actor_attributes",
            json!({"actorId": token, "patch": {"currency.gp": number, "attributes.exhaustion": number % 3}}),
        ),
        ("apply_status_effect", json!({"tokenId": token, "statusId": status, "active": number > 2})),
        ("move_token", json!({"tokenId": token, "x": number, "y": 2, "unit": "cells"})),
        ("next_turn", json!({})),
        ("set_initiative", json!({"combatantId": token, "initiative": number * 5})),
        ("start_combat", json!({"another": flag, "rollInitiative": true})),
        ("end_combat", json!({})),
        (
            "create_actor_item",
            json!({"actorId": token, "source": {"type": "inline", "item": {"name": "Rope", "type": "loot"}}}),
        ),
        ("create_actor_item", json!({"actorId": token, "source": {"type": "world", "itemId": "Healing Draught"}})),
        (
            "update_actor_item",
            json!({"actorId": token, "itemId": item, "patch": {"uses": {"spent": number}, "description": flag.then(|| json!({"chat": "x"}))}}),
        ),
        ("delete_actor_item", json!({"actorId": token, "itemId": item})),
        ("create_journal_entry", json!({"name": "Notes", "pages": [{"name": "One", "content": "*Two*"}]})),
        ("send_chat_message", json!({"content": "Hello"})),
        ("roll_dice", json!({"formula": "1d6", "post": "public"})),
        (
            "modify_document",
            json!({"action": "update", "uuid": uuid, "data": {"sort": number, "img": flag.then_some("a.webp")}}),
        ),
        ("modify_document", json!({"action": "delete", "uuid": uuid})),
    ];
    random.choice(writes).unwrap()
}

#[test]
fn as_many_undos_give_back_the_first_world() {
    for seed in 0..6 {
        let ((server, user), mut random) = (table(seed), Rng::with_seed(seed));
        let (mut mcp, mut worlds) = (user.mcp(&[]), Vec::new());
        for _ in 0..70 {
            let ((tool, arguments), before) = (any_write(&mut random), essence(&server.state().world));
            if mcp.result(tool, arguments.clone())["structuredContent"]["activityId"].is_i64() {
                worlds.push((before, tool, arguments));
            }
        }
        assert!(worlds.len() > 30, "seed {seed}");
        while let Some((before, tool, arguments)) = worlds.pop() {
            let undone = mcp.result("undo", json!({}));
            let now = essence(&server.state().world);
            for (key, documents) in before.as_object().unwrap() {
                assert!(now[key] == *documents, "seed {seed}, {tool} {arguments}: {undone}\n{}\n{documents}", now[key]);
            }
        }
        assert_eq!(essence(&server.state().world), essence(&demo()));
    }
}

#[test]
fn our_copy_ends_up_equal_to_the_servers() {
    for seed in 0..4 {
        let ((mut server, user), mut random) = (table(seed), Rng::with_seed(100 + seed));
        let mut mcp = user.mcp(&[]);
        for step in 0..90 {
            let (tool, arguments) = if random.u8(..6) == 0 { ("undo", json!({})) } else { any_write(&mut random) };
            let token = format!("Scene.{BRIDGE}.Token.tokenGoblinA0000");
            match random.u8(..24) {
                0 | 1 => server.state().next_write = Fate::Dropped { applied: random.bool() },
                2 => server.state().next_write = Fate::Refused,
                3..6 => {
                    _ = server.modify(&update(
                        "Actor",
                        "",
                        json!({"_id": BRANNOCH, "system.attributes.hp.value": step % 20}),
                    ))
                }
                6..9 => {
                    _ = server.modify(&update(
                        "ActorDelta",
                        &token,
                        json!({"_id": "tokenGoblinA0000", "system": {"attributes": {"-=hp": null}}}),
                    ))
                }
                9 if step % 2 == 0 => {
                    server.crash();
                    server.resume();
                }
                _ => {}
            }
            mcp.result(tool, arguments);
        }
        let world = server.state().world.clone();
        let types = [
            ("Actor", "actors"),
            ("Item", "items"),
            ("Scene", "scenes"),
            ("Combat", "combats"),
            ("JournalEntry", "journal"),
            ("ChatMessage", "messages"),
        ];
        for (document_type, key) in types {
            // A whisper between players is closed to a game master.
            for stored in world[key].as_array().unwrap().iter().filter(|it| it["_id"] != "message6x0000000") {
                let (uuid, stored) =
                    (format!("{document_type}.{}", stored["_id"].as_str().unwrap()), stored.as_object().unwrap());
                for key in stored.keys().map(String::as_str).chain(["img", "sort"]) {
                    let expected = stored.get(key).map_or(json!({}), |value| json!({key: value}));
                    mcp.until("get_document", json!({"uuid": uuid, "fields": [key]}), "/fields", expected);
                }
            }
        }
        let counts = mcp.call("get_world_summary", json!({}))["counts"].take();
        for (ours, theirs) in [
            ("actors", "actors"),
            ("items", "items"),
            ("journals", "journal"),
            ("combats", "combats"),
            ("messages", "messages"),
        ] {
            assert_eq!(
                counts[ours].as_u64().unwrap_or(0),
                world[theirs].as_array().unwrap().len() as u64 - u64::from(ours == "messages"),
                "{counts}"
            );
        }
    }
}
