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
    territory_id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    duty_name: Option<String>,
    duty_type: &'static str,
    in_duty: bool,
    is_duty_complete: bool,
}

pub struct GetDutyContext;

impl Look for GetDutyContext {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_duty_context",
        title: "Show the duty",
        description: "Whether the character is in a duty, which one, and whether it has been completed.",
        command: "duty context",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let state = game.state().await?;
        let (in_duty, territory) = (state.player().map(|_| state.is_in_duty())?, state.territory);
        let duty_name = in_duty.then(|| territory.content_finder_condition.map_or(territory.name, |it| it.name));
        let summary = duty_name.as_ref().map_or("Not in a duty.".into(), |name| format!("In {name}."));
        let (duty_type, is_duty_complete) = (if in_duty { "duty" } else { "world" }, in_duty && state.is_duty_complete);
        Ok((summary, Output { territory_id: territory.id, duty_name, duty_type, in_duty, is_duty_complete }))
    }
}
