//! One `modifyDocument` request. Its serialised form is stored with each write, for undo.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::world::{Kind, OPERATOR};

/// A list of documents: a collection of the world, or one document's children.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub document_type: String,
    pub parent: Option<String>,
}

impl Place {
    pub fn world(kind: Kind) -> Self {
        Self { document_type: kind.document_type().into(), parent: None }
    }

    pub fn under(parent: impl ToString, document_type: &str) -> Self {
        Self { document_type: document_type.into(), parent: Some(parent.to_string()) }
    }

    pub fn uuid(&self, id: &str) -> String {
        format!(
            "{}{}.{id}",
            self.parent.iter().map(|parent| format!("{parent}.")).collect::<String>(),
            self.document_type
        )
    }

    pub fn create(self, documents: Vec<Value>) -> Edit {
        self.edit(Action::Create(documents))
    }

    pub fn update(self, id: &str, fields: Fields) -> Edit {
        self.edit(Action::Update(id.into(), fields))
    }

    pub fn set<'a>(self, id: &str, values: impl IntoIterator<Item = (&'a str, Value)>) -> Edit {
        self.update(id, values.into_iter().map(|(path, value)| (path.into(), Field::Set(value))).collect())
    }

    pub fn delete(self, ids: Vec<String>) -> Edit {
        self.edit(Action::Delete(ids))
    }

    fn edit(self, action: Action) -> Edit {
        Edit { place: self, action, direction: 0, seconds: 0 }
    }
}

/// By dotted path.
pub type Fields = Vec<(String, Field)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Set(Value),
    /// For a list of children, which a plain value would merge into.
    Replace(Value),
    Remove,
    /// Only in a reversal: remove it, and each parent that is then empty, as far up as this many keys.
    Prune(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Each with an id of our choosing, so that it can be read back and undone without the server's reply.
    Create(Vec<Value>),
    Update(String, Fields),
    Delete(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub place: Place,
    pub action: Action,
    /// For a combat: 1 or -1 when the turn passes on or back, and 0 when the marker only follows its combatant.
    pub direction: i8,
    /// How far the world's clock moves.
    pub seconds: i64,
}

impl Edit {
    /// `generation` is the server's, which picks the spelling of its operators.
    pub fn request(&self, generation: u32) -> Value {
        let (action, mut operation) = match &self.action {
            Action::Create(data) => {
                ("create", json!({"data": data, "keepId": true, "keepEmbeddedIds": true, "renderSheet": false}))
            }
            Action::Delete(ids) => ("delete", json!({"ids": ids, "deleteAll": false})),
            Action::Update(id, fields) => {
                let fields = fields.iter().map(|(path, field)| spelt(path, field, generation));
                let update: Map<_, _> = [("_id".into(), json!(id))].into_iter().chain(fields).collect();
                ("update", json!({"updates": [update], "diff": true, "recursive": true}))
            }
        };
        let document_type = self.place.document_type.as_str();
        let is_turn = document_type == "Combat" && action == "update";
        let options = [
            ("action", Some(json!(action))),
            ("broadcast", Some(json!(true))),
            ("render", Some(json!(true))),
            ("modifiedTime", Some(json!(jiff::Timestamp::now().as_millisecond()))),
            ("pack", Some(Value::Null)),
            ("parentUuid", self.place.parent.as_ref().map(|parent| json!(parent))),
            ("syntheticActorUpdate", (document_type == "ActorDelta").then_some(json!(true))),
            ("turnEvents", (is_turn && self.direction == 0).then_some(json!(false))),
            ("direction", (self.direction != 0).then(|| json!(self.direction))),
            ("worldTime", (self.seconds != 0).then(|| json!({"delta": self.seconds}))),
        ];
        options
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
            .for_each(|(key, value)| operation[key] = value);
        json!({"type": document_type, "action": action, "operation": operation})
    }

    /// What a server would answer, for the sample world, which has none.
    pub fn imagined_reply(&self, generation: u32) -> Value {
        let mut reply = self.request(generation);
        reply["result"] =
            ["data", "updates", "ids"].iter().find_map(|key| reply["operation"].get(key)).cloned().unwrap_or_default();
        reply
    }
}

fn spelt(path: &str, field: &Field, generation: u32) -> (String, Value) {
    let prefixed = |operator: &str| {
        let (parents, key) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
        format!("{parents}{operator}{key}")
    };
    match (field, generation) {
        (Field::Set(value), _) => (path.into(), value.clone()),
        (Field::Replace(value), 14..) => (path.into(), json!({OPERATOR: "ForcedReplacement", "value": value})),
        (Field::Replace(value), _) => (prefixed("=="), value.clone()),
        (Field::Remove | Field::Prune(_), 14..) => (path.into(), json!({OPERATOR: "ForcedDeletion"})),
        (Field::Remove | Field::Prune(_), _) => (prefixed("-="), Value::Null),
    }
}
