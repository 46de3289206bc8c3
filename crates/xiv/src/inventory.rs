//! What the tools for items share.

use gamewarden_op::{Budget, Result, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    model::{Container, Item},
    op::Said,
};

pub const BAGS: [&str; 4] = ["Inventory1", "Inventory2", "Inventory3", "Inventory4"];

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    items: Vec<Item>,
    total_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    truncated: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Paging {
    /// The last answer's nextCursor.
    pub cursor: Option<String>,
}

pub async fn read(game: &Game<'_>, containers: &[impl Serialize + Sync]) -> Result<Vec<Container>> {
    let (state, found) = game.state_and("inventory", json!({"containers": containers})).await?;
    state.player().map(|_| found)
}

pub async fn list(game: &Game<'_>, containers: &[impl Serialize + Sync], window: Window) -> Said<Listed> {
    let containers = read(game, containers).await?;
    for unopened in containers.iter().filter(|it| it.slots == 0) {
        game.cx.mark_incomplete(format!("The game has not loaded {}: open it once.", unopened.name));
    }
    let total_count = containers.iter().map(|it| it.items.len()).sum();
    let items = window.rows(containers.into_iter().flat_map(|it| it.items), &mut Budget::new(Budget::TOOL), |it| it);
    let next_cursor = window.next_cursor(items.len(), total_count);
    Ok((
        format!("{} of {total_count} stacks.", items.len()),
        Listed { items, total_count, truncated: next_cursor.is_some(), next_cursor },
    ))
}
