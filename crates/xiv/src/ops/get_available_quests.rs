use gamewarden_op::Spec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fitting;
use crate::{
    game::Game,
    model::{Marker, Quests, has_part},
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Part of the name.
    name_contains: Option<String>,
    /// The most to return.
    #[serde(default = "crate::op::default::<16>")]
    #[schemars(range(min = 1, max = 64))]
    max_results: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    territory_type_id: u32,
    quests: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    quest_id: u32,
    quest_name: String,
    quest_level: u32,
    marker: Markers,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Markers {
    marker_count: usize,
    #[serde(flatten)]
    first: Marker,
}

pub struct GetAvailableQuests;

impl Look for GetAvailableQuests {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_available_quests",
        title: "List quests on offer",
        description: "The quests that the map marks as available in this zone, and where they start.",
        command: "quest available",
        count: Some("max-results"),
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (state, Quests { available, .. }) = game.state_and("quests", Value::Null).await?;
        let territory_type_id = state.player().map(|_| state.territory.id)?;
        let rows =
            available.into_iter().filter(|it| has_part(&it.name, given(&input.name_contains))).filter_map(|quest| {
                let first = quest.markers.iter().find(|it| it.territory_type_id == territory_type_id)?.clone();
                let marker = Markers { marker_count: quest.markers.len(), first };
                Some(Row { quest_id: quest.id, quest_name: quest.name, quest_level: quest.level, marker })
            });
        let rows: Vec<_> = rows.collect();
        Ok((
            format!("Quests on offer here: {}.", rows.len()),
            Output { territory_type_id, quests: fitting(game, rows, input.max_results) },
        ))
    }
}
