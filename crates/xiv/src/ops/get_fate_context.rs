use gamewarden_op::Spec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fitting;
use crate::{
    game::Game,
    model::{Position, has_part},
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// In yalms.
    #[serde(default = "crate::op::yalms::<120>")]
    #[schemars(range(min = 5, max = 400))]
    max_distance: f64,
    /// Part of the name.
    name_contains: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    territory_id: u32,
    fates: Vec<Fate>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fate {
    fate_id: u32,
    name: String,
    state: String,
    level: u32,
    max_level: u32,
    progress_percent: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_remaining_seconds: Option<u32>,
    has_bonus: bool,
    #[serde(default)]
    distance: f64,
    position: Position,
    objective: String,
    description: String,
}

pub struct GetFateContext;

impl Look for GetFateContext {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_fate_context",
        title: "List FATEs",
        description: "The nearest 16 FATEs in this zone, with their progress and time left.",
        command: "fate context",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (state, mut fates): (_, Vec<Fate>) = game.state_and("fates", Value::Null).await?;
        let here = state.player()?.position;
        fates.iter_mut().for_each(|fate| fate.distance = here.distance(fate.position));
        fates.retain(|it| it.distance <= input.max_distance && has_part(&it.name, given(&input.name_contains)));
        fates.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let summary = format!("FATEs within {} yalms: {}.", input.max_distance, fates.len());
        Ok((summary, Output { territory_id: state.territory.id, fates: fitting(game, fates, 16) }))
    }
}
