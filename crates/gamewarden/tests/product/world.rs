//! The demo world as a fixture, and ways to change it.

use serde_json::{Value, json};

pub const GM: &str = "userGamemaster00";
pub const PLAYER_ONE: &str = "userPlayerOne000";
pub const BRANNOCH: &str = "heroBrannoch0000";
pub const GOBLIN: &str = "ashGoblin0000000";
pub const BRIDGE: &str = "sceneBridge00000";
pub const ROAD: &str = "journalRoad00000";

pub fn demo() -> Value {
    serde_json::from_str(gamewarden_foundry::DEMO_WORLD).unwrap()
}

pub fn named<'a>(list: &'a mut Value, name: &str) -> &'a mut Value {
    list.as_array_mut().unwrap().iter_mut().find(|document| document["name"] == name).unwrap()
}

pub fn push(list: &mut Value, document: Value) {
    match list {
        Value::Array(documents) => documents.push(document),
        absent => *absent = json!([document]),
    }
}

pub fn page(id: &str, name: &str, html: &str) -> Value {
    json!({"_id": id, "name": name, "type": "text", "text": {"content": html}, "ownership": {"default": -1}})
}

/// One that every player may read.
pub fn journal(id: &str, name: &str, pages: Vec<Value>) -> Value {
    json!({"_id": id, "name": name, "pages": pages, "ownership": {"default": 2}})
}

/// What a server broadcasts after a write.
pub fn change(document_type: &str, action: &str, parent: &str, result: Value) -> Value {
    let parent = Some(parent).filter(|parent| !parent.is_empty());
    json!({"type": document_type, "action": action, "operation": {"parentUuid": parent, "pack": null}, "result": result})
}

/// The arguments of `update_actor_attributes`.
pub fn set_hp(actor: &str, value: impl Into<Value>) -> Value {
    json!({"actorId": actor, "patch": {"attributes.hp.value": value.into()}})
}

pub fn hp_on_server(server: &gamewarden_standin::StandIn, name: &str) -> Value {
    named(&mut server.state().world["actors"], name)["system"]["attributes"]["hp"]["value"].clone()
}

/// What a browser sends to change one document.
pub fn update(document_type: &str, parent: &str, update: Value) -> Value {
    let parent = Some(parent).filter(|parent| !parent.is_empty());
    json!({"type": document_type, "action": "update", "operation": {"parentUuid": parent, "updates": [update]}})
}

/// A document of the server's world, by its collection and name.
pub fn on_server(server: &gamewarden_standin::StandIn, collection: &str, name: &str) -> Value {
    named(&mut server.state().world[collection], name).clone()
}

pub fn token_on_server(server: &gamewarden_standin::StandIn, name: &str) -> Value {
    named(&mut on_server(server, "scenes", "Toll Bridge")["tokens"], name).clone()
}

pub fn last_on_server(server: &gamewarden_standin::StandIn, collection: &str) -> Value {
    server.state().world[collection].as_array().unwrap().last().unwrap().clone()
}

/// Without what makes no difference to Foundry: the order of documents, and a token's delta that says nothing.
pub fn essence(json: &Value) -> Value {
    match json {
        Value::Object(fields) => {
            let mut kept: serde_json::Map<_, _> =
                fields.iter().map(|(key, value)| (key.clone(), essence(value))).collect();
            kept.get_mut("delta").and_then(Value::as_object_mut).map(|delta| delta.shift_remove("_id"));
            kept.retain(|key, value| {
                *value != json!([]) && (key != "delta" || !value.is_null() && *value != json!({}))
            });
            kept.into()
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(essence).collect();
            items.sort_by(|a, b| a["_id"].as_str().cmp(&b["_id"].as_str()));
            items.into()
        }
        plain => plain.clone(),
    }
}

/// The demo with compendiums, each given by its id, type and documents. Players may read those that are not of actors.
pub fn with_packs(
    mut world: Value,
    packs: Vec<(&str, &str, Vec<Value>)>,
) -> (gamewarden_standin::StandIn, crate::rig::User) {
    for (id, document_type, documents) in &packs {
        let index: Vec<_> =
            documents.iter().map(|it| json!({"_id": it["_id"], "name": it["name"], "type": it["type"]})).collect();
        let ownership = json!({"PLAYER": if *document_type == "Actor" { "NONE" } else { "OBSERVER" }});
        push(&mut world["packs"], json!({"id": id, "type": document_type, "index": index, "ownership": ownership}));
    }
    let (server, user) = crate::rig::writable(world);
    server.state().packs = packs.into_iter().map(|(id, _, documents)| (id.into(), documents)).collect();
    (server, user)
}

pub fn item(id: &str, name: &str, subtype: &str, system: Value) -> Value {
    json!({"_id": id, "name": name, "type": subtype, "system": system})
}
