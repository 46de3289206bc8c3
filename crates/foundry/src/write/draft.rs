//! A write while it is being worked out: its edits, and what to tell people about them.

use gamewarden_op::{Dimension, Error, Json, Limits, Plan, Result, Target, text};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Edit, Place};
use crate::{
    view::{Subject, View},
    world::Kind,
};

pub struct Draft<'d> {
    pub view: &'d View<'d>,
    pub limits: &'d Limits,
    pub plan: Plan,
    /// Set by a write that stores a turn.
    pub order: Option<super::combat::Order>,
    /// Sent in order. None may depend on what an earlier one changes.
    pub(super) edits: Vec<Edit>,
    pub(super) changes: Vec<Change>,
    pub(super) notes: Vec<String>,
    /// For the person who approves: the caller knows what it named.
    pub(super) asides: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Change {
    pub of: String,
    pub field: String,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub before: Json<'static>,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub after: Json<'static>,
}

impl<'d> Draft<'d> {
    pub(super) fn new(view: &'d View<'d>, limits: &'d Limits) -> Self {
        Self {
            view,
            limits,
            plan: Plan::default(),
            order: None,
            edits: Vec::new(),
            changes: Vec::new(),
            notes: Vec::new(),
            asides: Vec::new(),
        }
    }

    /// Refuses at once, before a later error can tell of something that the policy keeps from this call.
    pub fn reach(&mut self, target: Target) -> Result<()> {
        self.limits.permit(&target).map(|()| self.plan.targets.push(target))
    }

    pub fn reach_scene(&mut self, id: &str) -> Result<()> {
        self.view.target(Kind::Scene, id).map_or(Ok(()), |target| self.reach(target))
    }

    /// Makes an actor or token what this write is about.
    pub fn aim(&mut self, subject: Subject) -> Subject {
        self.plan.targets.extend(subject.targets.iter().cloned());
        self.plan.subjects.push(subject.uuid.to_string());
        self.asides.extend(subject.whereabouts.clone());
        if subject.heirs > 0 {
            let heirs = subject.heirs;
            self.note(format!(
                "This is the shared actor behind {heirs} unlinked tokens of the active scene, not one of them."
            ));
        }
        subject
    }

    pub fn actor(&mut self, wanted: &str) -> Result<Subject> {
        self.view.subject(wanted, self.limits).map(|subject| self.aim(subject))
    }

    pub fn require_gm(&self, deed: &str) -> Result<()> {
        let refusal = || Error::denied(format!("Only a game master can {deed}.")).hint("Log in as one.");
        self.view.is_gm().then_some(()).ok_or_else(refusal)
    }

    pub fn push(&mut self, edit: Edit) {
        self.edits.push(edit);
    }

    /// Sets values below `system`: an unlinked token's in its delta, and never in the shared actor.
    pub fn set_system(&mut self, subject: &Subject, values: Vec<(String, Value)>) {
        let fields =
            values.into_iter().map(|(path, value)| (format!("system.{path}"), super::Field::Set(value))).collect();
        self.push(match &subject.delta_id {
            Some(id) => Place::under(&subject.uuid, "ActorDelta").update(id, fields),
            None => Place::world(Kind::Actor).update(&subject.uuid.id, fields),
        });
    }

    /// One line of the preview and one row of the answer. A value that stays the same makes neither.
    pub fn change(&mut self, of: &str, field: &str, before: impl Serialize, after: impl Serialize) {
        let (before, after) = (brief(before), brief(after));
        if before != after {
            self.plan.preview.push(format!("{of}: {field} {} → {}", shown(&before), shown(&after)));
            let clipped = |json: Json<'static>| match json {
                Json::Text(words) => text::clip(&words, 200).into_owned().into(),
                Json::List(_) | Json::Object(_) if json.to_string().len() > 200 => {
                    text::clip(&json.to_string(), 200).into_owned().into()
                }
                json => json,
            };
            self.changes.push(Change {
                of: of.into(),
                field: field.into(),
                before: clipped(before),
                after: clipped(after),
            });
        }
    }

    /// Something that both the person who approves and the caller should know.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Under a list of scenes, says that the call reaches something that is on none of them.
    pub fn reach_no_scene(&mut self) -> Result<()> {
        match self.plan.targets.iter().any(|target| target.dimension == Dimension::Scenes) {
            true => Ok(()),
            false => self
                .limits
                .lists
                .iter()
                .find(|it| it.dimension == Dimension::Scenes)
                .map_or(Ok(()), |list| Err(list.denial("it reaches none of them"))),
        }
    }
}

fn brief(value: impl Serialize) -> Json<'static> {
    serde_json::to_string(&value).ok().and_then(|text| Some(Json::parse(&text).ok()?.into_owned())).unwrap_or_default()
}

/// As Foundry would store it: a whole number has no fraction.
pub fn number(number: f64) -> Value {
    serde_json::json!(Json::Number(number))
}

pub fn shown(value: &Json<'_>) -> String {
    match value {
        Json::Null => "none".into(),
        Json::Text(words) => text::quote(words),
        other => text::clip(&other.to_string(), 80).into(),
    }
}

/// In Foundry's form. It need not be secret, only unused.
pub fn new_id() -> String {
    let mut random = crate::dice::random();
    std::iter::repeat_with(|| random.alphanumeric()).take(16).collect()
}
