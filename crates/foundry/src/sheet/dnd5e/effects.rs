//! Brings a stored actor to where dnd5e starts deriving: species traits and active effects applied.

use gamewarden_op::Json;

use crate::sheet::{
    formula,
    stored::{effects, is_in_force},
};

pub const SENSES: [&str; 4] = ["blindsight", "darkvision", "tremorsense", "truesight"];
pub const MOVEMENTS: [&str; 5] = ["walk", "burrow", "climb", "fly", "swim"];

/// In the order of the numbers that stand for them before v14.
const MODES: [&str; 6] = ["custom", "multiply", "add", "downgrade", "upgrade", "override"];

struct Change {
    effect: String,
    key: String,
    mode: String,
    value: String,
    priority: f64,
}

/// Returns a note for each effect that could not be applied.
pub fn prepare(actor: &mut Json<'_>) -> Vec<String> {
    let mut unapplied = Vec::new();
    inherit_from_species(actor);
    for item in actor.list_mut("items").into_iter().flatten() {
        let own = format!("Item.{}", item.text("_id"));
        // An enchantment that comes from elsewhere changes the item that bears it.
        let is_applied = |it: &&Json<'_>| {
            it.text("type") == "enchantment" && it.first_text(&["origin"]).is_some_and(|from| !from.ends_with(&own))
        };
        let changes = changes(item.list("effects").iter().filter(is_applied));
        apply_all(item, changes, &mut unapplied);
    }
    let changes = changes(effects(actor));
    apply_all(actor, changes, &mut unapplied);
    unapplied.dedup();
    unapplied
        .iter()
        .map(|name| format!("The effect {} is not fully applied.", gamewarden_op::text::quote(name)))
        .collect()
}

fn inherit_from_species(actor: &mut Json<'_>) {
    let species =
        actor.list("items").iter().find(|item| item.text("type") == "race").map_or(&Json::Null, |it| it.get("system"));
    let attributes = actor.at("system.attributes");
    let range = |senses: &Json<'_>, sense: &str| senses.get("ranges").number(sense).or(senses.number(sense));
    let mut inherited = Vec::new();
    for sense in SENSES {
        let range = range(attributes.get("senses"), sense).or(range(species.get("senses"), sense));
        inherited.extend(range.map(|range| (format!("senses.ranges.{sense}"), Json::Number(range))));
    }
    for key in MOVEMENTS.into_iter().chain(["units", "hover"]) {
        let own = attributes.get("movement").get(key);
        let is_set =
            !own.as_text().is_empty() || own.as_number().is_some_and(|it| it != 0.0) || *own == Json::Bool(true);
        if !is_set && species.is_object() {
            inherited.push((format!("movement.{key}"), species.get("movement").get(key).clone()));
        }
    }
    inherited.into_iter().for_each(|(path, value)| actor.slot("system").slot("attributes").set(&path, value));
}

fn changes<'j, 'a: 'j>(effects: impl Iterator<Item = &'j Json<'a>>) -> Vec<Change> {
    let mut changes = Vec::new();
    for effect in effects.filter(|effect| is_in_force(effect)) {
        for change in effect.list("changes").iter().chain(effect.list("system.changes")) {
            let numbered = change.number("mode").and_then(|mode| MODES.get(mode as usize).copied());
            let mode = change.first_text(&["type"]).or(numbered).unwrap_or("add");
            let value = change.get("value");
            let key = change.text("key");
            changes.push(Change {
                effect: effect.text("name").into(),
                key: match key.strip_prefix("system.attributes.senses.").filter(|sense| SENSES.contains(sense)) {
                    Some(sense) => format!("system.attributes.senses.ranges.{sense}"),
                    None => key.into(),
                },
                mode: mode.into(),
                value: if let Json::Text(text) = value { text.to_string() } else { value.to_string() },
                priority: change
                    .number("priority")
                    .unwrap_or(10.0 * MODES.iter().position(|it| *it == mode).unwrap_or(2) as f64),
            });
        }
    }
    changes.sort_by(|a, b| a.priority.total_cmp(&b.priority));
    changes
}

fn apply_all(target: &mut Json<'_>, changes: Vec<Change>, unapplied: &mut Vec<String>) {
    // Other keys are for modules, and change nothing that a stat block shows.
    let is_shown =
        |key: &str| key == "name" || ["system.", "flags.dnd5e.", "activities["].iter().any(|it| key.starts_with(it));
    for change in changes.into_iter().filter(|change| is_shown(&change.key)) {
        let is_path = !change.key.contains('[') && change.key.matches('.').count() < 12;
        match changed(target.at(&change.key), &change).filter(|_| is_path) {
            Some(value) => target.set(&change.key, value),
            None => unapplied.push(change.effect),
        }
    }
}

fn changed<'a>(current: &Json<'a>, change: &Change) -> Option<Json<'a>> {
    let text = || Json::from(change.value.clone());
    let (old, new) = (current.as_number(), formula::evaluate(&change.value));
    let is_set = matches!(current, Json::List(_)) || (current.is_null() && change.key.starts_with("system.traits."));
    Some(match (change.mode.as_str(), change.value.as_str()) {
        ("override", value) if change.key == "name" => value.replacen("{}", current.as_text(), 1).into(),
        ("add", value) if change.key == "name" => format!("{}{value}", current.as_text()).into(),
        ("add" | "override" | "custom", "true") => Json::Bool(true),
        ("override", "false") => Json::Bool(false),
        ("add", value) if is_set && new.is_none() => {
            let bare = value.trim_start_matches('-');
            let others = current.items().iter().filter(|item| item.as_text() != bare).cloned();
            Json::List(others.chain((bare == value).then(text)).collect())
        }
        ("override", _) if matches!(current, Json::List(_)) => Json::List(vec![text()]),
        ("override", _) => text(),
        ("add" | "subtract", value) => {
            let sign = if change.mode == "add" { '+' } else { '-' };
            let old = old.map_or_else(|| current.as_text().into(), |old| old.to_string());
            let sum = format!("{old} {sign} {value}");
            formula::evaluate(&sum).map_or_else(|| sum.into(), Json::Number)
        }
        ("multiply", _) => Json::Number(old.unwrap_or(0.0) * new?),
        ("upgrade", _) => Json::Number(old.map_or(new?, |old| new.map_or(old, |new| old.max(new)))),
        ("downgrade", _) => Json::Number(old.map_or(new?, |old| new.map_or(old, |new| old.min(new)))),
        _ => return None,
    })
}
