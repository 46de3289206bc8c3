use std::process::Stdio;

use serde_json::json;

use crate::{
    rig::{User, eventually, table},
    world,
};

const USERS: [&str; 4] = ["--demo", "foundry", "users", "--json"];

#[test]
fn many_first_calls_start_one_hub_and_share_one_download() {
    let (server, user) = table(world::demo());
    let spawn = |_| user.command(&["foundry", "users"]).stdout(Stdio::null()).spawn().unwrap();
    let children: Vec<_> = (0..20).map(spawn).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(server.state().downloads, 1);
    assert_eq!(std::fs::read_to_string(user.home().join("hub.log")).unwrap().matches("started").count(), 1);
}

#[test]
fn status_and_stop_never_start_a_hub() {
    let user = User::new();
    assert_eq!(user.hub(), json!({"running": false, "pid": null}));
    assert_eq!(user.run(&["hub", "stop", "--json"]).json(), json!({"stopped": false}));
    user.run(&USERS).json();
    assert!(user.hub()["pid"].is_u64());
    assert_eq!(user.run(&["hub", "stop", "--json"]).json(), json!({"stopped": true}));
    assert_eq!(user.hub()["running"], false);
}

#[test]
fn serve_mcp_outlives_a_killed_hub() {
    let user = User::new();
    let mut hub = user.command(&["hub", "run"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| (user.hub()["pid"] == hub.id()).then_some(()));
    let mut mcp = user.mcp(&["--demo"]);
    let before = mcp.call("get_users", json!({}));
    hub.kill().unwrap();
    hub.wait().unwrap();
    assert_eq!(mcp.call("get_users", json!({})), before);
    assert_ne!(user.hub()["pid"], hub.id());
}

#[test]
fn an_unattended_hub_exits() {
    let user = User::new();
    let mut hub =
        user.command(&["hub", "run", "--idle-seconds=1"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| hub.try_wait().unwrap()).success());
    assert!(!user.home().join("hub.json").exists());
}

#[test]
fn a_newer_client_replaces_an_older_hub_once_it_is_idle() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo"]);
    mcp.call("get_users", json!({}));
    let (old, path) = (user.hub()["pid"].take(), user.home().join("hub.json"));
    let mut address: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    address["version"] = "0.0.1".into();
    std::fs::write(path, address.to_string()).unwrap();
    user.run(&USERS).json();
    assert_eq!(user.hub()["pid"], old);

    drop(mcp);
    eventually(|| (user.hub()["clients"] == 0).then_some(()));
    user.run(&USERS).json();
    assert_ne!(user.hub()["pid"], old);
}

#[test]
fn each_client_brings_its_own_login() {
    let (_server, gm) = table(world::demo());
    assert_eq!(gm.run(&["foundry", "summary", "--json"]).json()["seenAs"], "Gamemaster (gamemaster)");
    let player = gm.with("FOUNDRY_USERNAME", "Player One");
    assert_eq!(player.run(&["foundry", "summary", "--json"]).json()["seenAs"], "Player One (player)");
    assert_eq!(player.hub()["foundry"].as_array().unwrap().len(), 2);
    let mut stranger = player;
    stranger.env.clear();
    stranger.run(&["foundry", "summary"]).fails(5, "not configured");
}

#[test]
fn the_socket_can_be_named_and_a_long_home_path_works() {
    let user = User::new();
    let name = format!("pipe{}", std::process::id());
    user.run(&[&USERS[..], &["--pipe", &name]].concat()).json();
    assert!(user.hub()["socket"].as_str().unwrap().ends_with(&name));
    user.run(&[&USERS[..], &["--pipe", "another"]].concat()).fails(1, "already running");

    let deep = User::new();
    let home = deep.home().join("a folder with a long name".repeat(5));
    let deep = deep.with("GAMEWARDEN_HOME", home.to_str().unwrap());
    deep.run(&USERS).json();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&home.metadata().unwrap()) & 0o777, 0o700);
}
