use gamewarden_op::{Plan, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    game::Game,
    helpers::{Walk, Walking},
    model::find_object,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// An id, or a whole name.
    game_object_id: String,
    /// Fly if mounted.
    #[serde(default)]
    allow_flight: bool,
}

pub struct MoveToEntity;

impl Staged for MoveToEntity {
    type Input = Input;
    type Order = Walk;
    type Output = Walking;

    const SPEC: Spec = Spec {
        name: "move_to_entity",
        title: "Walk to something",
        description: "Starts a walk to an object with the vnavmesh plugin, and returns at once.",
        command: "move to entity",
        capability: crate::TRAVEL,
        amounts_to: "move_character",
        positional: Some("game-object-id"),
        ..crate::AT_OBJECT
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Walk)> {
        let (state, objects) = game.surroundings().await?;
        Walk { object: find_object(objects, &input.game_object_id)?, may_fly: input.allow_flight }
            .plan(game, &state)
            .await
    }

    async fn run(game: &Game<'_>, walk: Walk) -> Said<Walking> {
        walk.start(game).await
    }
}
