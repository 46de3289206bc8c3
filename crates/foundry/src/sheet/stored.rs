//! Where systems store the few things that every sheet and search needs.

use gamewarden_op::Json;

use crate::search::Facets;

/// The prose of an actor, item, page or table, as HTML. Systems differ only in where they keep it.
pub fn descriptions<'j>(json: &'j Json<'_>) -> Vec<&'j str> {
    const PATHS: [&str; 25] = [
        "text.content",
        "image.caption",
        "description",
        "system.description",
        "system.description.value",
        "system.description.gm",
        "system.description.full",
        "system.description.subclass",
        "system.description.additionalHitPoints",
        "system.description.additionalTraits",
        "system.description.additionalEquipment",
        "system.details.biography",
        "system.details.biography.value",
        "system.details.biography.public",
        "system.details.biography.backstory",
        "system.details.biography.appearance",
        "system.details.appearance",
        "system.details.description",
        "system.details.blurb",
        "system.details.publicNotes",
        "system.details.privateNotes",
        "system.biography",
        "system.biography.value",
        "system.notes",
        "system.notes.value",
    ];
    let mut texts: Vec<_> = PATHS.iter().map(|path| json.text(path)).filter(|text| !text.is_empty()).collect();
    if texts.is_empty() {
        texts.extend(json.first_text(&["text.markdown"]));
    }
    texts
}

pub fn facets(json: &Json<'_>) -> Facets {
    let system = json.get("system");
    let is_npc = json.text("type") == "npc";
    // pf2e rates a monster by its level, and names its kind among its traits.
    let pf2e_level = system.number("details.level.value");
    let traits = || pf2e_level.and_then(|_| super::block::join(system.list("traits.value").iter().map(Json::as_text)));
    let classes = json.list("items").iter().filter(|item| item.text("type") == "class");
    let class_levels = classes.filter_map(|class| class.number("system.levels")).reduce(|a, b| a + b);
    Facets {
        holder: Default::default(),
        source: super::block::join(
            [
                "source.book",
                "source.custom",
                "source.rules",
                "source",
                "publication.title",
                "details.publication.title",
            ]
            .map(|path| system.text(path)),
        )
        .unwrap_or_default()
        .into(),
        subtype: json.text("type").into(),
        rarity: system.first_text(&["rarity", "traits.rarity"]).unwrap_or_default().into(),
        creature_type: creature_type(json).or_else(|| traits().map(Into::into)).unwrap_or_default().into(),
        challenge: system.number("details.cr").or(pf2e_level).filter(|_| is_npc).map(|it| it as f32),
        level: pf2e_level
            .or(class_levels)
            .or(system.first_number(&["level", "level.value"]))
            .filter(|_| !is_npc)
            .map(|it| it as f32),
    }
}

/// dnd5e's "humanoid (goblinoid)". A character's comes from its species.
pub(super) fn creature_type(actor: &Json<'_>) -> Option<String> {
    let species =
        actor.list("items").iter().find(|item| item.text("type") == "race").map(|race| race.at("system.type"));
    let kind = [actor.at("system.details.type")].into_iter().chain(species).find(|it| !it.text("value").is_empty())?;
    let name = if kind.text("value") == "custom" { kind.text("custom") } else { kind.text("value") };
    let swarm = kind.first_text(&["swarm"]).map(|_| "swarm");
    Some(match super::block::join(kind.first_text(&["subtype"]).into_iter().chain(swarm)) {
        Some(subtype) => format!("{name} ({subtype})"),
        None => name.into(),
    })
}

/// The ids of an actor's conditions: statuses of its effects, and pf2e's condition items.
pub fn statuses<'j>(actor: &'j Json<'_>) -> impl Iterator<Item = &'j str> {
    let effects = effects(actor).filter(|effect| is_in_force(effect));
    let items = actor.list("items").iter().filter(|item| item.text("type") == "condition");
    let slugs = items.filter_map(|item| item.first_text(&["system.slug", "name"]));
    effects.flat_map(|effect| effect.list("statuses")).map(Json::as_text).chain(slugs)
}

/// An actor's own effects, and those that its items pass on while they are worn and attuned.
pub(super) fn effects<'j, 'a>(actor: &'j Json<'a>) -> impl Iterator<Item = &'j Json<'a>> {
    let is_in_use = |item: &&Json<'_>| {
        let is_held =
            item.text("type") != "consumable" || matches!(item.text("system.type.value"), "rod" | "trinket" | "wand");
        !(item.list("effects").is_empty() || is_held && item.is_false("system.equipped")) && is_attuned_if_needed(item)
    };
    let offered = actor.list("items").iter().filter(is_in_use).flat_map(|item| item.list("effects"));
    actor.list("effects").iter().chain(offered.filter(|it| it.is_true("transfer") && it.text("type") != "enchantment"))
}

pub(super) fn is_attuned_if_needed(item: &Json<'_>) -> bool {
    item.is_true("system.attuned") || item.text("system.attunement") != "required"
}

pub(super) fn is_in_force(effect: &Json<'_>) -> bool {
    !effect.is_true("disabled") && !effect.is_true("duration.expired")
}

/// dnd5e and pf2e abbreviate alike.
pub(super) fn size_name(size: &str) -> &str {
    match size {
        "sm" => "small",
        "med" => "medium",
        "lg" => "large",
        "grg" => "gargantuan",
        other => other,
    }
}
