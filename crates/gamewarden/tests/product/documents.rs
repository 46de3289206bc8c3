//! Journals, chat, and the tool for everything else.

use serde_json::json;

use crate::{
    rig::{column, writable},
    world::*,
};

const TOOL: &str = "modify_document";

#[test]
fn a_journal_is_for_game_masters_unless_said_otherwise() {
    let (server, user) = writable(demo());
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    let pages =
        json!([{"name": "One", "content": "# Ford\n\nA **deep** <script>x</script>\n\n> **Secret**\n>\n> Eels"}]);
    let made = mcp.call("create_journal_entry", json!({"name": "Plans", "pages": pages}));
    assert_eq!(made["readableBy"], "game masters only (Gamemaster)");
    let html = last_on_server(&server, "journal")["pages"][0]["text"]["content"].to_string();
    assert!(html.contains("<h1>Ford</h1>") && html.contains("&lt;script") && !html.contains("<script"), "{html}");
    assert!(player.error("get_journal", json!({"journalId": made["journalId"]})).contains("No journal"));

    user.run(&[
        "foundry",
        "create-journal",
        "The",
        "Ford",
        "--pages",
        &pages.to_string(),
        "--visibility",
        "observer",
        "--json",
    ])
    .json();
    let shown = player.call("get_journal", json!({"journalId": "The Ford"})).to_string();
    assert!(shown.contains("**deep**") && !shown.contains("Eels"), "{shown}");
}

#[test]
fn chat_is_text_and_a_whisper_stays_one() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    mcp.call(
        "send_chat_message",
        json!({"content": "<b>Halt</b>\nPay", "speaker": "Goblin", "whisper": ["player one", "GM"]}),
    );
    let stored = last_on_server(&server, "messages");
    assert_eq!(
        json!([stored["content"], stored["whisper"], stored["author"]]),
        json!(["&lt;b&gt;Halt&lt;/b&gt;<br>Pay", [GM, PLAYER_ONE], GM])
    );
    for (name, hears) in [("Player One", true), ("Player Two", false)] {
        assert_eq!(
            user.mcp(&["--as-user", name]).call("get_chat_messages", json!({})).to_string().contains("Halt"),
            hears
        );
    }
    for reader in ["Player", ""] {
        assert!(mcp.error("send_chat_message", json!({"content": "x", "whisper": [reader]})).contains("No user has"));
    }
}

#[test]
fn other_documents_are_created_changed_and_deleted() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let mut create = |document_type: &str, parent: &str, data| {
        mcp.call(TOOL, json!({"action": "create", "documentType": document_type, "uuid": parent, "data": data}))["uuid"]
            .take()
    };
    let folder = create("folder", "", json!({"name": "Weather", "type": "RollTable"}));
    let table = create(
        "RollTable",
        "",
        json!({"name": "Rain", "folder": "Weather", "formula": "1d1", "results": [{"range": [1, 1], "name": "Wet"}]}),
    );
    create("Token", "Scene.Toll Bridge", json!({"actorId": "Kiln Wyrmling", "x": 100, "y": 200, "hidden": true}));
    create(
        "JournalEntryPage",
        "JournalEntry.House Rules",
        json!({"name": "Naps", "text": {"content": "<p>Allowed.</p>"}}),
    );
    assert_eq!(token_on_server(&server, "Kiln Wyrmling")["actorId"], "kilnWyrmling0000");
    assert!(
        mcp.call("get_journal", json!({"journalId": "House Rules", "page": "Naps"})).to_string().contains("Allowed.")
    );

    assert!(mcp.error(TOOL, json!({"action": "delete", "uuid": folder})).contains("not empty"));
    mcp.call(TOOL, json!({"action": "update", "uuid": table, "data": {"name": "Hail", "folder": null}}));
    mcp.call(TOOL, json!({"action": "delete", "uuid": folder}));
    assert_eq!(on_server(&server, "tables", "Hail").get("folder"), Some(&json!(null)));

    mcp.call(TOOL, json!({"action": "update", "uuid": "Actor.Ash Goblin", "data": {"ownership": {"Player One": 2}}}));
    assert_eq!(on_server(&server, "actors", "Ash Goblin")["ownership"][PLAYER_ONE], 2);
    mcp.call(TOOL, json!({"action": "update", "uuid": "Scene.sceneKiln0000000", "data": {"active": true}}));
    assert_eq!(on_server(&server, "scenes", "Toll Bridge")["active"], false);
    mcp.call("undo", json!({}));
    assert_eq!(mcp.call("get_scene_info", json!({}))["id"], BRIDGE);
}

