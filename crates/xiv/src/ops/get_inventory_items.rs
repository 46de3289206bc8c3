use gamewarden_op::{Spec, Window};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    game::Game,
    inventory,
    inventory::Listed,
    op::{Look, Said, given},
    ring::spell,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Left out: Inventory1 to Inventory4.
    containers: Option<Vec<String>>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
    /// The most to return.
    #[serde(default = "crate::op::default::<100>")]
    #[schemars(range(min = 1, max = 200))]
    limit: usize,
}

pub struct GetInventoryItems;

impl Look for GetInventoryItems {
    type Input = Input;
    type Output = Listed;

    const SPEC: Spec = Spec {
        name: "get_inventory_items",
        title: "List items",
        description: "The stacks in the bags, or in other containers, such as ArmoryMainHand, SaddleBag1 or KeyItems.",
        command: "inventory items",
        count: Some("limit"),
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Input) -> Said<Listed> {
        let mut containers = spell(
            &input.containers.unwrap_or_default(),
            game.line().await?.hello.containers.iter().map(String::as_str),
            "container",
        )?;
        if containers.is_empty() {
            containers.extend(inventory::BAGS.map(Into::into));
        }
        inventory::list(game, &containers, Window::new(given(&input.cursor), input.limit)?).await
    }
}
