use gamewarden_standin::{Options, Signer, StandIn};
use serde_json::{Value, json};

use crate::{
    rig::{User, table},
    world::{self, GM},
};

const SUMMARY: [&str; 3] = ["foundry", "summary", "--json"];

#[test]
fn every_build_lets_us_in_with_or_without_a_prefix() {
    for (build, prefix) in [((12, 331), ""), ((13, 348), "/vtt"), ((14, 365), ""), ((14, 369), "/games/vtt")] {
        let server = StandIn::start(world::demo(), Options { build, prefix, tls: None });
        server.state().passwords.insert(GM.into(), "p\"a$s wörd".into());
        let user = User::of(&server, " gamemaster ").with("FOUNDRY_PASSWORD", "p\"a$s wörd");
        let summary = user.run(&SUMMARY).json();
        assert_eq!(summary["foundry"], format!("{}.{}", build.0, build.1));
        assert_eq!(summary["demo"], Value::Null);
    }
}

#[test]
fn a_user_is_found_by_a_sixteen_letter_name_or_by_id() {
    let mut world = world::demo();
    world::named(&mut world["users"], "Player Two")["name"] = "SixteenLetterNam".into();
    let (server, _) = table(world);
    assert_eq!(User::of(&server, "SixteenLetterNam").run(&SUMMARY).json()["seenAs"], "SixteenLetterNam (player)");
    let by_id = User::of(&server, "Player One").with("FOUNDRY_USER_ID", GM);
    assert_eq!(by_id.run(&SUMMARY).json()["seenAs"], "Gamemaster (gamemaster)");
}

#[test]
fn tls_needs_a_trusted_certificate() {
    for signer in [Signer::Authority, Signer::Itself] {
        let server = StandIn::start(world::demo(), Options { build: (14, 369), prefix: "/vtt", tls: Some(signer) });
        let user = User::of(&server, "Gamemaster");
        user.run(&SUMMARY).fails(5, "FOUNDRY_CA_FILE");
        assert_eq!(server.state().login_attempts, 0);
        let stranger = StandIn::start(world::demo(), Options { tls: Some(signer), ..Options::default() });
        std::fs::write(user.home().join("other.pem"), stranger.authority()).unwrap();
        let user = user.with("FOUNDRY_CA_FILE", "other.pem");
        user.run(&SUMMARY).fails(5, "certificate");
        std::fs::write(user.home().join("ca.pem"), server.authority()).unwrap();
        assert_eq!(user.with("FOUNDRY_CA_FILE", "ca.pem").run(&SUMMARY).json()["title"], "The Cinder Road");
    }
}

#[test]
fn each_way_of_failing_says_why() {
    let mut world = world::demo();
    world::named(&mut world["users"], "Player Two")["role"] = 0.into();
    let (mut server, user) = table(world);
    User::of(&server, "Nobody").run(&SUMMARY).fails(5, "Player One");
    User::of(&server, "Player Two").run(&SUMMARY).fails(5, "role None");
    User::of(&server, "Gamemaster").with("FOUNDRY_URL", server.url() + "/wrong").run(&SUMMARY).fails(5, "route prefix");
    server.state().world = Value::Null;
    user.run(&SUMMARY).fails(5, "no world running");
    server.crash();
    User::of(&server, "Gamemaster").run(&SUMMARY).fails(5, "Start Foundry");
}

#[test]
fn a_wrong_password_is_reported_by_each_call_and_written_nowhere() {
    let (server, user) = table(world::demo());
    let user = user.with("FOUNDRY_PASSWORD", "hunter2").with("LOG_LEVEL", "trace");
    let mut mcp = user.mcp(&[]);
    assert_eq!(mcp.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 35);
    assert!(mcp.error("get_users", json!({})).contains("refused the password"));
    assert!(mcp.error("search_world", json!({"query": "dragon"})).contains("FOUNDRY_PASSWORD"));
    let diagnostics = mcp.resource("foundry://system/diagnostics");
    assert_eq!(diagnostics["systemHealth"]["status"], "disconnected");

    let ran = user.run(&SUMMARY);
    ran.fails(5, "login_refused");
    let files = user.home().read_dir().unwrap().filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    assert!(
        files
            .chain([ran.stderr, user.hub().to_string(), diagnostics.to_string()])
            .all(|text| !text.contains("hunter2"))
    );

    server.state().passwords.insert(GM.into(), "hunter2".into());
    mcp.until("get_world_summary", json!({}), "/title", json!("The Cinder Road"));
}

#[test]
fn the_assistant_may_start_before_foundry() {
    let (mut server, user) = table(world::demo());
    server.crash();
    let mut mcp = user.mcp(&[]);
    assert!(mcp.error("get_users", json!({})).contains("Cannot reach Foundry"));
    server.resume();
    mcp.until("get_world_summary", json!({}), "/title", json!("The Cinder Road"));
}
