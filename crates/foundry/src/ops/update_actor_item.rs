use gamewarden_op::{Error, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::given;
use crate::{
    view::pick_exactly,
    write::{Child, Draft, Field, Nothing, Write, shape::Shape},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// An actor's id or whole name, or a token's id to change it alone.
    actor_id: String,
    /// The id or whole name of one of its items.
    item_id: String,
    /// A merge patch on the item's `system`, nested or dotted: {"quantity": 2, "uses.spent": 1}. Null deletes.
    #[schemars(with = "std::collections::BTreeMap<String, Value>")]
    patch: Map<String, Value>,
    /// A new name for it.
    name: Option<String>,
}

pub struct UpdateActorItem;

impl Write for UpdateActorItem {
    type Input = Input;
    type Output = Nothing;

    const SPEC: Spec = Spec {
        name: "update_actor_item",
        title: "Change an actor's item",
        description: "Change an item that an actor or token has. Each path must be one that such items have, and keep its type.",
        command: "update-item",
        positional: Some("actorId"),
        ..super::ACTOR_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let subject = draft.actor(&input.actor_id)?;
        let item = pick_exactly("item", &input.item_id, subject.shown.list("items"))?;
        if item.is_true("unidentified") {
            return Err(Error::denied("That item is unidentified.").hint("A game master can change it."));
        }
        let below_system = |key: &str| {
            if key == "system" || key.starts_with("system.") { key.into() } else { format!("system.{key}") }
        };
        let name = given(&input.name).map(|name| ("name".into(), name.into()));
        let patch: Map<_, _> =
            input.patch.iter().map(|(key, value)| (below_system(key.trim()), value.clone())).chain(name).collect();
        if patch.is_empty() || patch.get("system").is_some_and(|it| !it.is_object()) {
            return Err(Error::invalid("`patch` names no field.").hint("For example: {\"quantity\": 2}"));
        }
        let fields = Shape::of(draft.view, "Item", item.text("type"), subject.shown.list("items"))
            .fields(draft, item, &patch)?;
        for (_, field) in fields.iter().filter(|(path, _)| path == "system.container") {
            let Field::Set(Value::String(id)) = field else { continue };
            let find = |id: &str| subject.shown.list("items").iter().find(|it| it.text("_id") == id);
            let mut outward = std::iter::successors(find(id), |inner| find(inner.text("system.container"))).take(50);
            if find(id).is_none_or(|it| it.text("type") != "container") || outward.any(|it| std::ptr::eq(it, item)) {
                return Err(Error::invalid("`container` must be the id of another container that this actor has.")
                    .hint("get_actor_details lists the ids."));
            }
        }
        draft.plan.subjects.push(item.text("_id").into());
        if draft.change_fields(&format!("{}'s {}", subject.name, item.text("name")), item, &fields) {
            draft.edit_children(&subject, "Item", vec![Child::Update(item.text("_id").into(), fields)])?;
        }
        Ok(Nothing {})
    }
}
