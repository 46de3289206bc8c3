//! The provider protocol's methods and their parameters. `docs/provider-protocol.md` is its manual.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Arguments, Image};

pub const VERSION: u32 = 1;

/// [`Hello`] → null. Comes first.
pub const HELLO: &str = "provider.hello";
/// [`Registration`] → the provider's status.
pub const REGISTER: &str = "provider.register";
/// null → the provider's status.
pub const STATUS: &str = "provider.status";
/// null → the capabilities that a tool can declare.
pub const CAPABILITIES: &str = "provider.capabilities";
/// [`Permission`] → `{mode}`.
pub const PERMISSION: &str = "provider.permission";
/// [`Approval`] → `{approved}`, once that is known.
pub const APPROVE: &str = "provider.approve";
/// [`Invocation`] → the tool's answer. This is how a provider starts and manages its jobs.
pub const CALL: &str = "provider.call";
/// From the hub: [`Invocation`] → [`Outcome`].
pub const INVOKE: &str = "provider.invoke";

#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub name: String,
    /// Chosen by the provider. The first one that comes with a name holds that name.
    pub key: String,
    /// For one that runs inside each of several game clients: that client's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
}

/// All that a provider offers. It replaces what came before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Registration {
    pub description: String,
    pub version: String,
    /// The toolset of the game that its tools act in, so that jobs take turns there.
    pub game: Option<String>,
    pub tools: Vec<Offer>,
    /// Others' tools that its jobs call.
    pub uses: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Offer {
    pub name: String,
    pub description: String,
    /// Null for a tool without parameters.
    #[serde(default)]
    pub input_schema: Value,
    pub capabilities: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Permission {
    pub capability: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// That of the hub's request for the call under way.
    pub id: u64,
    pub capability: String,
    pub summary: String,
}

#[derive(Serialize, Deserialize)]
pub struct Invocation<A = Arguments> {
    pub tool: String,
    #[serde(default)]
    pub arguments: A,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome<V = Value> {
    pub value: V,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub images: Option<Vec<Image>>,
}
