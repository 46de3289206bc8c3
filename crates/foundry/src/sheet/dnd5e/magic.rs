//! Spellcasting numbers and spell slots.

use gamewarden_op::{Amount, Json};

use super::Creature;
use crate::sheet::{Block, Gauge};

/// For each spell level, the caster levels at which one more slot is gained.
const SLOTS_GAINED_AT: [&[u8]; 9] =
    [&[1, 1, 2, 3], &[3, 3, 4], &[5, 5, 6], &[7, 8, 9], &[9, 10, 18], &[11, 19], &[13, 20], &[15], &[17]];
const PACT_SLOTS_GAINED_AT: [u8; 4] = [1, 2, 11, 17];

/// How a spell is cast (`spell`, `pact`, `innate`…), and whether it is prepared.
pub fn preparation<'j>(spell: &'j Json<'_>) -> (&'j str, bool) {
    match (spell.first_text(&["system.method"]), spell.text("system.preparation.mode")) {
        (Some(method), _) => (method, spell.number("system.prepared").is_some_and(|state| state > 0.0)),
        (None, "always") => ("spell", true),
        (None, "prepared" | "") => ("spell", spell.is_true("system.preparation.prepared")),
        (None, mode) => (mode, spell.is_true("system.preparation.prepared")),
    }
}

pub fn fill(block: &mut Block, creature: &Creature<'_>) {
    let spells = || creature.actor.list("items").iter().filter(|item| item.text("type") == "spell");
    if let Some(ability) = creature.spell_ability().filter(|_| spells().next().is_some()) {
        let attack =
            Amount::of(creature.modifier(ability) + creature.proficiency + creature.bonus("bonuses.rsak.attack"));
        block.spellcasting =
            format!("{ability}, save DC {}, {} to hit", Amount::of(creature.difficulty(ability)), attack.signed());
    }

    let (mut caster_level, mut pact_level) = class_levels(creature);
    if caster_level + pact_level == 0.0 {
        let level = creature.system.first_number(&["attributes.spell.level", "details.spellLevel"]).unwrap_or(0.0);
        let casts = |method| spells().any(|it| it.number("system.level") != Some(0.0) && preparation(it).0 == method);
        (caster_level, pact_level) =
            (if casts("spell") { level } else { 0.0 }, if casts("pact") { level } else { 0.0 });
    }
    let mut add = |key: &str, name: &str, gained_at: &[u8], level: f64| {
        let stored = creature.system.get("spells").get(key);
        let max =
            stored.number("override").unwrap_or(gained_at.iter().filter(|at| f64::from(**at) <= level).count() as f64);
        if max > 0.0 {
            block.resources.push(name, Gauge::new(stored.number("value"), Some(max)));
        }
    };
    for (level, gained_at) in (1..).zip(SLOTS_GAINED_AT) {
        add(&format!("spell{level}"), &format!("level{level}Slots"), gained_at, caster_level);
    }
    let pact_slot_level = (pact_level / 2.0).ceil().clamp(1.0, 5.0);
    add("pact", &format!("level{pact_slot_level}PactSlots"), &PACT_SLOTS_GAINED_AT, pact_level);
}

/// The caster level and the pact magic level that a creature's classes give it.
fn class_levels(creature: &Creature<'_>) -> (f64, f64) {
    let mut casters = Vec::new();
    for class in &creature.classes {
        let is_its_subclass = |it: &&Json<'_>| {
            creature.class(it.text("system.classIdentifier")).is_some_and(|it| std::ptr::eq(it, *class))
        };
        let subclass =
            creature.actor.list("items").iter().filter(|item| item.text("type") == "subclass").find(is_its_subclass);
        let progressions =
            subclass.into_iter().chain([*class]).map(|item| item.text("system.spellcasting.progression"));
        let progression = progressions.into_iter().find(|it| !matches!(*it, "" | "none"));
        casters.extend(progression.map(|progression| (progression, class.number("system.levels").unwrap_or(1.0))));
    }
    let pact =
        casters.extract_if(.., |(progression, _)| *progression == "pact").fold(0.0, |sum, (_, levels)| sum + levels);
    let share = |&(progression, levels): &(&str, f64)| match progression {
        "full" => levels,
        // By the 2014 rules a half caster's share rounds down, unless it is the only class and has begun to cast.
        "half" if creature.legacy && (casters.len() > 1 || levels < 2.0) => (levels / 2.0).floor(),
        "half" | "artificer" => (levels / 2.0).ceil(),
        "third" if casters.len() == 1 && levels >= 3.0 => (levels / 3.0).ceil(),
        "third" => (levels / 3.0).floor(),
        _ => 0.0,
    };
    (casters.iter().map(share).fold(0.0, |a, b| a + b), pact)
}
