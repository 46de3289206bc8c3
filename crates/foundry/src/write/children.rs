//! An actor's items and effects, which an unlinked token partly inherits and partly has of its own.

use gamewarden_op::{Error, Json, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, Field, Fields, Place};
use crate::{view::Subject, world::embedded};

pub enum Child {
    Add(Value),
    Update(String, Fields),
    Remove(String),
}

impl Child {
    fn id(&self) -> &str {
        match self {
            Self::Add(document) => document["_id"].as_str().unwrap_or_default(),
            Self::Update(id, _) | Self::Remove(id) => id,
        }
    }
}

impl Draft<'_> {
    /// All of one write's changes to one list go in one call.
    pub fn edit_children(&mut self, subject: &Subject, document_type: &str, children: Vec<Child>) -> Result<()> {
        let Some(delta_id) = &subject.delta_id else {
            self.one_by_one(&Place::under(&subject.uuid, document_type), children);
            return Ok(());
        };
        let (world, token) = (self.view.unfiltered(), subject.uuid.to_string());
        let gone = || Error::failed("The token's actor could not be read.");
        let ids: Vec<_> = children.iter().map(Child::id).collect();
        let base = format!("Actor.{}", subject.shown.text("_id"));
        let inherited = world
            .stored(document_type, Some(&base), &ids, |_, it| it.map(|it| it.clone().into_owned()))
            .ok_or_else(gone)?;
        let (_, field) = embedded(document_type).ok_or_else(gone)?;
        let own = world
            .stored("ActorDelta", Some(&token), &[delta_id], |_, it| it.map(|it| it.get(field).clone().into_owned()));
        let mut own = own.and_then(|mut found| found.pop()?).ok_or_else(gone)?.items().to_vec();
        let is_overridden =
            |child: &Child| matches!(child, Child::Update(id, _) if own.iter().any(|it| it.text("_id") == id));
        if children.iter().zip(&inherited).all(|(child, inherited)| inherited.is_none() || is_overridden(child)) {
            self.one_by_one(&Place::under(format!("{token}.ActorDelta.{delta_id}"), document_type), children);
            return Ok(());
        }

        // An inherited child is overridden, or hidden by a tombstone. Writing the list states that outright, and
        // only so can it be taken back.
        for (child, inherited) in children.iter().zip(inherited) {
            let current = own.extract_if(.., |it| it.text("_id") == child.id()).next();
            own.extend(match child {
                Child::Add(document) => Some(owned(document)),
                Child::Remove(id) => inherited.map(|_| owned(&json!({"_id": id, "_tombstone": true}))),
                Child::Update(_, fields) => current.or(inherited).map(|mut document| {
                    apply(&mut document, fields);
                    document
                }),
            });
        }
        self.push(Place::under(token, "ActorDelta").update(delta_id, vec![(field.into(), Field::Replace(json!(own)))]));
        Ok(())
    }

    fn one_by_one(&mut self, place: &Place, children: Vec<Child>) {
        let mut added = Vec::new();
        for child in children {
            match child {
                Child::Add(document) => added.push(document),
                Child::Update(id, fields) => self.push(place.clone().update(&id, fields)),
                Child::Remove(id) => self.push(place.clone().delete(vec![id])),
            }
        }
        if !added.is_empty() {
            self.push(place.clone().create(added));
        }
    }
}

pub fn apply(document: &mut Json<'_>, fields: &Fields) {
    for (path, field) in fields {
        match field {
            Field::Set(value) | Field::Replace(value) => document.set(path, owned(value)),
            Field::Remove | Field::Prune(_) => _ = document.remove(path),
        }
    }
}

pub fn owned(value: &Value) -> Json<'static> {
    Json::deserialize(value).unwrap_or_default().into_owned()
}
