use gamewarden_op::{Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated, first};
use crate::{Table, world::Kind};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    journals: Vec<WithId<Journal>>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct Journal {
    name: String,
    pages: usize,
}

pub struct Journals;

impl Operation for Journals {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://journals",
        title: "All journals",
        description: "The journals, with their numbers of pages.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Table::read(cx, |view| {
            let (journals, total) = first(cx, view, Kind::Journal, usize::MAX, |journal| Journal {
                name: journal.name().into(),
                pages: view.open(journal).unwrap_or_default().list("pages").len(),
            });
            Ok(dated(Output { journals, total }))
        })
        .await
    }
}
