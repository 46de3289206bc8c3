//! Old worlds on disk, and finding a world. LevelDB files from the real library are read in `e2e/`.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::rig::{User, column};

fn save(root: &Path, path: &str, lines: &[Value]) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
}

#[test]
fn an_old_world_is_found_read_and_followed_but_never_written() {
    let user = User::new().with("FOUNDRY_WORLD", "\"My Foundry\"");
    let data = user.home().join("My Foundry/Data");
    let ogre = |hp: u8| json!({"_id": "ogre", "name": "Ogre", "type": "npc", "data": {"attributes": {"hp": {"value": hp, "max": 59}}}, "permission": {"default": 2}});
    save(
        &data,
        "worlds/old/world.json",
        &[json!({"name": "old", "title": "Old Times", "system": "dnd5e", "coreVersion": "9.280"})],
    );
    save(
        &data,
        "worlds/old/data/actors.db",
        &[ogre(59), json!({"_id": "gone", "name": "Gone"}), ogre(40), json!({"$$deleted": true, "_id": "gone"})],
    );
    save(
        &data,
        "worlds/old/data/journal.db",
        &[json!({"_id": "lore", "name": "Lore", "content": "<p>Ogres like turnips.</p>"})],
    );
    save(&data, "worlds/old/data/users.db", &[json!({"_id": "pat", "name": "Player", "role": 1, "password": "hash"})]);
    let packs =
        json!([{"name": "beasts", "entity": "Actor", "path": "./packs/beasts.db"}, {"name": "lost", "type": "Item"}]);
    save(&data, "modules/zoo/module.json", &[json!({"name": "zoo", "packs": packs})]);
    save(&data, "modules/zoo/packs/beasts.db", &[ogre(59)]);

    let mut mcp = user.mcp(&[]);
    assert_eq!(column(&mcp.call("search_actors", json!({}))["actors"], "name"), ["Ogre"]);
    assert_eq!(mcp.call("search_journals", json!({"query": "turnip"}))["total"], 1);
    assert_eq!(
        (
            column(&mcp.call("get_users", json!({}))["users"], "name"),
            &mcp.call("get_combat_state", json!({}))["active"]
        ),
        (vec!["Player"], &json!(false))
    );
    assert_eq!(user.mcp(&["--as-user", "Player"]).call("search_world", json!({"query": "ogre"}))["total"], 1);
    let found = mcp.call("search_compendium", json!({"query": "ogre"}));
    let omitted = found["incomplete"].as_str().unwrap();
    assert!(
        found["results"][0]["uuid"] == "Compendium.zoo.beasts.Actor.ogre"
            && omitted.contains("system.json")
            && omitted.contains("zoo.lost"),
        "{found}"
    );
    assert!(mcp.error("apply_damage", json!({"actorId": "Ogre", "amount": 1})).contains("read from disk"));

    assert_eq!(mcp.call("get_actor_details", json!({"actorId": "Ogre"}))["hp"]["value"], 40);
    save(&data, "worlds/old/data/actors.db", &[ogre(7)]);
    mcp.until("get_actor_details", json!({"actorId": "Ogre"}), "/hp/value", json!(7));

    save(&data, "worlds/new/world.json", &[json!({"id": "new", "system": "dnd5e"})]);
    fs::create_dir(data.join("worlds/new/data")).unwrap();
    fs::write(data.join("worlds/new/data/items.db"), "{\"_id\":\n{}\n").unwrap();
    user.run(&["--world", "My Foundry/Data", "foundry", "summary"]).fails(2, "holds 2 worlds");
    user.run(&["--world", "My Foundry/Data/worlds/new/world.json", "foundry", "summary"])
        .fails(1, "items.db cannot be read: line 1");
    user.run(&["--world", "Nowhere", "foundry", "summary"]).fails(2, "cannot be opened");
}
