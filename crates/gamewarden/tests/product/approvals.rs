//! Approvals in a terminal, which here is a pseudo-terminal.

use std::{fs, io::Write, os::unix::fs::PermissionsExt};

use serde_json::Value;

use crate::{
    rig::{User, column, eventually, table},
    terminal::{in_terminal, until_line},
    world::*,
};

const ASK: &str = "capability.foundry.write.mode = 'ask'";

#[test]
fn a_command_exits_with_4_and_runs_once_after_a_person_approves() {
    let (server, user) = table(demo());
    user.set_policy(ASK);
    let _hub = user.start_hub("0");
    let call = || user.run(&["call", "update_actor_attributes", &set_hp(GOBLIN, 2).to_string(), "--json"]);
    let id = || {
        let ran = call();
        ran.fails(4, "awaiting_approval");
        serde_json::from_str::<Value>(&ran.stderr).unwrap()["error"]["approval"]["id"].as_str().unwrap().to_owned()
    };
    let first = id();
    assert_eq!(id(), first);
    assert!(user.run(&["approvals", "list"]).stdout.contains("Ash Goblin: HP 9 → 2"));
    for words in [&["approvals"][..], &["approvals", "approve", &first]] {
        user.run(words).fails(2, "not a terminal");
    }
    until_line(&in_terminal(&user, &["approvals", "approve", &first]).0, "Approved once");
    call().json();
    server.modify(&update("Actor", "", serde_json::json!({"_id": GOBLIN, "system.attributes.hp.value": 5})));
    user.run(&["foundry", "refresh"]);
    assert_ne!(id(), first);
    assert_eq!((hp_on_server(&server, "Ash Goblin"), server.state().writes.len()), (5.into(), 1));
}

#[test]
fn a_person_answers_requests_as_they_come() {
    let (server, user) = table(demo());
    user.set_policy(ASK);
    let (terminal, mut keyboard) = in_terminal(&user, &["approvals"]);
    until_line(&terminal, "Waiting for requests");
    let (mut mcp, mut other) = (user.mcp(&[]), user.mcp(&[]));
    for (typed, hp, is_error) in [("d\n", 1, true), ("what\ns\n", 2, false)] {
        mcp.send(
            "tools/call",
            serde_json::json!({"name": "update_actor_attributes", "arguments": set_hp(BRANNOCH, hp)}),
        );
        until_line(&terminal, "it calls itself \"test\"");
        until_line(&terminal, &format!("Brannoch: HP 21 → {hp}"));
        keyboard.write_all(typed.as_bytes()).unwrap();
        assert_eq!(mcp.receive()["result"]["isError"], is_error);
    }
    mcp.call("update_actor_attributes", set_hp(BRANNOCH, 3));
    // Another assistant with the same login is another caller.
    other.send("tools/call", serde_json::json!({"name": "update_actor_attributes", "arguments": set_hp(BRANNOCH, 4)}));
    until_line(&terminal, "HP 3 → 4");
    assert_eq!(user.run(&["approvals", "revoke", "--json"]).json()["revoked"], 1);
    assert_eq!(server.state().writes.len(), 2);
    assert_eq!(
        column(&user.activity(&["--kind", "approval"]), "decision"),
        ["declined", "approved_session", "withdrawn"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_is_told_and_gets_no_text_from_the_caller() {
    let user = User::new();
    let folder = user.home().display().to_string();
    let (user, program) = (user.with("PATH", &folder), format!("{folder}/notify-send"));
    fs::write(&program, "#!/bin/sh\necho \"$@\" > notified\n").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
    user.set_policy(ASK);
    let _waiting = user.spawn(&["--demo", "call", "update_actor_attributes", &set_hp("Lookout", 2).to_string()]);
    let words = eventually(|| fs::read_to_string(user.home().join("notified")).ok().filter(|it| it.ends_with('\n')));
    assert!(words.contains("needs your approval") && !words.contains("Lookout"), "{words}");
}
