use gamewarden_op::{Code, Plan, Result, Risk, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    PLUGIN,
    game::Game,
    model::refusal,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// With its leading /.
    #[schemars(length(max = 256))]
    command: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    success: bool,
    status: &'static str,
}

pub struct SlashCommand;

impl Staged for SlashCommand {
    type Input = Input;
    type Order = String;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "slash_command",
        title: "Run a plugin command",
        description: "Runs a slash command of Dalamud or of a plugin. The game's own commands and chat cannot be sent.",
        command: "command slash",
        capability: "command.execute",
        risk: Risk::Unsafe,
        positional: Some("command"),
        ..crate::ACTION
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, String)> {
        let command = input.command.trim();
        if !command.starts_with('/') || command.contains(text::is_layout) {
            return Err(refusal(
                Code::InvalidArguments,
                "validation_failed",
                "A command is one line that starts with /",
            ));
        }
        // Dalamud's own can load and unload plugins, and this one is the player's way to watch over us.
        if command.to_lowercase().contains(&PLUGIN.to_lowercase()) {
            return Err(refusal(Code::Denied, "self_management_blocked", "A command cannot be about Gamewarden"));
        }
        Ok((game.plan(&game.state().await?, format!("Run {command}")), command.into()))
    }

    async fn run(game: &Game<'_>, command: String) -> Said<Output> {
        if !game.act::<bool>("command", json!({"text": command})).await? {
            return Err(refusal(
                Code::NotFound,
                "command_failed",
                "Neither Dalamud nor a loaded plugin has that command",
            )
            .hint("The game's own commands cannot be sent."));
        }
        Ok((format!("Ran {command}."), Output { success: true, status: "command_sent" }))
    }
}
