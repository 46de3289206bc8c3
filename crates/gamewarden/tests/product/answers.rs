//! Journals, scenes, combat, chat and documents, small and large.

use serde_json::{Value, json};

use crate::{
    rig::{Mcp, User, column, table},
    world::{self, ROAD, journal, named, page, push},
};

/// Every page of a tool's answer.
fn pages(mcp: &mut Mcp, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = mcp.call(tool, arguments.clone());
        assert_eq!(page["incomplete"], Value::Null);
        arguments["cursor"] = page["nextCursor"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
}

fn rows<'a>(pages: &'a [Value], pointer: &str) -> Vec<&'a Value> {
    pages.iter().filter_map(|page| page.pointer(pointer)?.as_array()).flatten().collect()
}

#[test]
fn journals_are_markdown_in_page_order_with_links_and_embeds() {
    let mut world = world::demo();
    world["packs"] = json!([{"id": "sys.spells", "type": "Item", "index": [{"_id": "zap", "name": "Zap"}]}]);
    let html = "<p>@UUID[Compendium.sys.spells.Item.zap], @Actor[ashGoblin0000000], @UUID[Actor.gone]{a ghost}</p>\
        <p>@Embed[Compendium.sys.spells.Item.zap inline]</p><p>@Embed[RollTable.tableRoad0000000]</p><p>@Embed[.loop]</p>";
    push(&mut world["journal"], journal("j", "Links", vec![page("loop", "Loop", html)]));
    let (server, user) = table(world);
    server.state().packs.insert(
        "sys.spells".into(),
        vec![json!({"_id": "zap", "name": "Zap", "system": {"description": {"value": "<p>It <b>stings</b>.</p>"}}})],
    );
    let mut mcp = user.mcp(&[]);

    let road = mcp.call("get_journal", json!({"journalId": "the cinder road"}));
    assert_eq!(column(&road["pages"], "name"), ["What Everyone Knows", "The Last Lantern", "What Is Really Going On"]);
    let one = mcp.call("get_journal", json!({"journalId": ROAD, "page": "lantern"}));
    assert_eq!(one["pages"], json!([road["pages"][1]]));
    let expected = "[Zap](Compendium.sys.spells.Item.zap), [Ash Goblin](Actor.ashGoblin0000000), a ghost\n\nIt **stings**.\n\n\
        Roll once for each day of travel.\n\n- 1: A drover with one nervous cow.\n- 2: Warm ash falls like snow.\n\
        - 3: Geese, in formation.\n- 4: The shadow of a dragon crosses the road.\n\n[Loop](JournalEntry.j.JournalEntryPage.loop)";
    assert_eq!(mcp.call("get_journal", json!({"journalId": "j"}))["pages"][0]["markdown"], expected);
    assert_eq!(mcp.call("get_document", json!({"uuid": "Compendium.sys.spells.Item.zap"}))["text"], "It **stings**.");
}

#[test]
fn combat_is_in_turn_order_with_each_tokens_own_state() {
    let user = User::new();
    let combat = user.mcp(&["--demo"]).call("get_combat_state", json!({}));
    let order = ["Pip", "Milestone Wight", "Lookout", "Toll Collector", "Brannoch", "Séléste", "Osric"];
    assert_eq!((column(&combat["combatants"], "name"), &combat["current"]), (order.into(), &json!("Brannoch")));
    assert_eq!([&combat["combatants"][2]["hp"]["value"], &combat["combatants"][3]["hp"]["value"]], [9, 3]);
}

#[test]
fn an_empty_world_has_plain_answers() {
    let (_server, user) = table(json!({"users": world::demo()["users"]}));
    let mut mcp = user.mcp(&[]);
    assert_eq!(mcp.call("get_combat_state", json!({})), json!({"active": false}));
    assert_eq!(mcp.call("get_chat_messages", json!({})), json!({"messages": [], "total": 0}));
    assert!(mcp.error("get_scene_info", json!({})).contains("No scene is active"));
    assert_eq!(mcp.resource("foundry://scenes/current").get("currentScene"), Some(&Value::Null));
    assert_eq!(mcp.resource("foundry://combat").get("combat"), Some(&Value::Null));
}

