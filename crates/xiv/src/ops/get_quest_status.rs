use gamewarden_op::{Error, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::fitting;
use crate::{
    game::Game,
    model::{Quests, fold},
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its row in the Quest sheet.
    quest_id: Option<u32>,
    /// Or part of its name.
    query: Option<String>,
    /// The most to return.
    #[serde(default = "crate::op::default::<8>")]
    #[schemars(range(min = 1, max = 20))]
    max_results: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    query: String,
    matches: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    quest_id: u32,
    quest_name: String,
    is_accepted: bool,
    is_completed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u32>,
    quest_level: u32,
}

#[derive(Deserialize)]
struct Named {
    id: u32,
    name: String,
    level: u32,
}

pub struct GetQuestStatus;

impl Look for GetQuestStatus {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_quest_status",
        title: "Look up a quest",
        description: "Whether a quest is accepted or completed, and at which step.",
        command: "quest status",
        count: Some("max-results"),
        positional: Some("query"),
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        // The game's own memory counts quests from 0, and its sheet from 65536.
        let (query, wanted) = match (input.quest_id, given(&input.query)) {
            (Some(id), None) => (id.to_string(), json!({"id": id | 0x1_0000})),
            (None, Some(text)) => (text.into(), json!({"text": text})),
            _ => return Err(Error::invalid("Give either `quest-id` or `query`.")),
        };
        let (state, mut found): (_, Vec<Named>) = game.state_and("findQuests", wanted).await?;
        state.player()?;
        found.sort_by_key(|it| fold(&it.name) != fold(&query));
        let ids: Vec<_> = found.iter().take(input.max_results).map(|it| it.id).collect();
        let (quests, done): (Quests, Vec<u32>) =
            tokio::try_join!(game.look("quests", Value::Null), game.look("questsDone", json!({"ids": ids})))?;
        let row = |Named { id, name, level }| {
            let sequence = quests.accepted.iter().find(|it| it.id == id).map(|it| it.sequence);
            Row {
                quest_id: id,
                quest_name: name,
                is_accepted: sequence.is_some(),
                is_completed: done.contains(&id),
                sequence,
                quest_level: level,
            }
        };
        let matches = fitting(game, found.into_iter().map(row).collect(), input.max_results);
        Ok((format!("Quests that match: {}.", matches.len()), Output { query, matches }))
    }
}
