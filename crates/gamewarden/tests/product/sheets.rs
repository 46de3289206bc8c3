use serde_json::{Value, json};

use crate::{
    rig::{User, column, table},
    world::{self, named, push},
};

fn sheet_in(world: Value, name: &str) -> Value {
    let (_server, user) = table(world);
    user.run(&["foundry", "actor", name, "--json"]).json()
}

#[test]
fn a_heros_derived_values_are_computed_and_labelled() {
    let user = User::new();
    let wizard = user.run(&["--demo", "foundry", "actor", "seleste", "--json"]).json();
    // d6: 6 + 4 + 4, and +1 Constitution at each of three levels.
    assert_eq!((&wizard["hp"], &wizard["ac"]), (&json!({"value": 17, "max": 17}), &json!(12)));
    assert_eq!(wizard["computed"], json!(["hp.max", "ac", "modifiers", "attacks", "spellcasting"]));
    assert_eq!(wizard["abilities"]["int"], json!({"value": 17, "mod": 3}));
    assert_eq!((&wizard["saves"], &wizard["skills"]), (&json!({"int": 5, "wis": 3}), &json!({"arcana": 5})));
    assert_eq!(
        wizard["resources"],
        json!({"level1Slots": {"value": 3, "max": 4}, "level2Slots": {"value": 2, "max": 2}})
    );
    assert_eq!((&wizard["spells"][0]["toHit"], &wizard["spells"][2]["save"]), (&json!("+5"), &json!("DC 13 dex")));

    let dragon = user.run(&["--demo", "foundry", "actor", "Verrax"]).stdout;
    assert!(dragon.contains("Bite: +8 to hit; reach 10 ft; 2d10 + 5 piercing + 1d6 fire"), "{dragon}");
    assert!(dragon.contains("fails a DC 15 dex save takes 35 (10d6) fire damage and is blinded"), "{dragon}");
}

#[test]
fn active_effects_of_both_generations_apply() {
    let mut world = world::demo();
    let hero = named(&mut world["actors"], "Brannoch");
    hero["effects"] = json!([
        {"name": "Giant's Strength", "changes": [{"key": "system.abilities.str.value", "mode": 4, "value": "21"}]},
        {"name": "Blessed", "system": {"changes": [{"key": "system.bonuses.mwak.attack", "type": "add", "value": "+1d4"}]}},
        {"name": "Off", "disabled": true, "changes": [{"key": "system.attributes.ac.bonus", "mode": 2, "value": "9"}]},
        {"name": "Odd", "changes": [{"key": "system.attributes.ac.bonus", "mode": 0, "value": "9"}]},
        {"name": "Half Cover", "statuses": ["coverHalf"]},
    ]);
    for (id, attuned) in [("worn", true), ("unattuned", false)] {
        let effect = json!({"transfer": true, "changes": [{"key": "system.attributes.ac.bonus", "mode": 2, "value": "@abilities.dex.mod"}]});
        let system = json!({"equipped": true, "attunement": "required", "attuned": attuned});
        push(
            &mut hero["items"],
            json!({"_id": id, "name": id, "type": "equipment", "system": system, "effects": [effect]}),
        );
    }
    let sheet = sheet_in(world, "Brannoch");
    assert_eq!((&sheet["ac"], &sheet["conditions"]), (&json!(16 + 2 + 1 + 2), &json!(["coverHalf"])));
    assert_eq!(
        (&sheet["attacks"][0]["toHit"], &sheet["attacks"][0]["damage"]),
        (&json!("+7 + 1d4"), &json!("1d8 + 5 bludgeoning"))
    );
    assert!(sheet["notes"][0].as_str().unwrap().contains("\"Odd\""));
}

#[test]
fn what_cannot_be_worked_out_is_unknown() {
    let mut world = world::demo();
    let attributes =
        json!({"hp": {"value": 5, "max": null}, "ac": {"calc": "custom", "formula": "10 + @flags.module.bonus"}});
    world["actors"] = json!([{"_id": "a", "name": "Blank", "type": "character", "system": {"attributes": attributes}}]);
    let sheet = sheet_in(world, "Blank");
    assert_eq!((&sheet["hp"], &sheet["ac"]), (&json!({"value": 5, "max": "unknown"}), &json!("unknown")));
}

