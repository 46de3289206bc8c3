//! The worded lines of a stat block: kind, speed, senses, defences, purse and resources.

use gamewarden_op::Json;

use super::{
    Creature,
    effects::{MOVEMENTS, SENSES},
};
use crate::sheet::{
    Block, Gauge,
    block::join,
    stored::{creature_type, size_name},
};

pub fn fill(block: &mut Block, creature: &Creature<'_>, shown: &Json<'_>) {
    let system = creature.system;
    let size = size_name(system.text("traits.size"));
    let kind = format!("{size} {}", creature_type(shown).unwrap_or_default());
    let origins = ["race", "class", "subclass", "background"].into_iter().flat_map(|origin| {
        shown.list("items").iter().filter(move |item| item.text("type") == origin).map(|item| {
            match item.number("system.levels") {
                Some(levels) => format!("{} {levels}", item.text("name")),
                None => item.text("name").into(),
            }
        })
    });
    let summary = [kind.trim().into()].into_iter().chain(origins).chain([system.text("details.alignment").into()]);
    block.summary = join(summary).unwrap_or_default().into();

    let movement = system.at("attributes.movement");
    let speeds = distances(&MOVEMENTS, movement, |kind| {
        let speed = creature.value(movement.get(kind));
        if speed > 0.0 { speed + creature.value(movement.get("bonus")) } else { speed }
    });
    block.speed = join(speeds.chain(movement.is_true("hover").then(|| "hover".into()))).unwrap_or_default().into();
    let senses = system.at("attributes.senses");
    let ranges = distances(&SENSES, senses, |sense| creature.value(senses.get("ranges").get(sense)));
    let passive = creature.passive_perception().map(|score| format!("passive Perception {score}"));
    block.traits.push_list("senses", ranges.chain([senses.text("special").into()]).chain(passive));

    for (key, name) in [
        ("dv", "vulnerabilities"),
        ("dr", "resistances"),
        ("di", "immunities"),
        ("ci", "conditionImmunities"),
        ("languages", "languages"),
    ] {
        block.traits.push_list(name, listed(system.get("traits").get(key)));
    }
    let coins = system.get("currency").entries().iter().filter_map(|(coin, count)| {
        count.as_number().filter(|count| *count != 0.0).map(|count| format!("{count} {coin}"))
    });
    block.traits.push_list("currency", coins);

    if let Some(level) = system.number("attributes.exhaustion").filter(|level| *level > 0.0) {
        block.conditions.retain(|condition| condition != "exhaustion");
        block.conditions.push(format!("exhaustion {level}"));
    }
    resources(block, creature, shown);
}

fn distances<'a>(
    kinds: &'a [&str],
    holder: &'a Json<'_>,
    distance: impl Fn(&str) -> f64 + 'a,
) -> impl Iterator<Item = String> + 'a {
    let units = holder.first_text(&["units"]).unwrap_or("ft");
    let known = kinds.iter().map(move |kind| (kind, distance(kind))).filter(|(_, distance)| *distance != 0.0);
    known.map(move |(kind, distance)| format!("{kind} {} {units}", gamewarden_op::Amount::of(distance)))
}

fn listed(stored: &Json<'_>) -> Vec<String> {
    let mut names: Vec<String> = stored.list("value").iter().map(|name| name.as_text().into()).collect();
    names.retain(|name| name != "custom");
    let bypass = |it: &Json<'_>| match it.as_text() {
        "mgc" => "magical".to_owned(),
        "sil" => "silvered".into(),
        "ada" => "adamantine".into(),
        other => other.into(),
    };
    let bypasses: Vec<_> = stored.list("bypasses").iter().map(bypass).collect();
    if !bypasses.is_empty() {
        let physical = names.extract_if(.., |name| matches!(name.as_str(), "bludgeoning" | "piercing" | "slashing"));
        let physical = physical.collect::<Vec<_>>().join("/");
        names.extend((!physical.is_empty()).then(|| format!("{physical} unless {}", bypasses.join(" or "))));
    }
    names.push(stored.text("custom").into());
    for (kind, it) in stored.get("communication").entries() {
        let units = it.first_text(&["units"]).unwrap_or("ft");
        names.extend(it.number("value").filter(|range| *range > 0.0).map(|range| format!("{kind} {range} {units}")));
    }
    names
}

fn resources(block: &mut Block, creature: &Creature<'_>, shown: &Json<'_>) {
    for (key, resource) in shown.at("system.resources").entries() {
        let Some(mut max) = resource.number("max").filter(|max| *max > 0.0) else { continue };
        let spent = resource.number("spent").or(resource.number("value").map(|left| max - left));
        let name = match &**key {
            "legact" => "legendaryActions",
            "legres" => "legendaryResistances",
            other => resource.first_text(&["label"]).unwrap_or(other),
        };
        if key.starts_with("leg")
            && creature.system.is_true("resources.lair.value")
            && creature.system.is_true("resources.lair.inside")
        {
            max += 1.0;
        }
        block.resources.push(name, Gauge::new(spent.map(|spent| max - spent), Some(max)));
    }
    for (key, name) in [("success", "deathSaveSuccesses"), ("failure", "deathSaveFailures")] {
        let count = creature.system.at("attributes.death").number(key).filter(|count| *count > 0.0);
        count.inspect(|count| block.resources.push(name, Gauge::new(Some(*count), Some(3.0))));
    }
}
