use serde_json::{Value, json};

use crate::{
    rig::{Mcp, column, eventually, writable},
    world::*,
};

fn since(mcp: &mut Mcp, cursor: &Value) -> Value {
    mcp.call("wait_for_events", json!({"cursor": cursor, "timeoutSeconds": 0}))
}

fn lines(answer: &Value) -> Vec<String> {
    let events = &answer["events"];
    column(events, "type")
        .iter()
        .zip(column(events, "name"))
        .map(|(kind, name)| format!("{kind} {name}").trim().into())
        .collect()
}

#[test]
fn events_have_the_secrecy_of_reads() {
    let (server, user) = writable(demo());
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    let cursor = since(&mut mcp, &Value::Null)["cursor"].take();
    mcp.call("send_chat_message", json!({"content": "Hush", "whisper": ["Player Two"]}));
    mcp.call("apply_damage", json!({"tokenIds": ["Lookout", "Pip"], "amount": 2}));
    for token in ["Milestone Wight", "Lookout"] {
        mcp.call("move_token", json!({"tokenId": token, "x": 0, "y": 0}));
    }
    mcp.call("set_initiative", json!({"combatantId": "Milestone Wight", "initiative": 11}));
    mcp.call("next_turn", json!({}));
    server.broadcast("userActivity", &("userPlayerTwo000", json!({"active": true})));
    let all = eventually(|| Some(since(&mut mcp, &cursor)).filter(|it| lines(it).len() == 7));
    let expected = [
        "chat Gamemaster",
        "hp Lookout",
        "hp Pip Underbough",
        "move Milestone Wight",
        "move Lookout",
        "turn Milestone Wight",
        "join Player Two",
    ];
    assert_eq!(lines(&all), expected);
    assert_eq!(json!([all["events"][1]["before"], all["events"][1]["after"], all["gap"]]), json!([9, 7, null]));
    assert_eq!(lines(&since(&mut player, &cursor)), ["hp Pip Underbough", "move Lookout", "turn", "join Player Two"]);

    let page = mcp.call("wait_for_events", json!({"cursor": cursor, "limit": 1, "types": ["hp"]}));
    assert_eq!(lines(&since(&mut mcp, &page["cursor"])), expected[2..]);
    assert!(lines(&since(&mut mcp, &all["cursor"])).is_empty());
    user.set_policy("capability.foundry.read.scenes = []\ncapability.foundry.read.actors = []");
    assert_eq!(lines(&since(&mut mcp, &cursor)), ["chat Gamemaster", "join Player Two"]);
}

#[test]
fn a_wait_ends_with_the_next_event_and_a_break_is_a_gap() {
    let (mut server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let cursor = since(&mut mcp, &Value::Null)["cursor"].take();
    mcp.send("tools/call", json!({"name": "wait_for_events", "arguments": {"cursor": cursor}}));
    server.modify(&update("Actor", "", json!({"_id": BRANNOCH, "system.attributes.hp.value": 1})));
    let heard = mcp.receive()["result"]["structuredContent"].take();
    assert_eq!(lines(&heard), ["hp Brannoch"]);

    server.crash();
    server.resume();
    let after = mcp.call("wait_for_events", json!({"cursor": heard["cursor"]}));
    assert!(after["gap"].is_string() && since(&mut mcp, &after["cursor"])["gap"].is_null());
    assert!(mcp.error("wait_for_events", json!({"cursor": "soon"})).contains("cursor"));
}

#[test]
fn a_subscriber_hears_when_its_resource_changes() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    assert_eq!(mcp.greeting["capabilities"]["resources"]["subscribe"], true);
    assert!(mcp.request("resources/subscribe", json!({"uri": "foundry://nothing"}))["error"].is_object());
    assert!(mcp.request("resources/subscribe", json!({"uri": "foundry://combat"}))["error"].is_null());
    server.modify(&update("Combat", "", json!({"_id": "combatBridge0000", "turn": 5})));
    let notice = mcp.receive();
    assert_eq!([&notice["method"], &notice["params"]["uri"]], ["notifications/resources/updated", "foundry://combat"]);
}
