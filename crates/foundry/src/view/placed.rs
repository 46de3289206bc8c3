//! The token that a write is aimed at.

use gamewarden_op::{Code, Error, Json, Limits, Result, Target, text};

use super::{Seen, Subject, View, creature::Who, document::no_actor, find, subject::target};
use crate::world::{Kind, Level};

pub struct Placed {
    pub scene_id: String,
    /// What the viewer may know of the token.
    pub token: Json<'static>,
    pub is_locked: bool,
    pub targets: Vec<Target>,
}

impl View<'_> {
    /// By id, UUID or whole name, or by its actor if that has only one token on the scene.
    fn visit_token<T>(&self, wanted: &str, scene: Option<Seen<'_>>, visit: &dyn Fn(Who<'_>) -> Result<T>) -> Result<T> {
        if let Some(found) = self.with_token(wanted, scene, false, visit)? {
            return Ok(found);
        }
        let scene = scene.map_or_else(|| self.scene(None), Ok)?;
        let actor = self.find_exactly(Kind::Actor, wanted).ok();
        self.with_tokens(scene, |_, tokens| {
            let name = |token: &super::Token<'_>| {
                if actor.is_some_and(|it| token.actor_id() == Some(it.id())) { wanted } else { token.name() }.into()
            };
            let named: Vec<_> = tokens.iter().map(|token| (name(token), token)).collect();
            let token = find::the_one("token", wanted, &named, false, |token| {
                format!("id {}, named {}", token.id(), text::quote(token.name()))
            });
            visit(Who::Token(scene, token?))
        })?
    }

    /// The named scene, or else the active one.
    pub fn scene(&self, wanted: Option<&str>) -> Result<Seen<'_>> {
        let none = || Error::new(Code::NotFound, "No scene is active.").hint("Name one with sceneId.");
        wanted.map_or_else(|| self.active_scene().ok_or_else(none), |wanted| self.find_exactly(Kind::Scene, wanted))
    }

    fn named_scene(&self, wanted: Option<&str>) -> Result<Option<Seen<'_>>> {
        wanted.map(|wanted| self.find_exactly(Kind::Scene, wanted)).transpose()
    }

    pub fn token_subject(&self, wanted: &str, scene: Option<&str>, limits: &Limits) -> Result<Subject> {
        self.visit_token(wanted, self.named_scene(scene)?, &|who| self.subject_of(&who, limits))
    }

    /// As [`View::subject`], but a name that a token has means the token.
    pub fn fighter(&self, wanted: &str, limits: &Limits) -> Result<Subject> {
        if self.get(Kind::Actor, wanted.trim()).is_none()
            && let Some(found) = self.with_token(wanted, None, false, &|who| self.subject_of(&who, limits))?
        {
            return Ok(found);
        }
        self.subject(wanted, limits)
    }

    /// A token that the viewer controls.
    pub fn placed(&self, wanted: &str, scene: Option<&str>, limits: &Limits) -> Result<Placed> {
        self.visit_token(wanted, self.named_scene(scene)?, &|who| {
            let Who::Token(scene, token) = who else { return Err(no_actor()) };
            let targets: Vec<_> = [Some(scene.doc), token.base].into_iter().flatten().map(target).collect();
            // A refusal by the policy would name an actor that the viewer may not know of.
            self.require_owner(if self.is_gm() { Level::Gm } else { token.level }, token.name())?;
            targets.iter().try_for_each(|target| limits.permit(target))?;
            Ok(Placed {
                scene_id: scene.id().into(),
                token: token.outline(),
                is_locked: token.raw.is_true("locked"),
                targets,
            })
        })
    }

    /// The name and data of an actor or token, as far as the viewer may know them.
    pub fn actor_data(&self, wanted: &str) -> Result<(String, Json<'static>)> {
        self.with_creature(wanted, false, &|who| match who {
            Who::Actor(actor) => Ok((actor.name().into(), self.open(actor)?)),
            Who::Token(_, token) => Ok((token.name().into(), self.token_actor(token)?.ok_or_else(no_actor)?)),
        })
    }
}
