//! Pathfinder 2e. A monster stores its final numbers; a character's come from rules that run in the browser.

use gamewarden_op::{Amount, Json};

use super::{
    Block, Gauge, Line, Section, Words,
    block::{Ability, join},
    generic,
    stored::size_name,
};

pub fn fill(block: &mut Block, actor: &Json<'_>, words: &Words<'_>) -> Vec<Line> {
    let system = actor.get("system");
    let is_character = actor.text("type") == "character";
    let origins =
        actor.list("items").iter().filter(|item| matches!(item.text("type"), "ancestry" | "heritage" | "class"));
    let kind = [system.text("traits.rarity"), size_name(system.text("traits.size.value"))]
        .into_iter()
        .filter(|it| *it != "common");
    block.summary = join(kind.chain(texts(system, "traits.value")).chain(origins.map(|it| it.text("name"))))
        .unwrap_or_default()
        .into();
    block.level = system.number("details.level.value").map(Amount::of);
    block.hp = Gauge::stored(system.at("attributes.hp"));
    block.ac = Amount(system.number("attributes.ac.value"));
    let other_speeds = system.list("attributes.speed.otherSpeeds").iter().map(|it| valued(it, "type"));
    let land_speed = system.number("attributes.speed.value").map(|feet| format!("{feet}"));
    block.speed =
        join(land_speed.into_iter().chain(other_speeds)).map(|speeds| format!("{speeds} ft")).unwrap_or_default();

    for (name, ability) in system.get("abilities").entries() {
        block.abilities.push(name, Ability { value: None, r#mod: Amount(ability.number("mod")) });
    }
    for (name, save) in system.get("saves").entries() {
        save.number("value").inspect(|bonus| block.saves.push(name, Amount::of(*bonus)));
    }
    system
        .first_number(&["perception.mod", "attributes.perception.value"])
        .inspect(|it| block.skills.push("perception", Amount::of(*it)));
    for (name, skill) in system.get("skills").entries() {
        skill.number("base").inspect(|bonus| block.skills.push(name, Amount::of(*bonus)));
    }
    block.traits.push_list("senses", system.list("perception.senses").iter().map(|sense| sense.text("type")));
    block.traits.push_list("languages", texts(system, "details.languages.value"));
    for key in ["immunities", "resistances", "weaknesses"] {
        block.traits.push_list(key, system.get("attributes").list(key).iter().map(|it| valued(it, "type")));
    }
    for (name, resource) in system.get("resources").entries().iter().filter(|(_, it)| it.number("value").is_some()) {
        block.resources.push(name, Gauge::stored(resource));
    }
    block.notes.push(match (is_character, system.first_text(&["attributes.adjustment"])) {
        (true, _) => {
            "pf2e derives a character's AC, maximum HP and modifiers in the browser, so they are unknown here.".into()
        }
        (_, Some(adjustment)) => format!("Stored values: the {adjustment} adjustment and conditions are not applied."),
        _ => "Stored values: conditions and effects are not applied.".into(),
    });

    let mut lines = Vec::new();
    let mut casting = Vec::new();
    for item in actor.list("items") {
        match item.text("type") {
            "ancestry" | "heritage" | "class" => {}
            "condition" => {
                let slug = item.first_text(&["system.slug", "name"]).unwrap_or_default();
                let listed = block.conditions.iter_mut().find(|condition| *condition == slug);
                listed
                    .zip(item.number("system.value.value"))
                    .into_iter()
                    .for_each(|(it, value)| *it += &format!(" {value}"));
            }
            "effect" => block.effects.push(item.text("name").into()),
            "lore" => {
                _ = item.number("system.mod.value").inspect(|it| block.skills.push(item.text("name"), Amount::of(*it)))
            }
            "spellcastingEntry" => casting.push(match item.number("system.spelldc.dc").filter(|dc| *dc > 0.0) {
                Some(dc) => format!("{} DC {dc}", item.text("name")),
                None => item.text("name").into(),
            }),
            _ => lines.push(line(item, is_character, words)),
        }
    }
    block.spellcasting = casting.join(", ");
    lines
}

fn line(item: &Json<'_>, is_character: bool, words: &Words<'_>) -> Line {
    let system = item.get("system");
    match item.text("type") {
        "melee" => {
            let damage =
                system.get("damageRolls").values().map(|it| format!("{} {}", it.text("damage"), it.text("damageType")));
            Line {
                to_hit: Some(Amount(system.number("bonus.value")).signed().to_string().into()),
                damage: Some(damage.collect::<Vec<_>>().join(" + ").into()),
                status: join(texts(system, "traits.value").chain(texts(system, "attackEffects.value"))),
                ..Line::new(Section::Attacks, item)
            }
        }
        "spell" => {
            let rank = system.first_number(&["location.heightenedLevel", "level.value"]);
            let rank = if system.lists("traits.value", "cantrip") { Some(0.0) } else { rank };
            Line { level: rank.map(|rank| rank as u8), ..Line::new(Section::Spells, item) }
        }
        "action" | "feat" | "background" | "deity" => {
            let cost = match (system.text("actionType.value"), system.number("actions.value")) {
                ("action", Some(actions)) => format!("{actions}-action"),
                ("passive", _) => String::new(),
                (other, _) => other.into(),
            };
            let text = (!is_character).then(|| words.plain(system.text("description.value"), &|_| None));
            Line { status: join([cost]), text: join(text).map(Into::into), ..Line::new(Section::Features, item) }
        }
        _ => generic::possession(item),
    }
}

fn texts<'j>(json: &'j Json<'_>, path: &str) -> impl Iterator<Item = &'j str> {
    json.list(path).iter().map(Json::as_text)
}

fn valued(json: &Json<'_>, name: &str) -> String {
    json.number("value").map_or_else(|| json.text(name).into(), |value| format!("{} {value}", json.text(name)))
}
