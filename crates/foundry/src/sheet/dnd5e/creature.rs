//! A creature's numbers. One that cannot be worked out is NaN, which spreads through sums and shows as unknown.

use std::cell::Cell;

use gamewarden_op::{Amount, Json};

use crate::sheet::{Gauge, formula, statuses, stored::is_attuned_if_needed};

pub const SKILLS: [(&str, &str); 18] = [
    ("acr", "acrobatics"),
    ("ani", "animalHandling"),
    ("arc", "arcana"),
    ("ath", "athletics"),
    ("dec", "deception"),
    ("his", "history"),
    ("ins", "insight"),
    ("itm", "intimidation"),
    ("inv", "investigation"),
    ("med", "medicine"),
    ("nat", "nature"),
    ("prc", "perception"),
    ("prf", "performance"),
    ("per", "persuasion"),
    ("rel", "religion"),
    ("slt", "sleightOfHand"),
    ("ste", "stealth"),
    ("sur", "survival"),
];

pub struct Creature<'a> {
    pub actor: &'a Json<'a>,
    pub system: &'a Json<'a>,
    pub classes: Vec<&'a Json<'a>>,
    pub is_npc: bool,
    pub level: f64,
    pub proficiency: f64,
    /// The 2014 rules.
    pub legacy: bool,
    /// Set while a formula is worked out, so that one which names itself ends.
    in_formula: Cell<bool>,
}

impl<'a> Creature<'a> {
    pub fn new(actor: &'a Json<'a>, legacy: bool) -> Self {
        let system = actor.get("system");
        let classes: Vec<_> = actor.list("items").iter().filter(|item| item.text("type") == "class").collect();
        let level = classes.iter().map(|class| class.number("system.levels").unwrap_or(1.0)).fold(0.0, |a, b| a + b);
        let rating = match actor.text("type") {
            "character" => Some(level),
            "npc" => system.number("details.cr").map(|rating| rating.max(level).max(1.0)),
            _ => None,
        };
        let proficiency = rating.map_or(0.0, |rating| ((rating + 7.0) / 4.0).floor());
        Self {
            actor,
            system,
            classes,
            is_npc: actor.text("type") != "character",
            level,
            proficiency,
            legacy,
            in_formula: Cell::new(false),
        }
    }

    fn has_feat(&self, flag: &str) -> bool {
        let value = self.actor.at("flags.dnd5e").get(flag);
        *value == Json::Bool(true) || value.as_number().is_some_and(|number| number != 0.0)
    }

    /// What `@path` means in this creature's formulas.
    pub fn data(&self, path: &str) -> Option<String> {
        let number = match path.split('.').collect::<Vec<_>>()[..] {
            ["name"] => return Some(self.actor.text("name").into()),
            ["scale", owner, scale, ref part @ ..] => return self.scale(owner, scale, part.first().copied()),
            ["prof"] | ["attributes", "prof"] => self.proficiency,
            ["details", "level"] => self.level,
            ["abilities", ability, "mod"] => self.modifier(ability),
            ["abilities", ability, "dc"] => self.difficulty(ability),
            ["abilities", ability, "attack"] => self.modifier(ability) + self.proficiency,
            ["attributes", "spell", "dc"] | ["attributes", "spelldc"] => self.difficulty(self.spell_ability()?),
            ["attributes", "spell", "mod"] | ["attributes", "spellmod"] => self.modifier(self.spell_ability()?),
            ["attributes", "spell", "attack"] => self.modifier(self.spell_ability()?) + self.proficiency,
            ["abilities", ability, "save"] | ["abilities", ability, "save", "value"] => self.save(ability),
            ["skills", skill, "total"] => self.skill(skill)?.0,
            ["attributes", "init", "total"] => self.initiative(),
            ["attributes", "ac", "armor"] => self.armor().0,
            ["attributes", "ac", "dex"] => self.armor().1,
            ["classes", class, "levels"] => self.class(class)?.number("system.levels")?,
            _ => self.system.number(path)?,
        };
        number.is_finite().then(|| number.to_string())
    }

