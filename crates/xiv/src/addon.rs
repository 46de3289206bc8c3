//! What the tools that drive the game's windows share.

use gamewarden_op::{Plan, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::game::Game;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Driven {
    pub addon_name: String,
}

/// Fails now, and not after an approval, if the window is not open.
pub async fn plan(game: &Game<'_>, addon: &str, what: String) -> Result<Plan> {
    let (state, _): (_, serde::de::IgnoredAny) = game.state_and("addonValues", json!({"addon": addon.trim()})).await?;
    Ok(game.plan(&state, format!("In the window {}: {what}", addon.trim())))
}
