//! One collection or pack. LevelDB keeps each child under a key of its own, and only its id in the parent.

use std::path::{Path, PathBuf};

use super::{
    Damage,
    leveldb::{self, Records},
    nedb,
};
use crate::world::{Kind, Malformed, Scanner, is_embedded_field};

/// An actor's item's effect on a token's delta on a scene is as deep as Foundry goes.
const DEEPEST: usize = 6;

pub fn nedb_file(database: &Path) -> PathBuf {
    database.with_added_extension("db")
}

/// Its documents as a JSON list. One that is not there is empty. With it comes a log that is missing.
pub fn list(database: &Path, kind: Kind) -> Result<(String, Option<PathBuf>), Damage> {
    let (mut text, mut lost_log) = (String::from('['), None);
    let out = &mut text;
    // A migrated world keeps its old file beside the new folder.
    if database.read_dir().is_ok_and(|mut files| files.next().is_some()) {
        let mut records = leveldb::read(database)?;
        lost_log = records.lost_log.take();
        for id in records.keys_under(&format!("!{}!", kind.key())) {
            separate(out);
            let written = Rebuilder { out, records: &records }.document(kind.key(), id);
            written.map_err(|_| {
                Damage::new(database, format_args!("the document {} is not JSON", gamewarden_op::text::quote(id)))
            })?;
        }
    } else if let Some(error) = database.read_dir().err().filter(|_| database.exists()) {
        return Err(Damage::new(database, error));
    } else if nedb_file(database).exists() {
        *out += &nedb::documents(&nedb_file(database), kind)?.join(",");
    }
    Ok((text + "]", lost_log))
}

fn separate(out: &mut String) {
    if !out.ends_with(['[', '{']) {
        out.push(',');
    }
}

struct Rebuilder<'a> {
    out: &'a mut String,
    records: &'a Records,
}

impl Rebuilder<'_> {
    /// `collection` and `ids` are the two dotted halves of its key. Says whether it was there.
    fn document(&mut self, collection: &str, ids: &str) -> Result<bool, Malformed> {
        let Some(bytes) = self.records.get(&format!("!{collection}!{ids}")) else { return Ok(false) };
        let text = str::from_utf8(bytes).map_err(|_| Malformed(0))?;
        let may_have_children = collection.matches('.').count() < DEEPEST;
        self.out.push('{');
        Scanner::new(text, 0).object(|scanner, key| {
            let value = scanner.value()?;
            let key = match (collection, key) {
                ("users", "password" | "passwordSalt") => return Ok(()),
                // Its name until Foundry 12.
                ("messages", "user") if !text.contains("\"author\":") => "author",
                _ => key,
            };
            separate(self.out);
            self.out.extend(["\"", key, "\":"]);
            match value.as_bytes()[0] {
                b'[' if may_have_children && is_embedded_field(key) => {
                    self.out.push('[');
                    Scanner::new(value, 0)
                        .list(|list| self.child(collection, ids, key, list.value()?, true).map(drop))?;
                    self.out.push(']');
                }
                b'"' if may_have_children && key == "delta" => {
                    if !self.child(collection, ids, key, value, false)? {
                        self.out.push_str("null");
                    }
                }
                _ => self.out.push_str(value),
            }
            Ok(())
        })?;
        self.out.push('}');
        Ok(true)
    }

    /// As in Foundry, an id that leads nowhere is passed over.
    fn child(
        &mut self,
        collection: &str,
        ids: &str,
        field: &str,
        value: &str,
        is_in_list: bool,
    ) -> Result<bool, Malformed> {
        let before = self.out.len();
        if is_in_list {
            separate(self.out);
        }
        if !value.starts_with('"') {
            self.out.push_str(value);
        } else if !self.document(&format!("{collection}.{field}"), &format!("{ids}.{}", value.trim_matches('"')))? {
            self.out.truncate(before);
        }
        Ok(self.out.len() > before)
    }
}
