//! Keeps callers away from users, settings, and every place where a document can hold script.

use gamewarden_op::{Error, Json, Result, text};
use serde_json::{Map, Value};

use super::input;
use crate::{
    view::View,
    world::{Kind, embedded, is_embedded_field},
};

/// The children that may be written, with what holds each. An actor's items and effects have tools of their own.
const CHILDREN: [(&str, Kind); 15] = [
    ("JournalEntryPage", Kind::Journal),
    ("JournalEntryCategory", Kind::Journal),
    ("TableResult", Kind::Table),
    ("PlaylistSound", Kind::Playlist),
    ("Card", Kind::Cards),
    ("Combatant", Kind::Combat),
    ("Token", Kind::Scene),
    ("Wall", Kind::Scene),
    ("AmbientLight", Kind::Scene),
    ("AmbientSound", Kind::Scene),
    ("Note", Kind::Scene),
    ("Tile", Kind::Scene),
    ("Drawing", Kind::Scene),
    ("MeasuredTemplate", Kind::Scene),
    ("Level", Kind::Scene),
];
const ROOTS: [Kind; 9] = [
    Kind::Actor,
    Kind::Item,
    Kind::Journal,
    Kind::Scene,
    Kind::Table,
    Kind::Folder,
    Kind::Playlist,
    Kind::Cards,
    Kind::Message,
];

/// The kind that holds a type of child, and the field in which it does.
pub fn holder_of(document_type: &str) -> Option<(Kind, &'static str)> {
    let (_, holder) = CHILDREN.iter().chain(&[("Item", Kind::Actor)]).find(|(name, _)| *name == document_type)?;
    Some((*holder, embedded(document_type)?.1))
}

/// The types of child that a kind may be given.
pub fn children_of(kind: Kind) -> impl Iterator<Item = &'static str> {
    CHILDREN.into_iter().filter(move |(_, holder)| *holder == kind).map(|(name, _)| name)
}

/// The type as Foundry spells it, if it may be written there.
pub fn document_type(wanted: &str, parent: Option<Kind>) -> Result<&'static str> {
    let allowed: Vec<_> =
        parent.map_or_else(|| ROOTS.map(Kind::document_type).into(), |kind| children_of(kind).collect());
    allowed.iter().copied().find(|it| it.eq_ignore_ascii_case(wanted.trim())).ok_or_else(|| {
        let place = parent.map(|kind| format!(" under a {}", kind.document_type())).unwrap_or_default();
        let refusal = Error::invalid(format!("This tool does not write {}{place}.", text::quote(wanted)));
        match parent {
            Some(Kind::Actor) => refusal.hint("Use the actor item tools, or apply_status_effect."),
            _ if allowed.is_empty() => refusal.hint("Change that in Foundry."),
            _ => refusal.hint(format!(
                "There it writes {}, and never users, settings or what can hold script.",
                allowed.join(", ")
            )),
        }
    })
}

/// Modules keep script in flags, and some systems in fields named for it.
pub fn path(path: &str) -> Result<()> {
    input::plain_path(path)?;
    let can_run = |key: &str| {
        let key = key.to_lowercase();
        key.replace("description", "").contains("script")
            || key.contains("macro")
            || matches!(&*key, "flags" | "command" | "behaviors")
    };
    match path.split('.').find(|key| can_run(key) || *key == "_stats") {
        Some(key) => Err(Error::invalid(format!(
            "{} is not ours to write: it can hold script, or is Foundry's own.",
            text::quote(key)
        ))
        .hint("Leave it out.")),
        None => Ok(()),
    }
}

/// Refuses a key that is no plain field of the document: an id, a token's own actor, or a list of children.
pub fn own_fields(data: &Map<String, Value>) -> Result<()> {
    let is_foreign = |key: &&str| is_embedded_field(key) || matches!(*key, "_id" | "delta");
    match data.keys().filter_map(|path| path.trim().split('.').next()).find(is_foreign) {
        Some(key) => Err(Error::invalid(format!("`{key}` cannot be written this way."))
            .hint("Leave it out. Children are written one by one, under their parent.")),
        None => Ok(()),
    }
}

/// As [`own_fields`], and its subtype must be one that the game system has, if the server says which those are.
pub fn new_document(view: &View<'_>, document_type: &str, data: &Map<String, Value>) -> Result<()> {
    let known = view.about().packages.at("system.documentTypes").get(document_type).entries();
    let subtype = data
        .get("type")
        .and_then(Value::as_str)
        .filter(|it| !it.contains('.') && matches!(document_type, "Actor" | "Item"));
    if let Some(subtype) = subtype.filter(|it| !known.is_empty() && known.iter().all(|(name, _)| name != it)) {
        let known: Vec<&str> = known.iter().map(|(name, _)| &**name).collect();
        return Err(Error::invalid(format!("This game system has no {document_type} type {}.", text::quote(subtype)))
            .hint(format!("It has {}.", known.join(", "))));
    }
    own_fields(data)
}

pub fn has_script(scene: &Json<'_>) -> bool {
    scene
        .list("regions")
        .iter()
        .flat_map(|region| region.list("behaviors"))
        .any(|it| it.text("type").starts_with("execute"))
}
