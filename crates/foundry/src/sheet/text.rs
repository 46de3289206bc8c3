//! A stat block as it is read at the table.

use std::{fmt::Write, sync::Arc};

use gamewarden_op::{Amount, text::kebab};

use super::{Block, Line, Section};

/// Item ids are left to the structured form: wherever one is taken, the item's name works too.
pub fn write_text<'a>(out: &mut String, block: &Block, lines: impl Iterator<Item = &'a Arc<Line>>) {
    _ = write!(out, "# {} ({}, id {})", one_line(&block.name), block.r#type, block.id);
    labelled(out, "", &block.summary);
    _ = write!(out, "\nHP {} · AC {}", block.hp, block.ac);
    for (label, value) in [("CR", block.challenge_rating), ("Level", block.level)] {
        value.inspect(|value| _ = write!(out, " · {label} {}", fraction(*value)));
    }
    for (label, value) in [("Initiative", block.initiative), ("Proficiency", block.proficiency_bonus)] {
        value.inspect(|value| _ = write!(out, " · {label} {}", value.signed()));
    }
    labelled(out, "Speed", &block.speed);
    list(out, "Abilities", &block.abilities.0, |out, (name, ability)| match ability.value {
        Some(score) => write!(out, "{name} {score} ({})", ability.r#mod.signed()),
        None => write!(out, "{name} {}", ability.r#mod.signed()),
    });
    for (label, bonuses) in [("Saves", &block.saves), ("Skills", &block.skills)] {
        list(out, label, &bonuses.0, |out, (name, bonus)| write!(out, "{name} {}", bonus.signed()));
    }
    for (name, value) in &block.traits.0 {
        let mut label = kebab(name).replace('-', " ");
        label.get_mut(..1).map(str::make_ascii_uppercase);
        labelled(out, &label, value);
    }
    labelled(out, "Conditions", &block.conditions.join(", "));
    labelled(out, "Effects", &block.effects.join(", "));
    labelled(out, "Spellcasting", &block.spellcasting);
    list(out, "Resources", &block.resources.0, |out, (name, gauge)| write!(out, "{name} {gauge}"));
    list(out, "Stored", &block.stored.0, |out, (path, value)| write!(out, "{path} {value}"));
    labelled(out, "Biography", &block.biography);
    labelled(out, "Computed, not stored", &block.computed.join(", "));
    labelled(out, "Note", &block.notes.join(" "));

    let mut section = None;
    for line in lines {
        if section.replace(line.section) != Some(line.section) {
            out.push_str(match line.section {
                Section::Attacks => "\n\n## Attacks",
                Section::Features => "\n\n## Features",
                Section::Spells => "\n\n## Spells",
                Section::Inventory => "\n\n## Inventory",
            });
        }
        write_line(out, line);
    }
}

fn write_line(out: &mut String, line: &Line) {
    out.extend(["\n- ", &one_line(&line.name)]);
    let level = line.level.map(|level| if level == 0 { "cantrip".into() } else { format!("level {level}") });
    let facts = [
        (level.as_deref(), ""),
        (line.status.as_deref(), ""),
        (line.to_hit.as_deref(), " to hit"),
        (line.range.as_deref(), ""),
        (line.save.as_deref(), " save"),
        (line.damage.as_deref(), ""),
    ];
    let mut separator = ": ";
    for (fact, suffix) in facts.into_iter().filter_map(|(fact, suffix)| Some((fact?, suffix))) {
        out.extend([std::mem::replace(&mut separator, "; "), &one_line(fact), suffix]);
    }
    if let Some(text) = &line.text {
        out.extend([if separator == ": " { ": " } else { ". " }, text]);
    }
}

fn labelled(out: &mut String, label: &str, value: &str) {
    if !value.is_empty() {
        out.extend(["\n", label, if label.is_empty() { "" } else { ": " }, &one_line(value)]);
    }
}

fn list<T>(out: &mut String, label: &str, items: &[T], write: impl Fn(&mut String, &T) -> std::fmt::Result) {
    let mut text = String::with_capacity(items.len() * 16);
    for (n, item) in items.iter().enumerate() {
        text.push_str(if n == 0 { "" } else { ", " });
        _ = write(&mut text, item);
    }
    labelled(out, label, &text);
}

/// A name cannot start a line of its own.
fn one_line(text: &str) -> std::borrow::Cow<'_, str> {
    if text.bytes().any(|byte| byte < b' ') { text.replace(char::is_control, " ").into() } else { text.into() }
}

fn fraction(rating: Amount) -> String {
    match rating.0 {
        Some(part @ (0.125 | 0.25 | 0.5)) => format!("1/{}", 1.0 / part),
        _ => rating.to_string(),
    }
}
