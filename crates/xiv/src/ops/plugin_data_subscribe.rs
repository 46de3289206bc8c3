use gamewarden_op::{Dimension, Error, Plan, Result, Spec, Target, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    model::find_plugin,
    op::{Said, Staged, previewing},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its internal name.
    plugin_name: String,
    /// A name of letters, digits, _, - and dots.
    channel: String,
    /// Past this many, the oldest go.
    #[serde(default = "crate::op::default::<1_000>")]
    #[schemars(range(min = 16, max = 10_000))]
    capacity: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    full_channel_name: String,
    status: &'static str,
}

pub struct PluginDataSubscribe;

impl Staged for PluginDataSubscribe {
    type Input = Input;
    type Order = (String, usize);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "plugin_data_subscribe",
        title: "Listen to a plugin's data",
        description: "Opens the gate DalamudMCP.Relay.<plugin>.<channel>, and keeps the texts that are sent to it.",
        command: "plugin data subscribe",
        capability: "plugin.data",
        ..crate::ON_PLUGIN
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (String, usize))> {
        let plugin = find_plugin(&game.plugins().await?, &input.plugin_name)?.internal_name.clone();
        let channel = format!("{plugin}.{}", input.channel.trim());
        Ok((plan(&channel, "Listen to")?, (channel, input.capacity)))
    }

    async fn run(game: &Game<'_>, (channel, capacity): (String, usize)) -> Said<Output> {
        let is_new: bool = game.act("subscribe", json!({"channel": channel, "capacity": capacity})).await?;
        let status = if is_new { "subscribe_success" } else { "already_subscribed" };
        Ok((format!("Listening to {channel}."), Output { full_channel_name: channel, status }))
    }
}

pub fn plan(channel: &str, verb: &str) -> Result<Plan> {
    let is_plain = channel.len() <= 200 && channel.chars().all(|it| it.is_alphanumeric() || "_-. ".contains(it));
    let (plugin, _) = channel.split_once('.').filter(|(_, name)| is_plain && !name.is_empty()).ok_or_else(|| {
        Error::invalid(format!("{} is not a channel.", text::quote(channel)))
            .hint("Its full name is like MyPlugin.status.")
    })?;
    Ok(Plan {
        targets: vec![Target::new(Dimension::PluginNames, plugin, plugin)],
        ..previewing(format!("{verb} {channel}"))
    })
}
