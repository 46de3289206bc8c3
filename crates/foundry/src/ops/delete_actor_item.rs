use gamewarden_op::{Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    view::pick_exactly,
    write::{Child, Draft, Field, Nothing, Write},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// An actor's id or whole name, or a token's id to change it alone.
    actor_id: String,
    /// The id or whole name of one of its items.
    item_id: String,
}

pub struct DeleteActorItem;

impl Write for DeleteActorItem {
    type Input = Input;
    type Output = Nothing;

    const SPEC: Spec = Spec {
        name: "delete_actor_item",
        title: "Take an item from an actor",
        description: "Delete an item that an actor or token has. What was inside it stays with them.",
        command: "delete-item",
        positional: Some("actorId"),
        ..super::ACTOR_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let subject = draft.actor(&input.actor_id)?;
        let item = pick_exactly("item", &input.item_id, subject.shown.list("items"))?;
        let id = item.text("_id");
        let mut children = Vec::new();
        for path in ["system.container", "system.containerId"] {
            let inside = subject.shown.list("items").iter().filter(|it| it.text(path) == id && it.text("_id") != id);
            children.extend(
                inside.map(|it| Child::Update(it.text("_id").into(), vec![(path.into(), Field::Set(Value::Null))])),
            );
        }
        children.push(Child::Remove(id.into()));
        draft.plan.subjects.push(id.into());
        draft.change(&subject.name, "item", item.text("name"), ());
        draft.edit_children(&subject, "Item", children).map(|()| Nothing {})
    }
}
