use gamewarden_op::{Budget, Dimension, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    excel::Source,
    game::Game,
    model::has_part,
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Part of the name.
    query: Option<String>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
    /// The most to return.
    #[serde(default = "crate::op::default::<25>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    sheets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    truncated: bool,
    data_version: String,
}

pub struct GameDataListSheets;

impl Look for GameDataListSheets {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "game_data_list_sheets",
        title: "List sheets",
        description: "The names of the game's Excel sheets, which hold its items, actions, quests and the rest.",
        command: "game-data list-sheets",
        count: Some("limit"),
        may_reach_none: true,
        positional: Some("query"),
        ..crate::DATA
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (window, edition) = (Window::new(given(&input.cursor), input.limit)?, Source::find(game).await?.edition);
        let is_shown = |name: &&String| {
            has_part(name, given(&input.query)) && game.cx.limits.admits(Dimension::Sheets, name, name)
        };
        let mut all: Vec<_> = edition.sheets.iter().filter(is_shown).collect();
        // Thousands of sheets in folders hold one quest's lines each.
        all.sort_by_key(|name| name.contains('/'));
        let sheets = window.rows(all.iter(), &mut Budget::new(Budget::TOOL), |it| it.to_string());
        let next_cursor = window.next_cursor(sheets.len(), all.len());
        let output = Output {
            sheets,
            truncated: next_cursor.is_some(),
            next_cursor,
            data_version: edition.data_version.clone(),
        };
        Ok((format!("Sheets that match: {}.", all.len()), output))
    }
}
