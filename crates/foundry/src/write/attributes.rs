//! Foundry stores whatever it is sent as system data, even if no browser can then show the actor. So we check.

use gamewarden_op::{Amount, Error, Json, Result, text};
use serde_json::{Map, Value};

use super::{input, shown};
use crate::{sheet::System, view::Subject};

const MOST_PATHS: usize = 100;
/// dnd5e's numbers that older and imported actors leave out.
const DND5E_OPTIONAL: [&str; 8] = [
    "attributes.hp.temp",
    "attributes.hp.tempmax",
    "attributes.exhaustion",
    "currency.pp",
    "currency.gp",
    "currency.ep",
    "currency.sp",
    "currency.cp",
];
/// dnd5e's texts that take one of a few words.
const DND5E_WORDS: [(&str, &[&str]); 3] = [
    ("traits.size", &["tiny", "sm", "med", "lg", "huge", "grg"]),
    ("attributes.spellcasting", &["", "str", "dex", "con", "int", "wis", "cha", "hon", "san"]),
    (
        "attributes.ac.calc",
        &[
            "flat",
            "natural",
            "default",
            "mage",
            "draconic",
            "unarmoredMonk",
            "unarmoredBarb",
            "unarmoredBard",
            "custom",
        ],
    ),
];
/// Under these keys a whole number may become a fraction.
const MEASURES: [&str; 11] =
    ["skills", "tools", "capacity", "cr", "weight", "price", "movement", "speed", "senses", "range", "distance"];
/// JavaScript's largest safe integer.
pub(super) const LARGEST_NUMBER: f64 = 9_007_199_254_740_991.0;

pub struct Change {
    /// Below `system`.
    pub path: String,
    pub before: Json<'static>,
    pub after: Json<'static>,
}

impl Change {
    pub fn label(&self) -> &str {
        match self.path.as_str() {
            "attributes.hp.value" => "HP",
            "attributes.hp.max" => "maximum HP",
            "attributes.hp.temp" => "temporary HP",
            "attributes.exhaustion" => "exhaustion",
            other => other.strip_prefix("currency.").unwrap_or(other),
        }
    }
}

/// What `patch` would change, once each path, type and bound has been checked.
pub fn check(system: System, subject: &Subject, patch: &Map<String, Value>) -> Result<Vec<Change>> {
    if !(1..=MOST_PATHS).contains(&patch.len()) {
        return Err(Error::invalid(format!("`patch` must have from 1 to {MOST_PATHS} paths."))
            .hint("For example: {\"attributes.hp.value\": 5}"));
    }
    let stored = subject.shown.get("system");
    let mut changes: Vec<Change> = Vec::new();
    for (path, value) in patch {
        let path = path.trim();
        let path = path.strip_prefix("system.").filter(|_| stored.get("system").is_null()).unwrap_or(path);
        input::plain_path(path)?;
        if changes.iter().any(|change| change.path == path) {
            return Err(Error::invalid(format!("{} is given twice.", text::quote(path))).hint("Remove one."));
        }
        let is_optional = matches!(system, System::Dnd5e { .. })
            && DND5E_OPTIONAL.contains(&path)
            && !stored.at("attributes.hp").is_null();
        let before = find(stored, path).or_else(|missing| if is_optional { Ok(&Json::Null) } else { Err(missing) })?;
        changes.push(Change { path: path.into(), before: before.clone(), after: of_same_type(path, before, value)? });
    }
    check_bounds(system, subject, &changes)?;
    Ok(changes)
}

/// The value at a path, or an error that names the keys where it went astray.
fn find<'j, 'a>(stored: &'j Json<'a>, path: &str) -> Result<&'j Json<'a>> {
    let mut reached = 0;
    path.split('.').try_fold(stored, |parent, key| {
        let above = &path[..reached.min(path.len())];
        reached += key.len() + 1;
        let found = parent.entries().iter().find(|(name, _)| name == key);
        found
            .map(|(_, value)| value)
            .ok_or_else(|| nothing_at(path, above, key, parent.entries().iter().map(|(name, _)| &**name).collect()))
    })
}

/// `keys` are those beside `key`, below `above`.
pub(super) fn nothing_at(path: &str, above: &str, key: &str, keys: Vec<&str>) -> Error {
    Error::invalid(format!("Nothing is stored at {}.", text::quote(path))).hint(
        match text::nearest(key, keys.iter().copied()) {
            Some(nearest) => format!("Did you mean {above}{nearest}?"),
            None if keys.is_empty() => "get_document shows what is stored.".into(),
            None => format!("There is: {}.", text::clip(&format!("{above}{}", keys.join(", ")), 400)),
        },
    )
}

