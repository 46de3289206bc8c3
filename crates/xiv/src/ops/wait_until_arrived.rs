use std::time::Duration;

use gamewarden_op::{Error, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    game::Game,
    map::{Flag, Point},
    op::{Look, Said},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    point: Point,
    /// In yalms, on the ground.
    #[serde(default = "crate::op::yalms::<10>")]
    #[schemars(range(min = 1, max = 500))]
    radius: f64,
    /// When to give up.
    #[serde(default = "crate::op::default::<60>")]
    #[schemars(range(min = 1, max = 1_440))]
    timeout_minutes: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    arrived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
}

pub struct WaitUntilArrived;

impl Look for WaitUntilArrived {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "wait_until_arrived",
        title: "Wait for an arrival",
        description: "Waits until the character is near a point of a map, or else near the map's flag. It moves nothing. Outside a job it waits at most 40 s.",
        command: "navigate wait",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let goal = match input.point.locate(game, &game.state().await?).await? {
            Some((flag, _)) => flag,
            None => game
                .look::<Option<Flag>>("flag", Value::Null)
                .await?
                .ok_or_else(|| Error::invalid("The map has no flag.").hint("Give `x` and `y`, or use set_map_flag."))?,
        };
        let patience = Duration::from_secs(if game.cx.is_step { input.timeout_minutes as u64 * 60 } else { 40 });
        let started = tokio::time::Instant::now();
        loop {
            let state = game.state().await?;
            let distance = state
                .player
                .filter(|_| state.territory.id == goal.territory_id)
                .map(|it| it.position.ground_distance(goal.position));
            let arrived = distance.is_some_and(|it| it <= input.radius);
            if arrived || started.elapsed() > patience {
                return Ok((if arrived { "Arrived." } else { "Not there yet." }.into(), Output { arrived, distance }));
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }
}
