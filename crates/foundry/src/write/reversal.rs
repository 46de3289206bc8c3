//! How to take a write back, and how to tell whether that would also take back someone else's work.

use std::collections::BTreeMap;

use gamewarden_op::{Json, Target, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Action, Edit, Field, Fields, Place, dependents, shown};
use crate::world::{Kind, World, is_embedded_field, nested};

/// What is stored with a write's activity entry.
#[derive(Serialize, Deserialize)]
pub struct Reversal {
    pub format: u32,
    /// The server's address and the world's id.
    pub world: (String, String),
    pub user: String,
    /// That of the write that it reverses, or of that write's own original.
    pub tool: String,
    /// The name and capability of each further thing that the policy was asked about.
    pub needs: Vec<(String, String)>,
    pub targets: Vec<Target>,
    /// What its answer said: of what, which field, before and after.
    pub changes: Vec<(String, String, Value, Value)>,
    pub order: Option<super::combat::Order>,
    /// In the order of the write's own edits.
    pub steps: Vec<Step>,
}

impl Reversal {
    pub const FORMAT: u32 = 1;
}

/// By document id, and then by path, or by `list#id` for one child in a list that was replaced. See [`mark`].
type Marks = BTreeMap<String, BTreeMap<String, Value>>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The opposite of one edit.
    undo: Edit,
    /// What that edit leaves.
    leaves: Marks,
}

impl Step {
    /// For an edit that is yet to be made. `None` if what it changes is missing, or what it creates is not.
    pub fn of(edit: &Edit, world: &World) -> Option<Self> {
        let (action, leaves) = match &edit.action {
            Action::Create(documents) => {
                let documents: Vec<Json<'_>> = documents.iter().filter_map(|it| Json::deserialize(it).ok()).collect();
                let ids: Vec<_> = documents.iter().map(|it| it.text("_id")).collect();
                look(world, &edit.place, &ids, |_, found| found.is_none().then_some(()))?;
                (Action::Delete(ids.into_iter().map(Into::into).collect()), marks_of(&documents))
            }
            Action::Delete(ids) => {
                let ids: Vec<_> = ids.iter().map(String::as_str).collect();
                (Action::Create(look(world, &edit.place, &ids, |_, found| Some(json!(found?)))?), Marks::new())
            }
            Action::Update(id, fields) => {
                let (back, leaves) =
                    look(world, &edit.place, &[id], |_, found| Some(opposite(found?, fields)))?.pop()?;
                (Action::Update(id.clone(), back), Marks::from([(id.clone(), leaves)]))
            }
        };
        let undo = Edit { place: edit.place.clone(), action, direction: -edit.direction, seconds: -edit.seconds };
        Some(Self { undo, leaves })
    }

    /// Whether its edit would change nothing. It still says what must hold for the rest to be undone.
    pub fn is_idle(&self, edit: &Edit) -> bool {
        matches!((&self.undo.action, &edit.action), (Action::Update(_, back), Action::Update(_, forth)) if back == forth)
    }

    /// Takes the server's word for what the edit left: it adds defaults, and rewrites HTML.
    pub fn confirm(&mut self, results: &[Json<'_>]) {
        match &self.undo.action {
            Action::Delete(_) => self.leaves.extend(marks_of(results)),
            Action::Update(..) => {
                let changed = results.first().map(nested).unwrap_or_default();
                for (path, left) in self.leaves.values_mut().flatten() {
                    if let words @ Json::Text(_) = changed.at(path) {
                        *left = mark(words);
                    }
                }
            }
            Action::Create(_) => {}
        }
    }

    /// The same, from the world itself.
    pub fn confirm_from(&mut self, world: &World) {
        let found = look(world, &self.undo.place, &self.ids(), |_, found| Some(found?.clone().into_owned()));
        self.confirm(&found.unwrap_or_default());
    }

    /// How the world differs from what the edit left. Unless `exact`, fields that we did not send do not count.
    pub fn differences(&self, world: &World, exact: bool) -> Vec<String> {
        let place = &self.undo.place;
        let compare = |id: &str, found: Option<&Json<'_>>| {
            let name = found.and_then(|it| it.first_text(&["name"])).map(|name| format!(" ({})", text::quote(name)));
            let what = format!("{}{}", place.uuid(id), name.unwrap_or_default());
            Some(match (found, self.leaves.get(id)) {
                (None, None) => Vec::new(),
                (Some(_), None) => vec![format!("{what}: that id is in use again")],
                (None, Some(_)) => vec![format!("{what} has been deleted")],
                (Some(found), Some(left)) => {
                    let is_whole = exact && matches!(self.undo.action, Action::Delete(_));
                    let added = found
                        .entries()
                        .iter()
                        .map(|(key, _)| &**key)
                        .filter(|key| is_whole && *key != "_stats" && !left.contains_key(*key));
                    let paths = left
                        .iter()
                        .map(|(path, left)| (path.as_str(), left))
                        .chain(added.map(|key| (key, &Value::Null)));
                    let changed = paths.filter(|(path, left)| mark(at(found, path)) != **left);
                    changed.map(|(path, left)| format!("{what}: {}", difference(path, left, at(found, path)))).collect()
                }
            })
        };
        match look(world, place, &self.ids(), compare) {
            Some(differences) => differences.concat(),
            None => vec![format!("{} has been deleted", place.parent.as_deref().unwrap_or_default())],
        }
    }

