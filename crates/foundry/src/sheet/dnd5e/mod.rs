//! dnd5e's derived values, which only a browser running the system computes. The rules are those of
//! dnd5e 5.3; data last saved by 4.x is read too.

mod activity;
mod commands;
mod creature;
pub mod damage;
mod effects;
mod items;
mod magic;
mod traits;

pub use creature::Creature;
pub use effects::prepare;
use gamewarden_op::{Amount, Json};
pub use items::Item;

use super::{Block, Line, Words, block::Ability};

pub fn is_creature(actor: &Json<'_>) -> bool {
    matches!(actor.text("type"), "npc" | "character" | "vehicle")
}

pub fn fill_gauges(block: &mut Block, actor: &Json<'_>, legacy: bool) {
    let creature = Creature::new(actor, legacy);
    block.hp = creature.hit_points();
    magic::fill(block, &creature);
}

pub fn fill(block: &mut Block, actor: &Json<'_>, shown: &Json<'_>, legacy: bool, words: &Words<'_>) -> Vec<Line> {
    let creature = Creature::new(actor, legacy);
    let system = creature.system;
    block.hp = creature.hit_points();
    block.ac = Amount::of(creature.armor_class());
    block.challenge_rating = system.number("details.cr").map(Amount::of);
    block.level = (creature.level > 0.0).then(|| Amount::of(creature.level));
    block.initiative = Some(Amount::of(creature.initiative()));
    block.proficiency_bonus = (creature.proficiency > 0.0).then(|| Amount::of(creature.proficiency));
    for (name, ability) in system.get("abilities").entries() {
        let modifier = creature.modifier(name);
        block
            .abilities
            .push(name, Ability { value: Some(Amount(ability.number("value"))), r#mod: Amount::of(modifier) });
        // As in print, a save or skill is listed when it is more than the ability's modifier.
        Some(creature.save(name))
            .filter(|save| *save != modifier)
            .inspect(|save| block.saves.push(name, Amount::of(*save)));
    }
    for (key, name) in creature::SKILLS {
        let skill = creature.skill(key).filter(|(bonus, modifier)| bonus != modifier);
        skill.inspect(|(bonus, _)| block.skills.push(name, Amount::of(*bonus)));
    }
    traits::fill(block, &creature, shown);
    magic::fill(block, &creature);

    let lines = items::lines(&creature, shown, words);
    let derived = [
        ("hp.max", system.number("attributes.hp.max").is_none()),
        ("ac", system.text("attributes.ac.calc") != "flat"),
        ("modifiers", true),
        ("attacks", lines.iter().any(|line| line.to_hit.is_some() || line.save.is_some())),
        ("spellcasting", !block.spellcasting.is_empty()),
    ];
    block.computed = derived.into_iter().filter(|(_, is)| *is).map(|(name, _)| name).collect();
    if lines.iter().flat_map(|line| [&line.to_hit, &line.damage]).flatten().any(|formula| formula.contains('@')) {
        block
            .notes
            .push("A value written with @ is set only in the browser, as by the spell that summons this.".into());
    }
    if !block.conditions.is_empty() {
        block.notes.push("Speed and rolls are shown without the effects of conditions.".into());
    }
    lines
}
