use gamewarden_op::{Budget, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its name in get_addon_list.
    #[schemars(length(max = 31))]
    addon: String,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    addon_name: String,
    entries: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    index: u32,
    raw_value: String,
    decoded_value: String,
}

pub struct GetAddonStrings;

impl Look for GetAddonStrings {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_addon_strings",
        title: "Show a window's values",
        description: "The texts and numbers that the game has filled a window with.",
        command: "addon strings",
        ..crate::UI_READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (addon_name, window) = (input.addon.trim().to_owned(), Window::from_cursor(given(&input.cursor))?);
        let all: Vec<Row> = game.look("addonValues", json!({"addon": addon_name})).await?;
        let (total, entries) = (all.len(), window.rows(all, &mut Budget::new(Budget::TOOL), |it| it));
        let next_cursor = window.next_cursor(entries.len(), total);
        Ok((format!("{addon_name} has {total} values."), Output { addon_name, entries, next_cursor }))
    }
}
