use gamewarden_standin::StandIn;
use serde_json::{Value, json};

use crate::{
    rig::{Mcp, User, column},
    world::*,
};

const TOOL: &str = "search_compendium";

fn library() -> (StandIn, User) {
    let mut world = demo();
    let mut wolf = named(&mut world["actors"], "Kiln Wyrmling").clone();
    (wolf["_id"], wolf["name"], wolf["prototypeToken"]) =
        ("packWolf00000000".into(), "Cinder Wolf".into(), json!({"width": 2, "height": 2}));
    let monsters = vec![wolf, named(&mut world["actors"], "Ash Goblin").clone()];
    // A wall above Brannoch, across the whole map.
    world["scenes"][0]["walls"] = json!([{"_id": "wall", "c": [0, 600, 2000, 600]}]);
    let items = vec![
        item("packSpark0000000", "Cinder Spark", "spell", json!({"level": 0, "source": {"book": "Ash Primer"}})),
        item(
            "packBlaze0000000",
            "Blaze",
            "spell",
            json!({"level": 3, "description": {"value": "<p>Cinders fall.<section class=\"secret\">Hush</section></p>"}}),
        ),
        item("packSack00000000", "Sack", "container", json!({"rarity": "veryRare"})),
        item("packFlint0000000", "Flint", "loot", json!({"container": "packSack00000000"})),
    ];
    with_packs(world, vec![("dnd5e.monsters", "Actor", monsters), ("dnd5e.items", "Item", items)])
}

#[track_caller]
fn found(mcp: &mut Mcp, query: &str, filters: Value) -> Vec<String> {
    column(&mcp.call(TOOL, json!({"query": query, "filters": filters}))["results"], "name")
        .into_iter()
        .map(Into::into)
        .collect()
}

#[test]
fn packs_are_searched_filtered_and_paged_as_their_reader_may() {
    let (server, user) = library();
    let (mut mcp, mut player) = (user.mcp(&[]), user.mcp(&["--as-user", "Player One"]));
    assert_eq!((found(&mut mcp, "*", json!({})).len(), server.state().pack_downloads), (2, 0));
    assert_eq!(
        (found(&mut mcp, "*", json!({"spellLevel": "0"})), server.state().pack_downloads),
        (vec!["Cinder Spark".into()], 1)
    );
    assert_eq!(found(&mut mcp, "cinder", json!({}))[..3], ["Cinder Spark", "Cinder Wolf", "Blaze"]);
    for (query, filters, name) in [
        ("balze", json!({}), "Blaze"),
        ("hush", json!({"compendiumId": "items"}), "Blaze"),
        ("cinder", json!({"packType": "actor", "creatureType": "dragon"}), "Cinder Wolf"),
        ("*", json!({"challengeRating": "0-1/2"}), "Ash Goblin"),
        ("*", json!({"rarity": "very rare", "itemType": "container"}), "Sack"),
        ("*", json!({"source": "primer"}), "Cinder Spark"),
    ] {
        assert_eq!(found(&mut mcp, query, filters), [name]);
    }
    let first = mcp.call(TOOL, json!({"query": "cinder", "limit": 1}));
    assert_eq!(
        mcp.call(TOOL, json!({"query": "cinder", "limit": 1, "cursor": first["nextCursor"]}))["results"][0]["name"],
        "Cinder Wolf"
    );
    assert!(mcp.error(TOOL, json!({"query": "x", "filters": {"level": 1}})).contains("spellLevel"));

    assert_eq!(
        (found(&mut player, "cinder", json!({})), found(&mut player, "hush", json!({}))),
        (vec!["Cinder Spark".into(), "Blaze".into()], vec![])
    );
    assert!(
        player
            .error(TOOL, json!({"query": "x", "filters": {"compendiumId": "dnd5e.monsters"}}))
            .contains("No compendium")
    );
}

