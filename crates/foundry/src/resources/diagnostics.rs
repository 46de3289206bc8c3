use gamewarden_op::{Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, dated};
use crate::{Connection, Table};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    system_health: Connection,
}

pub struct Diagnostics;

impl Operation for Diagnostics {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://system/diagnostics",
        title: "System diagnostics",
        description: "The state of the connection to Foundry. It answers also when Foundry does not.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Ok(dated(Output { system_health: Table::of(cx)?.connection() }))
    }
}
