use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    rig::{User, column, eventually, table},
    world,
};

#[test]
fn the_stateless_revision_needs_no_handshake() {
    let user = User::new();
    let mut mcp = user.mcp_without_handshake(&["--demo"]);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let versions = mcp.request("server/discover", json!({"_meta": meta}))["result"]["supportedVersions"].take();
    assert!(
        ["2024-11-05", "2025-11-25", "2026-07-28"].iter().all(|it| versions.as_array().unwrap().contains(&json!(it)))
    );
    let result = mcp.request("tools/call", json!({"name": "get_users", "_meta": meta}))["result"].take();
    assert_eq!(
        (&result["resultType"], &result["structuredContent"]["users"][0]["name"]),
        (&json!("complete"), &json!("Gamemaster"))
    );
}

#[test]
fn tools_are_sorted_and_annotated_and_resources_have_their_known_keys() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo"]);
    let tools = mcp.request("tools/list", json!({}))["result"]["tools"].take();
    assert!(column(&tools, "name").is_sorted());
    let hints = json!({"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false});
    assert!(tools.as_array().unwrap().iter().all(|tool| (tool["annotations"] == hints)
        != matches!(
            tool["name"].as_str(),
            Some(
                "roll_dice"
                    | "generate_npc"
                    | "generate_loot"
                    | "call_provider_tool"
                    | "start_job"
                    | "update_job"
                    | "pause_job"
                    | "resume_job"
                    | "cancel_job"
            )
        )
        && tool["outputSchema"]["type"] == "object"));

    let expected = [
        ("foundry://actors", "/actors/0/hp/max"),
        ("foundry://combat", "/combat/combatants/0/name"),
        ("foundry://items", "/items/0/_id"),
        ("foundry://journals", "/journals/0/pages"),
        ("foundry://scenes", "/scenes/0/active"),
        ("foundry://scenes/current", "/currentScene/_id"),
        ("foundry://system/diagnostics", "/systemHealth/status"),
        ("foundry://users", "/activeUsers/0"),
        ("foundry://world/settings", "/world/coreVersion"),
    ];
    assert_eq!(
        column(&mcp.request("resources/list", json!({}))["result"]["resources"], "uri"),
        expected.map(|(uri, _)| uri)
    );
    for (uri, pointer) in expected {
        let resource = mcp.resource(uri);
        assert!(resource.pointer(pointer).is_some() && resource["lastUpdated"].is_string(), "{uri}: {resource}");
    }
}

#[test]
fn unknown_names_are_protocol_errors_and_bad_values_are_results() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo"]);
    for name in ["get_user", "foundry://actors"] {
        assert_eq!(mcp.request("tools/call", json!({"name": name}))["error"]["code"], -32602);
    }
    for uri in ["foundry://nothing", "get_users"] {
        assert_eq!(mcp.request("resources/read", json!({"uri": uri}))["error"]["code"], -32002);
    }
    assert!(mcp.error("get_chat_messages", json!({"limit": 101})).contains("up to 100"));
}

#[test]
fn with_nothing_configured_it_serves_no_game_and_never_the_demo() {
    let user = User::new();
    let mut mcp = user.mcp(&[]);
    assert!(mcp.greeting["instructions"].as_str().unwrap().contains("FOUNDRY_URL"));
    let tools = mcp.request("tools/list", json!({}))["result"]["tools"].take();
    assert!(
        column(&tools, "name").iter().all(|name| name.contains("job") || name.contains("provider") || *name == "wait")
    );
    assert!(mcp.error("get_users", json!({})).contains("off for this client"));
    assert!(user.mcp(&["--toolsets", "foundry"]).error("get_users", json!({})).contains("not configured"));
}

#[test]
fn a_slow_load_reports_progress_and_can_be_cancelled() {
    let (server, user) = table(world::demo());
    server.state().world_delay = Duration::from_millis(2_500);
    let mut mcp = user.mcp(&[]);
    let cancelled = mcp.send("tools/call", json!({"name": "get_users"}));
    let waited = mcp.send("tools/call", json!({"name": "get_users", "_meta": {"progressToken": "load"}}));
    let mut reports = vec![mcp.receive()];
    mcp.notify("notifications/cancelled", json!({"requestId": cancelled}));
    let answer = loop {
        match mcp.receive() {
            report if report["method"] == "notifications/progress" => reports.push(report),
            answer => break answer,
        }
    };
    assert_eq!((&answer["id"], &answer["result"]["isError"]), (&json!(waited), &json!(false)));
    assert!(
        reports
            .iter()
            .all(|report| report["params"]["progressToken"] == "load" && report["params"]["message"].is_string())
    );
    assert!(reports.iter().map(|report| report["params"]["progress"].as_f64()).is_sorted_by(|a, b| a < b));
    let ping = mcp.send("ping", Value::Null);
    assert_eq!(mcp.receive()["id"], ping, "the cancelled call is never answered");
}

#[test]
fn it_exits_when_its_input_closes() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo"]);
    mcp.call("get_users", json!({}));
    drop(mcp.child.stdin.take());
    assert!(eventually(|| mcp.child.try_wait().unwrap()).success());
}
