use serde_json::{Value, json};

use crate::{
    rig::{column, table},
    world::*,
};

fn person(id: &str, name: &str, cr: f64) -> Value {
    item(
        id,
        name,
        "npc",
        json!({"details": {"cr": cr, "type": {"value": "humanoid", "subtype": "any race"}}, "attributes": {"hp": {"value": 9, "max": 9}}}),
    )
}

#[test]
fn people_and_treasure_come_from_the_packs_and_repeat_with_their_seed() {
    let people = vec![
        person("packGuard0000000", "Guard", 0.125),
        person("packMage00000000", "Mage", 6.0),
        person("packKnight000000", "Knight", 5.0),
    ];
    let things = vec![
        item("packRing00000000", "Ring of Sparks", "equipment", json!({"rarity": "uncommon"})),
        item("packCrown0000000", "Crown of Ages", "equipment", json!({"rarity": "legendary"})),
    ];
    let (server, user) = with_packs(demo(), vec![("dnd5e.monsters", "Actor", people), ("dnd5e.items", "Item", things)]);
    let (mut mcp, first) = (user.mcp(&[]), essence(&server.state().world));
    for (level, class, name) in [(1, "", "Guard"), (11, "Wizard", "Mage"), (11, "fighter", "Knight")] {
        let npc = mcp.call("generate_npc", json!({"level": level, "class": class}));
        assert_eq!([&npc["statBlock"]["name"], &npc["source"]], [name, "dnd5e.monsters"]);
        assert_eq!(mcp.call("generate_npc", json!({"level": level, "class": class, "seed": npc["seed"]})), npc);
    }
    let hoard = |seed: u8| json!({"challengeRating": 2, "treasureType": "Hoard", "seed": seed});
    let loot = mcp.call("generate_loot", hoard(1));
    assert!(loot == mcp.call("generate_loot", hoard(1)) && loot != mcp.call("generate_loot", hoard(2)));
    assert_eq!(
        (column(&loot["items"], "name").last(), &loot["sources"]),
        (Some(&"Ring of Sparks"), &json!(["Gamewarden's own table", "dnd5e.items"]))
    );
    assert!(
        mcp.error("generate_npc", json!({"save": true})).contains("needs a `seed`") && server.state().writes.is_empty()
    );

    let saved = mcp.call("generate_npc", json!({"seed": 7, "save": true}));
    let sheet = mcp.call("get_actor_details", json!({"actorId": saved["name"]}));
    assert!(sheet["biography"].as_str().unwrap().contains(saved["secret"].as_str().unwrap()));
    mcp.call(
        "generate_loot",
        json!({"challengeRating": 2, "treasureType": "hoard", "seed": 1, "giveTo": "Marta Quill"}),
    );
    let marta = on_server(&server, "actors", "Marta Quill");
    assert_eq!(
        (&marta["system"]["currency"]["gp"], column(&marta["items"], "name")),
        (&loot["coins"]["gp"], column(&loot["items"], "name"))
    );

    user.set_policy("tool.create_actor_item.mode = 'deny'");
    assert!(mcp.error("undo", json!({})).contains("is denied"));
    user.set_policy("");
    (0..2).for_each(|_| _ = mcp.call("undo", json!({})));
    assert_eq!(essence(&server.state().world), first);
}

#[test]
fn with_no_pack_our_own_tables_are_used_and_named() {
    let (_server, user) = table(demo());
    let mut mcp = user.mcp(&[]);
    assert!(mcp.call("generate_npc", json!({"race": "Dwarven"}))["source"].as_str().unwrap().contains("own table"));
    assert_eq!(
        mcp.call("generate_loot", json!({"treasureType": "magic items"}))["sources"],
        json!(["Gamewarden's own table"])
    );
    assert!(mcp.error("generate_loot", json!({"treasureType": "cheese"})).contains("hoard"));
    assert!(mcp.error("generate_loot", json!({"seed": 1, "giveTo": "Pip"})).contains("off by default"));
}

#[test]
fn tables_lead_into_tables() {
    let table = |id: &str, results: Value| json!({"_id": id, "name": id, "formula": "1d2", "results": results, "ownership": {"default": 2}});
    let text = |id: &str, at: u8| json!({"_id": id, "type": "text", "description": id, "range": [at, at]});
    let mut world = demo();
    let mut inner = table("Inner", json!([text("Rain", 1), text("Hail", 2)]));
    inner["replacement"] = false.into();
    let mut hidden = table("Hidden", json!([text("Plot", 1)]));
    hidden["ownership"]["default"] = 0.into();
    let lead = |uuid: &str| json!([{"_id": "a", "type": "document", "documentUuid": uuid, "range": [1, 2]}]);
    let old_form =
        json!([{"_id": "a", "type": 2, "documentCollection": "dnd5e.tables", "documentId": "Inner", "range": [1, 2]}]);
    world["tables"] = json!([
        table("Outer", old_form),
        table("Loop", lead("RollTable.Loop")),
        table("Door", lead("RollTable.Hidden")),
        hidden
    ]);
    let (_server, user) = with_packs(world, vec![("dnd5e.tables", "RollTable", vec![inner])]);
    let mut mcp = user.mcp(&[]);
    let rolled = mcp.call("roll_table", json!({"tableId": "outer", "count": 2}));
    let mut weather = column(&rolled["results"], "text");
    weather.sort_unstable();
    assert!(weather == ["Hail", "Rain"] && column(&rolled["results"], "rolls")[0].contains(" > Inner "), "{rolled}");
    assert_eq!(mcp.call("roll_table", json!({"tableId": "outer", "count": 2, "seed": rolled["seed"]})), rolled);
    assert!(mcp.error("roll_table", json!({"tableId": "Inner", "count": 3})).contains("no result left"));
    assert!(mcp.error("roll_table", json!({"tableId": "Loop"})).contains("tables deep"));
    assert_eq!(mcp.call("roll_table", json!({"tableId": "Door"}))["results"][0]["text"], "Plot");
    let seen = user.mcp(&["--as-user", "Player One"]).call("roll_table", json!({"tableId": "Door"})).to_string();
    assert!(!seen.contains("Plot") && !seen.contains("Hidden"), "{seen}");
}
