use gamewarden_op::{Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    id::Id,
    model::{fold, refusal},
    op::{Said, Staged, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Refuse if the target is another.
    expected_game_object_id: Option<String>,
    /// Refuse if something is in the way.
    #[serde(default)]
    check_line_of_sight: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    interacted_game_object_id: Id,
    target_name: String,
    distance: f64,
}

pub struct InteractWithTarget;

impl Staged for InteractWithTarget {
    type Input = Input;
    type Order = (Output, bool);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "interact_with_target",
        title: "Interact with the target",
        description: "Talks to the target, or uses it, as a right click does.",
        command: "interact with target",
        capability: "game.target",
        ..crate::AT_OBJECT
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Output, bool))> {
        let state = game.state().await?;
        let here = state.player()?.position;
        let target = state.target.clone().ok_or_else(|| {
            refusal(Code::NotFound, "no_current_target", "Nothing is targeted").hint("Use target_object first.")
        })?;
        if given(&input.expected_game_object_id)
            .is_some_and(|it| Id::parse(it) != Some(target.game_object_id) && fold(it) != fold(&target.name))
        {
            return Err(refusal(Code::Conflict, "target_mismatch", format!("The target is {}", target.label())));
        }
        let mut plan = game.plan(&state, format!("Interact with {}", target.label()));
        plan.targets.push(target.as_target());
        game.expect("targetId", json!(target.game_object_id));
        let output = Output {
            interacted_game_object_id: target.game_object_id,
            target_name: target.name,
            distance: here.distance(target.position),
        };
        Ok((plan, (output, input.check_line_of_sight)))
    }

    async fn run(game: &Game<'_>, (output, needs_sight): (Output, bool)) -> Said<Output> {
        if !game.act::<bool>("interact", json!({"needsSight": needs_sight})).await? {
            let message = format!("The game refused, at {} yalms", output.distance);
            return Err(refusal(Code::Failed, "interaction_rejected", message)
                .hint("Move closer, and close any open dialogue."));
        }
        Ok((format!("Interacted with {}.", output.target_name), output))
    }
}
