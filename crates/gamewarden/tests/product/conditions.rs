use gamewarden_standin::{Options, StandIn};
use serde_json::{Value, json};

use crate::{
    rig::{User, column, writable},
    world::*,
};

const TOOL: &str = "apply_status_effect";

fn status(token: &str, id: &str, active: bool) -> Value {
    json!({"tokenId": token, "statusId": id, "active": active})
}

#[test]
fn dnd5e_gets_its_fixed_ids() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let effects = || token_on_server(&server, "Lookout")["delta"]["effects"].take();
    for id in ["Unconscious", "coverHalf", "cover three quarters", "prone"] {
        mcp.call(TOOL, status("Lookout", id, true));
    }
    assert_eq!(column(&effects(), "_id"), ["dnd5eunconscious", "dnd5eprone000000", "dnd5ecoverThreeQ"]);
    assert_eq!(effects()[0]["statuses"], json!(["unconscious", "incapacitated"]));
    assert!(
        mcp.call(TOOL, status("Lookout", "incapacitated", false))["notes"][0]
            .as_str()
            .unwrap()
            .contains("still incapacitated")
    );
    mcp.call(TOOL, status("Lookout", "unconscious", false));
    assert_eq!(
        mcp.call("get_actor_details", json!({"actorId": "Lookout"}))["conditions"],
        json!(["coverThreeQuarters", "prone"])
    );
    assert!(mcp.error(TOOL, status("Lookout", "poison", true)).contains("nearest are poisoned"));
    assert_eq!(on_server(&server, "actors", "Ash Goblin"), *named(&mut demo()["actors"], "Ash Goblin"));
}

#[test]
fn exhaustion_is_a_number_and_an_effect() {
    let (server, user) = writable(demo());
    let mut mcp = user.mcp(&[]);
    let both = || {
        let actor = on_server(&server, "actors", "Brannoch");
        json!([actor["system"]["attributes"]["exhaustion"], actor["effects"][0]["flags"]["dnd5e"]["exhaustionLevel"]])
    };
    mcp.call(TOOL, json!({"tokenId": "Brannoch", "statusId": "exhaustion", "level": 2}));
    assert_eq!(both(), json!([2, 2]));
    mcp.call("update_actor_attributes", json!({"actorId": "Brannoch", "patch": {"attributes.exhaustion": 3}}));
    assert_eq!(both(), json!([3, 3]));
    mcp.call(TOOL, status("Brannoch", "exhaustion", false));
    assert_eq!(both(), json!([0, null]));
}

#[test]
fn another_system_gets_the_core_form() {
    let mut world = demo();
    world["system"]["id"] = "other".into();
    let server = StandIn::start(world, Options { build: (14, 365), ..Options::default() });
    let user = User::of(&server, "Gamemaster").with("FOUNDRY_WRITE_ENABLED", "true");
    user.mcp(&[]).call(TOOL, status("Brannoch", "stun", true));
    let effect = on_server(&server, "actors", "Brannoch")["effects"][0].take();
    assert_eq!(
        json!([effect["img"], effect["statuses"], effect["showIcon"]]),
        json!(["icons/svg/daze.svg", ["stun"], 2])
    );
}

#[test]
fn pf2e_gets_a_copy_from_its_pack() {
    let condition = |id: &str, name: &str, value: Option<u8>| {
        let system = json!({"slug": name.to_lowercase(), "value": {"isValued": value.is_some(), "value": value}});
        json!({"_id": id, "name": name, "type": "condition", "system": system, "ownership": {"default": 0}})
    };
    let pack =
        vec![condition("conditionFear000", "Frightened", Some(1)), condition("conditionGuard00", "Off-Guard", None)];
    let mut world = demo();
    (world["system"]["id"], world["packs"]) =
        ("pf2e".into(), json!([{"id": "pf2e.conditionitems", "type": "Item", "index": pack}]));
    let (server, user) = writable(world);
    server.state().packs.insert("pf2e.conditionitems".into(), pack);
    let mut mcp = user.mcp(&[]);
    let items = || token_on_server(&server, "Lookout")["delta"]["items"].take();
    for level in [2, 3] {
        mcp.call(TOOL, json!({"tokenId": "Lookout", "statusId": "frightened", "level": level}));
        assert_eq!((items()[0]["system"]["value"]["value"].clone(), items()[1].clone()), (json!(level), json!(null)));
    }
    mcp.call(TOOL, status("Lookout", "off-guard", true));
    mcp.call(TOOL, status("Lookout", "frightened", false));
    assert_eq!(column(&items(), "name"), ["Off-Guard"]);
    assert_eq!(items()[0]["_stats"]["compendiumSource"], "Compendium.pf2e.conditionitems.Item.conditionGuard00");
    assert!(mcp.error(TOOL, status("Lookout", "fright", true)).contains("nearest are Frightened"));
}
