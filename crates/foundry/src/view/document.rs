//! Any document by its UUID.

use gamewarden_op::{Code, Error, Json, Result, text};

use super::{View, pick_child};
use crate::world::{Kind, Uuid, embedded, is_token_actor};

impl View<'_> {
    /// The document, and its UUID with ids where the caller gave names.
    pub fn document(&self, wanted: &Uuid) -> Result<(Uuid, Json<'static>)> {
        let root = match (&wanted.pack, wanted.kind) {
            (None, Some(kind)) => self.find(kind, &wanted.id)?,
            _ => self.root(wanted).ok_or_else(|| {
                Error::new(Code::NotFound, format!("No compendium has {}.", text::quote(&wanted.to_string())))
                    .hint("A compendium UUID takes ids: Compendium.<package>.<pack>.<Type>.<id>.")
            })?,
        };
        let mut uuid = Uuid { pack: wanted.pack.clone(), ..Uuid::world(root.doc.kind, root.id()) };
        let mut json = self.open(root)?;
        for (document_type, step) in &wanted.steps {
            json = match (embedded(document_type), uuid.steps.as_slice()) {
                (Some((_, field)), _) => pick_child(document_type, step, json.list(field))?.clone(),
                (None, [("Token", token)]) if is_token_actor(document_type) && root.doc.kind == Kind::Scene => self
                    .with_tokens(root, |_, tokens| match tokens.iter().find(|it| it.id() == token) {
                        Some(token) => self.token_actor(token),
                        None => Ok(None),
                    })??
                    .ok_or_else(no_actor)?,
                _ => return Err(no_actor()),
            };
            uuid = uuid.child(document_type, json.text("_id"));
        }
        Ok((uuid, json))
    }
}

pub(super) fn no_actor() -> Error {
    Error::new(Code::NotFound, "There is no actor to show for that.")
        .hint("get_scene_info lists tokens with their actors.")
}
