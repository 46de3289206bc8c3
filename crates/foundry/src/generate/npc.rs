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
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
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
    let found = fitting(view, seed, level, &lower, class)?;
    let note = found.as_ref().and_then(|(_, note)| *note);
    let (source, stat_block) = match found {
        Some((uuid, _)) => (uuid.pack.clone().unwrap_or_default(), from_pack(view, &uuid)?),
        None => ("Gamewarden's own table, as no compendium has a fitting stat block".into(), rough(level)),
    };
    Ok(Npc {
        name,
        race: race.into(),
        class: class.map(Into::into),
        level,
        look,
        motive,
        secret,
        source,
        stat_block,
        note,
    })
}

/// One of the people whose challenge is nearest to what that level amounts to, and whose trade suits the class. With it
/// comes what does not fit.
fn fitting(
    view: &View<'_>,
    seed: &str,
    level: u8,
    race: &str,
    class: Option<&str>,
) -> Result<Option<(Uuid, Option<&'static str>)>> {
    let is_pf2e = view.about().system == System::Pf2e;
    let goal = if is_pf2e { f32::from(level) } else { f32::from(level) * 0.55 - 0.3 };
    // Some monsters are stored as plain humanoids too.
    let has_a_trade = |hit: &Hit<'_>| {
        words::CLASSES.iter().flat_map(|(_, it)| it.split('|')).any(|trade| hit.name().to_lowercase().contains(trade))
    };
    let is_a_person = |hit: &Hit<'_>| {
        let kinds = hit.facets().creature_type.to_lowercase();
        let is_of_any_people = kinds == "humanoid" && has_a_trade(hit)
            || kinds.contains("(any")
            || is_pf2e && kinds.split(", ").any(|it| it == "human");
        let is_of_theirs = kinds.contains("humanoid") && kinds.split(['(', ')', ',']).any(|it| it.trim() == race)
            || hit.name().eq_ignore_ascii_case(race);
        hit.facets().challenge.is_some() && (is_of_any_people || is_of_theirs)
    };
    let class = class.map(str::to_lowercase);
    let known = class.as_ref().map(|class| {
        words::CLASSES.iter().find(|(known, _)| class.contains(known)).map_or("commoner|noble", |(_, it)| it)
    });
    let trades = known.into_iter().flat_map(|it| it.split('|')).chain(class.as_deref());
    let is_other_trade =
        |hit: &Hit<'_>| class.is_some() && !trades.clone().any(|trade| hit.name().to_lowercase().contains(trade));
    let gap = |hit: &Hit<'_>| ((hit.facets().challenge.unwrap_or_default().max(0.0) + 1.0) / (goal + 1.0)).ln().abs();
    let misfit = |hit: &Hit<'_>| gap(hit) + 1.45 * f32::from(is_other_trade(hit));
    let people = stock(view, Kind::Actor, is_a_person)?;
    let least = people.iter().map(misfit).fold(f32::MAX, f32::min);
    let near: Vec<_> = people.iter().filter(|hit| misfit(hit) <= least + 0.15 && gap(hit) < 1.5).collect();
    let note = |hit: &Hit<'_>| match is_other_trade(hit) {
        true => Some("No stat block of that class is near that level, so only the challenge fits."),
        false => {
            (gap(hit) > 0.5).then_some("This is the nearest stat block, but its challenge is far from that level.")
        }
    };
    Ok(pick(&mut random(seed, "stat block"), &near).map(|hit| (hit.uuid(), note(hit))))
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
