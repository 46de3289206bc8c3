use gamewarden_op::{Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    action::ActionType,
    game::Game,
    model::{Ref, refusal},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// From 1.
    #[schemars(range(min = 1, max = 5))]
    slot: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    requested_slot: usize,
    action_id: u32,
}

pub struct UseDutyAction;

impl Staged for UseDutyAction {
    type Input = Input;
    type Order = (usize, Ref);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "use_duty_action",
        title: "Use a duty action",
        description: "Presses one of the special action buttons that some duties give.",
        command: "duty action",
        capability: "game.action.execute",
        amounts_to: "combat",
        reaches: crate::action::REACHES,
        positional: Some("slot"),
        ..crate::ACTION
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (usize, Ref))> {
        let (state, slots): (_, Vec<Ref>) = game.state_and("dutyActions", Value::Null).await?;
        if slots.is_empty() {
            return Err(refusal(Code::NotFound, "duty_actions_not_present", "There are no duty actions here"));
        }
        let empty = || refusal(Code::NotFound, "invalid_slot", format!("Slot {} holds no action", input.slot));
        let action = slots.into_iter().nth(input.slot - 1).filter(|it| it.id != 0).ok_or_else(empty)?;
        Ok((
            crate::action::plan(game, &state, (ActionType::Action, action.id, &action.name), None)?,
            (input.slot, action),
        ))
    }

    async fn run(game: &Game<'_>, (slot, action): (usize, Ref)) -> Said<Output> {
        if !game.act::<bool>("useDutyAction", json!({"index": slot - 1, "id": action.id})).await? {
            return Err(refusal(Code::Failed, "action_rejected", format!("The game refused {}", action.name)));
        }
        Ok((format!("Pressed {}.", action.name), Output { requested_slot: slot, action_id: action.id }))
    }
}
