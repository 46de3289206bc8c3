//! Finds an actor, or the token that stands for one.

use std::sync::Arc;

use compact_str::CompactString;
use gamewarden_op::{Code, Error, Result, text};

use super::{Seen, Token, View, document::no_actor, find};
use crate::{
    sheet::Sheet,
    world::{Kind, Uuid},
};

pub struct Creature {
    pub sheet: Arc<Sheet>,
    /// The token's UUID and name, when the sheet is a token's.
    pub token: Option<(Uuid, String)>,
}

/// What an id or a name turned out to mean.
pub(super) enum Who<'a> {
    Actor(Seen<'a>),
    /// With its scene.
    Token(Seen<'a>, &'a Token<'a>),
}

type Visit<'v, T> = &'v dyn Fn(Who<'_>) -> Result<T>;

impl View<'_> {
    pub fn find_creature(&self, wanted: &str) -> Result<Creature> {
        self.with_creature(wanted, true, &|who| match who {
            Who::Actor(actor) => Ok(Creature { sheet: self.sheet(actor)?, token: None }),
            Who::Token(scene, token) => {
                let uuid = Uuid::world(Kind::Scene, scene.id()).child("Token", token.id());
                let sheet = self.token_sheet(token)?.ok_or_else(no_actor)?;
                Ok(Creature { sheet, token: Some((uuid, token.name().into())) })
            }
        })
    }

    /// An actor's id or name comes first, then a token's id or its name on the active scene, then (if `loose`)
    /// part of a name.
    pub(super) fn with_creature<T>(&self, wanted: &str, loose: bool, visit: Visit<'_, T>) -> Result<T> {
        let not_found = match self.find_exactly(Kind::Actor, wanted) {
            Ok(actor) => return visit(Who::Actor(actor)),
            Err(error) if error.code == Code::Ambiguous => return Err(error),
            Err(error) => error,
        };
        if let Some(uuid) = Uuid::parse(wanted).filter(|uuid| uuid.pack.is_some() && uuid.steps.is_empty()) {
            return visit(Who::Actor(
                self.current_root(&uuid).filter(|it| it.doc.kind == Kind::Actor).ok_or_else(no_actor)?,
            ));
        }
        if let Some(found) = self.with_token(wanted, None, loose, visit)? {
            return Ok(found);
        }
        match (self.find(Kind::Actor, wanted), self.active_scene()) {
            _ if !loose => Err(not_found),
            (Err(error), Some(scene)) if error.code == Code::NotFound => {
                self.token_on(scene, wanted.trim(), true, visit)?.ok_or(error)
            }
            (actor, _) => visit(Who::Actor(actor?)),
        }
    }

    /// A token by UUID, by whole name on `scene` or else the active one, or by id on any scene.
    /// Copies of a scene share their token ids: the active one wins, and among others only a read may `guess`.
    pub(super) fn with_token<T>(
        &self,
        wanted: &str,
        scene: Option<Seen<'_>>,
        guess: bool,
        visit: Visit<'_, T>,
    ) -> Result<Option<T>> {
        let (scene, token) = match Uuid::parse(wanted) {
            Some(Uuid { pack: None, kind: Some(Kind::Scene), id, mut steps }) if !steps.is_empty() => {
                (Some(self.find_among(Kind::Scene, &id, guess, |_| true)?), steps.swap_remove(0).1)
            }
            _ => (scene, wanted.trim().to_owned()),
        };
        if let Some(first) = scene.or_else(|| self.active_scene())
            && let Some(found) = self.token_on(first, &token, false, visit)?
        {
            return Ok(Some(found));
        }
        let is_id = token.len() == 16 && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let holds_it = |it: &Seen<'_>| {
            it.doc.source().text().contains(&token)
                && self.with_tokens(*it, |_, tokens| tokens.iter().any(|it| it.id() == token)).unwrap_or(false)
        };
        let mut holders = self.all(Kind::Scene).filter(|_| is_id && scene.is_none()).filter(holds_it);
        let Some(holder) = holders.next() else { return Ok(None) };
        let candidates = std::iter::once(holder).chain(holders).take(if guess { 1 } else { find::MOST_CANDIDATES });
        let candidates: Vec<_> =
            candidates.map(|it| format!("{}.Token.{token} on {}", it.uuid(), text::quote(&it.name()))).collect();
        if candidates.len() > 1 {
            let error = Error::new(Code::Ambiguous, format!("Several scenes have a token with the id {token}:"));
            return Err(Error { candidates, ..error.hint("Pass the UUID of the one you mean.") });
        }
        self.token_on(holder, &token, false, visit)
    }

    fn token_on<T>(&self, scene: Seen<'_>, wanted: &str, loose: bool, visit: Visit<'_, T>) -> Result<Option<T>> {
        self.with_tokens(scene, |_, tokens| {
            let named: Vec<(CompactString, _)> = tokens.iter().map(|token| (token.name().into(), token)).collect();
            let token = match tokens.iter().find(|token| token.id() == wanted) {
                Some(token) => token,
                None if find::by_name(wanted, &named, loose).is_empty() => return Ok(None),
                None => find::the_one("token", wanted, &named, loose, |token| format!("id {}", token.id()))?,
            };
            visit(Who::Token(scene, token)).map(Some)
        })?
    }
}
