use serde_json::{Value, json};

use crate::{
    rig::{Mcp, User, column, table, writable},
    world::*,
};

const TOOL: &str = "update_actor_attributes";

fn offers_writes(mcp: &mut Mcp) -> bool {
    column(&mcp.request("tools/list", json!({}))["result"]["tools"], "name").contains(&TOOL)
}

#[test]
fn an_edit_is_announced_and_holds_from_the_next_call() {
    let (_server, user) = table(demo());
    let mut mcp = user.mcp(&[]);
    assert!(!offers_writes(&mut mcp));
    assert!(mcp.error(TOOL, set_hp(GOBLIN, 1)).contains("gamewarden policy set foundry.write.actor ask"));

    let saved = user.run(&["policy", "set", "foundry.write", "allow", "actors=Ash Goblin,7", "--json"]).json();
    assert_eq!(saved["rules"], json!([{"name": "foundry.write", "mode": "allow", "actors": ["Ash Goblin", "7"]}]));
    assert_eq!(mcp.receive()["method"], "notifications/tools/list_changed");
    assert!(offers_writes(&mut mcp));
    mcp.call(TOOL, set_hp(GOBLIN, 1));

    user.set_policy("[capability.\"foundry.write\"]\nmode = \"allow\"\n[tool.get_userz]\n");
    assert!(mcp.error(TOOL, set_hp(GOBLIN, 2)).contains("line 3"));
    mcp.call("get_users", json!({}));
    for command in [&["policy", "show"][..], &["policy", "set", "foundry", "deny"]] {
        user.run(command).fails(2, "Did you mean get_users?");
    }
}

#[test]
fn the_variable_enables_only_its_own_client_and_only_where_no_rule_speaks() {
    let (_server, mut user) = writable(demo());
    let mut enabled = user.mcp(&[]);
    assert!(offers_writes(&mut enabled) && !offers_writes(&mut user.mcp(&["--read-only"])));
    assert!(user.run(&["policy", "explain", TOOL]).stdout.contains("this client's own settings"));
    user.env.pop();
    std::fs::write(user.home().join(".env"), "FOUNDRY_WRITE_ENABLED=true").unwrap();
    user.run(&["call", TOOL, &set_hp(GOBLIN, 1).to_string()]).fails(3, "FOUNDRY_WRITE_ENABLED is ignored");
    enabled.call(TOOL, set_hp(GOBLIN, 1));
    user.set_policy("capability.foundry.write.mode = 'deny'");
    assert!(!offers_writes(&mut enabled));
}

#[test]
fn no_other_name_gets_a_write_past_a_list() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let wyrmling =
        ["Kiln Wyrmling", "Actor.kilnWyrmling0000", "tokenWyrmling000", "Scene.sceneKiln0000000.Token.Kiln Wyrmling"];
    user.set_policy("[tool.update_actor_attributes]\nactors = ['ash goblin']");
    for name in ["Lookout", "tokenGoblinA0000", GOBLIN] {
        mcp.call(TOOL, set_hp(name, 2));
    }
    for name in wyrmling {
        assert!(mcp.error(TOOL, set_hp(name, 9_999)).contains("certain actors"), "{name}");
    }
    user.set_policy("[tool.update_actor_attributes]\nscenes = ['Toll Bridge']");
    for name in ["Lookout", "Pip", BRANNOCH] {
        mcp.call(TOOL, set_hp(name, 1));
    }
    for name in wyrmling.into_iter().chain([GOBLIN, "tokenVerrax00000", "dragonVerrax0000"]) {
        assert!(mcp.error(TOOL, set_hp(name, 1)).contains("certain scenes"), "{name}");
    }
    assert_eq!(server.state().writes.len(), 6);
}

#[test]
fn lists_on_reads_hide_the_rest_everywhere() {
    let (_server, user) = table(demo());
    user.set_policy("[capability.'foundry.read']\nactors = ['Brannoch']\nscenes = ['sceneBridge00000']");
    let mut mcp = user.mcp(&[]);
    assert_eq!(column(&mcp.call("search_actors", json!({}))["actors"], "name"), ["Brannoch"]);
    assert_eq!(column(&mcp.resource("foundry://scenes")["scenes"], "name"), ["Toll Bridge"]);
    let summary = mcp.call("get_world_summary", json!({}));
    assert!(summary["counts"]["actors"] == 1 && summary["incomplete"].as_str().unwrap().contains("policy"));
    for name in [GOBLIN, "Lookout", "Verrax", "tokenWyrmling000"] {
        assert!(mcp.error("get_actor_details", json!({"actorId": name})).contains("The policy limits"), "{name}");
    }
    let with_hp = |rows: &Value| rows.as_array().unwrap().iter().filter(|row| !row["hp"].is_null()).count();
    let scene = mcp.call("get_scene_info", json!({}));
    assert!(with_hp(&scene["tokens"]) == 1 && scene["tokens"][6]["hidden"] == true);
    assert_eq!(with_hp(&mcp.call("get_combat_state", json!({}))["combatants"]), 1);
    let token = mcp.call("get_document", json!({"uuid": format!("Scene.{BRIDGE}.Token.tokenGoblinA0000")}));
    assert!(!token.to_string().contains("prone"), "{token}");
}

#[test]
fn a_bound_on_results_holds_for_a_whole_answer() {
    let user = User::new();
    user.set_policy("capability.foundry.max_results = 2");
    let found = user.run(&["--demo", "foundry", "search", "dragon", "--json"]).json();
    assert_eq!(
        found.as_object().unwrap().values().filter_map(Value::as_array).map(Vec::len).sum::<usize>(),
        2,
        "{found}"
    );
    assert_eq!(
        user.run(&["--demo", "call", "foundry://actors", "--json"]).json()["actors"].as_array().unwrap().len(),
        2
    );
    user.run(&["--demo", "foundry", "chat", "--limit", "3"]).fails(3, "at most 2");
}
