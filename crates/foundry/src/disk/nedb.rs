//! The files of Foundry 10 and earlier: a document to a line, of which the last for each id holds.

use std::path::Path;

use gamewarden_op::Json;

use super::Damage;
use crate::world::Kind;

/// Each as JSON, in the form of today's Foundry.
pub fn documents(path: &Path, kind: Kind) -> Result<Vec<String>, Damage> {
    let bytes = std::fs::read(path).map_err(|error| Damage::new(path, error))?;
    read(&encoding_rs::UTF_8.decode(&bytes).0, kind)
        .map_err(|line| Damage::new(path, format_args!("line {line} is damaged")))
}

pub fn read(text: &str, kind: Kind) -> Result<Vec<String>, usize> {
    let mut newest = std::collections::BTreeMap::new();
    for (line, number) in text.split_inclusive('\n').zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match Json::parse(line) {
            Ok(json) if json.is_true("$$deleted") => _ = newest.remove(json.text("_id")),
            Ok(json) if json.get("$$indexCreated").is_object() || !json.get("$$indexRemoved").is_null() => {}
            Ok(mut json) if !json.text("_id").is_empty() => {
                modernise(&mut json, kind);
                newest.insert(json.text("_id").to_owned(), json.to_string());
            }
            // It is still being written.
            Err(error) if error.is_eof() && !line.ends_with('\n') => {}
            _ => return Err(number),
        }
    }
    Ok(newest.into_values().collect())
}

fn rename(json: &mut Json<'_>, old: &str, new: &str) {
    if json.at(new).is_null() && !json.at(old).is_null() {
        let value = json.remove(old);
        json.set(new, value);
    }
}

fn modernise(json: &mut Json<'_>, kind: Kind) {
    rename(json, "permission", "ownership");
    match kind {
        Kind::Actor | Kind::Item => {
            rename(json, "data", "system");
            json.list_mut("items").into_iter().flatten().for_each(|item| modernise(item, Kind::Item));
            for effect in json.list_mut("effects").into_iter().flatten() {
                rename(effect, "label", "name");
                if let Some(status) =
                    effect.first_text(&["flags.core.statusId"]).filter(|_| effect.list("statuses").is_empty())
                {
                    effect.set("statuses", Json::List(vec![status.to_owned().into()]));
                }
            }
        }
        Kind::Scene => {
            for (old, new) in [
                ("grid", "grid.size"),
                ("gridType", "grid.type"),
                ("gridDistance", "grid.distance"),
                ("gridUnits", "grid.units"),
            ] {
                if !json.get(old).is_object() {
                    rename(json, old, new);
                }
            }
            for token in json.list_mut("tokens").into_iter().flatten() {
                rename(token, "actorData", "delta");
                token.get_mut("delta").into_iter().for_each(|delta| modernise(delta, Kind::Actor));
            }
        }
        Kind::Journal if json.list("pages").is_empty() && !json.text("content").is_empty() => {
            let mut page = Json::object();
            for (path, value) in [
                ("_id", json.get("_id").clone()),
                ("name", json.get("name").clone()),
                ("type", "text".to_owned().into()),
            ] {
                page.set(path, value);
            }
            page.set("text.content", json.remove("content"));
            json.set("pages", Json::List(vec![page]));
        }
        Kind::Message => rename(json, "user", "author"),
        Kind::Folder => rename(json, "parent", "folder"),
        Kind::User => json.retain_keys(|key| !key.starts_with("password")),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_last_whole_line_for_an_id_holds(edits in prop::collection::vec((0..4u8, prop::option::of(0..9u8)), 0..12), torn in 0..20usize) {
            let line = |(id, value): &(u8, Option<u8>)| match value {
                Some(value) => format!(r#"{{"_id":"{id}","n":{value}}}"#),
                None => format!(r#"{{"$$deleted":true,"_id":"{id}"}}"#),
            };
            let text: String = edits.iter().map(|edit| line(edit) + "\r\n").collect();
            let last = (0..4).filter_map(|id| edits.iter().rfind(|edit| edit.0 == id)).filter(|edit| edit.1.is_some());
            prop_assert_eq!(read(&(text.clone() + &line(&(0, None))[..torn]), Kind::Item), Ok(last.map(line).collect()));
            prop_assert_eq!(read(&format!("{text}{{\"_id\n{text}"), Kind::Item), Err(edits.len() + 1));
        }
    }
}
