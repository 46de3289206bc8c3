//! Finds a stored document by the address that a request would use.

use gamewarden_op::Json;

use super::{Kind, Uuid, World, embedded, is_token_actor};

impl World {
    /// Calls `read` with each of `ids` as it is stored, or `None` for one that is not there.
    /// Returns nothing if their parent is not there either.
    pub fn stored<T>(
        &self,
        document_type: &str,
        parent: Option<&str>,
        ids: &[&str],
        mut read: impl FnMut(&str, Option<&Json<'_>>) -> T,
    ) -> Option<Vec<T>> {
        let Some(parent) = parent else {
            let collection = self.of(Kind::of_type(document_type)?);
            let each = |id: &&str| match collection.get(id) {
                Some(doc) => Some(read(id, Some(&*self.warm(doc).ok()?))),
                None => Some(read(id, None)),
            };
            return ids.iter().map(each).collect();
        };
        self.with_stored(parent, |parent| ids.iter().map(|id| read(id, child(parent, document_type, id))).collect())
    }

    pub fn with_stored<T>(&self, uuid: &str, read: impl FnOnce(&Json<'_>) -> T) -> Option<T> {
        let Uuid { kind, id, steps, .. } = Uuid::parse(uuid)?;
        let root = self.warm(self.of(kind?).get(&id)?).ok()?;
        steps.iter().try_fold(&*root, |parent, (document_type, id)| child(parent, document_type, id)).map(read)
    }
}

/// A token always has a delta, if only an empty one.
fn child<'j, 'a>(parent: &'j Json<'a>, document_type: &str, id: &str) -> Option<&'j Json<'a>> {
    if is_token_actor(document_type) {
        return Some(parent.get("delta"));
    }
    parent.list(embedded(document_type)?.1).iter().find(|child| child.text("_id") == id)
}