    /// Whether the world is as it was before the edit.
    pub fn never_happened(&self, world: &World) -> bool {
        let is_as_before = |_: &str, found: Option<&Json<'_>>| match (&self.undo.action, found) {
            (Action::Delete(_), None) | (Action::Create(_), Some(_)) => Some(()),
            (Action::Update(_, back), Some(found)) => {
                back.iter().all(|(path, field)| mark(found.at(path)) == mark_of(field)).then_some(())
            }
            _ => None,
        };
        look(world, &self.undo.place, &self.ids(), is_as_before).is_some()
    }

    /// The edit that takes it back, in the world as it is now.
    pub fn undo(&self, world: &World) -> Edit {
        let mut undo = self.undo.clone();
        if let Action::Update(id, fields) = &mut undo.action {
            let pruned =
                look(world, &undo.place, &[id], |_, found| Some(resolved(found?, fields, self.leaves.get(id)?)));
            *fields = pruned.into_iter().flatten().flatten().collect();
        }
        undo
    }

    /// What taking it back would do to documents that the edit did not touch.
    pub fn side_effects(&self, world: &World, others: &[Self]) -> Vec<String> {
        let is_ours = |id: &str| others.iter().any(|step| step.ids().contains(&id));
        let activates = match &self.undo.action {
            Action::Create(documents) => documents.iter().any(|it| it["active"] == true),
            Action::Update(_, fields) => fields.contains(&("active".into(), Field::Set(true.into()))),
            Action::Delete(ids) => {
                let found = ids
                    .iter()
                    .flat_map(|id| dependents(world, &self.undo.place, id).into_iter().map(move |it| (id, it)));
                let strangers = found.filter(|(_, uuid)| !is_ours(uuid.rsplit('.').next().unwrap_or(uuid)));
                return strangers
                    .map(|(id, uuid)| format!("{uuid} now depends on {}", self.undo.place.uuid(id)))
                    .collect();
            }
        };
        let kind = Kind::of_type(&self.undo.place.document_type).filter(|_| activates);
        let rivals =
            kind.into_iter().flat_map(|kind| world.of(kind).iter()).filter(|doc| doc.active && !is_ours(&doc.id));
        rivals.map(|doc| format!("{} is now the active {}", doc.uuid(), doc.kind.noun())).collect()
    }

    fn ids(&self) -> Vec<&str> {
        match &self.undo.action {
            Action::Create(documents) => documents.iter().filter_map(|it| it["_id"].as_str()).collect(),
            Action::Update(id, _) => vec![id],
            Action::Delete(ids) => ids.iter().map(String::as_str).collect(),
        }
    }
}

