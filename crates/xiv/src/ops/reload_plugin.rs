use gamewarden_op::{Plan, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::plugin_lifecycle::plan;
use crate::{
    game::Game,
    manage::{Managed, Task},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its internal name.
    plugin_name: String,
}

pub struct ReloadPlugin;

impl Staged for ReloadPlugin {
    type Input = Input;
    type Order = Task;
    type Output = Managed;

    const SPEC: Spec = Spec {
        name: "reload_plugin",
        title: "Reload a plugin",
        description: "Unloads a plugin and loads it again, and waits until it is back.",
        command: "plugin reload",
        capability: "plugin.lifecycle",
        ..crate::ON_PLUGIN
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Task)> {
        plan(game, &input.plugin_name, "reload", false).await
    }

    async fn run(game: &Game<'_>, task: Task) -> Said<Managed> {
        task.run(game).await
    }
}
