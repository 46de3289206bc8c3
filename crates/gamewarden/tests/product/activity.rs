use std::collections::BTreeSet;

use gamewarden_standin::Fate;
use serde_json::json;

use crate::{
    rig::{User, column, eventually, writable},
    world::*,
};

#[test]
fn the_log_is_filtered_and_followed() {
    let user = User::new().with("FOUNDRY_WRITE_ENABLED", "true");
    user.run(&["--demo", "foundry", "search", "dragon"]);
    let follower = user.spawn(&["activity", "--follow", "--json"]);
    assert_eq!(follower.json()["arguments"], json!({"query": "dragon"}));
    for flags in [&["--read-only"][..], &[]] {
        user.run(&[&["--demo", "call", "update_actor_attributes", &set_hp("Lookout", 2).to_string()], flags].concat());
    }
    assert_eq!([follower.json()["decision"].take(), follower.json()["outcome"].take()], ["denied", "ok"]);
    drop(follower);
    user.run(&["hub", "stop"]);
    assert_eq!(
        column(&user.activity(&["--since", "5m", "--outcome", "ok", "-n", "1"]), "preview"),
        ["Lookout: HP 9 → 2\nLookout is the token at 1100, 400 on \"Toll Bridge\"."]
    );
    assert_eq!(user.activity(&["--since", "2999-01-01"]), json!([]));
    user.run(&["activity", "--tool", "search_wrld"]).fails(2, "Did you mean search_world?");
}

#[test]
fn killing_the_hub_during_writes_loses_none_from_the_log() {
    let (server, user) = writable(demo());
    let mut gold = 0;
    for round in 0..8 {
        let hub = user.start_hub("0");
        let mut mcp = user.mcp(&[]);
        let before = server.state().writes.len();
        // Every other kill is certain to fall between a write and its ack.
        server.state().next_write = if round % 2 == 0 { Fate::Answered } else { Fate::Unanswered };
        for _ in 0..40 {
            gold += 1;
            let arguments = json!({"actorId": BRANNOCH, "patch": {"currency.gp": gold}});
            mcp.send("tools/call", json!({"name": "update_actor_attributes", "arguments": arguments}));
        }
        eventually(|| (server.state().writes.len() > before).then_some(()));
        drop((hub, mcp));
        user.run(&["hub", "stop"]);
    }
    let log = user.activity(&["--kind", "write", "-n", "1000"]);
    let logged: BTreeSet<_> =
        log.as_array().unwrap().iter().map(|it| it["arguments"]["patch"]["currency.gp"].as_u64()).collect();
    let sent: Vec<_> =
        server.state().writes.iter().map(|it| it["operation"]["updates"][0]["system.currency.gp"].as_u64()).collect();
    assert!(sent.iter().all(|gold| gold.is_some() && logged.contains(gold)), "{sent:?} {logged:?}");
    assert_eq!(BTreeSet::from_iter(&sent).len(), sent.len(), "a write was sent twice");
    let outcomes = column(&log, "outcome");
    assert!(outcomes.iter().filter(|it| **it == "unknown").count() >= 4 && !outcomes.contains(&"running"));

    let db = rusqlite::Connection::open(user.home().join("gamewarden.db")).unwrap();
    assert_eq!(db.pragma_query_value(None, "integrity_check", |row| row.get::<_, String>(0)).unwrap(), "ok");
}
