use gamewarden_op::{Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    game::Game,
    id::Id,
    model::{Object, Position, State, has_part},
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// In yalms.
    #[serde(default = "crate::op::yalms::<8>")]
    #[schemars(range(min = 1, max = 40))]
    max_distance: f64,
    /// Part of the name.
    name_contains: Option<String>,
    /// Other players too.
    #[serde(default)]
    include_players: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    max_distance: f64,
    interactables: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    game_object_id: Id,
    name: String,
    object_kind: String,
    is_targetable: bool,
    distance: f64,
    hitbox_radius: f64,
    position: Position,
}

const MOST: usize = 32;

pub struct GetNearbyInteractables;

impl Look for GetNearbyInteractables {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_nearby_interactables",
        title: "List what is near",
        description: "The nearest 32 things that can be targeted: people, monsters and objects, with their ids.",
        command: "nearby interactables",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (state, objects) = game.surroundings().await?;
        let near = nearest(&state, objects, input.max_distance, given(&input.name_contains), input.include_players)?;
        let row = |(distance, it): (f64, Object)| Row {
            game_object_id: it.game_object_id,
            name: it.name,
            object_kind: it.object_kind,
            is_targetable: it.is_targetable,
            distance,
            hitbox_radius: it.hitbox_radius,
            position: it.position,
        };
        if near.len() > MOST {
            game.cx
                .mark_incomplete(format!("These are the nearest of {}. Narrow the name or the distance.", near.len()));
        }
        let interactables: Vec<_> = near.into_iter().take(MOST).map(row).collect();
        Ok((
            format!("{} within {} yalms.", interactables.len(), input.max_distance),
            Output { max_distance: input.max_distance, interactables },
        ))
    }
}

/// What can be targeted, each with its distance, and never the character itself.
pub fn nearest(
    state: &State,
    objects: Vec<Object>,
    within: f64,
    part: Option<&str>,
    with_players: bool,
) -> Result<Vec<(f64, Object)>> {
    let player = state.player()?;
    let fits = |it: &Object| {
        it.is_targetable
            && it.game_object_id != player.object_id
            && (with_players || !it.is_player())
            && has_part(&it.name, part)
    };
    let mut near: Vec<_> =
        objects.into_iter().filter(fits).map(|it| (player.position.distance(it.position), it)).collect();
    near.retain(|(distance, _)| *distance <= within);
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(near)
}
