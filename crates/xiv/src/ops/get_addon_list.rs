use gamewarden_op::{Budget, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    game::Game,
    op::{Look, Said, given},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    addons: Vec<Addon>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Addon {
    addon_name: String,
    is_ready: bool,
    is_visible: bool,
}

pub struct GetAddonList;

impl Look for GetAddonList {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_addon_list",
        title: "List the windows",
        description: "The game's loaded windows, which it calls addons, the visible ones first.",
        command: "addon list",
        positional: None,
        ..crate::UI_READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Output> {
        let (window, mut all): (_, Vec<Addon>) =
            (Window::from_cursor(given(&input.cursor))?, game.look("addons", Value::Null).await?);
        all.sort_by(|a, b| (!a.is_visible, &a.addon_name).cmp(&(!b.is_visible, &b.addon_name)));
        let (total, visible) = (all.len(), all.iter().filter(|it| it.is_visible).count());
        let addons = window.rows(all, &mut Budget::new(Budget::TOOL), |it| it);
        Ok((
            format!("{visible} of {total} windows are visible."),
            Output { next_cursor: window.next_cursor(addons.len(), total), addons },
        ))
    }
}
