//! The actor that a write is aimed at, and where its data is stored.

use gamewarden_op::{Dimension, Error, Json, Limits, Result, Target, text};

use super::{Seen, View, creature::Who, document::no_actor, redact};
use crate::{
    sheet::{Rules, Sheet, System, numbers_of},
    world::{Doc, Kind, Level, Tree, Uuid},
};

pub struct Subject {
    /// The token's name, if the caller named a token.
    pub name: String,
    /// The actor's, or an unlinked token's.
    pub uuid: Uuid,
    /// Set for an unlinked token, whose changes go to its delta and never to the shared actor.
    pub delta_id: Option<String>,
    /// The actor as the viewer may know it.
    pub shown: Tree,
    pub targets: Vec<Target>,
    /// For a shared actor, how many unlinked tokens of the active scene are made from it.
    pub heirs: usize,
    /// Tells an unlinked token from others of its name.
    pub whereabouts: Option<String>,
    /// With what the viewer may not know, which derived values still depend on.
    whole: Tree,
}

impl Subject {
    pub fn rules(&self, system: System) -> Rules<'_> {
        Rules::new(system, &self.whole)
    }

    /// The stat block that it would have after `change`.
    pub fn sheet_after(&self, system: System, change: impl FnOnce(&mut Json<'_>)) -> Sheet {
        let mut actor = numbers_of(&self.whole);
        change(&mut actor);
        Sheet::numbers(system, actor)
    }
}

impl View<'_> {
    /// By id, UUID or whole name. A write never goes by part of a name.
    pub fn subject(&self, wanted: &str, limits: &Limits) -> Result<Subject> {
        self.with_creature(wanted, false, &|who| self.subject_of(&who, limits))
    }

    /// What the policy knows an actor or a scene by.
    pub fn target(&self, kind: Kind, id: &str) -> Option<Target> {
        self.world.of(kind).get(id).map(|doc| target(doc))
    }

    pub fn owns_actor(&self, id: &str) -> bool {
        self.is_gm() || self.get(Kind::Actor, id).is_some_and(|actor| actor.level >= Level::Owner)
    }

    pub(super) fn require_owner(&self, level: Level, name: &str) -> Result<()> {
        let message = format!("{} does not own {} in Foundry.", self.user().name(), text::quote(name));
        let refusal = || Error::denied(message).hint("A game master can change that, in the actor's ownership.");
        (level >= Level::Owner).then_some(()).ok_or_else(refusal)
    }

    pub(super) fn subject_of(&self, who: &Who<'_>, limits: &Limits) -> Result<Subject> {
        let (base, level, name) = match who {
            Who::Actor(actor) => (actor.doc, actor.level, actor.name().to_string()),
            Who::Token(_, token) if token.level == Level::None => {
                return self.require_owner(Level::None, token.name()).and(Err(no_actor()));
            }
            Who::Token(_, token) => (token.base.ok_or_else(no_actor)?, token.level, token.name().into()),
        };
        if self.world.of(Kind::Actor).get(&base.id).is_none_or(|own| !std::ptr::eq(&**own, base)) {
            return Err(Error::invalid("That actor is in a compendium, and only the world's actors can be changed.")
                .hint("Import it first."));
        }
        let scene = match who {
            Who::Token(scene, token) if !token.raw.is_true("actorLink") => Some(*scene),
            _ => self.listed_scene_of(base, limits),
        };
        let targets: Vec<_> = [Some(base), scene.map(|scene| scene.doc)].into_iter().flatten().map(target).collect();
        // Before anything else can fail, and so tell of an actor that the policy keeps from this call.
        targets.iter().try_for_each(|target| limits.permit(target))?;
        self.require_owner(level, &name)?;

        let stored = self.world.warm(base)?;
        let (uuid, delta_id, whole, heirs) = match who {
            Who::Token(scene, token) if !token.raw.is_true("actorLink") => (
                Uuid::world(Kind::Scene, scene.id()).child("Token", token.id()),
                Some(token.raw.first_text(&["delta._id"]).unwrap_or(token.id()).into()),
                token.with_actor(|actor| actor.into_owned())?.ok_or_else(no_actor)?.into(),
                0,
            ),
            _ => (Uuid::world(Kind::Actor, &base.id), None, stored, self.heirs_of(base)),
        };
        let whereabouts = match who {
            Who::Token(scene, token) if delta_id.is_some() => {
                let (x, y, scene) = (token.raw.get("x"), token.raw.get("y"), text::quote(&scene.name()));
                Some(format!("{name} is the token at {x}, {y} on {scene}."))
            }
            _ => None,
        };
        let mut shown: Tree = Tree::clone(&whole);
        if level < Level::Gm {
            redact::actor(Tree::make_mut(&mut shown), level);
        }
        Ok(Subject { name, uuid, delta_id, shown, targets, heirs, whereabouts, whole })
    }

    /// Under a list of scenes, an actor counts as part of a listed scene that has a token linked to it.
    fn listed_scene_of(&self, actor: &Doc, limits: &Limits) -> Option<Seen<'_>> {
        let is_listed = |scene: &Seen<'_>| limits.admits(Dimension::Scenes, scene.id(), &scene.doc.name);
        let mut listed = self.all(Kind::Scene).filter(|_| limits.restricts(Dimension::Scenes)).filter(is_listed);
        listed.find(|scene| self.tokens_of(actor, *scene, true) > 0)
    }

    fn heirs_of(&self, actor: &Doc) -> usize {
        let scene = self.active_scene().filter(|_| actor.subtype != "character");
        scene.map_or(0, |scene| self.tokens_of(actor, scene, false))
    }

    fn tokens_of(&self, actor: &Doc, scene: Seen<'_>, linked: bool) -> usize {
        let is_its = |raw: &Json<'_>| raw.text("actorId") == actor.id && raw.is_true("actorLink") == linked;
        self.with_tokens(scene, |_, tokens| tokens.iter().filter(|token| is_its(token.raw)).count()).unwrap_or(0)
    }
}

pub(super) fn target(doc: &Doc) -> Target {
    Target::new(if doc.kind == Kind::Scene { Dimension::Scenes } else { Dimension::Actors }, &doc.id, &doc.name)
}