fn look<T>(
    world: &World,
    place: &Place,
    ids: &[&str],
    read: impl FnMut(&str, Option<&Json<'_>>) -> Option<T>,
) -> Option<Vec<T>> {
    world.stored(&place.document_type, place.parent.as_deref(), ids, read)?.into_iter().collect()
}

fn at<'j, 'a>(document: &'j Json<'a>, path: &str) -> &'j Json<'a> {
    match path.split_once('#') {
        Some((list, id)) if is_embedded_field(list) => {
            document.list(list).iter().find(|it| it.text("_id") == id).unwrap_or(&Json::Null)
        }
        _ => document.at(path),
    }
}

fn difference(path: &str, left: &Value, now: &Json<'_>) -> String {
    match (left, now) {
        (Value::Number(_) | Value::Bool(_), Json::Number(_) | Json::Bool(_) | Json::Null) => {
            format!("{path} was left at {left}, and is now {}", shown(now))
        }
        _ => format!("{path} has changed"),
    }
}

/// The fields that put `stored` back as it is, and the marks of what `fields` will leave.
fn opposite(stored: &Json<'_>, fields: &Fields) -> (Fields, BTreeMap<String, Value>) {
    let (mut back, mut leaves) = (indexmap::IndexMap::new(), BTreeMap::new());
    for (path, field) in fields {
        if let Field::Replace(list) = field {
            let mut after = Json::object();
            after.set(path, Json::deserialize(list).unwrap_or_default());
            let children =
                after.list(path).iter().chain(stored.list(path)).map(|child| format!("{path}#{}", child.text("_id")));
            leaves.extend(
                children
                    .map(|child| (mark(at(&after, &child)), child))
                    .filter(|(left, child)| *left != mark(at(stored, child)))
                    .map(|(left, child)| (child, left)),
            );
        } else {
            leaves.insert(path.clone(), mark_of(field));
        }
        let keys: Vec<&str> = path.split('.').collect();
        let mut reached = stored;
        let step_down = |key: &&&str| {
            reached.entries().iter().find(|(name, _)| name == **key).map(|(_, inner)| reached = inner).is_some()
        };
        let depth = keys.iter().take_while(step_down).count();
        match field {
            Field::Replace(_) => back.insert(path.clone(), Field::Replace(json!(stored.at(path).items()))),
            _ if depth == keys.len() => back.insert(path.clone(), Field::Set(json!(reached))),
            // The path goes through a plain value, which an object is about to take the place of.
            _ if depth > 0 && !reached.is_object() => back.insert(keys[..depth].join("."), Field::Set(json!(reached))),
            _ => back.insert(path.clone(), Field::Prune(depth + 1)),
        };
    }
    (back.into_iter().collect(), leaves)
}

/// Keeps what others have added since: to an object that the write made, and to a list that it replaced.
fn resolved(stored: &Json<'_>, fields: &Fields, leaves: &BTreeMap<String, Value>) -> Fields {
    fn holds_only(json: &Json<'_>, path: &str, fields: &Fields) -> bool {
        fields.iter().any(|(own, field)| own == path && matches!(field, Field::Prune(_)))
            || json.is_object()
                && json.entries().iter().all(|(key, inner)| holds_only(inner, &format!("{path}.{key}"), fields))
    }
    let resolved = fields.iter().map(|(path, field)| {
        if let Field::Replace(Value::Array(earlier)) = field {
            let is_ours =
                |child: &Value| leaves.contains_key(&format!("{path}#{}", child["_id"].as_str().unwrap_or_default()));
            let others = stored.list(path).iter().map(|child| json!(child)).filter(|child| !is_ours(child));
            return (
                path.clone(),
                Field::Replace(others.chain(earlier.iter().filter(|child| is_ours(child)).cloned()).collect()),
            );
        }
        let Field::Prune(depth) = field else { return (path.clone(), field.clone()) };
        let mut above = path.match_indices('.').skip(depth.saturating_sub(1)).map(|(dot, _)| &path[..dot]);
        (above.find(|parent| holds_only(stored.at(parent), parent, fields)).unwrap_or(path).into(), Field::Remove)
    });
    resolved.collect::<indexmap::IndexMap<_, _>>().into_iter().collect()
}

fn marks_of(documents: &[Json<'_>]) -> Marks {
    let fields = |json: &Json<'_>| {
        json.entries()
            .iter()
            .filter(|(key, _)| key != "_stats")
            .map(|(key, value)| (key.to_string(), mark(value)))
            .collect()
    };
    documents.iter().map(|json| (json.text("_id").into(), fields(json))).collect()
}

fn mark_of(field: &Field) -> Value {
    match field {
        Field::Set(value) | Field::Replace(value) => mark(&Json::deserialize(value).unwrap_or_default()),
        Field::Remove | Field::Prune(_) => Value::Null,
    }
}

/// A number or flag as it is, and anything else as a digest, so that a long text is not kept twice.
///
/// Empty counts as absent, and neither `_stats` nor the order of keys and children counts: an undo cannot restore those.
fn mark(json: &Json<'_>) -> Value {
    let digest = |text: &str| {
        let fnv = text
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Value::from(format!("{fnv:x}"))
    };
    let mut parts: Vec<String> = match json {
        Json::Text(words) => return digest(words),
        Json::List(items) => items.iter().map(|item| mark(item).to_string()).collect(),
        // A token's delta gets an id with its first change, and keeps it.
        Json::Object(entries)
            if entries.iter().all(|(key, value)| {
                key == "_id"
                    || matches!(value, Json::Null | Json::List(_) | Json::Object(_)) && value.values().next().is_none()
            }) =>
        {
            Vec::new()
        }
        Json::Object(entries) => {
            let marked = entries.iter().filter(|(key, _)| key != "_stats").map(|(key, value)| (key, mark(value)));
            marked.filter(|(_, mark)| !mark.is_null()).map(|(key, mark)| format!("{key}:{mark}")).collect()
        }
        plain => return json!(plain),
    };
    if json.items().iter().all(|item| !item.text("_id").is_empty()) {
        parts.sort_unstable();
    }
    if parts.is_empty() { Value::Null } else { digest(&parts.join(",")) }
}
