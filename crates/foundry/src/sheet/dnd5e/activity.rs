//! One use of an item: its attack roll, saving throw, damage and range.

use gamewarden_op::{Amount, Json};

use super::Creature;
use crate::sheet::{block::join, formula};

#[derive(Clone, Copy)]
pub struct Activity<'a> {
    pub creature: &'a Creature<'a>,
    pub item: &'a Json<'a>,
    pub stored: &'a Json<'a>,
    pub two_handed: bool,
}

impl<'a> Activity<'a> {
    pub fn kind(&self) -> &'a str {
        self.stored.text("type")
    }

    fn is_weapon(&self) -> bool {
        self.item.text("type") == "weapon"
    }

    fn weapon_type(&self) -> &'a str {
        self.item.text("system.type.value")
    }

    pub fn is_ranged(&self) -> bool {
        let by_weapon = matches!(self.weapon_type(), "simpleR" | "martialR" | "siege");
        self.stored.first_text(&["attack.type.value"]).map_or(by_weapon, |kind| kind == "ranged")
    }

    fn is_spell_attack(&self) -> bool {
        self.stored.first_text(&["attack.type.classification"]).unwrap_or(self.item.text("type")) == "spell"
    }

    fn spell_ability(&self) -> Option<&'a str> {
        let class = self
            .item
            .first_text(&["system.sourceItem", "system.sourceClass"])
            .map(|it| it.trim_start_matches("class:"));
        let by_class = || self.creature.class(class?)?.first_text(&["system.spellcasting.ability"]);
        let own = self.item.first_text(&["system.ability"]).filter(|_| self.item.text("type") == "spell");
        own.or_else(by_class).or_else(|| self.creature.spell_ability())
    }

    fn ability(&self) -> Option<&'a str> {
        let is_nimble = self.item.lists("system.properties", "fin") || self.weapon_type() == "natural";
        match (self.kind(), self.stored.first_text(&["attack.ability", "save.dc.calculation"])) {
            (_, Some("none")) => None,
            (_, Some("spellcasting")) => self.spell_ability(),
            (_, Some(ability)) => Some(ability),
            ("attack", None) if self.is_spell_attack() => self.spell_ability(),
            _ if self.item.text("type") == "spell" => self.spell_ability(),
            _ if self.is_weapon() && is_nimble => {
                Some(if self.creature.modifier("dex") > self.creature.modifier("str") { "dex" } else { "str" })
            }
            ("attack", None) => Some(if self.is_ranged() { "dex" } else { "str" }),
            _ => None,
        }
    }

    pub fn substitute(&self, text: &str) -> String {
        formula::substitute(text, &|path| match path {
            "mod" => Some(Amount::of(self.ability().map_or(0.0, |it| self.creature.modifier(it))).0?.to_string()),
            "scaling" => Some("1".into()),
            _ => match path.strip_prefix("item.") {
                Some(own) => Some(self.item.get("system").number(own)?.to_string()),
                None => self.creature.data(path),
            },
        })
    }

    /// The creature's bonus to all attacks or damage of this kind.
    fn general_bonus(&self, to: &str) -> String {
        let kind =
            [if self.is_ranged() { "r" } else { "m" }, if self.is_spell_attack() { "sak" } else { "wak" }].concat();
        as_term(self.creature.system.get("bonuses").get(&kind).get(to))
    }

    fn proficiency(&self) -> f64 {
        let knows = |kind: &str| !kind.is_empty() && self.creature.system.lists("traits.weaponProf.value", kind);
        let is_trained = !self.is_weapon()
            || self.creature.is_npc
            || self.weapon_type() == "natural"
            || knows(self.weapon_type().get(..3).unwrap_or_default())
            || knows(self.item.text("system.type.baseItem"));
        self.creature.proficiency * self.item.number("system.proficient").unwrap_or(f64::from(is_trained))
    }

    pub fn attack_bonus(&self) -> Option<String> {
        let own = as_term(self.stored.at("attack.bonus"));
        let sum = match self.kind() {
            "attack" if self.stored.is_true("attack.flat") => own,
            "attack" => {
                let fixed = Amount::of(self.proficiency() + self.creature.magic(self.item, "system.magicalBonus"));
                format!("@mod + {fixed} + {own} + {}", self.general_bonus("attack"))
            }
            _ => return None,
        };
        let (rest, constant) = formula::split_constant(&self.substitute(&sum));
        Some(format!("{}{rest}", Amount::of(constant).signed()))
    }

    /// "DC 15 dex", for a save or a check.
    pub fn challenge(&self) -> Option<String> {
        let roll = ["save", "check"].into_iter().find(|kind| *kind == self.kind()).map(|kind| self.stored.get(kind))?;
        let difficulty = match roll.text("dc.calculation") {
            "" => formula::evaluate(&self.substitute(&as_term(roll.at("dc.formula")))).filter(|dc| *dc > 0.0),
            "spellcasting" => {
                Some(self.spell_ability().map_or(8.0 + self.creature.proficiency, |it| self.creature.difficulty(it)))
            }
            ability => Some(self.creature.difficulty(ability)),
        };
        let difficulty =
            difficulty.map_or(Amount::UNKNOWN, |dc| Amount::of(dc + self.creature.value(roll.at("dc.bonus"))));
        let abilities: Vec<_> =
            roll.list("ability").iter().map(Json::as_text).chain(roll.first_text(&["ability"])).collect();
        Some(format!("DC {difficulty} {}", abilities.join(" or ")).trim_end().into())
    }

    /// Each formula with its damage types.
    pub fn damage(&self) -> Vec<(String, String)> {
        let base = self.item.at("system.damage.base");
        let has_base = self.kind() == "attack" && self.is_weapon() && !self.stored.is_false("damage.includeBase");
        let parts = has_base
            .then_some(base)
            .into_iter()
            .chain(self.stored.list("damage.parts"))
            .chain([self.stored.get("healing")]);
        let mut rolls = Vec::new();
        for (part, mut sum) in
            parts.filter_map(|part| Some((part, self.versatile_dice(part).or_else(|| self.dice(part))?)))
        {
            if std::ptr::eq(part, base) {
                let is_innate_magic = self.is_spell_attack() && self.weapon_type() == "natural";
                if !sum.contains("@mod") && !is_innate_magic && formula::evaluate(&self.substitute(&sum)).is_none() {
                    sum += " + @mod";
                }
                sum += &format!(" + {}", Amount::of(self.creature.magic(self.item, "system.magicalBonus")));
            }
            if rolls.is_empty() && self.kind() == "attack" {
                sum +=
                    &format!(" + {} + {}", self.general_bonus("damage"), as_term(self.item.at("system.damageBonus")));
            }
            let types: Vec<_> = part.list("types").iter().map(Json::as_text).collect();
            rolls.push((formula::simplify(&self.substitute(&sum)), types.join(" or ")));
        }
        rolls
    }

    /// What a versatile weapon's base damage becomes in two hands. Unless it says, the die grows by one size.
    fn versatile_dice(&self, part: &Json<'_>) -> Option<String> {
        let is_base = std::ptr::eq(part, self.item.at("system.damage.base"));
        if !(self.two_handed && is_base && self.item.lists("system.properties", "ver")) {
            return None;
        }
        let mut versatile = self.item.at("system.damage.versatile").clone();
        for (key, default) in
            [("number", part.number("number")), ("denomination", part.number("denomination").map(|faces| faces + 2.0))]
        {
            let value = versatile.number(key).filter(|value| *value > 0.0).or(default)?;
            versatile.set(key, Json::Number(value));
        }
        self.dice(&versatile)
    }

    fn dice(&self, part: &Json<'_>) -> Option<String> {
        if part.is_true("custom.enabled") {
            return part.first_text(&["custom.formula"]).map(Into::into);
        }
        let Some((mut count, faces)) =
            part.number("number").zip(part.number("denomination")).filter(|(n, d)| n * d > 0.0)
        else {
            return part.first_text(&["bonus"]).map(Into::into);
        };
        // A cantrip gains dice at levels 5, 11 and 17.
        if self.item.text("type") == "spell"
            && self.item.number("system.level") == Some(0.0)
            && part.text("scaling.mode") == "whole"
        {
            let (system, is_innate) = (self.creature.system, super::magic::preparation(self.item).0 == "innate");
            let as_monster =
                system.first_number(&["attributes.spell.level", "details.spellLevel"]).filter(|_| !is_innate);
            let level = if self.creature.level > 0.0 {
                Some(self.creature.level)
            } else {
                as_monster.or(system.number("details.cr"))
            };
            count +=
                part.number("scaling.number").unwrap_or(0.0) * ((level.unwrap_or(1.0) + 1.0) / 6.0).floor().min(3.0);
        }
        Some(format!("{count}d{faces} + {}", as_term(part.get("bonus"))))
    }

    /// An activity has its item's range, target and activation unless it overrides them, or the item has none.
    pub fn field(&self, key: &str) -> &'a Json<'a> {
        let (own, inherited) = (self.stored.get(key), self.item.get("system").get(key));
        if own.is_true("override") || !inherited.is_object() { own } else { inherited }
    }

    pub fn range(&self) -> Option<Box<str>> {
        let (range, area) = (self.field("range"), self.field("target").get("template"));
        let units = range.first_text(&["units"]).unwrap_or("ft");
        let distance = range.number("value").filter(|distance| *distance > 0.0);
        let is_melee_weapon = self.is_weapon() && self.kind() == "attack" && !self.is_ranged();
        let is_thrown = self.item.lists("system.properties", "thr") || range.number("long").is_some_and(|it| it > 0.0);
        let reach = is_melee_weapon.then(|| {
            let usual = if self.item.lists("system.properties", "rch") { 10.0 } else { 5.0 };
            format!("reach {} {units}", range.number("reach").or(distance.filter(|_| !is_thrown)).unwrap_or(usual))
        });
        let shot = distance.filter(|_| !is_melee_weapon || is_thrown).map(|distance| {
            let long = range.number("long").filter(|long| *long > distance).map(|long| format!("/{long}"));
            format!("range {distance}{} {units}", long.unwrap_or_default())
        });
        let area = area
            .number("size")
            .zip(area.first_text(&["type"]))
            .map(|(size, shape)| format!("{size} {} {shape}", area.first_text(&["units"]).unwrap_or("ft")));
        join([reach, shot, area].into_iter().flatten())
    }
}

/// A stored bonus as a term of a sum.
fn as_term(stored: &Json<'_>) -> String {
    match stored {
        Json::Number(number) => number.to_string(),
        Json::Text(text) if !text.trim().is_empty() => text.trim().trim_start_matches('+').into(),
        _ => "0".into(),
    }
}
