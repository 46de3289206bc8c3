use gamewarden_op::{Spec, Window};

use crate::{
    game::Game,
    inventory,
    inventory::{Listed, Paging},
    op::{Look, Said, given},
};

pub struct GetInventoryEquipment;

impl Look for GetInventoryEquipment {
    type Input = Paging;
    type Output = Listed;

    const SPEC: Spec = Spec {
        name: "get_inventory_equipment",
        title: "List the equipment",
        description: "What the character wears and wields. A condition of 30000 is 100%.",
        command: "inventory equipment",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, input: Paging) -> Said<Listed> {
        inventory::list(game, &["EquippedItems"], Window::from_cursor(given(&input.cursor))?).await
    }
}
