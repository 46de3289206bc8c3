//! A request for approval as an MCP form.

use gamewarden_op::{Choice, Question};
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::json;

/// The form's name among a result's input requests, and that of its one field.
pub const KEY: &str = "approval";

/// The field is required and has no default: some clients accept an empty form unseen.
pub fn form(question: &Question) -> Option<ElicitRequestParams> {
    let field = json!({"type": "string", "title": "Your answer", "enum": question.choices});
    let schema = json!({"type": "object", "properties": {KEY: field}, "required": [KEY]});
    serde_json::from_value(json!({"mode": "form", "message": question.text, "requestedSchema": schema})).ok()
}

/// A form that was closed, or sent back empty, answers nothing.
pub fn choice(result: ElicitResult) -> Option<Choice> {
    match result.action {
        ElicitationAction::Accept => serde_json::from_value(result.content?.get(KEY)?.clone()).ok(),
        ElicitationAction::Decline => Some(Choice::Decline),
        _ => None,
    }
}
