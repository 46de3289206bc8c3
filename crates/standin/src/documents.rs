//! `modifyDocument`, written apart from the client's own merging so that each checks the other.

use serde_json::{Value, json};

use crate::State;

type Outcome<T> = Result<T, String>;

pub fn modify(state: &mut State, request: &Value) -> Value {
    let mut reply = request.clone();
    match perform(state, request) {
        Ok(result) => reply["result"] = result.into(),
        Err(message) => reply["error"] = json!({"message": message}),
    }
    reply
}

fn perform(state: &mut State, request: &Value) -> Outcome<Vec<Value>> {
    let (document_type, operation) = (request["type"].as_str().unwrap_or_default(), &request["operation"]);
    let each = |key: &str| operation[key].as_array().cloned().unwrap_or_default().into_iter();
    let mut parent = &mut state.world;
    let steps: Vec<_> = operation["parentUuid"].as_str().into_iter().flat_map(|uuid| uuid.split('.')).collect();
    for step in steps.chunks(2) {
        parent = match step[0] {
            "ActorDelta" => &mut parent["delta"],
            document_type => by_id(list(parent, document_type), &step[1].into())?,
        };
    }
    if document_type == "ActorDelta" {
        return Ok(each("updates").inspect(|update| merge(&mut parent["delta"], update)).collect());
    }
    let documents = match operation["pack"].as_str() {
        Some(pack) => state.packs.get_mut(pack).ok_or("No such compendium")?,
        None if document_type == "Playlist" => return Err("The stand-in has no playlists".into()),
        None => list(parent, document_type),
    };
    match request["action"].as_str().unwrap_or_default() {
        "get" => {
            let query = &operation["query"];
            let is_asked = |id: &Value| {
                *query == json!({})
                    || query["_id"] == *id
                    || query["_id__in"].as_array().is_some_and(|ids| ids.contains(id))
            };
            Ok(documents.iter().filter(|it| is_asked(&it["_id"])).cloned().collect())
        }
        "create" => Ok(each("data")
            .map(|mut document| {
                if operation["keepId"] != true || !document["_id"].is_string() {
                    document["_id"] = format!("made{:06}{:06}", state.writes.len(), documents.len()).into();
                }
                // As Foundry does, it overwrites an id that is in use.
                documents.retain(|other| other["_id"] != document["_id"]);
                documents.push_mut(document).clone()
            })
            .collect()),
        "update" => {
            each("updates").try_for_each(|update| by_id(documents, &update["_id"]).map(drop))?;
            each("updates")
                .map(|update| by_id(documents, &update["_id"]).map(|it| merge(it, &update)).map(|()| update))
                .collect()
        }
        "delete" => {
            each("ids").try_for_each(|id| by_id(documents, &id).map(drop))?;
            Ok(each("ids").inspect(|id| documents.retain(|it| it["_id"] != *id)).collect())
        }
        other => Err(format!("Unknown action {other}")),
    }
}

fn list<'a>(parent: &'a mut Value, document_type: &str) -> &'a mut Vec<Value> {
    let key = match document_type {
        "JournalEntry" => "journal".into(),
        "JournalEntryPage" => "pages".into(),
        "ChatMessage" => "messages".into(),
        "RollTable" => "tables".into(),
        "TableResult" => "results".into(),
        "ActiveEffect" => "effects".into(),
        other => format!("{}s", other.to_lowercase()),
    };
    if !parent[&key].is_array() {
        parent[&key] = json!([]);
    }
    parent[&key].as_array_mut().expect("it was made a list")
}

fn by_id<'a>(documents: &'a mut [Value], id: &Value) -> Outcome<&'a mut Value> {
    documents.iter_mut().find(|it| it["_id"] == *id).ok_or_else(|| format!("{id} does not exist!"))
}

fn merge(target: &mut Value, change: &Value) {
    let Value::Object(fields) = change else { return *target = change.clone() };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in fields {
        let own = target.as_object_mut().expect("it was made an object");
        if let Some((first, rest)) = key.split_once('.') {
            merge(&mut target[first], &json!({rest: value}));
        } else if key.starts_with("-=") || value["__$OPERATOR$__"] == "ForcedDeletion" {
            own.shift_remove(key.trim_start_matches("-="));
        } else if let Some(key) = key.strip_prefix("==") {
            target[key] = value.clone();
        } else if value["__$OPERATOR$__"] == "ForcedReplacement" {
            target[key] = value["value"].clone();
        } else {
            merge(&mut target[key], value);
        }
    }
}
