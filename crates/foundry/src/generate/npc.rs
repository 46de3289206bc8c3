use gamewarden_op::{Amount, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::{pick, random, stock, word, words};
use crate::{
    search::Hit,
    sheet::{self, System},
    view::View,
    world::{Kind, Uuid},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Npc {
    pub name: String,
    pub race: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<String>,
    level: u8,
    pub look: String,
    pub motive: &'static str,
    pub secret: &'static str,
    /// A compendium's id, or that our own tables were used.
    source: String,
    pub stat_block: StatBlock,
}

#[derive(Serialize, JsonSchema)]
pub struct StatBlock {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uuid: Option<String>,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cr: Option<Amount>,
    hp: Amount,
    ac: Amount,
    attacks: Vec<String>,
}

pub fn generate(view: &View<'_>, seed: &str, level: u8, race: Option<&str>, class: Option<&str>) -> Result<Npc> {
    let race = race.unwrap_or(word(&mut random(seed, "race"), words::PEOPLES));
    let lower = race.to_lowercase();
    let is_theirs = |people: &&(&str, _, _, _)| lower.contains(people.0) || lower.contains(&people.0.replace('f', "v"));
    let (_, starts, ends, families) = *words::NAMES.iter().rfind(is_theirs).unwrap_or(&words::NAMES[0]);
    let random = &mut random(seed, "person");
    let name = format!("{}{} {}", word(random, starts), word(random, ends), word(random, families));
    let look = format!(
        "{}, with {}; {}",
        word(random, words::BUILDS),
        word(random, words::FEATURES),
        word(random, words::MANNERS)
    );
    let (motive, secret) = (word(random, words::MOTIVES), word(random, words::SECRETS));
    let (source, stat_block) = match fitting(view, seed, level, &lower, class)? {
        Some(uuid) => (uuid.pack.clone().unwrap_or_default(), from_pack(view, &uuid)?),
        None => ("Gamewarden's own table, as no compendium has a fitting stat block".into(), rough(level)),
    };
    Ok(Npc { name, race: race.into(), class: class.map(Into::into), level, look, motive, secret, source, stat_block })
}

/// One of the people whose challenge is nearest to what that level amounts to, and whose trade suits the class.
fn fitting(view: &View<'_>, seed: &str, level: u8, race: &str, class: Option<&str>) -> Result<Option<Uuid>> {
    let is_pf2e = view.about().system == System::Pf2e;
    let goal = if is_pf2e { f32::from(level) } else { f32::from(level) * 0.55 - 0.3 };
    let is_a_person = |hit: &Hit<'_>| {
        let kinds = hit.facets().creature_type.to_lowercase();
        let is_of_any_people =
            kinds == "humanoid" || kinds.contains("(any") || is_pf2e && kinds.split(", ").any(|it| it == "human");
        let is_of_theirs = kinds.contains("humanoid") && kinds.split(['(', ')', ',']).any(|it| it.trim() == race)
            || hit.name().eq_ignore_ascii_case(race);
        hit.facets().challenge.is_some() && (is_of_any_people || is_of_theirs)
    };
    let class = class.map(str::to_lowercase);
    let trades = class.iter().flat_map(|class| {
        words::CLASSES
            .iter()
            .filter(|(known, _)| class.contains(known))
            .flat_map(|(_, it)| it.split('|'))
            .chain([class.as_str()])
    });
    let misfit = |hit: &Hit<'_>| {
        let (name, challenge) = (hit.name().to_lowercase(), hit.facets().challenge.unwrap_or_default());
        let is_other_trade = class.is_some() && !trades.clone().any(|trade| name.contains(trade));
        ((challenge.max(0.0) + 1.0) / (goal + 1.0)).ln().abs() + 0.9 * f32::from(is_other_trade)
    };
    let people = stock(view, Kind::Actor, is_a_person)?;
    let least = people.iter().map(misfit).fold(f32::MAX, f32::min);
    let near: Vec<_> = people.iter().filter(|hit| misfit(hit) <= (least + 0.15).min(1.4)).collect();
    Ok(pick(&mut random(seed, "stat block"), &near).map(|hit| hit.uuid()))
}

fn from_pack(view: &View<'_>, uuid: &Uuid) -> Result<StatBlock> {
    let sheet = view.find_creature(&uuid.to_string())?.sheet;
    let attacks = sheet.lines.iter().filter(|line| line.section == sheet::Section::Attacks && line.to_hit.is_some());
    let attacks = attacks.map(|it| {
        format!(
            "{} {}, {}",
            it.name,
            it.to_hit.as_deref().unwrap_or_default(),
            it.damage.as_deref().unwrap_or("no damage")
        )
    });
    let block = &sheet.block;
    Ok(StatBlock {
        uuid: Some(uuid.to_string()),
        name: block.name.clone(),
        cr: block.challenge_rating.or(block.level),
        hp: block.hp.max,
        ac: block.ac,
        attacks: attacks.collect(),
    })
}

fn rough(level: u8) -> StatBlock {
    let attack = format!("Weapon +{}, {}d6 + {}", 3 + level / 3, 1 + level / 4, 1 + level / 5);
    let (hp, ac) = (Amount::of(f64::from(level) * 7.0 + 3.0), Amount::of(f64::from(12 + level / 4)));
    StatBlock { uuid: None, name: "Rough numbers for a d20 game".into(), cr: None, hp, ac, attacks: vec![attack] }
}
