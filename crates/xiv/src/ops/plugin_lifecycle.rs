use gamewarden_op::{Plan, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    game::Game,
    manage::{Managed, Task, not_on_self},
    model::find_plugin,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its internal name.
    plugin_name: String,
    /// What to do.
    action: Action,
    /// Only check it.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Load,
    Unload,
    Reload,
    Enable,
    Disable,
}

pub struct PluginLifecycle;

impl Staged for PluginLifecycle {
    type Input = Input;
    type Order = Task;
    type Output = Managed;

    const SPEC: Spec = Spec {
        name: "plugin_lifecycle",
        title: "Load or unload a plugin",
        description: "Loads, unloads or reloads a plugin. enable and disable also hold at the game's next start.",
        command: "plugin lifecycle",
        capability: "plugin.lifecycle",
        ..crate::ON_PLUGIN
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Task)> {
        plan(
            game,
            &input.plugin_name,
            ["load", "unload", "reload", "enable", "disable"][input.action as usize],
            input.dry_run,
        )
        .await
    }

    async fn run(game: &Game<'_>, task: Task) -> Said<Managed> {
        task.run(game).await
    }
}

pub async fn plan(game: &Game<'_>, name: &str, action: &'static str, is_dry_run: bool) -> Result<(Plan, Task)> {
    let task = Task::on(find_plugin(&game.plugins().await?, name)?, action, is_dry_run);
    if task.is_on_self() { Err(not_on_self()) } else { Ok((task.plan(), task)) }
}
