//! The `foundry://` resources, one to a file. Their keys are those of foundryvtt-mcp.

mod actors;
mod combat;
mod current_scene;
mod diagnostics;
mod items;
mod journals;
mod scenes;
mod users;
mod world;

use gamewarden_op::{Budget, Definition};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    view::{Seen, View},
    world::Kind,
};

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<actors::Actors>(),
        Definition::of::<items::Items>(),
        Definition::of::<scenes::Scenes>(),
        Definition::of::<current_scene::CurrentScene>(),
        Definition::of::<journals::Journals>(),
        Definition::of::<users::Users>(),
        Definition::of::<combat::Combat>(),
        Definition::of::<world::World>(),
        Definition::of::<diagnostics::Diagnostics>(),
    ]
}

/// Every resource says when it was read.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dated<T> {
    #[serde(flatten)]
    content: T,
    last_updated: String,
}

fn dated<T>(content: T) -> Dated<T> {
    Dated { content, last_updated: format!("{:.3}", jiff::Timestamp::now()) }
}

/// Adds Foundry's spelling of the id to what a tool would answer.
#[derive(Serialize, JsonSchema)]
pub struct WithId<T> {
    _id: String,
    #[serde(flatten)]
    rest: T,
}

/// The first `most` documents of a kind, as far as they fit. A list that stops early says so.
fn first<'w, T: Serialize>(
    cx: &gamewarden_op::Context,
    view: &View<'w>,
    kind: Kind,
    most: usize,
    describe: impl Fn(Seen<'w>) -> T,
) -> (Vec<WithId<T>>, usize) {
    let most = most.min(cx.limits.max_results.unwrap_or(most));
    let rows = view.all(kind).take(most).map(|seen| WithId { _id: seen.id().into(), rest: describe(seen) });
    let (rows, total) = (Budget::new(Budget::RESOURCE).take(rows), view.count(kind));
    if rows.len() < total {
        cx.mark_incomplete(format!("The first {} of {total}. The tools page through all of them.", rows.len()));
    }
    (rows, total)
}