#[test]
fn pf2e_shows_stored_values_and_puts_foes_first_in_a_tie() {
    let mut world = world::demo();
    world["system"] = json!({"id": "pf2e"});
    world["actors"] = json!([
        {"_id": "hero", "name": "Hero", "type": "character", "system": {"attributes": {"hp": {"value": 20}}}},
        {"_id": "toad", "name": "Bog Toad", "type": "npc",
         "system": {"attributes": {"hp": {"value": 30, "max": 36}, "ac": {"value": 17}, "weaknesses": [{"type": "cold", "value": 3}]},
            "abilities": {"str": {"mod": 4}}, "saves": {"fortitude": {"value": 9}}, "perception": {"mod": 7},
            "details": {"level": {"value": 2}}, "traits": {"value": ["animal", "amphibious"], "size": {"value": "lg"}}},
         "items": [
            {"_id": "j", "name": "Jaws", "type": "melee", "system": {"bonus": {"value": 11}, "damageRolls": {"a": {"damage": "1d10+4", "damageType": "piercing"}}}},
            {"_id": "f", "name": "Frightened", "type": "condition", "system": {"slug": "frightened", "value": {"isValued": true, "value": 2}}}]},
    ]);
    world["combats"][0]["combatants"] =
        json!([{"_id": "a", "actorId": "hero", "initiative": 10}, {"_id": "b", "actorId": "toad", "initiative": 10}]);
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);
    let toad = mcp.call("get_actor_details", json!({"actorId": "toad"}));
    assert_eq!(
        (&toad["hp"], &toad["ac"], &toad["conditions"]),
        (&json!({"value": 30, "max": 36}), &json!(17), &json!(["frightened 2"]))
    );
    assert_eq!(toad["attacks"], json!([{"id": "j", "name": "Jaws", "toHit": "+11", "damage": "1d10+4 piercing"}]));
    assert_eq!((&toad["traits"]["weaknesses"], &toad["computed"]), (&json!("cold 3"), &Value::Null));
    assert_eq!(mcp.call("get_actor_details", json!({"actorId": "hero"}))["hp"]["max"], "unknown");
    assert_eq!(mcp.call("search_actors", json!({"creatureType": "amphibious", "challengeRating": "2"}))["total"], 1);
    assert_eq!(column(&mcp.call("get_combat_state", json!({}))["combatants"], "name"), ["Bog Toad", "Hero"]);
}

#[test]
fn any_other_system_shows_what_it_stores() {
    let mut world = world::demo();
    world["system"] = json!({"id": "homebrew"});
    let system =
        json!({"health": {"value": 4, "max": 6}, "stats": {"grit": {"value": 2}}, "biography": "<p>A drifter.</p>"});
    world["actors"] = json!([{"_id": "a", "name": "Drifter", "type": "pc", "system": system, "items": [{"_id": "r", "name": "Rope", "type": "gear"}]}]);
    let sheet = sheet_in(world, "Drifter");
    assert_eq!((&sheet["hp"], &sheet["ac"]), (&json!({"value": 4, "max": 6}), &json!("unknown")));
    assert_eq!(
        (&sheet["stored"], &sheet["biography"]),
        (&json!({"health": "4/6", "stats.grit": 2}), &json!("A drifter."))
    );
    assert_eq!(column(&sheet["inventory"], "name"), ["Rope"]);
}

#[test]
fn an_items_own_text_has_its_owners_numbers() {
    let mut world = world::demo();
    let hammer = &mut named(&mut named(&mut world["actors"], "Brannoch")["items"], "Warhammer")["system"];
    hammer["properties"] = json!(["ver"]);
    hammer["description"]["value"] = "[[/attack extended]]. [[/damage extended]], or [[/damage twoHanded]].".into();
    let (_server, user) = table(world);
    let mut mcp = user.mcp(&[]);
    let text = "Melee attack: +5 to hit, reach 5 ft. Hit: 7 (1d8 + 3) bludgeoning damage, or 8 (1d10 + 3) bludgeoning.";
    assert_eq!(mcp.call("get_document", json!({"uuid": "Actor.Brannoch.Item.Warhammer"}))["text"], text);
    let damage = "1d8 + 3 bludgeoning (1d10 + 3 two-handed)";
    assert_eq!(mcp.call("get_actor_details", json!({"actorId": "Brannoch"}))["attacks"][0]["damage"], damage);
}
