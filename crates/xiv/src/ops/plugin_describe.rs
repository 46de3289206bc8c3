use gamewarden_op::{Dimension, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    game::Game,
    model::{Plugin, find_plugin},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its internal name.
    plugin_name: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    plugin: Plugin,
}

pub struct PluginDescribe;

impl Staged for PluginDescribe {
    type Input = Input;
    type Order = Plugin;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "plugin_describe",
        title: "Describe a plugin",
        description: "All that Dalamud knows of an installed plugin. The description is its author's.",
        command: "plugin describe",
        capability: "plugin.inspect",
        reaches: &[Dimension::PluginNames],
        positional: Some("plugin-name"),
        ..crate::READ
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Plugin)> {
        let plugin = find_plugin(&game.plugins().await?, &input.plugin_name)?.clone();
        Ok((Plan { targets: vec![plugin.as_target()], ..Plan::default() }, plugin))
    }

    async fn run(_: &Game<'_>, plugin: Plugin) -> Said<Output> {
        Ok((format!("{} {} is {}.", plugin.internal_name, plugin.version, plugin.state()), Output { plugin }))
    }
}
