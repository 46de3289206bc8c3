use gamewarden_op::{Dimension, Error, Json, Result, Risk, Spec, Target, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::given;
use crate::{
    view::pick_exactly,
    world::{Kind, Uuid, embedded},
    write::{self, Draft, Field, Place, Write, fresh, guard, shape::Shape},
};

const fn further(capability: &'static str) -> Spec {
    Spec { risk: Risk::Harmless, capability, ..ModifyDocument::SPEC }
}

/// A rule for one of these holds here too, so that this tool is no way around it.
pub const FURTHER: [Spec; 5] = [
    further("foundry.write.actor"),
    further("foundry.write.scene"),
    further("foundry.write.journal"),
    further("foundry.write.combat"),
    further("foundry.write.chat"),
];
const THEIR_KINDS: [Kind; 5] = [Kind::Actor, Kind::Scene, Kind::Journal, Kind::Combat, Kind::Message];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// What to do.
    action: Action,
    /// The document to update or delete. To create a child, its parent. Whole names may stand for ids.
    uuid: Option<String>,
    /// To create: Folder, Item, Actor, RollTable, JournalEntryPage, Token, Combatant, Wall, Note and so on.
    document_type: Option<String>,
    /// Its fields, or a merge patch in which null deletes. A Token needs actorId, and a Combatant tokenId.
    #[schemars(with = "Option<std::collections::BTreeMap<String, Value>>")]
    data: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Create,
    Update,
    Delete,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    uuid: String,
}

pub struct ModifyDocument;

impl Write for ModifyDocument {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "modify_document",
        title: "Change another document",
        description: "Create, update or delete a world document that no other tool covers. It cannot touch users, settings, macros, \
            regions, effects or flags. get_document shows a document's fields.",
        capability: "foundry.write.document",
        reaches: &[Dimension::Actors, Dimension::Scenes],
        may_reach_none: true,
        command: "modify",
        positional: Some("action"),
        ..Spec::WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Output> {
        draft.require_gm("use this tool")?;
        let aim = Aim::of(draft, input)?;
        let data = input.data.as_ref().filter(|data| !data.is_empty());
        if aim.kind == Kind::Message && input.action != Action::Delete {
            return Err(Error::invalid("This tool only deletes chat messages.").hint("send_chat_message sends one."));
        }
        let after = match (input.action, data) {
            (Action::Create, Some(data)) => create(draft, &aim, data)?,
            (Action::Update, Some(data)) => update(draft, &aim, data)?,
            (Action::Delete, None) => delete(draft, &aim)?,
            _ => {
                return Err(Error::invalid("`data` is for create and update, which both need it.")
                    .hint("To delete a field, update it to null."));
            }
        };
        for document in [&aim.stored, &after].into_iter().filter(|it| !it.is_null()) {
            let id = if aim.stored.is_null() { "new" } else { document.text("_id") };
            let target = match aim.place.document_type.as_str() {
                "Actor" => draft
                    .view
                    .target(Kind::Actor, id)
                    .or_else(|| Some(Target::new(Dimension::Actors, id, document.text("name")))),
                "Scene" => draft
                    .view
                    .target(Kind::Scene, id)
                    .or_else(|| Some(Target::new(Dimension::Scenes, id, document.text("name")))),
                "Token" | "Combatant" => draft.view.target(Kind::Actor, document.text("actorId")),
                _ => None,
            };
            target.into_iter().try_for_each(|target| draft.reach(target))?;
        }
        if aim.kind == Kind::Actor {
            draft.reach_no_scene()?;
        }
        if aim.kind == Kind::Combat {
            let mut combat = aim.parent.clone();
            let others =
                combat.list("combatants").iter().filter(|it| it.text("_id") != aim.stored.text("_id")).cloned();
            combat
                .set("combatants", Json::List(others.chain(Some(after.clone()).filter(|it| !it.is_null())).collect()));
            draft.keep_turn(&aim.parent, &combat);
        }
        Ok(Output { uuid: aim.place.uuid(after.first_text(&["_id"]).unwrap_or(aim.stored.text("_id"))) })
    }
}

