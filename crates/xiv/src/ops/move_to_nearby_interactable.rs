use gamewarden_op::{Code, Error, Plan, Result, Spec, text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::get_nearby_interactables::nearest;
use crate::{
    game::Game,
    helpers::{Walk, Walking},
    model::refusal,
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Part of the name.
    name_contains: String,
    /// In yalms.
    #[serde(default = "crate::op::yalms::<8>")]
    #[schemars(range(min = 1, max = 40))]
    max_distance: f64,
    /// Fly if mounted.
    #[serde(default)]
    allow_flight: bool,
    /// Other players too.
    #[serde(default)]
    include_players: bool,
}

pub struct MoveToNearbyInteractable;

impl Staged for MoveToNearbyInteractable {
    type Input = Input;
    type Order = Walk;
    type Output = Walking;

    const SPEC: Spec = Spec {
        name: "move_to_nearby_interactable",
        title: "Walk to the nearest match",
        description: "Starts a walk to the nearest thing with that in its name, with the vnavmesh plugin.",
        command: "move to nearby interactable",
        capability: crate::TRAVEL,
        amounts_to: "move_character",
        positional: Some("name-contains"),
        ..crate::AT_OBJECT
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Walk)> {
        let part = Some(input.name_contains.trim())
            .filter(|it| !it.is_empty())
            .ok_or_else(|| Error::invalid("`name-contains` is empty."))?;
        let (state, objects) = game.surroundings().await?;
        let near = nearest(&state, objects, input.max_distance, Some(part), input.include_players)?;
        let (_, object) = near.into_iter().next().ok_or_else(|| {
            refusal(
                Code::NotFound,
                "object_not_found",
                format!("Nothing within {} yalms matches {}", input.max_distance, text::quote(part)),
            )
            .hint("Raise `max-distance`.")
        })?;
        Walk { object, may_fly: input.allow_flight }.plan(game, &state).await
    }

    async fn run(game: &Game<'_>, walk: Walk) -> Said<Walking> {
        walk.start(game).await
    }
}
