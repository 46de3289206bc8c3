use gamewarden_op::{Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated, first};
use crate::{Table, sheet, world::Kind};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    items: Vec<WithId<Item>>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct Item {
    name: String,
    r#type: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    rarity: String,
}

pub struct Items;

impl Operation for Items {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://items",
        title: "All items",
        description: "The first 100 items, and how many there are.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Table::read(cx, |view| {
            let (items, total) = first(cx, view, Kind::Item, 100, |item| {
                let json = view.open(item).unwrap_or_default();
                Item {
                    name: item.name().into(),
                    r#type: item.subtype().into(),
                    rarity: sheet::facets(&json).rarity.into(),
                }
            });
            Ok(dated(Output { items, total }))
        })
        .await
    }
}
