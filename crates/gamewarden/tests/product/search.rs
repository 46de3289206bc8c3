use serde_json::{Value, json};

use crate::{
    rig::{Mcp, User, column, table},
    world::{self, journal, page, push},
};

fn names(mcp: &mut Mcp, collection: &str, arguments: Value) -> Vec<String> {
    let found = mcp.call(&format!("search_{collection}"), arguments);
    column(&found[collection], if collection == "journals" { "page" } else { "name" })
        .into_iter()
        .map(Into::into)
        .collect()
}

#[test]
fn words_match_as_people_type_them() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo"]);
    for (collection, query, first) in [
        ("actors", "dragon CINDER", "Verrax, the Cinder Dragon"),
        ("actors", "wyrm", "Kiln Wyrmling"),
        ("actors", "seleste", "Séléste"),
        ("actors", "Brànnoch", "Brannoch"),
        ("actors", "milestnoe wihgt", "Milestone Wight"),
        ("actors", "ash goblins", "Ash Goblin"),
        ("actors", "second wind", "Brannoch"),
        ("items", "sword", "Dragonbane Longsword"),
        ("items", "pip dagger", "Dagger"),
        ("items", "cheese", "Dagger"),
        ("items", "護符", "竜の護符"),
        ("items", "赤い竜", "竜の護符"),
        ("items", "炎", "竜の護符"),
        ("journals", "acrobatics attack", "Grappling"),
        ("journals", "rules smoke", "Fighting in Smoke"),
    ] {
        assert_eq!(
            names(&mut mcp, collection, json!({"query": query})).first().map(String::as_str),
            Some(first),
            "{query}"
        );
    }
    assert!(mcp.call("search_actors", json!({"query": "milestnoe"}))["note"].as_str().unwrap().contains("close"));
    for absent in ["strong", "section", "uuid", "innkeeperMarta00", "青い竜", "dragon xylophone"] {
        assert_eq!(mcp.call("search_world", json!({"query": absent}))["total"], 0, "{absent}");
    }
    assert!(mcp.error("search_world", json!({"query": "?!"})).contains("no letters"));
}

#[test]
fn the_whole_world_is_searched() {
    let user = User::new();
    let found = user.mcp(&["--demo"]).call("search_world", json!({"query": "dragon", "limit": 1}));
    for collection in ["actors", "items", "journals", "scenes", "tables", "chat"] {
        assert_eq!(found[collection].as_array().unwrap().len(), 1, "{collection}");
    }
    assert_eq!(found["more"], json!({"actors": 2, "items": 1}));
    assert!(found["tables"][0]["snippet"].as_str().unwrap().contains("shadow of a dragon"));
}

#[test]
fn exact_names_come_first_and_snippets_show_the_match() {
    let mut world = world::demo();
    let far = format!("{} A newt. {} The eft is a young newt.", "filler ".repeat(12_000), "filler ".repeat(50));
    let pages = [("Lore", "newt newt newt newt"), ("Newtons", ""), ("Giant Newt", ""), ("Newt", ""), ("Far", &far)];
    push(
        &mut world["journal"],
        journal("j", "Pond", pages.iter().map(|(name, text)| page(name, name, text)).collect()),
    );
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);
    assert_eq!(names(&mut mcp, "journals", json!({"query": "newt"})), ["Newt", "Giant Newt", "Newtons", "Lore", "Far"]);
    for query in ["eft", "newt young"] {
        let found = mcp.call("search_journals", json!({"query": query}));
        assert!(found["journals"][0]["snippet"].as_str().unwrap().ends_with("The eft is a young newt."), "{found}");
    }
}

#[test]
fn filters_narrow() {
    let user = User::new();
    let mut mcp = user.mcp(&["--demo"]);
    for (collection, arguments, expected) in [
        ("actors", json!({"type": "Character", "query": "b"}), &["Brannoch", "Brother Osric"][..]),
        ("actors", json!({"challengeRating": "1/4"}), &["Ash Goblin"]),
        ("actors", json!({"challengeRating": 8}), &["Verrax, the Cinder Dragon"]),
        ("actors", json!({"challengeRating": "1-5", "creatureType": "Dragon"}), &["Kiln Wyrmling"]),
        ("actors", json!({"creatureType": "goblinoid"}), &["Ash Goblin"]),
        ("actors", json!({"folder": "locals"}), &["Marta Quill"]),
        (
            "actors",
            json!({"folder": "Cast", "challengeRating": "0-2"}),
            &["Ash Goblin", "Kiln Wyrmling", "Marta Quill"],
        ),
        ("items", json!({"rarity": "Very Rare"}), &["Dragonbane Longsword"]),
        ("items", json!({"rarity": "rare", "carried": true}), &["Ring of Cinders"]),
        ("items", json!({"type": "consumable", "folder": "Treasure"}), &["Healing Draught"]),
    ] {
        assert_eq!(names(&mut mcp, collection, arguments.clone()), expected, "{arguments}");
    }
    assert_eq!(
        mcp.call("search_actors", json!({"type": "monster"}))["note"],
        "Nothing matches. The types here are: character, npc."
    );
    assert!(mcp.error("search_actors", json!({"folder": "Villains"})).contains("Party, Cast"));
}

#[test]
fn an_early_answer_is_either_whole_or_says_that_it_is_not() {
    let mut world = world::demo();
    let text = (0..2_000).map(|n| format!("word{n} ")).collect::<String>() + "dragon";
    world["actors"].as_array_mut().unwrap().extend(
        (0..150).map(|n| json!({"_id": format!("a{n}"), "name": "Extra", "system": {"details": {"biography": text}}})),
    );
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);
    let early = mcp.result("search_actors", json!({"query": "dragon"}))["structuredContent"].take();
    assert_eq!(early["actors"][0]["name"], "Verrax, the Cinder Dragon");
    assert_eq!(early["total"], if early["incomplete"].is_string() { 1 } else { 153 });
    assert_eq!(mcp.result("search_actors", json!({"query": "word1999"}))["structuredContent"]["total"], 150);

    let (mut seen, mut cursor) = (std::collections::BTreeSet::new(), Value::Null);
    loop {
        let mut found = mcp.call("search_actors", json!({"query": "dragon", "limit": 1000, "cursor": cursor}));
        assert!(column(&found["actors"], "id").into_iter().all(|id| seen.insert(id.to_owned())));
        cursor = found["nextCursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(seen.len(), 153);
}