/// Where a call writes.
struct Aim {
    /// That of the top-level document.
    kind: Kind,
    place: Place,
    /// Null for a top-level document.
    parent: Json<'static>,
    /// Null for one that is to be created.
    stored: Json<'static>,
}

impl Aim {
    fn of(draft: &mut Draft<'_>, input: &Input) -> Result<Self> {
        let unclear = || {
            Error::invalid("To create, give documentType; to update or delete, give uuid.")
                .hint("A UUID here is a world document's or its child's, such as Item.<id> or Scene.<id>.Token.<id>.")
        };
        let uuid = given(&input.uuid)
            .map(|text| Uuid::parse(text).filter(|it| it.pack.is_none()).ok_or_else(unclear))
            .transpose()?;
        let root = uuid.as_ref().and_then(|it| it.kind.zip(Some(it.id.as_str())));
        let (wanted_type, parent_kind, child) =
            match (input.action, root, uuid.as_ref().map_or(&[][..], |it| &it.steps)) {
                (Action::Create, _, []) => {
                    (given(&input.document_type).ok_or_else(unclear)?, root.map(|(kind, _)| kind), None)
                }
                (Action::Update | Action::Delete, Some((kind, _)), []) => (kind.document_type(), None, None),
                (Action::Update | Action::Delete, Some((kind, _)), [(child_type, id)]) => {
                    (*child_type, Some(kind), Some(id))
                }
                _ => return Err(unclear()),
            };
        let document_type = guard::document_type(wanted_type, parent_kind)?;
        let kind = parent_kind.or(Kind::of_type(document_type)).ok_or_else(unclear)?;
        draft.plan.needs.extend(THEIR_KINDS.iter().position(|it| *it == kind).map(|at| FURTHER[at]));
        let root = match root {
            Some((Kind::Combat, id)) => draft.combat(Some(id))?,
            Some((_, id)) => draft.view.open(draft.view.find_exactly(kind, id)?)?,
            None => Json::Null,
        };
        let id = root.text("_id");
        if kind == Kind::Scene {
            draft.reach_scene(id)?;
        }
        draft.plan.subjects.push(id.into());
        if parent_kind.is_none() {
            return Ok(Self { kind, place: Place::world(kind), parent: Json::Null, stored: root });
        }
        let place = Place::under(Uuid::world(kind, id), document_type);
        let mut aim = Self { kind, place, parent: root, stored: Json::Null };
        let named = |wanted: &&String| {
            draft
                .view
                .with_order(&aim.parent, |all, _| draft.view.pick_entrant(all, wanted).map(|it| it.id().to_owned()))
        };
        let combatant = child.as_ref().filter(|_| kind == Kind::Combat).map(named).transpose()?;
        let child = combatant.as_ref().or(child);
        aim.stored =
            child.map(|id| pick_exactly(document_type, id, aim.siblings())).transpose()?.cloned().unwrap_or_default();
        draft.plan.subjects.push(aim.stored.text("_id").into());
        Ok(aim)
    }

    fn siblings(&self) -> &[Json<'static>] {
        embedded(&self.place.document_type).map_or(&[], |(_, field)| self.parent.list(field))
    }

    fn holder(&self) -> &str {
        self.parent.first_text(&["name"]).unwrap_or(if self.parent.is_null() { "The world" } else { "Combat" })
    }
}

/// A combatant goes by its token's name.
fn label(draft: &Draft<'_>, document: &Json<'_>) -> String {
    let token = format!("Scene.{}.Token.{}", document.text("sceneId"), document.text("tokenId"));
    let by_token = || draft.view.unfiltered().with_stored(&token, |token| token.text("name").into());
    document.first_text(&["name"]).map(Into::into).or_else(by_token).unwrap_or("unnamed".into())
}

