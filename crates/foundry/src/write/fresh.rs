//! A new document from a caller's fields, with what a browser would have added.

use gamewarden_op::{Error, Json, Result};
use serde_json::{Map, Value, json};

use super::{
    Draft,
    canvas::{self, Canvas},
    combat::combatant,
    guard, input, owned,
    shape::Shape,
};
use crate::{
    view::{View, pick_exactly},
    world::{Kind, embedded},
};

/// `parent` is null for a top-level document, which may come with children.
pub fn document(
    draft: &mut Draft<'_>,
    document_type: &str,
    parent: &Json<'_>,
    siblings: &[Json<'_>],
    data: &Map<String, Value>,
) -> Result<Value> {
    let (view, kind) = (draft.view, Kind::of_type(document_type));
    let text = |key: &str| data.get(key).and_then(Value::as_str).unwrap_or_default();
    let mut data = with_ids(view, document_type, text("type"), data)?;
    // A token needs its scene to exist, and an actor of its own.
    let lists = kind.into_iter().flat_map(guard::children_of).filter(|it| *it != "Token").filter_map(embedded);
    let lists: Vec<_> =
        lists.filter_map(|(child_type, field)| Some((child_type, field, data.shift_remove(field)?))).collect();
    guard::new_document(view, document_type, &data)?;
    if kind.is_some() || document_type == "JournalEntryPage" {
        input::name("data.name", text("name"))?;
    }
    let base = match document_type {
        "Actor" | "Item" | "Folder" | "Cards" if text("type").is_empty() => return Err(lacks(document_type, "type")),
        "Folder" if Kind::of_type(text("type")).is_none_or(|kind| kind.document_type() != text("type")) => {
            return Err(Error::invalid("A folder's type is that of what it holds.")
                .hint("For example: Actor, Item or JournalEntry."));
        }
        "Scene"
            if view.about().generation >= 14
                && !lists.iter().any(|(_, field, list)| *field == "levels" && list[0].is_object()) =>
        {
            return Err(lacks("Scene on Foundry 14", "levels").hint("For example: [{\"name\": \"Ground\"}]"));
        }
        "Actor" => {
            json!({"items": [], "effects": [], "prototypeToken": {"name": text("name"), "actorLink": text("type") == "character"}})
        }
        "JournalEntryPage" => {
            json!({"type": "text", "text": {"format": 1, "content": ""}, "ownership": {"default": -1}})
        }
        "Token" => {
            let actor = view.open(view.find_exactly(
                Kind::Actor,
                data.shift_remove("actorId").map(|_| text("actorId")).ok_or_else(|| lacks("Token", "actorId"))?,
            )?)?;
            json!(canvas::token_of(&actor))
        }
        "Combatant" => {
            data.shift_remove("tokenId").ok_or_else(|| lacks("Combatant", "tokenId"))?;
            let scene = view.open(view.scene(parent.first_text(&["scene"]))?)?;
            let token = pick_exactly("token", text("tokenId"), scene.list("tokens"))?;
            if siblings.iter().any(|it| it.text("tokenId") == token.text("_id")) {
                return Err(
                    Error::invalid("That token is already in the combat.").hint("get_combat_state lists who is.")
                );
            }
            combatant(scene.text("_id"), token)
        }
        _ => json!({}),
    };
    let subtype =
        data.get("type").or(base.get("type")).and_then(Value::as_str).or(siblings.first().map(|it| it.text("type")));
    let mut made =
        Shape::of(view, document_type, subtype.unwrap_or_default(), siblings).document(draft, owned(&base), &data)?;
    if document_type == "Token" {
        let token = owned(&made);
        Canvas::of(parent).check(&token, ["x", "y"].map(|axis| token.number(axis).unwrap_or(0.0)))?;
    }
    for (child_type, field, list) in lists {
        let members = list.as_array().and_then(|list| list.iter().map(Value::as_object).collect::<Option<Vec<_>>>());
        let members = members.ok_or_else(|| {
            Error::invalid(format!("`{field}` takes a list of objects.")).hint("Give one for each child.")
        })?;
        let mut children: Vec<Json<'_>> = Vec::new();
        for member in members {
            children.push(owned(&document(draft, child_type, &Json::Null, &[], member)?));
        }
        made[field] = json!(children);
    }
    Ok(made)
}

fn lacks(document_type: &str, field: &str) -> Error {
    Error::invalid(format!("A new {document_type} needs `{field}`.")).hint("Add it to `data`.")
}

/// The same fields, with the names of a folder and of users turned into ids.
pub fn with_ids(
    view: &View<'_>,
    document_type: &str,
    subtype: &str,
    data: &Map<String, Value>,
) -> Result<Map<String, Value>> {
    let mut data = data.clone();
    if let (Some(Value::String(folder)), Some(kind)) =
        (data.get_mut("folder"), Kind::of_type(if document_type == "Folder" { subtype } else { document_type }))
    {
        *folder = view.find_folder(kind, folder, false)?.id().into();
    }
    let user_id = |key: &str| match key == "default" {
        true => Ok(key.to_owned()),
        false => view.find_exactly(Kind::User, key).map(|user| user.id().into()),
    };
    let resolved = |(key, value): (String, Value)| match (key.trim().strip_prefix("ownership."), value) {
        (Some(user), level) => Ok((format!("ownership.{}", user_id(user)?), level)),
        (None, Value::Object(levels)) if key.trim() == "ownership" => {
            Ok((key, levels.into_iter().map(|(user, level)| Ok((user_id(&user)?, level))).collect::<Result<_>>()?))
        }
        (None, value) => Ok((key, value)),
    };
    data.into_iter().map(resolved).collect()
}
