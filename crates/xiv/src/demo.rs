//! The character behind `--demo`. It serves the reading primitives, and targeting, walking, teleports and the flag.

use std::sync::Arc;

use gamewarden_op::{Code, Error, Peer, ProgressSink, Reply, Result};
use parking_lot::Mutex;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

use crate::{
    instance::{Instance, Line},
    model::{has_part, refusal},
};

struct Demo(Mutex<Value>);

pub fn instance() -> Arc<Instance> {
    let mut world: Value = serde_json::from_str(include_str!("demo.json")).expect("the demo is JSON");
    let hello = serde_json::from_value(world["hello"].take()).expect("the demo says hello");
    let push = serde_json::from_value(world["push"].take()).expect("the demo has a chat");
    let instance = Instance::new(Arc::new(Line { peer: Arc::new(Demo(Mutex::new(world))), hello }));
    instance.take(push);
    Arc::new(instance)
}

impl Peer for Demo {
    fn ask(&self, method: &str, params: &RawValue, _: Option<ProgressSink>) -> (u64, Reply<'_>) {
        let params = serde_json::from_str(params.get()).unwrap_or_default();
        let outcome = serve(&mut self.0.lock(), method.trim_start_matches("xiv."), &params);
        (0, Box::pin(async { Ok(outcome.map(|value| to_raw_value(&value).unwrap_or_default())) }))
    }

    fn cancel(&self, _: u64) {}

    fn hang_up(&self) {}
}

fn serve(world: &mut Value, primitive: &str, params: &Value) -> Result<Value> {
    let text = |name: &str| params[name].as_str().unwrap_or_default();
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default().into_iter();
    let find = |list: &Value, key: &str, value: &Value| items(list).find(|it| it[key] == *value);
    let is_named = |it: &Value| {
        it["id"] == params["id"]
            || params["id"].is_null() && has_part(it["name"].as_str().unwrap_or_default(), Some(text("text")))
    };
    let sheet = &world["excel"][text("sheet")];
    Ok(match primitive {
        "state" | "objects" | "party" | "fates" | "quests" | "addons" | "plugins" | "aetherytes" | "dutyActions" => {
            world[primitive].clone()
        }
        "inventory" => {
            let container = |name: Value| {
                find(&world["inventory"], "name", &name).unwrap_or(json!({"name": name, "slots": 0, "items": []}))
            };
            items(&params["containers"]).map(container).collect()
        }
        "findQuests" | "findActions" => items(&world[primitive]).filter(is_named).collect(),
        "questsDone" => items(&world[primitive]).filter(|id| items(&params["ids"]).any(|it| it == *id)).collect(),
        "addonTree" | "addonValues" | "menu" => world[primitive].get(text("addon")).cloned().ok_or_else(|| {
            refusal(Code::NotFound, "addon_not_ready", "That window is not open")
                .hint("get_addon_list shows those that are.")
        })?,
        "actionStatus" => {
            let action = find(&world["findActions"], "id", &params["id"])
                .ok_or_else(|| refusal(Code::NotFound, "action_not_found", "The demo has no such action"))?;
            json!({"name": action["name"], "adjustedId": action["id"], "code": 0})
        }
        "sheets" => world["excel"].as_object().into_iter().flat_map(|it| it.keys().cloned()).collect(),
        "sheet" => json!({"rowCount": items(&sheet["rows"]).count(), "typed": true, "fields": sheet["fields"]}),
        "rows" => items(&sheet["rows"]).skip(params["from"].as_u64().unwrap_or(0) as usize).collect(),
        "row" => items(&sheet["rows"]).filter(|row| row[0] == params["rowId"]).collect(),
        "setTarget" => {
            world["state"]["target"] = find(&world["objects"], "gameObjectId", &params["id"]).into();
            Value::Null
        }
        "teleport" => {
            let place = find(&world["aetherytes"], "id", &params["id"]).unwrap_or_default();
            let territory = &mut world["state"]["territory"];
            (territory["id"], territory["name"]) =
                (place["territory"]["id"].clone(), place["territory"]["name"].clone());
            true.into()
        }
        "maps" => {
            json!([{"id": 12, "territory": world["state"]["territory"], "sizeFactor": 200, "offsetX": 0, "offsetY": 0}])
        }
        "objectsLike" => json!({"name": "", "dataIds": [params["id"]]}),
        "findPlaces" => json!([]),
        "flag" => world["flag"].clone(),
        "setFlag" | "clearFlag" => {
            world["flag"] = params.get("position").map_or(Value::Null, |_| params.clone());
            Value::Null
        }
        "halt" | "tell" => Value::Null,
        "peek" | "ipc" => match text("gate") {
            "vnavmesh.Nav.IsReady" => true.into(),
            "vnavmesh.Query.Mesh.PointOnFloor" => Value::Null,
            "vnavmesh.Path.IsRunning" | "vnavmesh.SimpleMove.PathfindInProgress" => false.into(),
            "vnavmesh.SimpleMove.PathfindAndMoveTo" | "vnavmesh.SimpleMove.PathfindAndMoveCloseTo" => {
                world["state"]["player"]["position"] = params["arguments"][0]["value"].clone();
                true.into()
            }
            _ => return Err(refusal(Code::NotFound, "ipc_missing", "No plugin of the demo has that gate")),
        },
        _ => {
            return Err(
                Error::failed("The demo can target, walk and teleport, but not this.").hint("It needs the real game.")
            );
        }
    })
}
