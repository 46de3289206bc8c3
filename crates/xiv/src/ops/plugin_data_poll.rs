use gamewarden_op::{Budget, Plan, Result, Spec};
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
    /// The most to take.
    #[schemars(range(min = 1, max = 10_000))]
    max_items: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    status: &'static str,
    item_count: usize,
    #[serde(flatten)]
    taken: Taken,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Taken {
    items: Vec<String>,
    remaining_count: usize,
    dropped_count: u64,
}

pub struct PluginDataPoll;

impl Staged for PluginDataPoll {
    type Input = Input;
    type Order = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "plugin_data_poll",
        title: "Take a plugin's data",
        description: "Takes the oldest texts from a channel. They are the plugin's own words. What does not fit stays for the next call.",
        command: "plugin data poll",
        capability: "plugin.data",
        count: Some("max-items"),
        positional: Some("channel"),
        ..crate::ON_PLUGIN
    };

    async fn plan(_: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        Ok((plan(input.channel.trim(), "Take what has come on")?, input))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Output> {
        let order = json!({"channel": input.channel.trim(), "maxItems": input.max_items.unwrap_or(10_000), "maxBytes": Budget::TOOL * 3 / 4});
        let taken: Taken = game.act("poll", order).await?;
        let (item_count, status) =
            (taken.items.len(), if taken.items.is_empty() { "no_data" } else { "data_available" });
        Ok((format!("Items: {item_count}."), Output { status, item_count, taken }))
    }
}
