use gamewarden_op::{Spec, Window};

use crate::{
    game::Game,
    inventory,
    inventory::{Listed, Paging},
    op::{Look, Said, given},
};

pub struct GetInventoryCurrencies;

impl Look for GetInventoryCurrencies {
    type Input = Paging;
    type Output = Listed;

    const SPEC: Spec = Spec {
        name: "get_inventory_currencies",
        title: "List currencies",
        description: "The character's gil, other currencies, shards, crystals and clusters.",
        command: "inventory currencies",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Paging) -> Said<Listed> {
        inventory::list(game, &["Currency", "Crystals"], Window::from_cursor(given(&input.cursor))?).await
    }
}
