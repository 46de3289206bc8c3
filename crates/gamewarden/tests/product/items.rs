use gamewarden_standin::{Options, StandIn};
use serde_json::json;

use crate::{
    rig::{User, column, writable},
    world::*,
};

#[test]
fn items_are_given_changed_and_taken() {
    for (build, deletion) in [
        ((13, 348), json!({"system.-=rarity": null})),
        ((14, 365), json!({"system.rarity": {"__$OPERATOR$__": "ForcedDeletion"}})),
    ] {
        let server = StandIn::start(demo(), Options { build, ..Options::default() });
        let user = User::of(&server, "Gamemaster").with("FOUNDRY_WRITE_ENABLED", "true");
        let mut mcp = user.mcp(&[]);
        let mut give = |source| {
            mcp.call("create_actor_item", json!({"actorId": "Marta Quill", "source": source}))["itemId"].take()
        };
        let rope = give(json!({"type": "inline", "item": {"name": "Rope", "type": "loot", "system": {"quantity": 2}}}));
        let draught = give(json!({"type": "world", "itemId": "Healing Draught"}));
        mcp.call("update_actor_item", json!({"actorId": "Marta Quill", "itemId": draught, "patch": {"rarity": null}}));
        let mut sent = server.state().writes.last().unwrap()["operation"]["updates"][0].clone();
        sent.as_object_mut().unwrap().shift_remove("_id");
        assert_eq!(sent, deletion);
        mcp.call(
            "update_actor_item",
            json!({"actorId": "Marta Quill", "itemId": "rope", "patch": {"quantity": 5, "price": {"value": 0.5}}}),
        );
        let items = on_server(&server, "actors", "Marta Quill")["items"].take();
        assert_eq!(
            (&items[0]["system"], items[1]["system"].get("rarity")),
            (&json!({"quantity": 5, "price": {"value": 0.5}}), None)
        );
        mcp.call("delete_actor_item", json!({"actorId": "Marta Quill", "itemId": rope}));
        assert_eq!(
            column(&mcp.call("get_actor_details", json!({"actorId": "Marta Quill"}))["inventory"], "name"),
            ["Healing Draught"]
        );
    }
}

#[test]
fn an_unlinked_token_overrides_what_it_inherits() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    mcp.call(
        "update_actor_item",
        json!({"actorId": "Lookout", "itemId": "Hot Poker", "patch": {}, "name": "Cold Poker"}),
    );
    mcp.call("delete_actor_item", json!({"actorId": "Lookout", "itemId": "Scorched Apron"}));
    let sheets =
        ["Lookout", "Toll Collector"].map(|name| mcp.call("get_actor_details", json!({"actorId": name})).to_string());
    assert_eq!(
        sheets.map(|sheet| (sheet.contains("Cold Poker"), sheet.contains("Apron"))),
        [(true, false), (false, true)]
    );
    assert_eq!(server.state().world["actors"], demo()["actors"]);
}

#[test]
fn what_would_damage_an_item_is_never_sent() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    for (patch, why) in [
        (json!({}), "names no field"),
        (json!({"quantiy": 1}), "Did you mean system.quantity?"),
        (json!({"quantity": "2"}), "takes a number"),
        (json!({"quantity": 1.5}), "a whole number"),
        (json!({"quantity": -1}), "at least 0"),
        (json!({"quantity": {"value": 1}}), "Nothing is stored"),
        (json!({"damage": 3}), "a group of values"),
        (json!({"damage.base.types": [1]}), "takes text"),
        (json!({"damage": null, "damage.base.number": 2}), "twice"),
        (json!({"-=damage": null}), "operator"),
        (json!({"properties": [{"__$OPERATOR$__": "ForcedDeletion"}]}), "operator"),
        (json!({"description": {"value": "<img src=x onerror=alert(1)>"}}), "the attribute onerror"),
        (json!({"uses": {"max": "3", "spent": 5}}), "at most 3"),
        (json!({"container": "warhammer0000000"}), "another container"),
        (json!({"scriptCalls": []}), "script"),
    ] {
        let error = mcp.error("update_actor_item", json!({"actorId": BRANNOCH, "itemId": "Warhammer", "patch": patch}));
        assert!(error.contains(why), "{patch}: {error}");
    }
    for (item, why) in [
        (json!({"type": "loot"}), "item.name"),
        (json!({"type": "loot", "name": {"__$OPERATOR$__": "ForcedDeletion"}}), "item.name"),
        (json!({"type": "weapon", "name": "Axe", "system": {"equipped": "yes"}}), "true or false"),
        (json!({"type": "weapon", "name": "Axe", "_id": "warhammer0000000"}), "`_id` cannot"),
        (json!({"type": "weapon", "name": "Axe", "effects": []}), "`effects` cannot"),
    ] {
        let error =
            mcp.error("create_actor_item", json!({"actorId": BRANNOCH, "source": {"type": "inline", "item": item}}));
        assert!(error.contains(why), "{item}: {error}");
    }
    assert!(mcp.error("delete_actor_item", json!({"actorId": BRANNOCH, "itemId": "Chain"})).contains("No item has"));
    assert!(server.state().writes.is_empty());
}
