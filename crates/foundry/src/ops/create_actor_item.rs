use gamewarden_op::{Error, Json, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::given;
use crate::{
    world::{Kind, Uuid},
    write::{Child, Draft, Write, guard, input, shape::Shape},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// An actor's id or whole name, or a token's id to change it alone.
    actor_id: String,
    /// {type: "compendium", compendiumId, itemId}, {type: "world", itemId} or {type: "inline", item}.
    source: Source,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    item_id: String,
}

pub struct CreateActorItem;

impl Write for CreateActorItem {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "create_actor_item",
        title: "Give an actor an item",
        description: "Add an item, spell or feature to an actor or token. A copy from a compendium or the world is complete; an inline \
            item has only what you give.",
        command: "create-item",
        positional: Some("actorId"),
        ..super::ACTOR_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let (subject, view, source) = (draft.actor(&input.actor_id)?, draft.view, &input.source);
        let copies = |uuid: Uuid| {
            Ok::<_, Error>(draft.copy_with_contents(&uuid)?.iter().map(|it| json!(it)).collect::<Vec<_>>())
        };
        let items = match (&source.r#type, &source.item, given(&source.compendium_id), given(&source.item_id)) {
            (Origin::Compendium, _, Some(pack), Some(id)) if !id.starts_with("Compendium.") => {
                copies(view.find_in_pack(view.find_pack(pack)?, Kind::Item, id)?)?
            }
            (Origin::Compendium, _, _, Some(id)) => copies(view.find_in_packs(Kind::Item, id)?)?,
            (Origin::World, _, _, Some(id)) => {
                copies(Uuid::world(Kind::Item, view.find_exactly(Kind::Item, id)?.id()))?
            }
            (Origin::Inline, Some(data), ..) => {
                let field = |key: &str| {
                    input::name(&format!("item.{key}"), data.get(key).and_then(Value::as_str).unwrap_or_default())
                };
                field("name")?;
                guard::new_document(view, "Item", data)?;
                let shape = Shape::of(view, "Item", field("type")?, subject.shown.list("items"));
                vec![shape.document(draft, Json::object(), data)?]
            }
            _ => {
                return Err(Error::invalid("`source` lacks something.")
                    .hint("A compendium or world source takes itemId, and an inline one item."));
            }
        };
        let item_id = items[0]["_id"].as_str().unwrap_or_default().into();
        items.iter().for_each(|item| draft.change(&subject.name, "item", (), &item["name"]));
        draft.edit_children(&subject, "Item", items.into_iter().map(Child::Add).collect()).map(|()| Output { item_id })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    r#type: Origin,
    /// {name, type, system}
    #[schemars(with = "Option<std::collections::BTreeMap<String, Value>>")]
    item: Option<Map<String, Value>>,
    /// Such as dnd5e.items. Left out: the first that has the item.
    compendium_id: Option<String>,
    /// An id, UUID or whole name.
    item_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Origin {
    Inline,
    Compendium,
    World,
}
