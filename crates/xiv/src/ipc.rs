//! Calls to other plugins' IPC gates.

use gamewarden_op::{Code, Error, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{model::refusal, op::given};

/// Dalamud's gates take no more.
const MOST_ARGUMENTS: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Bool,
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
    String,
}

impl Kind {
    pub fn holds(self, value: &Value) -> bool {
        match self {
            Self::Bool => value.is_boolean(),
            Self::Int => value.as_i64().is_some_and(|it| i32::try_from(it).is_ok()),
            Self::Uint => value.as_u64().is_some_and(|it| u32::try_from(it).is_ok()),
            Self::Long => value.is_i64(),
            Self::Ulong => value.is_u64(),
            Self::Float | Self::Double => value.is_number(),
            Self::String => value.is_string() || value.is_null(),
        }
    }
}

/// As the `ipc` primitive takes it.
pub fn argument(kind: impl Serialize, value: impl Serialize) -> Value {
    json!({"kind": kind, "value": value})
}

/// Objects and lists travel as JSON text.
pub fn inferred(value: Value) -> Value {
    match [Kind::Bool, Kind::Int, Kind::Long, Kind::Ulong, Kind::Double, Kind::String]
        .into_iter()
        .find(|kind| kind.holds(&value))
    {
        Some(kind) => argument(kind, value),
        None => argument(Kind::String, value.to_string()),
    }
}

pub fn parse_arguments(json: &Option<String>) -> Result<Vec<Value>> {
    let values: Vec<Value> = serde_json::from_str(given(json).unwrap_or("[]")).map_err(|error| {
        Error::invalid(format!("`arguments-json` is not a JSON list: {error}.")).hint(r#"Write it like [1, "two"]."#)
    })?;
    if values.len() > MOST_ARGUMENTS {
        return Err(Error::invalid(format!("A gate takes at most {MOST_ARGUMENTS} arguments.")));
    }
    Ok(values)
}

/// Through these, a caller could speak as a plugin, or as the host.
pub fn check_gate(gate: &str) -> Result<()> {
    if gate.to_lowercase().split('.').any(|part| part == "xivmcp") {
        return Err(refusal(
            Code::Denied,
            "self_management_blocked",
            format!("{} is Gamewarden's own gate", text::quote(gate)),
        )
        .hint("Call that plugin's tools instead."));
    }
    Ok(())
}
