use gamewarden_op::{Context, NoInput, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated};
use crate::{Table, ops::get_combat_state};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    combat: Option<WithId<get_combat_state::Combat>>,
}

pub struct Combat;

impl Operation for Combat {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://combat",
        title: "Active combat",
        description: "The active combat with its combatants in turn order, or null.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        let window = Window::from_cursor(None)?;
        Table::read(cx, |view| {
            let combat =
                view.current_combat().map(|combat| get_combat_state::describe(view, combat, window)).transpose()?;
            Ok(dated(Output { combat: combat.map(|rest| WithId { _id: rest.id.clone(), rest }) }))
        })
        .await
    }
}
