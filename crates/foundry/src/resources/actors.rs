use gamewarden_op::{Amount, Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated, first};
use crate::{Table, sheet::Gauge, world::Kind};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    actors: Vec<WithId<Actor>>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct Actor {
    name: String,
    r#type: String,
    hp: Gauge,
    ac: Amount,
}

pub struct Actors;

impl Operation for Actors {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://actors",
        title: "All actors",
        description: "The first 100 actors, and how many there are.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Table::read(cx, |view| {
            let (actors, total) = first(cx, view, Kind::Actor, 100, |actor| {
                let (hp, ac) = view.sheet(actor).map(|sheet| (sheet.block.hp, sheet.block.ac)).unwrap_or_default();
                Actor { name: actor.name().into(), r#type: actor.subtype().into(), hp, ac }
            });
            Ok(dated(Output { actors, total }))
        })
        .await
    }
}
