//! What a book prints above a spell's text, and Foundry keeps in fields.

use gamewarden_op::Json;

use super::join;

/// In dnd5e's form or pf2e's. None for any other item.
pub fn facts(item: &Json<'_>) -> Option<String> {
    let system = (item.text("type") == "spell").then_some(item.get("system"))?;
    let word = |path: &str| match system.at(path) {
        Json::Number(number) => number.to_string(),
        other => other.as_text().to_owned(),
    };
    let phrase = |paths: &[&str]| {
        let words = paths.iter().map(|path| word(path)).filter(|it| !it.is_empty());
        words
            .map(|it| WORDS.iter().find(|(short, _)| *short == it).map_or(it, |(_, long)| (*long).into()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let area = if word("target.template.type").is_empty() {
        phrase(&["area.value", "area.type"])
    } else {
        phrase(&["target.template.size", "target.template.units", "target.template.type"])
    };
    let facts = [
        ("Level", phrase(&["level", "level.value", "school"])),
        ("Casting time", phrase(&["activation.value", "activation.type", "time.value", "activation.condition"])),
        ("Range", phrase(&["range.value", "range.units"])),
        ("Area", area),
        ("Duration", phrase(&["duration.value", "duration.units"])),
        (
            "Properties",
            join(
                system
                    .list("properties")
                    .iter()
                    .chain(system.list("traits.value"))
                    .map(Json::as_text)
                    .filter(|it| *it != "mgc"),
            )
            .unwrap_or_default()
            .into(),
        ),
        ("Materials", word("materials.value")),
    ];
    Some(
        facts
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| format!("{label}: {value}"))
            .collect::<Vec<_>>()
            .join(" · "),
    )
}

const WORDS: [(&str, &str); 14] = [
    ("abj", "abjuration"),
    ("con", "conjuration"),
    ("div", "divination"),
    ("enc", "enchantment"),
    ("evo", "evocation"),
    ("ill", "illusion"),
    ("nec", "necromancy"),
    ("trs", "transmutation"),
    ("bonus", "bonus action"),
    ("inst", "instantaneous"),
    ("perm", "permanent"),
    ("spec", "special"),
    ("disp", "until dispelled"),
    ("dstr", "until dispelled or triggered"),
];
