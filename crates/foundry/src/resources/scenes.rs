use gamewarden_op::{Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated, first};
use crate::{Table, world::Kind};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    scenes: Vec<WithId<Scene>>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct Scene {
    name: String,
    active: bool,
}

pub struct Scenes;

impl Operation for Scenes {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://scenes",
        title: "All scenes",
        description: "The scenes, and which is active.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Table::read(cx, |view| {
            let (scenes, total) = first(cx, view, Kind::Scene, usize::MAX, |scene| Scene {
                name: scene.name().into(),
                active: scene.is_active(),
            });
            Ok(dated(Output { scenes, total }))
        })
        .await
    }
}
