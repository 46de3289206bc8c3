//! Finds an actor, or the token that stands for one.

use std::sync::Arc;

use compact_str::CompactString;
use gamewarden_op::{Code, Result};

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

impl View<'_> {
    fn creature(&self, actor: Seen<'_>) -> Result<Creature> {
        Ok(Creature { sheet: self.sheet(actor)?, token: None })
    }

    /// An actor's id or name comes first, then a token's id or its name on the active scene, then part of a name.
    pub fn find_creature(&self, wanted: &str) -> Result<Creature> {
        match self.find_exactly(Kind::Actor, wanted) {
            Ok(actor) => return self.creature(actor),
            Err(error) if error.code == Code::Ambiguous => return Err(error),
            Err(_) => {}
        }
        let wanted = wanted.trim();
        let (scene, token) = match Uuid::parse(wanted) {
            Some(Uuid { pack: None, kind: Some(Kind::Scene), id, mut steps }) if !steps.is_empty() => {
                (Some(self.find(Kind::Scene, &id)?), steps.swap_remove(0).1)
            }
            Some(uuid) if uuid.pack.is_some() && uuid.steps.is_empty() => {
                let actor = self.root(&uuid).filter(|it| it.doc.kind == Kind::Actor).ok_or_else(no_actor)?;
                return self.creature(actor);
            }
            _ => (None, wanted.to_owned()),
        };
        // Copies of a scene share their token ids, so the active scene goes first.
        let is_id = token.len() == 16 && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let holders =
            self.all(Kind::Scene).filter(|it| is_id && scene.is_none() && it.doc.source().as_str().contains(&token));
        for scene in scene.or_else(|| self.active_scene()).into_iter().chain(holders) {
            if let Some(found) =
                self.with_tokens(scene, |_, tokens| self.sheet_among(scene, tokens, &token, false))??
            {
                return Ok(found);
            }
        }
        match (self.find(Kind::Actor, wanted), self.active_scene()) {
            (Err(error), Some(scene)) if error.code == Code::NotFound => {
                self.with_tokens(scene, |_, tokens| self.sheet_among(scene, tokens, wanted, true))??.ok_or(error)
            }
            (actor, _) => self.creature(actor?),
        }
    }

    fn sheet_among(
        &self,
        scene: Seen<'_>,
        tokens: &[Token<'_>],
        wanted: &str,
        loose: bool,
    ) -> Result<Option<Creature>> {
        let named: Vec<(CompactString, _)> = tokens.iter().map(|token| (token.name().into(), token)).collect();
        let token = match tokens.iter().find(|token| token.id() == wanted) {
            Some(token) => token,
            None if find::by_name(wanted, &named, loose).is_empty() => return Ok(None),
            None => find::the_one("token", wanted, &named, loose, |token| format!("id {}", token.id()))?,
        };
        let uuid = Uuid::world(Kind::Scene, scene.id()).child("Token", token.id());
        let sheet = self.token_sheet(token)?.ok_or_else(no_actor)?;
        Ok(Some(Creature { sheet, token: Some((uuid, token.name().into())) }))
    }
}
