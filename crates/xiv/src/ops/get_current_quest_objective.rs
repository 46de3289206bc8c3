use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    game::Game,
    model::{LinkMarker, Marker, Quests},
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    current_territory_type_id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    quest_id: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quest_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quest_kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u32>,
    visible_markers: Vec<Marker>,
    link_markers: Vec<LinkMarker>,
}

pub struct GetCurrentQuestObjective;

impl Look for GetCurrentQuestObjective {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_current_quest_objective",
        title: "Show the next objective",
        description: "The first quest in the duty list, its step, and the map's markers for it.",
        command: "quest current-objective",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let (state, Quests { accepted, mut links, .. }) = game.state_and("quests", Value::Null).await?;
        state.player()?;
        let quest = accepted.iter().find(|it| it.is_tracked);
        links.retain(|link| quest.is_some_and(|it| it.id == link.quest_id));
        let output = Output {
            current_territory_type_id: state.territory.id,
            quest_id: quest.map(|it| it.id),
            quest_name: quest.map(|it| it.name.clone()),
            quest_kind: quest.map(|it| it.kind.clone()),
            sequence: quest.map(|it| it.sequence),
            visible_markers: quest.map(|it| it.markers.clone()).unwrap_or_default(),
            link_markers: links,
        };
        Ok((quest.map_or("No quest is tracked.".into(), |it| format!("{}, at step {}.", it.name, it.sequence)), output))
    }
}
