//! Immunity, modification, resistance, vulnerability and the damage threshold, in dnd5e's order.

use super::Creature;
use crate::sheet::{Blow, statuses};

/// The first three are physical.
pub const TYPES: [&str; 13] = [
    "bludgeoning",
    "piercing",
    "slashing",
    "acid",
    "cold",
    "fire",
    "force",
    "lightning",
    "necrotic",
    "poison",
    "psychic",
    "radiant",
    "thunder",
];

pub fn soften(creature: &Creature<'_>, blow: &Blow<'_>) -> (f64, Vec<&'static str>) {
    let (traits, mut amount, mut reasons) = (creature.system.get("traits"), blow.amount, Vec::new());
    // As in dnd5e, a bare number is dealt as it is.
    let Some(kind) = blow.damage_type else { return (amount, reasons) };
    let bypasses = |key: &str| {
        TYPES[..3].contains(&kind) && blow.properties.iter().any(|it| traits.get(key).lists("bypasses", it))
    };
    let has = |key: &str| !bypasses(key) && [kind, "ALL"].iter().any(|it| traits.get(key).lists("value", it));
    let is_petrified = statuses(creature.actor).any(|it| it == "petrified") && !traits.lists("ci.value", "petrified");
    if has("di") || is_petrified && kind == "poison" {
        return (0.0, vec!["immune"]);
    }
    for key in [kind, "ALL"].into_iter().filter(|_| !bypasses("dm")) {
        let change = creature.value(traits.at("dm.amount").get(key));
        if change.is_normal() && amount > 0.0 {
            amount = (amount + change).max(0.0);
            reasons.push("modified");
        }
    }
    if has("dr") || is_petrified {
        amount = (amount / 2.0).trunc();
        reasons.push("resistant");
    }
    if has("dv") {
        amount *= 2.0;
        reasons.push("vulnerable");
    }
    if creature.system.number("attributes.hp.dt").is_some_and(|threshold| amount > 0.0 && amount < threshold) {
        return (0.0, vec!["under its damage threshold"]);
    }
    (amount.trunc(), reasons)
}
