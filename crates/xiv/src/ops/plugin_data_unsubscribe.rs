use gamewarden_op::{Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::plugin_data_subscribe::plan;
use crate::{
    game::Game,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its fullChannelName.
    channel: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    status: &'static str,
}

pub struct PluginDataUnsubscribe;

impl Staged for PluginDataUnsubscribe {
    type Input = Input;
    type Order = String;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "plugin_data_unsubscribe",
        title: "Stop listening to a plugin",
        description: "Closes a channel, and drops what is left in it.",
        command: "plugin data unsubscribe",
        capability: "plugin.data",
        positional: Some("channel"),
        ..crate::ON_PLUGIN
    };

    async fn plan(_: &Game<'_>, input: Input) -> Result<(Plan, String)> {
        Ok((plan(input.channel.trim(), "Close")?, input.channel.trim().into()))
    }

    async fn run(game: &Game<'_>, channel: String) -> Said<Output> {
        let was_open: bool = game.act("unsubscribe", json!({"channel": channel})).await?;
        Ok((
            format!("{channel} is closed."),
            Output { status: if was_open { "unsubscribe_success" } else { "not_subscribed" } },
        ))
    }
}