#[test]
fn a_pack_is_downloaded_again_only_when_it_may_have_changed() {
    let (mut server, user) = library();
    let downloads_for = |server: &StandIn, word: &str| {
        user.run(&["hub", "stop"]);
        let before = server.state().pack_downloads;
        assert_eq!(found(&mut user.mcp(&[]), word, json!({"packType": "Item"})), ["Sack"]);
        server.state().pack_downloads - before
    };
    assert_eq!([downloads_for(&server, "sack"), downloads_for(&server, "sack")], [1, 0]);
    server.state().world["system"]["version"] = "5.3.4".into();
    assert_eq!(downloads_for(&server, "sack"), 1);
    let text = |word: &str| json!({"description": {"value": word}});
    let mut sack = item("packSack00000000", "Sack", "container", text("jute"));
    sack["_stats"] = json!({"modifiedTime": 5});
    server.state().packs.get_mut("dnd5e.items").unwrap()[2] = sack;
    assert_eq!(downloads_for(&server, "jute"), 1);

    let mut mcp = user.mcp(&[]);
    assert_eq!(downloads_for(&server, "jute"), 0);
    server.state().packs.get_mut("dnd5e.items").unwrap()[2]["system"] = text("flax");
    assert_eq!(
        mcp.call("get_document", json!({"uuid": "Compendium.dnd5e.items.Item.packSack00000000"}))["text"],
        "flax"
    );
    let mut edit = update("Item", "", json!({"_id": "packSack00000000", "system": text("hemp")}));
    edit["operation"]["pack"] = "dnd5e.items".into();
    server.modify(&edit);
    mcp.until(TOOL, json!({"query": "hemp"}), "/results/0/name", json!("Sack"));
    for file in
        user.home().join("cache").read_dir().unwrap().flat_map(|folder| folder.unwrap().path().read_dir().unwrap())
    {
        std::fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(downloads_for(&server, "hemp"), 1);

    server.crash();
    mcp.until(TOOL, json!({"query": "hemp", "filters": {"packType": "Item"}}), "/results/0/name", json!("Sack"));
}

#[test]
fn a_borrowed_document_is_kept_until_its_pack_is_edited() {
    let (server, user) = library();
    let (mut mcp, sack) = (user.mcp(&[]), json!({"uuid": "Compendium.dnd5e.items.Item.packSack00000000"}));
    let before = mcp.call("get_document", sack.clone());
    let packs = std::mem::take(&mut server.state().packs);
    assert_eq!(mcp.call("get_document", sack.clone()), before);

    server.state().packs = packs;
    let mut edit = update("Item", "", json!({"_id": "packSack00000000", "name": "Bag"}));
    edit["operation"]["pack"] = "dnd5e.items".into();
    server.modify(&edit);
    mcp.until("get_document", sack, "/name", json!("Bag"));
}

#[test]
fn actors_are_imported_once_and_placed_on_free_cells() {
    let (server, user) = library();
    let (mut mcp, first) = (user.mcp(&[]), essence(&server.state().world));
    let arguments = json!({"actors": ["Cinder Wolf", "Compendium.dnd5e.monsters.Actor.ashGoblin0000000"], "count": 3, "near": "Brannoch", "hidden": true});
    let placed = mcp.call("import_actors", arguments.clone());
    assert_eq!(
        (column(&placed["tokens"], "name")[2..4].to_vec(), &placed["actorIds"][1]),
        (vec!["Cinder Wolf 3", "Ash Goblin 1"], &json!(GOBLIN))
    );
    assert_eq!(mcp.call("import_actors", arguments)["actorIds"], placed["actorIds"]);

    let mut cells = std::collections::HashSet::new();
    for (at, token) in on_server(&server, "scenes", "Toll Bridge")["tokens"].as_array().unwrap().iter().enumerate() {
        let ([x, y], side) =
            (["x", "y"].map(|axis| token[axis].as_i64().unwrap() / 100), token["width"].as_i64().unwrap_or(1));
        assert!((0..side * side).all(|cell| cells.insert((x + cell % side, y + cell / side))), "{token}");
        assert!(at < 7 || token["hidden"] == true && (6..12).contains(&y) && (x - 7).abs() < 7, "{token}");
    }
    mcp.call("apply_damage", json!({"tokenId": "Cinder Wolf 5", "amount": 1}));
    (0..3).for_each(|_| _ = mcp.call("undo", json!({})));
    assert_eq!(essence(&server.state().world), first);

    user.set_policy("capability.foundry.write.actor.mode = 'deny'");
    assert!(mcp.error("import_actors", json!({"actors": ["Cinder Wolf"]})).contains("foundry.write.actor"));
    mcp.call("import_actors", json!({"actors": ["Ash Goblin"], "x": 0, "y": 0}));
}

#[test]
fn a_container_comes_with_its_contents() {
    let (server, user) = library();
    let source = json!({"type": "compendium", "itemId": "Compendium.dnd5e.items.Item.packSack00000000"});
    user.mcp(&[]).call("create_actor_item", json!({"actorId": "Marta Quill", "source": source}));
    let items = on_server(&server, "actors", "Marta Quill")["items"].take();
    assert_eq!((column(&items, "name"), &items[1]["system"]["container"]), (vec!["Sack", "Flint"], &items[0]["_id"]));
}