    pub fn class(&self, identifier: &str) -> Option<&'a Json<'a>> {
        self.classes.iter().copied().find(|class| is_identified_as(class, identifier))
    }

    /// A value that grows with level, such as a rogue's sneak attack.
    fn scale(&self, owner: &str, identifier: &str, part: Option<&str>) -> Option<String> {
        let item = self
            .actor
            .list("items")
            .iter()
            .find(|it| !it.at("system.advancement").is_null() && is_identified_as(it, owner))?;
        let class = self.class(item.text("system.classIdentifier")).unwrap_or(item);
        let level = class.number("system.levels").unwrap_or(self.level);
        let is_named = |it: &&Json<'_>| {
            it.first_text(&["configuration.identifier"]).map_or(slug(it.text("title")), Into::into) == identifier
        };
        let steps = item.at("system.advancement").values().find(is_named)?.at("configuration.scale").entries();
        let reached = steps.iter().filter_map(|(from, step)| Some((from.parse::<u32>().ok()?, step)));
        let (_, step) = reached.filter(|(from, _)| f64::from(*from) <= level).max_by_key(|(from, _)| *from)?;
        let count = step.number("number").map(|count| count.to_string()).unwrap_or_default();
        Some(match (step.number("faces"), part) {
            (Some(faces), None) => format!("{count}d{faces}"),
            (Some(faces), Some("die" | "denom")) => format!("d{faces}"),
            (_, part) => step.number(part.unwrap_or("value"))?.to_string(),
        })
    }

    /// A stored number or formula. As in dnd5e, one that is empty or rolls dice adds nothing to a fixed number.
    pub fn value(&self, stored: &Json<'_>) -> f64 {
        if stored.as_text().trim().is_empty() || stored.as_number().is_some() {
            return stored.as_number().unwrap_or(0.0);
        }
        if self.in_formula.replace(true) {
            return f64::NAN;
        }
        let formula = formula::substitute(stored.as_text(), &|path| self.data(path));
        self.in_formula.set(false);
        match formula::evaluate(&formula) {
            Some(value) => value,
            None if formula::has_dice(&formula) => formula::split_constant(&formula).1,
            None => f64::NAN,
        }
    }

    pub fn bonus(&self, path: &str) -> f64 {
        self.value(self.system.at(path))
    }

    pub fn modifier(&self, ability: &str) -> f64 {
        self.system
            .get("abilities")
            .get(ability)
            .number("value")
            .map_or(f64::NAN, |score| ((score - 10.0) / 2.0).floor())
    }

    pub fn difficulty(&self, ability: &str) -> f64 {
        8.0 + self.modifier(ability) + self.proficiency + self.bonus("bonuses.spell.dc")
    }

    pub fn spell_ability(&self) -> Option<&'a str> {
        let by_class = || self.classes.iter().find_map(|class| class.first_text(&["system.spellcasting.ability"]));
        self.system.first_text(&["attributes.spellcasting"]).or_else(by_class)
    }

    pub fn save(&self, name: &str) -> f64 {
        let ability = self.system.get("abilities").get(name);
        let trained = if self.has_feat("diamondSoul") { 1.0 } else { ability.number("proficient").unwrap_or(0.0) };
        let bonuses = self.value(ability.at("bonuses.save")) + self.bonus("bonuses.abilities.save");
        self.modifier(name)
            + (trained * self.proficiency).floor()
            + bonuses
            + if name == "dex" { self.cover() } else { 0.0 }
    }

    /// Without a multiple of the proficiency bonus, some feats give half of it.
    fn check(&self, name: &str, trained: Option<f64>) -> f64 {
        let proficiency = match trained {
            None if self.legacy && self.has_feat("remarkableAthlete") && matches!(name, "str" | "dex" | "con") => {
                (self.proficiency / 2.0).ceil()
            }
            None if self.has_feat("jackOfAllTrades") => (self.proficiency / 2.0).floor(),
            _ => (trained.unwrap_or(0.0) * self.proficiency).floor(),
        };
        let own = self.value(self.system.get("abilities").get(name).at("bonuses.check"));
        self.modifier(name) + proficiency + own + self.bonus("bonuses.abilities.check")
    }

    /// A skill's bonus, and the modifier of its ability.
    pub fn skill(&self, key: &str) -> Option<(f64, f64)> {
        let skill = self.system.get("skills").get(key);
        let ability = skill.first_text(&["ability"])?;
        let bonuses = self.value(skill.at("bonuses.check")) + self.bonus("bonuses.abilities.skill");
        Some((self.check(ability, skill.number("value").filter(|it| *it > 0.0)) + bonuses, self.modifier(ability)))
    }

    pub fn passive_perception(&self) -> Option<f64> {
        let bonus = self.skill("prc").map_or(self.modifier("wis"), |(bonus, _)| bonus);
        let advantages =
            f64::from(self.has_feat("observantFeat")) + self.bonus("skills.prc.roll.mode").clamp(-1.0, 1.0);
        Some(10.0 + bonus + self.bonus("skills.prc.bonuses.passive") + 5.0 * advantages).filter(|it| it.is_finite())
    }

    pub fn initiative(&self) -> f64 {
        let is_alert = f64::from(self.has_feat("initiativeAlert"));
        let ability = self.system.first_text(&["attributes.init.ability"]).unwrap_or("dex");
        let check =
            if self.legacy { self.check(ability, None) + 5.0 * is_alert } else { self.check(ability, Some(is_alert)) };
        check + self.bonus("attributes.init.bonus")
    }

    pub fn initiative_formula(&self) -> Option<String> {
        let is_immune = |status: &str| self.system.lists("traits.ci.value", status);
        let has = |status: &str| !is_immune(status) && statuses(self.actor).any(|it| it == status);
        let exhaustion = if is_immune("exhaustion") { 0.0 } else { self.bonus("attributes.exhaustion") };
        let bonus = self.initiative() - if self.legacy { 0.0 } else { 2.0 * exhaustion };
        let mode = self.bonus("attributes.init.roll.mode");
        let is_quick = !self.legacy && (self.has_feat("remarkableAthlete") || has("invisible"));
        let is_slow = if self.legacy { exhaustion > 0.0 } else { has("incapacitated") || has("surprised") };
        let die = match (
            mode > 0.0 || is_quick || self.has_feat("initiativeAdv"),
            mode < 0.0 || is_slow || has("poisoned"),
        ) {
            (true, false) => "2d20kh",
            (false, true) => "2d20kl",
            _ => "1d20",
        };
        bonus.is_finite().then(|| format!("{die} + {bonus}"))
    }

    pub fn hit_points(&self) -> Gauge {
        let hp = self.system.at("attributes.hp");
        let max = hp.number("max").unwrap_or_else(|| {
            let levels = self.classes.iter().map(|class| self.class_hit_points(class)).reduce(|a, b| a + b);
            levels.unwrap_or(f64::NAN)
                + self.value(hp.at("bonuses.level")) * self.level
                + self.value(hp.at("bonuses.overall"))
        });
        let is_exhausted =
            self.bonus("attributes.exhaustion") >= 4.0 && !self.system.lists("traits.ci.value", "exhaustion");
        let max = (if self.legacy && is_exhausted { max / 2.0 } else { max }).floor() + self.value(hp.get("tempmax"));
        let value = hp.number("value").map(|value| value.min(max));
        Gauge { value: Amount(value), max: Amount::of(max), ..Gauge::stored(hp) }
    }

    fn class_hit_points(&self, class: &Json<'_>) -> f64 {
        let die = class.first_text(&["system.hd.denomination", "system.hitDice"]).unwrap_or_default();
        let die = die.trim_start_matches('d').parse().unwrap_or(f64::NAN);
        let Some(rolls) = class.at("system.advancement").values().find(|it| it.text("type") == "HitPoints") else {
            return f64::NAN;
        };
        let gain = |roll: &Json<'_>| match roll.as_text() {
            "max" => die,
            "avg" => die / 2.0 + 1.0,
            _ => roll.as_number().unwrap_or(f64::NAN),
        };
        rolls.get("value").values().map(|roll| (gain(roll) + self.modifier("con")).clamp(1.0, f64::MAX)).sum()
    }

    fn worn(&self, kinds: &[&str]) -> Option<&'a Json<'a>> {
        let equipped = self
            .actor
            .list("items")
            .iter()
            .filter(|it| it.text("type") == "equipment" && it.is_true("system.equipped"));
        equipped.into_iter().find(|item| kinds.contains(&item.text("system.type.value")))
    }

    /// An item's enchantment bonus, when it is in effect.
    pub fn magic(&self, item: &Json<'_>, path: &str) -> f64 {
        if item.lists("system.properties", "mgc") && is_attuned_if_needed(item) {
            self.value(item.at(path))
        } else {
            0.0
        }
    }

    fn protection(&self, item: &Json<'_>, default: f64) -> f64 {
        item.number("system.armor.value").unwrap_or(default) + self.magic(item, "system.armor.magicalBonus")
    }

    /// The armour's base, and what Dexterity adds in it.
    fn armor(&self) -> (f64, f64) {
        let dexterity = self.modifier("dex");
        match self.worn(&["light", "medium", "heavy", "natural"]) {
            None => (10.0, dexterity),
            Some(armor) if armor.text("system.type.value") == "heavy" => (self.protection(armor, 10.0), 0.0),
            Some(armor) => (
                self.protection(armor, 10.0),
                dexterity.clamp(f64::MIN, armor.number("system.armor.dex").unwrap_or(f64::MAX)),
            ),
        }
    }

    fn cover(&self) -> f64 {
        let cover = |status| [("coverHalf", 2.0), ("coverThreeQuarters", 5.0)].into_iter().find(|it| it.0 == status);
        statuses(self.actor).filter_map(cover).map(|(_, bonus)| bonus).fold(self.bonus("attributes.ac.cover"), f64::max)
    }

    pub fn armor_class(&self) -> f64 {
        let ac = self.system.at("attributes.ac");
        let flat = ac.number("flat").unwrap_or(f64::NAN);
        let unarmored = |other| 10.0 + self.modifier("dex") + self.modifier(other);
        let base = match ac.text("calc") {
            "natural" => flat,
            "default" => self.armor().0 + self.armor().1,
            "mage" | "draconic" => 13.0 + self.modifier("dex"),
            "unarmoredMonk" => unarmored("wis"),
            "unarmoredBarb" => unarmored("con"),
            "unarmoredBard" => unarmored("cha"),
            "custom" if !ac.text("formula").is_empty() => self.value(ac.get("formula")),
            "flat" | "" => return ac.first_number(&["flat", "value"]).unwrap_or(f64::NAN),
            // A calculation that a module added.
            _ => f64::NAN,
        };
        let shield = self.worn(&["shield"]).map_or(0.0, |shield| self.protection(shield, 0.0));
        let total = base + shield + self.value(ac.get("bonus")) + self.cover();
        let least = self.value(ac.get("min"));
        if total < least { least } else { total }
    }
}

fn slug(name: &str) -> String {
    name.to_lowercase()
        .split(|it: char| !it.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

fn is_identified_as(item: &Json<'_>, identifier: &str) -> bool {
    item.first_text(&["system.identifier"])
        .map_or_else(|| slug(item.text("name")) == identifier, |own| own == identifier)
}
