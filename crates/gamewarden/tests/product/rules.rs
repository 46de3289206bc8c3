use serde_json::json;

use crate::{
    rig::{User, column},
    world::*,
};

const TOOL: &str = "lookup_rule";

#[test]
fn house_rules_come_first_and_the_edition_follows_the_world() {
    let book = |id: &str, year: u16| {
        let html = format!(
            "<p>Intro.</p><h2>Tussling</h2><p>Seize a foe, as of {year}.</p><h3>Escape</h3><p>Wriggle.</p><h2>Naps</h2><p>Lie down.</p>"
        );
        journal(id, "Combat", vec![page("pageMoves0000000", "Moves", &html)])
    };
    let mut world = demo();
    push(&mut world["settings"], json!({"_id": "edition", "key": "dnd5e.rulesVersion", "value": "\"legacy\""}));
    push(&mut world["journal"], book("importedCopy0000", 2014));
    let spell = item(
        "spellZap00000000",
        "Zap",
        "spell",
        json!({"level": 1, "school": "evo", "range": {"value": 30, "units": "ft"}, "description": {"value": "It stings."}}),
    );
    let packs = vec![
        ("dnd5e.rules", "JournalEntry", vec![book("book201400000000", 2014)]),
        ("dnd5e.content24", "JournalEntry", vec![book("book202400000000", 2024)]),
        ("dnd5e.spells", "Item", vec![spell]),
    ];
    let (_server, user) = with_packs(world, packs);
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    let question = json!({"query": "How do I tussle?"});
    let first = mcp.call(TOOL, question.clone())["sections"][0].take();
    assert_eq!(first["text"], "Seize a foe, as of 2014.\n\n### Escape\n\nWriggle.");
    assert_eq!(first["uuid"], "Compendium.dnd5e.rules.JournalEntry.book201400000000.JournalEntryPage.pageMoves0000000");
    let modern = mcp.call(TOOL, json!({"query": "tussling", "edition": 2024})).to_string();
    assert!(modern.contains("as of 2024") && !modern.contains("2014"), "{modern}");
    let zap = mcp.call(TOOL, json!({"query": "what does zap do", "system": "D&D 5e (2024)"}));
    assert!(
        zap["sections"][0]["text"].as_str().unwrap().contains("Range: 30 ft")
            && zap["note"].as_str().unwrap().contains("from 2014")
    );
    assert!(mcp.call(TOOL, json!({"query": "how do lightsabers work?"}))["note"].as_str().unwrap().contains("No rule"));
    assert!(
        mcp.call(TOOL, json!({"query": "what does banana zap do"}))["note"]
            .as_str()
            .unwrap()
            .contains("lacks \"banana\"")
    );
    for (content, title) in [("## Naps\n\nThe mayor naps.", "Naps"), ("House rule: a nap heals.", "Notes")] {
        mcp.call(
            "create_journal_entry",
            json!({"name": "Session 4", "pages": [{"name": "Notes", "content": content}]}),
        );
        let first = mcp.call(TOOL, json!({"query": "naps"}))["sections"][0].take();
        assert_eq!((&first["title"], first["edition"].is_null()), (&json!(title), title == "Notes"));
    }
    assert!(mcp.error(TOOL, json!({"query": "zap", "system": "Pathfinder"})).contains("plays dnd5e"));

    let pages = json!([{"name": "Fights", "content": "Tussling costs a coin.\n\n> **Secret**\n>\n> ## Bribes\n>\n> Referees take them."}]);
    mcp.call("create_journal_entry", json!({"name": "Our rulings", "pages": pages, "visibility": "observer"}));
    for (mcp, is_gm) in [(&mut mcp, true), (&mut player, false)] {
        let answer = mcp.call(TOOL, question.clone());
        assert_eq!(
            (&column(&answer["sections"], "title")[..2], answer.to_string().contains("Referees")),
            (&["Fights", "Tussling"][..], is_gm)
        );
        assert_eq!(mcp.call(TOOL, json!({"query": "referees"}))["sections"][0].is_object(), is_gm);
    }
}

#[test]
fn prompts_name_only_real_tools_and_quote_their_arguments() {
    let user = User::new().with("FOUNDRY_WRITE_ENABLED", "true");
    let mut mcp = user.mcp(&["--demo"]);
    let [prompts, tools] =
        ["prompts", "tools"].map(|key| mcp.request(&format!("{key}/list"), json!({}))["result"][key].take());
    assert_eq!(column(&prompts, "name"), ["prepare_scene", "recap_last_game", "run_monster_turn"]);
    for prompt in prompts.as_array().unwrap() {
        let argument = prompt["arguments"][0]["name"].as_str().unwrap();
        let reply = mcp.request("prompts/get", json!({"name": prompt["name"], "arguments": {argument: "a\nb"}}));
        let text = reply["result"]["messages"][0]["content"]["text"].as_str().unwrap();
        let named = text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| word.contains('_'));
        assert!(
            text.ends_with(r#": "a\nb""#) && named.into_iter().all(|word| column(&tools, "name").contains(&word)),
            "{text}"
        );
    }
    assert!(mcp.request("prompts/get", json!({"name": "nothing"}))["error"].is_object());
}

#[test]
fn everyday_words_find_the_books_own_and_a_slight_house_rule_stays_behind() {
    let html = "<h2>Surprise</h2><p>Lose a turn.</p><h2>Nightsight</h2><p>Grey.</p><h2>Ferries</h2><p>Pay a toll by the mile.</p>";
    let mut world = demo();
    let slight = page("pageSlight000000", "Bridges", "<p>House rule: trolls want a toll.</p>");
    push(&mut world["journal"], journal("slightRule000000", "Notes", vec![slight]));
    let book = journal("book202400000000", "Book", vec![page("pageMoves0000000", "Moves", html)]);
    let (_server, user) = with_packs(world, vec![("dnd5e.content24", "JournalEntry", vec![book])]);
    let mut mcp = user.mcp(&[]);
    for (query, title) in [("we ambush", "Surprise"), ("night sight", "Nightsight"), ("toll by the mile", "Ferries")] {
        assert_eq!(mcp.call(TOOL, json!({"query": query}))["sections"][0]["title"], title);
    }
}