#[test]
fn a_document_gives_chosen_fields_and_names_stand_for_ids() {
    let mut world = world::demo();
    push(&mut world["actors"], json!({"_id": "twin", "name": "Ash Goblin", "type": "npc"}));
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);
    let fields = ["system.attributes.hp", "items.name", "items.0.type", "nothing.here"];
    let pip = mcp.call("get_document", json!({"uuid": "Actor.Pip", "fields": fields}));
    let names = ["Halfling", "Rogue", "Dagger", "Leather Armor", "Ring of Cinders"];
    assert_eq!(
        pip["fields"],
        json!({"system.attributes.hp": {"value": 21, "max": null}, "items.name": names, "items.0.type": "race"})
    );
    assert_eq!((&pip["uuid"], &pip["absent"]), (&json!("Actor.heroPip000000000"), &json!(["nothing.here"])));
    assert_eq!(mcp.call("get_document", json!({"uuid": "Actor.Pip.Item.dagger"}))["text"], "Also used for cheese.");
    let token =
        json!({"uuid": "Scene.Toll Bridge.Token.Toll Collector.Actor.x", "fields": ["system.attributes.hp.value"]});
    assert_eq!(mcp.call("get_document", token)["fields"]["system.attributes.hp.value"], 3);

    let ambiguous = mcp.error("get_actor_details", json!({"actorId": "ash goblin"}));
    assert!(
        ambiguous.contains("id ashGoblin0000000, in folder \"Monsters\"") && ambiguous.contains("id twin"),
        "{ambiguous}"
    );
    assert!(mcp.error("get_actor_details", json!({"actorId": "Branoch"})).contains("Did you mean \"Brannoch\"?"));
    assert!(mcp.error("get_document", json!({"uuid": "Goblin"})).contains("not a UUID"));
}

#[test]
fn large_things_page_to_their_end_within_the_size_limit() {
    let mut world = world::demo();
    let long: String = (0..3_000).map(|n| format!("<p>Line {n} says \"竜\".</p>")).collect();
    let short = (0..300).map(|n| page(&format!("p{n}"), &format!("Page number {n}"), "<p>Short.</p>"));
    push(
        &mut world["journal"],
        journal("tome", "Tome", [page("long", "Long", &long)].into_iter().chain(short).collect()),
    );
    let hero = named(&mut world["actors"], "Brannoch");
    hero["items"] =
        (0..500).map(|n| json!({"_id": format!("i{n}"), "name": format!("Pebble {n}"), "type": "loot"})).collect();
    world["scenes"][0]["tokens"] =
        (0..400).map(|n| json!({"_id": format!("t{n}"), "name": "Rat", "actorId": world::GOBLIN})).collect();
    world["combats"][0]["combatants"] =
        (0..400).map(|n| json!({"_id": format!("c{n}"), "tokenId": format!("t{n}"), "initiative": n})).collect();
    world["messages"] = (0..250)
        .map(|n| json!({"_id": format!("m{n}"), "timestamp": 1 + n / 3, "content": "chatter ".repeat(n)}))
        .collect();
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);

    let tome = pages(&mut mcp, "get_journal", json!({"journalId": "tome"}));
    let expected: Vec<_> = (0..3_000).map(|n| format!("Line {n} says \"竜\".")).collect();
    let (first, others): (Vec<&Value>, Vec<&Value>) =
        rows(&tome, "/pages").into_iter().partition(|page| page["id"] == "long");
    assert_eq!(
        first.iter().map(|piece| piece["markdown"].as_str().unwrap()).collect::<String>(),
        expected.join("\n\n")
    );
    assert_eq!((others.len(), &tome[0]["laterPages"][0]), (300, &json!("Page number 0")));

    let raw = pages(
        &mut mcp,
        "get_document",
        json!({"uuid": "JournalEntry.tome.JournalEntryPage.long", "fields": ["text.content"]}),
    );
    assert_eq!(raw.iter().map(|piece| piece["fields"]["text.content"].as_str().unwrap()).collect::<String>(), long);
    assert!(
        mcp.call("get_document", json!({"uuid": "Actor.Brannoch"}))["omitted"]
            .as_array()
            .unwrap()
            .contains(&json!("items"))
    );
    for (tool, arguments, pointer, count) in [
        ("get_document", json!({"uuid": "Actor.Brannoch", "fields": ["items"]}), "/fields/items", 500),
        ("get_actor_details", json!({"actorId": "Brannoch"}), "/inventory", 500),
        ("get_scene_info", json!({}), "/tokens", 400),
        ("get_combat_state", json!({}), "/combatants", 400),
        ("get_chat_messages", json!({"limit": 100}), "/messages", 250),
        ("search_world", json!({"query": "pebble", "collection": "items", "limit": 1000}), "/items", 500),
    ] {
        let all = pages(&mut mcp, tool, arguments);
        let distinct: std::collections::BTreeSet<_> = rows(&all, pointer).iter().map(ToString::to_string).collect();
        assert_eq!((rows(&all, pointer).len(), distinct.len()), (count, count), "{tool}");
    }
}

#[test]
fn one_unreadable_document_spoils_no_other() {
    let mut world = world::demo();
    named(&mut world["actors"], "Brannoch")["flags"] = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);
    assert!(mcp.error("get_actor_details", json!({"actorId": "Brannoch"})).contains("nested"));
    assert_eq!(mcp.call("search_actors", json!({}))["total"], 9);
    assert_eq!(mcp.call("get_scene_info", json!({}))["tokenCount"], 7);
}
