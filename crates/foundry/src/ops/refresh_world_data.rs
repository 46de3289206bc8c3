use gamewarden_op::{Context, NoInput, Operation, Result, Spec};

use super::get_world_summary::{GetWorldSummary, Output};
use crate::Table;

pub struct RefreshWorldData;

impl Operation for RefreshWorldData {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "refresh_world_data",
        title: "Reload the world",
        description: "Load the world and its compendiums again, and summarise it. Rarely needed: changes arrive by themselves.",
        command: "refresh",
        ..crate::READ
    };

    async fn run(cx: &Context, input: NoInput) -> Result<Output> {
        Table::of(cx)?.forget_packs();
        Table::of(cx)?.reload(cx).await?;
        GetWorldSummary::run(cx, input).await
    }
}
