use gamewarden_op::{Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, dated};
use crate::{Table, markup};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    world: About,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct About {
    id: String,
    title: String,
    description: String,
    system: String,
    core_version: String,
    system_version: String,
}

pub struct World;

impl Operation for World {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://world/settings",
        title: "Game settings",
        description: "The world's title, game system and versions. Module settings are never shown.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Table::read(cx, |view| {
            let about = view.about();
            let known = |version: &Option<String>| version.clone().unwrap_or("unknown".into());
            let world = About {
                id: about.id.clone(),
                title: about.title.clone(),
                description: markup::plain(&about.description),
                system: about.system_id.clone(),
                core_version: known(&about.foundry_version),
                system_version: known(&about.system_version),
            };
            Ok(dated(Output { world }))
        })
        .await
    }
}
