use serde_json::{Map, Value, json};

use crate::view::Subject;

/// One `modifyDocument` request.
#[derive(Clone, Debug)]
pub struct Edit {
    document_type: &'static str,
    parent: Option<String>,
    id: String,
    /// By dotted path.
    fields: Map<String, Value>,
}

impl Edit {
    pub fn of_actor(subject: &Subject, fields: Map<String, Value>) -> Self {
        match &subject.delta_id {
            Some(id) => {
                Self { document_type: "ActorDelta", parent: Some(subject.uuid.to_string()), id: id.clone(), fields }
            }
            None => Self { document_type: "Actor", parent: None, id: subject.uuid.id.clone(), fields },
        }
    }

    pub fn request(&self) -> Value {
        let mut update = self.fields.clone();
        update.insert("_id".into(), self.id.as_str().into());
        let mut operation = json!({
            "action": "update", "updates": [update], "diff": true, "recursive": true, "broadcast": true, "render": true,
            "modifiedTime": jiff::Timestamp::now().as_millisecond(), "pack": null,
        });
        if let Some(parent) = &self.parent {
            operation["parentUuid"] = parent.as_str().into();
        }
        if self.document_type == "ActorDelta" {
            operation["syntheticActorUpdate"] = true.into();
        }
        json!({"type": self.document_type, "action": "update", "operation": operation})
    }

    /// What a server would answer, for the sample world, which has none.
    pub fn imagined_reply(&self) -> Value {
        let mut reply = self.request();
        reply["result"] = reply["operation"]["updates"].clone();
        reply
    }
}
