use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    game::Game,
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    active_flags: Vec<String>,
}

pub struct GetConditionContext;

impl Look for GetConditionContext {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_condition_context",
        title: "Show the conditions",
        description: "The game's flags for what the character is doing, such as InCombat, Mounted or BetweenAreas.",
        command: "condition context",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let mut active_flags = game.state().await?.conditions;
        active_flags.sort();
        Ok((format!("Active conditions: {}.", active_flags.len()), Output { active_flags }))
    }
}
