use gamewarden_op::{Code, Plan, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    id::Id,
    model::{Object, find_object, refusal},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// An id, or a whole name.
    game_object_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    targeted_game_object_id: Id,
    target_name: String,
    object_kind: String,
}

pub struct TargetObject;

impl Staged for TargetObject {
    type Input = Input;
    type Order = Object;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "target_object",
        title: "Target something",
        description: "Selects a person, monster or object as the target.",
        command: "target object",
        capability: "game.target",
        positional: Some("game-object-id"),
        ..crate::AT_OBJECT
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Object)> {
        let (state, objects) = game.surroundings().await?;
        let object = state.player().and_then(|_| find_object(objects, &input.game_object_id))?;
        let mut plan = game.plan(&state, format!("Target {}", object.label()));
        plan.targets.push(object.as_target());
        plan.obstacle = (!object.is_targetable)
            .then(|| refusal(Code::Failed, "object_not_targetable", format!("{} cannot be targeted", object.label())));
        Ok((plan, object))
    }

    async fn run(game: &Game<'_>, object: Object) -> Said<Output> {
        game.act::<()>("setTarget", json!({"id": object.game_object_id})).await?;
        let summary = format!("The target is {}.", object.label());
        Ok((
            summary,
            Output {
                targeted_game_object_id: object.game_object_id,
                target_name: object.name,
                object_kind: object.object_kind,
            },
        ))
    }
}