fn create(draft: &mut Draft<'_>, aim: &Aim, data: &Map<String, Value>) -> Result<Json<'static>> {
    let document = fresh::document(draft, &aim.place.document_type, &aim.parent, aim.siblings(), data)?;
    let json = write::owned(&document);
    make_way(draft, aim, &json)?;
    draft.change(aim.holder(), &aim.place.document_type, (), label(draft, &json));
    draft.change(&label(draft, &json), "ownership", (), json.get("ownership"));
    draft.push(aim.place.clone().create(vec![document]));
    Ok(json)
}

fn update(draft: &mut Draft<'_>, aim: &Aim, patch: &Map<String, Value>) -> Result<Json<'static>> {
    let (document_type, stored) = (aim.place.document_type.as_str(), &aim.stored);
    guard::own_fields(patch)?;
    let patch = fresh::with_ids(draft.view, document_type, stored.text("type"), patch)?;
    let mut fields =
        Shape::of(draft.view, document_type, stored.text("type"), aim.siblings()).fields(draft, stored, &patch)?;
    for (path, field) in &mut fields {
        let hint = match (document_type, path.split('.').next().unwrap_or_default(), &*field) {
            ("Actor", "system", _) => "Use update_actor_attributes, which knows an actor's bounds.",
            ("Token", "x" | "y", _) => "Use move_token.",
            (_, "type", _) | ("Combatant", "tokenId" | "sceneId" | "actorId", _) => "Create another instead.",
            (_, "name", Field::Set(name)) if name.as_str().is_some_and(|it| !it.trim().is_empty()) => continue,
            (_, "name", _) => "Give a name.",
            (.., Field::Remove) if stored.get(path).is_object() => {
                "Every such document has it. Name a field inside it."
            }
            // These are always stored, and null is how they say none.
            (_, "folder" | "initiative", Field::Remove) => {
                *field = Field::Set(Value::Null);
                continue;
            }
            _ => continue,
        };
        return Err(Error::invalid(format!("{path} cannot be changed this way.")).hint(hint));
    }
    let mut after = stored.clone();
    write::apply(&mut after, &fields);
    make_way(draft, aim, &after)?;
    if draft.change_fields(&label(draft, stored), stored, &fields) {
        draft.push(aim.place.clone().update(stored.text("_id"), fields));
    }
    Ok(after)
}

/// Refuses a folder inside itself. Deactivates the scene that the server would, so that an undo knows of it.
fn make_way(draft: &mut Draft<'_>, aim: &Aim, after: &Json<'_>) -> Result<()> {
    let id = after.text("_id");
    if aim.kind == Kind::Folder && !aim.stored.is_null() {
        let tree = Kind::of_type(after.text("type")).map(|kind| draft.view.folder_tree(kind, id)).transpose()?;
        if tree.is_some_and(|tree| tree.contains(after.text("folder"))) {
            return Err(Error::invalid("A folder cannot be inside itself.").hint("Choose another."));
        }
    }
    let activates = aim.place == Place::world(Kind::Scene) && after.is_true("active");
    if let Some(active) = draft.view.active_scene().filter(|active| activates && active.id() != id) {
        draft.reach_scene(active.id())?;
        draft.change(&active.name(), "active", true, false);
        draft.push(aim.place.clone().set(active.id(), [("active", json!(false))]));
    }
    Ok(())
}

fn delete(draft: &mut Draft<'_>, aim: &Aim) -> Result<Json<'static>> {
    let (world, id, name) = (draft.view.unfiltered(), aim.stored.text("_id"), text::quote(&label(draft, &aim.stored)));
    let refusal = |why: &str, hint: &str| Err(Error::invalid(format!("{name} {why}.")).hint(hint));
    let is_needed = || !write::dependents(world, &aim.place, id).is_empty();
    match aim.place.document_type.as_str() {
        "Folder" if is_needed() => return refusal("is not empty", "Move or delete what is in it first."),
        "Token" if is_needed() => return refusal("is in a combat", "Delete its Combatant first, or end the combat."),
        "Scene" if guard::has_script(&aim.stored) => {
            return refusal("has a region that holds script", "Delete it in Foundry.");
        }
        "Actor" if is_needed() => draft.note(format!("{name} has tokens, which will be left without an actor.")),
        _ => {}
    }
    let view = draft.view;
    aim.stored
        .list("tokens")
        .iter()
        .filter_map(|token| view.target(Kind::Actor, token.text("actorId")))
        .try_for_each(|actor| draft.reach(actor))?;
    draft.change(aim.holder(), &aim.place.document_type, label(draft, &aim.stored), ());
    draft.push(aim.place.clone().delete(vec![id.into()]));
    Ok(Json::Null)
}
