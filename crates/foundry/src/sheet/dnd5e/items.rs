//! A creature's items as the lines of its stat block.

use gamewarden_op::{Amount, Json};

use super::{Creature, activity::Activity, magic};
use crate::sheet::{Line, Section, Words, block::join, formula, generic};

pub fn lines<'a>(creature: &'a Creature<'a>, shown: &'a Json<'a>, words: &Words<'_>) -> Vec<Line> {
    let mut items: Vec<_> = shown.list("items").iter().collect();
    items.retain(|item| !matches!(item.text("type"), "class" | "subclass" | "race" | "background"));
    items.sort_by_key(|item| item.number("sort").unwrap_or(0.0) as i64);
    items.into_iter().map(|item| Item { creature, shown, item }.line(words)).collect()
}

pub struct Item<'a> {
    pub creature: &'a Creature<'a>,
    /// The actor, as the reader is shown it.
    pub shown: &'a Json<'a>,
    pub item: &'a Json<'a>,
}

impl<'a> Item<'a> {
    pub(super) fn activities(&self) -> impl Iterator<Item = Activity<'a>> {
        self.item.at("system.activities").values().map(|stored| self.activity(stored))
    }

    pub(super) fn activity(&self, stored: &'a Json<'a>) -> Activity<'a> {
        Activity { creature: self.creature, item: self.item, stored, two_handed: false }
    }

    pub(super) fn first(&self, kinds: &[&str]) -> Option<Activity<'a>> {
        kinds.iter().find_map(|kind| self.activities().find(|activity| activity.kind() == *kind))
    }

    fn line(&self, words: &Words<'_>) -> Line {
        let main = self.first(&["attack", "save", "damage", "heal"]);
        let harms =
            main.as_ref().is_some_and(|it| it.kind() == "attack" || (it.kind() == "save" && !it.damage().is_empty()));
        let section = match self.item.text("type") {
            "spell" => Section::Spells,
            "weapon" | "feat" if harms => Section::Attacks,
            "feat" => Section::Features,
            "weapon" if self.item.text("system.type.value") == "natural" => Section::Features,
            _ => Section::Inventory,
        };
        let mut line = Line { status: self.status(section), ..Line::new(section, self.item) };
        if section == Section::Spells {
            line.level = self.item.number("system.level").map(|level| level as u8);
        }
        if let Some(main) = main.filter(|_| section != Section::Inventory) {
            let rolls = main.damage();
            let damage: Vec<_> =
                rolls.iter().map(|(dice, kind)| format!("{dice} {kind}").trim_end().to_owned()).collect();
            let versatile =
                Activity { two_handed: true, ..main }.damage().into_iter().next().filter(|roll| *roll != rolls[0]);
            line.damage =
                join([damage.join(" + ")
                    + &versatile.map(|(dice, _)| format!(" ({dice} two-handed)")).unwrap_or_default()]);
            line.to_hit = join(main.attack_bonus());
            line.save = join(self.first(&["save"]).and_then(|save| save.challenge()));
            line.range = main.range();
        }
        // A monster's rules are in its stat block. A character's are in the books, and one call away.
        if self.creature.is_npc && matches!(section, Section::Attacks | Section::Features) {
            let text = words.plain(self.item.text("system.description.value"), &|enricher| self.resolve(enricher));
            line.text = join([self.without_repetition(&text)]).map(Into::into);
        }
        line
    }

    fn status(&self, section: Section) -> Option<Box<str>> {
        let item = self.item;
        let first = self.activities().next().unwrap_or(self.activity(&Json::Null));
        let activation = first.field("activation");
        let cost = match (activation.text("type"), activation.number("value").unwrap_or(1.0)) {
            _ if section == Section::Inventory => String::new(),
            ("bonus", _) => "bonus action".into(),
            ("reaction", _) => "reaction".into(),
            (kind @ ("legendary" | "mythic" | "lair"), ..=1.0) => format!("{kind} action"),
            (kind @ ("legendary" | "mythic"), count) => format!("{count} {kind} actions"),
            _ => String::new(),
        };
        let casting = match magic::preparation(item) {
            _ if section != Section::Spells => "",
            ("spell", true) if item.number("system.level") != Some(0.0) => "prepared",
            ("spell", _) => "",
            ("atwill", _) => "at will",
            (method, _) => method,
        };
        let state = |holds: bool, word: &'static str| if holds { word } else { "" };
        join([
            &cost,
            casting,
            &uses(item.at("system.uses"), &first)
                .or_else(|| uses(first.stored.get("uses"), &first))
                .unwrap_or_default(),
            &generic::quantity(item),
            state(item.lists("system.properties", "concentration"), "concentration"),
            state(
                item.is_true("system.equipped") && (section == Section::Inventory || !self.creature.is_npc),
                "equipped",
            ),
            state(item.is_true("system.attuned"), "attuned"),
            state(item.is_true("unidentified") || item.is_false("system.identified"), "unidentified"),
        ])
    }
}

fn uses(uses: &Json<'_>, activity: &Activity<'_>) -> Option<String> {
    let max = uses.number("max").or_else(|| formula::evaluate(&activity.substitute(uses.first_text(&["max"])?)));
    let max = max.filter(|max| *max > 0.0)?;
    let left = Amount::of(max - uses.number("spent").unwrap_or(0.0));
    let recovery = uses.list("recovery").first().unwrap_or(&Json::Null);
    Some(match (recovery.text("period"), recovery.number("formula")) {
        ("recharge", Some(..6.0)) => format!("{left}/{max} uses, recharge {}–6", recovery.text("formula")),
        ("recharge", _) => format!("{left}/{max} uses, recharge 6"),
        ("sr", _) => format!("{left}/{max} uses per short rest"),
        ("lr", _) => format!("{left}/{max} uses per long rest"),
        ("", _) => format!("{left}/{max} uses"),
        (period, _) => format!("{left}/{max} uses per {period}"),
    })
}
