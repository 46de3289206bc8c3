use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    rig::{User, table},
    world,
};

#[test]
fn people_get_tables_and_scripts_get_what_mcp_gives() {
    let user = User::new();
    let table = user.run(&["--demo", "foundry", "search", "dragon"]).stdout;
    assert!(table.contains("dragonVerrax0000  Verrax, the Cinder Dragon  npc"), "{table}");
    let over_mcp = user.mcp(&["--demo"]).call("search_actors", json!({"query": "kiln dragon", "limit": 1}));
    assert_eq!(user.run(&["foundry", "actors", "kiln", "dragon", "--limit", "1", "--demo", "--json"]).json(), over_mcp);
    assert_eq!(
        user.run(&["--demo", "--json", "call", "search_actors", r#"{"query": "kiln dragon", "limit": 1}"#]).json(),
        over_mcp
    );
    assert_eq!(user.run(&["--demo", "--json", "foundry", "items", "cheese", "--carried"]).json()["total"], 1);
    assert_eq!(user.run(&["--demo", "--json", "foundry", "items", "--carried", "false"]).json()["total"], 4);
    assert_eq!(user.run(&["--demo", "--json", "call", "foundry://scenes"]).json()["total"], 2);
}

#[test]
fn help_needs_no_hub() {
    let user = User::new();
    let help = user.run(&["foundry", "actors", "--help"]);
    assert!(help.code == 0 && help.stdout.contains("--challenge-rating") && help.stdout.contains("search_actors"));
    assert_eq!(user.home().read_dir().unwrap().count(), 0);
    assert!(user.run(&["tools"]).stdout.contains("foundry search"));
}

#[test]
fn errors_have_a_hint_and_an_exit_code() {
    let user = User::new();
    user.run(&["foundry", "users"]).fails(5, "--demo");
    user.run(&["--demo", "foundry", "actor", "Nobody"]).fails(1, "hint: ");
    user.run(&["--demo", "foundry", "chat", "--limit", "many"]).fails(2, "a whole number from 1 up to 100");
    user.run(&["--demo", "foundry", "search"]).fails(2, "<QUERY>");
    user.run(&["--demo", "call", "search_wrld"]).fails(2, "Did you mean search_world?");
    user.run(&["--demo", "call", "search_world", "{query: 1}"]).fails(2, "not a JSON object");
    let for_scripts: Value =
        serde_json::from_str(&user.run(&["--demo", "--json", "foundry", "actor", "Nobody"]).stderr).unwrap();
    assert_eq!(for_scripts["error"]["code"], "not_found");
}

#[test]
fn a_long_load_shows_progress_and_game_text_cannot_drive_the_terminal() {
    let mut world = world::demo();
    world["journal"][0]["pages"][0]["text"]["content"] = "a\u{1b}[2Jb\u{9b}".into();
    let (server, user) = table(world);
    server.state().world_delay = Duration::from_millis(1_500);
    let ran = user.run(&["foundry", "journal", world::ROAD]);
    assert!(ran.stderr.contains("Downloading the world"), "{}", ran.stderr);
    assert!(ran.stdout.contains("2Jb") && !ran.stdout.contains(['\u{1b}', '\u{9b}']));
}

#[test]
fn arguments_come_from_a_file_as_powershell_saves_it() {
    let user = User::new();
    let text = "\u{feff}{\"query\": \"dragon’s kiln\"}\r\n";
    std::fs::write(user.home().join("a.json"), Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    assert!(user.run(&["--demo", "call", "search_world", "--file", "a.json"]).stdout.contains("Scene.sceneKiln"));
    user.run(&["--demo", "call", "search_world", "--file", "b.json"]).fails(2, "Cannot read b.json");
    let twice = r#"{"name": "a", "steps": [{"tool": "wait", "args": {"seconds": 1, "seconds": 9}}]}"#;
    user.run(&["--demo", "call", "start_job", twice]).fails(2, "\"seconds\" twice");
}
