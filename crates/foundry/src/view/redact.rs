//! Removes from a document what a reader of some level is not shown. Answers and the index both use this.
//!
//! Redacting for a lower level after a higher one gives the same result as for the lower level alone.

use gamewarden_op::Json;

use crate::{
    markup::{Hide, strip_secrets},
    world::{Kind, Level},
};

/// What limited permission shows.
const OUTLINE: [&str; 5] = ["_id", "name", "type", "img", "folder"];
/// Not even a game master gets more: the rest has password hashes, and modules keep keys in a user's flags.
const USER: [&str; 7] = ["_id", "name", "role", "color", "avatar", "character", "pronouns"];
/// Walls, notes, regions and tiles give away what lies ahead. The view adds the tokens in sight.
const SCENE: [&str; 9] = ["_id", "name", "active", "navigation", "width", "height", "padding", "grid", "environment"];
/// The view adds the combatants and the turn.
const COMBAT: [&str; 4] = ["_id", "scene", "active", "round"];
const MESSAGE: [&str; 11] =
    ["_id", "type", "style", "author", "timestamp", "speaker", "flavor", "content", "rolls", "whisper", "blind"];

/// `page_level` gives the reader's level on one page of a journal, which can differ from the journal's.
pub fn document(kind: Kind, json: &mut Json<'_>, level: Level, page_level: &dyn Fn(&Json<'_>) -> Level) {
    match kind {
        Kind::User => keep(json, &USER),
        _ if level == Level::Gm => {}
        Kind::Actor => actor(json, level),
        Kind::Item => item(json, level),
        Kind::Journal => {
            let mut pages = json.list_mut("pages").map(std::mem::take).unwrap_or_default();
            pages.retain_mut(|it| {
                let level = page_level(it);
                page(it, level)
            });
            keep(json, &OUTLINE);
            json.set("pages", Json::List(pages));
        }
        Kind::Scene => {
            // Game masters use the navigation name to keep a scene's real one to themselves.
            if let Some(name) = json.first_text(&["navName"]) {
                json.set("name", name.to_owned().into());
            }
            keep(json, if level > Level::Limited { &SCENE } else { &OUTLINE[..2] });
        }
        Kind::Combat => keep(json, &COMBAT),
        Kind::Message => message(json),
        // Only its owner sees the faces in a hand or the order of a deck.
        Kind::Cards if level < Level::Owner => keep(json, &OUTLINE),
        _ if level <= Level::Limited => keep(json, &OUTLINE),
        _ => scrub(json, level),
    }
}

fn keep(json: &mut Json<'_>, keys: &[&str]) {
    json.retain_keys(|key| keys.contains(&key));
}

pub fn actor(json: &mut Json<'_>, level: Level) {
    const PUBLIC_BIOGRAPHY: &str = "system.details.biography.public";
    if level == Level::Gm {
        return;
    }
    let public = json.at(PUBLIC_BIOGRAPHY).clone();
    let has_public = !public.as_text().is_empty();
    if level <= Level::Limited {
        keep(json, &OUTLINE);
        if has_public {
            json.set(PUBLIC_BIOGRAPHY, public);
        }
    } else if level == Level::Observer && has_public {
        json.remove("system.details.biography.value");
    }
    json.remove("system.details.privateNotes");
    if let Some(items) = json.list_mut("items") {
        // dnd5e keeps a copy of each spell that an item casts, which would say what the item is.
        let unknown: foldhash::HashSet<String> = items
            .iter()
            .filter(|item| item.is_false("system.identified"))
            .map(|item| item.text("_id").into())
            .collect();
        items.retain(|item| !item.text("flags.dnd5e.cachedFor").split('.').any(|part| unknown.contains(part)));
        items.iter_mut().for_each(conceal_item);
    }
    scrub(json, level);
}

fn item(json: &mut Json<'_>, level: Level) {
    conceal_item(json);
    if level <= Level::Limited {
        keep(json, &OUTLINE);
    }
    scrub(json, level);
}

/// An unidentified item is only what it seems to be, in dnd5e's form or pf2e's.
fn conceal_item(item: &mut Json<'_>) {
    item.remove("system.description.gm");
    let (seeming, description) = if item.is_false("system.identified") {
        (item.remove("system.unidentified"), "description")
    } else if item.text("system.identification.status") == "unidentified" {
        (item.remove("system.identification.unidentified"), "data.description.value")
    } else {
        return;
    };
    let name = seeming.first_text(&["name"]).unwrap_or("Unidentified item").to_owned();
    keep(item, &["_id", "type", "folder", "sort", "system"]);
    keep(item.slot("system"), &["quantity", "equipped", "weight", "container"]);
    item.set("name", name.into());
    item.set("system.description.value", seeming.at(description).clone());
    item.set("unidentified", Json::Bool(true));
}

/// Says whether the reader sees the page at all. Limited permission shows only a picture.
fn page(json: &mut Json<'_>, level: Level) -> bool {
    let needed = if json.text("type") == "image" { Level::Limited } else { Level::Observer };
    // The HTML is what Foundry shows; the Markdown source may mark secrets in ways that we do not know.
    if !json.text("text.content").is_empty() {
        json.remove("text.markdown");
    }
    scrub(json, level);
    level >= needed
}

fn message(json: &mut Json<'_>) {
    keep(json, &MESSAGE);
    keep(json.slot("speaker"), &["alias"]);
    // A roll's options hold the DC or AC that it was made against.
    for roll in json.list_mut("rolls").into_iter().flatten() {
        let mut parsed = Json::parse(roll.as_text()).map_or_else(|_| roll.clone().into_owned(), Json::into_owned);
        keep(&mut parsed, &["formula", "total"]);
        *roll = parsed.to_string().into();
    }
    scrub(json, Level::Observer);
}

/// Drops secret blocks from all text, and at every depth the fields that no sheet shows:
/// modules keep a game master's notes in `flags`, and `_stats` names what a thing was copied from.
fn scrub(json: &mut Json<'_>, level: Level) {
    let hide = if level >= Level::Owner { Hide::GmOnly } else { Hide::Secrets };
    if let Some(stripped) = strip_secrets(json.as_text(), hide) {
        *json = stripped.into();
    }
    json.retain_keys(|key| !matches!(key, "flags" | "_stats" | "ownership"));
    json.for_each_mut(|inner| scrub(inner, level));
}
