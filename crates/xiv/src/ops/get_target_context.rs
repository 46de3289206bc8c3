use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    game::Game,
    model::Object,
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    has_target: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Object>,
}

pub struct GetTargetContext;

impl Look for GetTargetContext {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_target_context",
        title: "Show the target",
        description: "What the character has targeted, where it is, and what it casts.",
        command: "target context",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let state = game.state().await?;
        state.player()?;
        let summary = state.target.as_ref().map_or("No target.".into(), |it| format!("The target is {}.", it.label()));
        Ok((summary, Output { has_target: state.target.is_some(), target: state.target }))
    }
}
