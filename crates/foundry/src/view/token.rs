//! The tokens of a scene, and the actors behind them.

use std::sync::Arc;

use gamewarden_op::{Json, Result};

use super::{Seen, View, redact, sight::Sight};
use crate::{
    sheet::Sheet,
    world::{Doc, Kind, Level, Ownership, overlay_delta},
};

const SECRET_DISPOSITION: f64 = -2.0;
/// The `displayName` modes in which anyone sees the name: on hover, and always.
const PUBLIC_NAME_MODES: [f64; 2] = [30.0, 50.0];
/// What the canvas shows of any token.
const ON_CANVAS: [&str; 7] = ["_id", "x", "y", "width", "height", "elevation", "rotation"];

pub struct Token<'a> {
    pub(super) raw: &'a Json<'a>,
    pub(super) base: Option<&'a Doc>,
    /// The viewer's level on the token's actor.
    pub(super) level: Level,
    is_named: bool,
    is_for_gm: bool,
}

impl<'a> Token<'a> {
    pub fn id(&self) -> &'a str {
        self.raw.text("_id")
    }

    pub fn name(&self) -> &'a str {
        if self.is_named { self.raw.text("name") } else { "Unnamed token" }
    }

    pub fn actor_id(&self) -> Option<&'a str> {
        self.base.filter(|_| self.level > Level::None).map(|actor| actor.id.as_str())
    }

    pub fn shows_statistics(&self) -> bool {
        self.level >= Level::Observer
    }

    /// The token's own fields, as far as the viewer may know them.
    pub fn outline(&self) -> Json<'static> {
        let known = |key: &str| match key {
            "disposition" | "hidden" if self.is_for_gm => true,
            "disposition" => self.level >= Level::Observer || self.raw.number(key) != Some(SECRET_DISPOSITION),
            "actorId" | "actorLink" => self.actor_id().is_some(),
            _ => ON_CANVAS.contains(&key),
        };
        let mut outline = Json::Object(self.raw.entries().iter().filter(|(key, _)| known(key)).cloned().collect());
        outline.set("name", self.name().to_owned().into());
        outline.into_owned()
    }

    /// An unlinked token's changes to its base actor, if it has any.
    fn delta(&self) -> Option<&'a Json<'a>> {
        let delta = self.raw.get("delta");
        let says_something = |value: &Json<'_>| !value.as_text().is_empty() || value.values().next().is_some();
        let differs = delta.entries().iter().any(|(key, value)| key != "_id" && says_something(value));
        (differs && !self.raw.is_true("actorLink")).then_some(delta)
    }

    pub(super) fn with_actor<T>(&self, read: impl FnOnce(Json<'_>) -> T) -> Result<Option<T>> {
        let Some(base) = self.base else { return Ok(None) };
        let source = base.source();
        let mut actor = source.json()?;
        self.delta().inspect(|delta| overlay_delta(&mut actor, delta));
        Ok(Some(read(actor)))
    }

    /// Whether its actor has this status, whoever is asking.
    pub(super) fn has_status(&self, status: &str) -> bool {
        let has = |actor: Json<'_>| crate::sheet::statuses(&actor).any(|it| it == status);
        self.with_actor(has).is_ok_and(|has| has == Some(true))
    }
}

impl<'w> View<'w> {
    /// Any token of a scene, seen or not.
    pub(super) fn token<'a>(&self, raw: &'a Json<'a>) -> Token<'a>
    where
        'w: 'a,
    {
        let base = self.world.of(Kind::Actor).get(raw.text("actorId")).map(Arc::as_ref);
        let mut token = Token { raw, base, level: Level::Gm, is_named: true, is_for_gm: self.viewer.is_gm };
        if !self.viewer.is_gm {
            token.level = base.map_or(Level::None, |base| self.level(base));
            if let Some(granted) = token.delta().map(|delta| delta.get("ownership")).filter(|it| it.is_object()) {
                let base = base.map(|base| &base.ownership);
                token.level = base
                    .map_or(Level::None, |it| it.overlaid(&Ownership::read(granted)).level(&self.viewer, Level::None));
            }
        }
        if base.is_some_and(|base| self.is_fenced_off(base)) {
            token.level = Level::None;
        }
        token
    }

    /// The tokens that the viewer would see on the canvas.
    pub(super) fn tokens_in<'a>(&self, scene: &'a Json<'a>) -> Vec<Token<'a>>
    where
        'w: 'a,
    {
        let mut tokens: Vec<_> = scene.list("tokens").iter().map(|raw| self.token(raw)).collect();
        if self.viewer.is_gm {
            return tokens;
        }
        tokens.retain(|token| !token.raw.is_true("hidden"));
        let is_own = |token: &Token<'_>| token.level >= Level::Observer;
        let own = tokens.iter().filter(|token| is_own(token)).map(|token| token.raw);
        let sight = scene.is_true("tokenVision").then(|| Sight::new(scene, own));
        let in_sight = |token: &Token<'_>| sight.as_ref().is_none_or(|sight| sight.sees(token.raw));
        tokens.retain(|token| is_own(token) || (in_sight(token) && !token.has_status("invisible")));

        let in_tracker = self.tracked_tokens(scene.text("_id"));
        for token in &mut tokens {
            let on_canvas = token.raw.number("displayName").is_none_or(|mode| PUBLIC_NAME_MODES.contains(&mode))
                && token.raw.number("disposition") != Some(SECRET_DISPOSITION);
            token.is_named = on_canvas || token.level > Level::None || in_tracker.contains(token.id());
        }
        tokens
    }

    /// Calls `read` with a scene, less its tokens, and the tokens that the viewer sees on it.
    pub fn with_tokens<T>(&self, scene: Seen<'_>, read: impl FnOnce(&Json<'_>, &[Token<'_>]) -> T) -> Result<T> {
        let source = scene.doc.source();
        let whole = source.read()?;
        if scene.level == Level::Gm {
            return Ok(read(&whole, &self.tokens_in(&whole)));
        }
        let mut shown = whole.borrowed();
        redact::document(Kind::Scene, &mut shown, scene.level, &|_| Level::None);
        Ok(read(&shown, &if scene.is_limited() { Vec::new() } else { self.tokens_in(&whole) }))
    }

    /// The stat block of a token's own actor, if it has one that the viewer may see.
    pub fn token_sheet(&self, token: &Token<'_>) -> Result<Option<Arc<Sheet>>> {
        match (token.base, token.delta()) {
            _ if token.level == Level::None => Ok(None),
            (Some(doc), None) => self.sheet(Seen { doc, level: token.level }).map(Some),
            _ => token.with_actor(|actor| self.sheet_of(actor, token.level)),
        }
    }

    pub fn token_actor(&self, token: &Token<'_>) -> Result<Option<Json<'static>>> {
        if token.level == Level::None {
            return Ok(None);
        }
        token.with_actor(|mut actor| {
            redact::actor(&mut actor, token.level);
            actor.into_owned()
        })
    }
}
