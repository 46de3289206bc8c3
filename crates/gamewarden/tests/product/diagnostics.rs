use serde_json::{Value, json};

use crate::{
    rig::{column, table},
    world::*,
};

fn log() -> Vec<Value> {
    let entry = |minute: u8, level: &str, message: &str, stack: &str| json!({"timestamp": format!("2027-01-02 10:0{minute}:00"), "level": level, "message": message, "stack": stack});
    let stack = "TypeError: x\n at f (C:\\Foundry\\Data\\modules\\dice-tray\\main.js:3:1)";
    vec![
        entry(1, "info", "Created client session 0123456789abcdef01234567 with k-secret", ""),
        entry(2, "error", "Actor \"aaaaaaaaaaaaaaaa\" does not exist!", ""),
        entry(3, "error", "Cannot read properties of undefined", stack),
        entry(4, "warn", "Slow", ""),
        entry(5, "error", "Actor \"bbbbbbbbbbbbbbb2\" does not exist!", ""),
    ]
}

fn text_of<'a>(entries: impl Iterator<Item = &'a Value>) -> String {
    entries.map(|entry| format!("{entry}\r\n")).collect()
}

#[test]
fn logs_come_from_the_module_or_else_the_folder() {
    for (key, source) in [("k-secret", "REST module"), ("k-secre", "log folder")] {
        let (server, user) = table(demo());
        server.state().rest_module = Some(("k-secret", log().into()));
        let folder = user.home().join("Logs");
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("debug.2027-01-02.log"), format!("\u{feff}{}", text_of(log().iter()))).unwrap();
        std::fs::write(folder.join("error.2027-01-02.log"), text_of(log().iter().filter(|it| it["level"] == "error")))
            .unwrap();
        let user = user.with("FOUNDRY_API_KEY", key).with("FOUNDRY_LOG_DIR", ".");
        let mut mcp = user.mcp(&[]);

        let recent = mcp.call("get_recent_logs", json!({}));
        assert_eq!(
            (&recent["source"], column(&recent["logs"], "level")),
            (&json!(source), vec!["info", "error", "error", "warn", "error"])
        );
        assert!(
            recent["logs"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("Created client session [redacted] with [redacted]")
        );
        assert_eq!(recent["incomplete"].is_string(), source == "log folder");
        let since = &recent["logs"][2]["time"];
        assert_eq!(mcp.call("get_recent_logs", json!({"level": "error", "since": since, "limit": 1}))["total"], 2);
        assert_eq!(mcp.call("search_logs", json!({"query": "DICE-TRAY|slow"}))["total"], 2);

        let groups = mcp.call("diagnose_errors", json!({}))["groups"].take();
        assert_eq!(
            (column(&groups, "category"), column(&groups, "module"), &groups[0]["count"]),
            (vec!["missing", "script"], vec!["core", "dice-tray"], &json!(2))
        );
        assert_eq!(
            column(&mcp.call("diagnose_errors", json!({"category": "Dice-Tray"}))["groups"], "category"),
            ["script"]
        );
        assert!(
            user.mcp(&["--as-user", "Player One"])
                .error("search_logs", json!({"query": "a"}))
                .contains("Only a game master")
        );
    }
}

#[test]
fn with_no_source_nothing_is_called_healthy() {
    let mut world = demo();
    let (mut server, user) = table(world.clone());
    let mut mcp = user.mcp(&[]);
    assert!(mcp.error("get_recent_logs", json!({})).contains("FOUNDRY_LOG_DIR"));
    let diagnosis = mcp.call("diagnose_errors", json!({}));
    assert!(diagnosis["source"] == "none" && diagnosis["summary"].as_str().unwrap().contains("nothing is known"));
    let health = mcp.call("get_system_health", json!({}));
    assert_eq!([&health["status"], &health["server"]["version"]], ["unknown", "13.348"]);

    world["packageWarnings"] = json!({"old-module": {"error": [], "warning": ["Needs an update"]}});
    server.state().world = world;
    mcp.call("refresh_world_data", json!({}));
    let health = mcp.call("get_system_health", json!({}));
    assert_eq!(
        [&health["status"], &health["packageWarnings"][0]],
        ["warning", "old-module (warning): Needs an update"]
    );

    server.crash();
    mcp.until("get_system_health", json!({}), "/status", json!("critical"));
    assert!(mcp.call("get_health_status", json!({}))["problems"][0].as_str().unwrap().contains("Cannot reach"));
}
