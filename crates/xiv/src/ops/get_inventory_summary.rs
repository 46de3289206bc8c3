use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    game::Game,
    inventory,
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    currency_gil: u32,
    occupied_slots: usize,
    total_slots: usize,
    categories: Categories,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Categories {
    main_inventory: usize,
    equipped: usize,
    armory: usize,
    currency_entries: usize,
    crystal_stacks: usize,
}

pub struct GetInventorySummary;

impl Look for GetInventorySummary {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_inventory_summary",
        title: "Sum up the inventory",
        description: "The character's gil, how full the four bags are, and how many stacks each kind of container holds.",
        command: "inventory summary",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        const GIL: u32 = 1;
        let line = game.line().await?;
        let armory = line.hello.containers.iter().map(String::as_str).filter(|it| it.starts_with("Armory"));
        let names: Vec<_> =
            inventory::BAGS.into_iter().chain(["EquippedItems", "Currency", "Crystals"]).chain(armory).collect();
        let containers = inventory::read(game, &names).await?;
        let within = |start: &'static str| containers.iter().filter(move |it| it.name.starts_with(start));
        let stacks = |start| within(start).map(|it| it.items.len()).sum();
        let currency_gil =
            within("Currency").flat_map(|it| &it.items).filter(|it| it.base_item_id == GIL).map(|it| it.quantity).sum();
        let (occupied_slots, total_slots) = (stacks("Inventory"), within("Inventory").map(|it| it.slots).sum());
        let categories = Categories {
            main_inventory: occupied_slots,
            equipped: stacks("EquippedItems"),
            armory: stacks("Armory"),
            currency_entries: stacks("Currency"),
            crystal_stacks: stacks("Crystals"),
        };
        let summary = format!("{occupied_slots} of {total_slots} bag slots are used. {currency_gil} gil.");
        Ok((summary, Output { currency_gil, occupied_slots, total_slots, categories }))
    }
}
