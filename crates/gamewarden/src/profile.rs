use gamewarden_engine::Scope;
use gamewarden_foundry as foundry;
use gamewarden_op::Result;
use serde::{Deserialize, Serialize};

/// All that a client brings when it attaches. The hub takes no setting from anywhere else.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub scope: Scope,
    /// A mistake in the settings travels too, so that each call can say what it is.
    pub foundry: Result<foundry::Settings>,
    /// See [`gamewarden_op::Context::patient`].
    pub patient: bool,
}
