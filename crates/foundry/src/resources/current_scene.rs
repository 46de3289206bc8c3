use gamewarden_op::{Context, NoInput, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated};
use crate::{Table, ops::get_scene_info};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    current_scene: Option<WithId<get_scene_info::Output>>,
}

pub struct CurrentScene;

impl Operation for CurrentScene {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://scenes/current",
        title: "Current scene",
        description: "The active scene with its tokens, or null.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        let window = Window::from_cursor(None)?;
        Table::read(cx, |view| {
            let scene = view.active_scene().map(|scene| get_scene_info::describe(view, scene, window)).transpose()?;
            Ok(dated(Output { current_scene: scene.map(|rest| WithId { _id: rest.id.clone(), rest }) }))
        })
        .await
    }
}