#[test]
fn users_settings_and_script_are_out_of_reach() {
    let mut world = demo();
    world["scenes"][1]["regions"] =
        json!([{"_id": "regionTrap000000", "behaviors": [{"_id": "b", "type": "executeScript"}]}]);
    let (server, user) = writable(world);
    let mut mcp = user.mcp(&[]);
    let create = |document_type: &str, parent: &str, data| json!({"action": "create", "documentType": document_type, "uuid": parent, "data": data});
    let update = |uuid: &str, data| json!({"action": "update", "uuid": uuid, "data": data});
    for (arguments, why) in [
        (create("macro", "", json!({"name": "x"})), "does not write"),
        (create("Setting", "", json!({"key": "x"})), "does not write"),
        (create("Region", "Scene.Toll Bridge", json!({"name": "x"})), "does not write"),
        (create("ActiveEffect", "Actor.Brannoch", json!({"name": "x"})), "does not write"),
        (create("Scene", "", json!({"name": "x", "regions": []})), "`regions` cannot"),
        (create("ChatMessage", "", json!({"content": "x"})), "only deletes"),
        (update("User.Player One", json!({"role": 4})), "does not write"),
        (update("Compendium.a.b.Item.c", json!({"name": "x"})), "world document"),
        (update("Item.Cloak of Smoke", json!({"flags.itemacro.x": "y"})), "script"),
        (update("Item.Cloak of Smoke", json!({"img": "javascript:alert(1)"})), "runs code"),
        (update("Item.Cloak of Smoke", json!({"ownership.default": 9})), "at most 3"),
        (update("Actor.Brannoch", json!({"system.attributes.hp.value": 999})), "update_actor_attributes"),
        (update("Item.Cloak of Smoke", json!({"ownership": {"Nobody": 2}})), "No user has"),
        (update("Item.Cloak of Smoke", json!({"system": null})), "Name a field inside"),
        (update("Scene.Toll Bridge.Token.Pip", json!({"hiden": true})), "Did you mean hidden?"),
        (create("Token", "Scene.Toll Bridge", json!({"actorId": GOBLIN, "x": -1})), "outside the scene"),
        (create("Actor", "", json!({"name": "x", "type": "npc", "system.attributes.hp.max": -1})), "at least 0"),
        (update("Actor.Brannoch", json!({"==items": []})), "operator"),
        (update("Scene.Toll Bridge.Token.Pip", json!({"delta.name": "x"})), "`delta` cannot"),
        (update("Folder.Cast", json!({"folder": "Cast"})), "inside itself"),
        (json!({"action": "delete", "uuid": "Scene.sceneKiln0000000"}), "holds script"),
        (json!({"action": "delete", "uuid": "Scene.Toll Bridge.Token.Pip"}), "in a combat"),
    ] {
        let error = mcp.error(TOOL, arguments.clone());
        assert!(error.contains(why), "{arguments}: {error}");
    }
    let rename = |uuid: &str| update(uuid, json!({"name": "x"}));
    assert!(
        user.mcp(&["--as-user", "Player One"]).error(TOOL, rename("Actor.Brannoch")).contains("Only a game master")
    );
    user.set_policy(
        "capability.foundry.write.journal.mode = 'deny'\ncapability.foundry.write.actors = ['Pip Underbough']",
    );
    assert!(mcp.error(TOOL, rename("JournalEntry.House Rules")).contains("foundry.write.journal"));
    assert!(mcp.error(TOOL, rename("Actor.Brannoch")).contains("certain actors"));
    assert!(mcp.error(TOOL, json!({"action": "delete", "uuid": "Scene.Toll Bridge"})).contains("certain actors"));
    assert!(server.state().writes.is_empty());
}

#[test]
fn listings_stay_small() {
    let (_server, user) = writable(demo());
    let tools = |flags| user.mcp(flags).request("tools/list", json!({}))["result"]["tools"].take();
    let reads = tools(&["--read-only"]);
    assert!(column(&reads, "name").len() <= 40 && !column(&reads, "name").contains(&"undo"));
    let mut all = tools(&[]);
    all.as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|tool| _ = tool.as_object_mut().unwrap().shift_remove("outputSchema"));
    assert!(column(&all, "name").contains(&"undo") && all.to_string().len() < 36_000, "{}", all.to_string().len());
}