/// An empty field takes a number: most text fields are stored as empty text, and not as null.
fn of_same_type(path: &str, before: &Json<'_>, value: &Value) -> Result<Json<'static>> {
    let wrong =
        |wanted: &str| Error::invalid(format!("{path} takes {wanted}.")).hint(format!("It is now {}.", shown(before)));
    let is_prose = ["biography", "description", "notes"].iter().any(|it| path.to_lowercase().contains(it));
    match (
        if before.is_null() && path.ends_with(".units") { &Json::Text(std::borrow::Cow::Borrowed("")) } else { before },
        value,
    ) {
        (Json::Text(_), Value::String(words)) if is_prose => {
            input::harmless_text(path, words).map(|()| words.clone().into())
        }
        (Json::Number(_) | Json::Null, Value::Number(number)) => {
            let number =
                number.as_f64().filter(|it| it.abs() <= LARGEST_NUMBER).ok_or_else(|| wrong("a smaller number"))?;
            let was_whole = before.as_number().is_none_or(|it| it.fract() == 0.0);
            match number.fract() != 0.0 && was_whole && !is_measure(path) {
                true => Err(wrong("a whole number")),
                false => Ok(Json::Number(number)),
            }
        }
        (Json::Text(_), Value::String(words)) => input::plain_text(path, words).map(|()| words.clone().into()),
        (Json::Bool(_), Value::Bool(flag)) => Ok(Json::Bool(*flag)),
        (Json::Number(_) | Json::Null, _) => Err(wrong("a number")),
        (Json::Text(_), _) => Err(wrong("text")),
        (Json::Bool(_), _) => Err(wrong("true or false")),
        (Json::List(_), _) => {
            Err(Error::invalid(format!("{path} is a list.")).hint("This tool sets numbers, text and flags."))
        }
        (Json::Object(inner), _) => {
            let example = inner.iter().map(|(key, _)| &**key).min_by_key(|key| *key != "value").unwrap_or("value");
            Err(Error::invalid(format!("{path} is a group of values."))
                .hint(format!("Name one, such as {path}.{example}.")))
        }
    }
}

pub(super) fn is_measure(path: &str) -> bool {
    path.split('.').any(|key| MEASURES.contains(&key))
}

/// The bounds of a path below `system`, of an actor or an item, that depend on nothing else.
pub(super) fn fixed_bounds(system: System, keys: &[&str]) -> Option<(f64, Option<f64>)> {
    Some(match (system, keys) {
        (System::Other, _) => return None,
        (System::Dnd5e { .. }, ["attributes", "exhaustion"]) => (0.0, Some(6.0)),
        (System::Dnd5e { .. }, ["attributes", "death", "success" | "failure"]) => (0.0, Some(3.0)),
        (System::Dnd5e { .. }, ["abilities", _, "proficient"]) => (0.0, Some(1.0)),
        (System::Dnd5e { .. }, ["skills" | "tools", _, "value"]) => (0.0, Some(2.0)),
        (System::Dnd5e { .. }, ["level"]) => (0.0, Some(9.0)),
        (System::Dnd5e { .. }, ["levels"]) => (1.0, Some(20.0)),
        (
            _,
            ["attributes", "hp", "max" | "temp"]
            | ["attributes", "ac", "flat"]
            | ["attributes", "movement" | "senses", ..],
        ) => (0.0, None),
        (_, ["currency", _] | ["abilities" | "spells", _, "value"] | ["details", "xp" | "cr", ..]) => (0.0, None),
        _ => return None,
    })
}

/// Bounds are those that the actor would have afterwards, so one patch can raise a maximum and fill it.
fn check_bounds(system: System, subject: &Subject, changes: &[Change]) -> Result<()> {
    let apply = |data: &mut Json<'_>| changes.iter().for_each(|change| data.set(&change.path, change.after.clone()));
    let sheet = std::cell::LazyCell::new(|| subject.sheet_after(system, |actor| apply(actor.slot("system"))));
    let sibling = |parent: &str, key: &str| {
        let path = format!("{parent}.{key}");
        let changed = changes.iter().find(|change| change.path == path).map(|change| &change.after);
        changed.unwrap_or(subject.shown.get("system").at(&path)).as_number()
    };
    for Change { path, after, .. } in changes {
        if let (System::Dnd5e { .. }, Json::Text(word)) = (system, after)
            && let Some((_, words)) = DND5E_WORDS.iter().find(|(own, words)| own == path && !words.contains(&&**word))
        {
            return Err(Error::invalid(format!("{path} cannot be {}.", text::quote(word)))
                .hint(format!("It is one of {words:?}.")));
        }
        let Json::Number(number) = *after else { continue };
        let hp = sibling("attributes.hp", "value").map(|hp| hp - sibling("attributes.hp", "tempmax").unwrap_or(0.0));
        if path == "attributes.hp.max" && hp.is_some_and(|hp| hp > number) {
            return Err(Error::invalid(format!(
                "{} would have more HP than that maximum.",
                text::quote(&subject.name)
            ))
            .hint("Lower attributes.hp.value in the same patch."));
        }
        let keys: Vec<&str> = path.split('.').collect();
        let (least, most) = match (system, &keys[..]) {
            (System::Dnd5e { .. }, ["attributes", "hp", "value"]) => (Some(0.0), sheet.block.hp.max.0),
            (System::Dnd5e { .. }, ["spells", slot, "value"]) => {
                let is_its = |name: &str| match slot.strip_prefix("spell") {
                    Some(level) => name == format!("level{level}Slots"),
                    None => name.ends_with("PactSlots"),
                };
                let gauge = sheet.block.resources.0.iter().find(|(name, _)| is_its(name));
                (Some(0.0), gauge.map_or(Some(0.0), |(_, gauge)| gauge.max.0))
            }
            _ if let Some((least, most)) = fixed_bounds(system, &keys) => (Some(least), most),
            // A maximum of 0 is how many systems say that there is none, or that a browser derives it.
            (_, [.., parent, last @ ("value" | "spent")]) => {
                let is_count = system != System::Other && (matches!(*parent, "hp") || keys[0] == "resources");
                let parent = &path[..path.len() - last.len() - 1];
                (sibling(parent, "min").or(is_count.then_some(0.0)), sibling(parent, "max").filter(|max| *max > 0.0))
            }
            _ => (None, None),
        };
        let (word, bound) = match (least, most) {
            (Some(least), _) if number < least => ("least", least),
            (_, Some(most)) if number > most => ("most", most),
            _ => continue,
        };
        let (name, bound) = (text::quote(&subject.name), Amount::of(bound));
        return Err(Error::invalid(format!("{path} of {name} cannot be {}.", Amount::of(number)))
            .hint(format!("It is at {word} {bound}.")));
    }
    Ok(())
}
