//! Any system: hit points and armour where they usually are, and the rest as stored.

use gamewarden_op::{Amount, Json};

use super::{Block, Gauge, Line, Section, block::join};

const MOST_VALUES: usize = 80;
const LONGEST_VALUE: usize = 60;

/// Where below `system` an actor's hit points are: a number, or an object with a `value`.
pub fn hp_path(system: &Json<'_>) -> Option<&'static str> {
    let places = ["attributes.hp", "hp", "health", "attributes.health", "hitPoints", "attribs.hp", "resources.hp"];
    places.into_iter().find(|path| Gauge::stored(system.at(path)).is_known())
}

pub fn fill(block: &mut Block, actor: &Json<'_>) -> Vec<Line> {
    let system = actor.get("system");
    block.hp = hp_path(system).map(|path| Gauge::stored(system.at(path))).unwrap_or_default();
    block.ac = Amount(system.first_number(&["attributes.ac.value", "ac.value", "ac", "attributes.ac"]));
    let mut values = Vec::new();
    flatten(system, "", &mut values);
    // Shallow values are the ones that a sheet puts first.
    values.sort_by_key(|(path, _)| path.matches('.').count());
    if values.len() > MOST_VALUES {
        block.notes.push(format!("{} more stored values: use get_document.", values.len() - MOST_VALUES));
    }
    values.into_iter().take(MOST_VALUES).for_each(|(path, value)| block.stored.push(&path, value));
    actor.list("items").iter().map(possession).collect()
}

pub(super) fn possession(item: &Json<'_>) -> Line {
    let section = if item.text("type").contains("spell") { Section::Spells } else { Section::Inventory };
    Line { status: join([item.text("type"), &quantity(item)]), ..Line::new(section, item) }
}

pub(super) fn quantity(item: &Json<'_>) -> String {
    let quantity = item.first_number(&["system.quantity", "system.quantity.value"]).filter(|count| *count != 1.0);
    quantity.map(|count| format!("x{count}")).unwrap_or_default()
}

fn flatten(json: &Json<'_>, path: &str, values: &mut Vec<(String, Json<'static>)>) {
    let is_short = |text: &str| !text.is_empty() && text.len() <= LONGEST_VALUE && !text.contains('<');
    match json {
        Json::Object(_) if json.number("value").is_some() && json.number("max").is_some() => {
            values.push((path.into(), Gauge::stored(json).to_string().into()));
        }
        Json::Object(entries) => {
            for (key, inner) in entries {
                let path = match (path, &**key) {
                    ("", key) => key.into(),
                    (path, "value") => path.into(),
                    (path, key) => format!("{path}.{key}"),
                };
                flatten(inner, &path, values);
            }
        }
        Json::List(items) => {
            let words = join(items.iter().map(Json::as_text)).filter(|words| is_short(words));
            values.extend(words.map(|words| (path.into(), String::from(words).into())));
        }
        Json::Text(text) if !is_short(text) => {}
        Json::Null | Json::Bool(false) => {}
        plain => values.push((path.into(), plain.clone().into_owned())),
    }
}
