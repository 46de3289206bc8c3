//! Any document by its UUID.

use gamewarden_op::{Code, Error, Json, Result, text};

use super::{Seen, View, pick_child};
use crate::world::{Uuid, embedded, is_token_actor};

pub struct Document {
    /// With ids where the caller gave names.
    pub uuid: Uuid,
    pub json: Json<'static>,
    pub parent: Option<Json<'static>>,
}

impl View<'_> {
    pub fn document(&self, wanted: &Uuid) -> Result<Document> {
        let root = match (&wanted.pack, wanted.kind) {
            (None, Some(kind)) => self.find(kind, &wanted.id)?,
            _ => self.current_root(wanted).ok_or_else(|| {
                if let Some(failure) = self.pack_failure(wanted) {
                    return failure;
                }
                Error::new(Code::NotFound, format!("No compendium has {}.", text::quote(&wanted.to_string())))
                    .hint("A compendium UUID takes ids: Compendium.<package>.<pack>.<Type>.<id>.")
            })?,
        };
        let mut uuid = Uuid { pack: wanted.pack.clone(), ..Uuid::world(root.doc.kind, root.id()) };
        let (mut json, mut parent) = (self.open(root)?, None);
        for (document_type, step) in &wanted.steps {
            let child = match (embedded(document_type), uuid.steps.as_slice()) {
                // A token's items and effects are its actor's.
                (Some((_, field @ ("items" | "effects"))), [("Token", token)]) => {
                    json = self.actor_of_token(root, token)?;
                    uuid = uuid.child("Actor", json.text("_id"));
                    pick_child(document_type, step, json.list(field))?.clone()
                }
                (Some((_, field)), _) => pick_child(document_type, step, json.list(field))?.clone(),
                (None, [("Token", token)]) if is_token_actor(document_type) => self.actor_of_token(root, token)?,
                _ => return Err(no_actor()),
            };
            parent = Some(std::mem::replace(&mut json, child));
            uuid = uuid.child(document_type, json.text("_id"));
        }
        Ok(Document { uuid, json, parent })
    }

    fn actor_of_token(&self, scene: Seen<'_>, id: &str) -> Result<Json<'static>> {
        let actor =
            self.with_tokens(scene, |_, tokens| tokens.iter().find(|it| it.id() == id).map(|it| self.token_actor(it)))?;
        actor.transpose()?.flatten().ok_or_else(no_actor)
    }
}

pub(super) fn no_actor() -> Error {
    Error::new(Code::NotFound, "There is no actor to show for that.")
        .hint("get_scene_info lists tokens with their actors.")
}
