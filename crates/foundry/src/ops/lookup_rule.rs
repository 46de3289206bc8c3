use gamewarden_op::{Budget, Context, Error, Operation, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{default_limit, given, is_false};
use crate::{Table, view::View};

const FIRST_BYTES: usize = 4_500;
const LATER_BYTES: usize = 1_200;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A plain question, or the name of a rule, condition or spell.
    query: String,
    /// dnd5e's rules of that year. Left out: the world's setting.
    edition: Option<Edition>,
    /// The game system, which can only be the world's.
    system: Option<String>,
    /// The most sections to return.
    #[serde(default = "default_limit::<3>")]
    #[schemars(range(min = 1, max = 10))]
    limit: usize,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
enum Edition {
    #[serde(rename = "2014")]
    Legacy = 2014,
    #[serde(rename = "2024")]
    Modern = 2024,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// House rules first, and then the best match.
    sections: Vec<Section>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Section {
    title: String,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    edition: Option<u16>,
    uuid: String,
    text: String,
    /// get_document has the rest.
    #[serde(skip_serializing_if = "is_false")]
    cut: bool,
}

pub struct LookupRule;

impl Operation for LookupRule {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "lookup_rule",
        title: "Look up a rule",
        description: "The sections of this world's journals and its system's books that answer a question about rules, conditions or \
            spells, each with its source. House rules come first.",
        command: "rule",
        positional: Some("query"),
        ..crate::LIST
    };

    const TEXT: Option<fn(&Output) -> String> = Some(|it| {
        let section = |it: &Section| {
            let edition = it.edition.map(|year| format!(", {year} rules")).unwrap_or_default();
            let cut = if it.cut { "\n\n(Cut: get_document has the rest.)" } else { "" };
            format!(
                "# {}\n{}{edition} ({})\n\n{}{cut}",
                text::one_line(&it.title),
                text::one_line(&it.source),
                it.uuid,
                it.text
            )
        };
        it.note.iter().cloned().chain(it.sections.iter().map(section)).collect::<Vec<_>>().join("\n\n")
    });

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        Table::read(cx, |view| {
            let edition = edition(view, &input)?;
            let (mut budget, mut sections) = (Budget::new(Budget::TOOL), Vec::new());
            let rulings = view.rulings(&input.query, edition, input.limit)?;
            let lacking = rulings
                .first()
                .filter(|_| rulings.iter().all(|it| !it.lacks.is_empty()))
                .map(|it| text::quote(&it.lacks.join(", ")));
            for ruling in rulings {
                let is_first_of_a_book = sections.iter().all(|it: &Section| !it.uuid.starts_with("Compendium."));
                let room =
                    if is_first_of_a_book { FIRST_BYTES } else { LATER_BYTES }.min(budget.left().saturating_sub(400));
                let piece = text::piece(&ruling.markdown, room);
                let (text, cut) = (piece.trim_end().into(), piece.len() < ruling.markdown.len());
                let section = Section {
                    title: ruling.title,
                    source: ruling.source,
                    edition: ruling.edition,
                    uuid: ruling.uuid.to_string(),
                    text,
                    cut,
                };
                sections.extend(budget.spend(&section).then_some(section));
            }
            let other = sections.iter().filter_map(|it| it.edition).find(|year| Some(*year) != edition);
            let note = match (sections.is_empty(), other.zip(edition)) {
                (true, _) => Some(
                    "No rule in this world's journals or compendiums matches. Try the book's own words for it.".into(),
                ),
                (_, Some((other, edition))) => {
                    Some(format!("This Foundry has no {edition} book for some of these, so they are from {other}."))
                }
                _ => None,
            };
            let weak = lacking.map(|words| {
                format!("No rule matches all of that, and these may be about something else. The first lacks {words}.")
            });
            Ok(Output {
                sections,
                note: weak.into_iter().chain(note).reduce(|first, second| format!("{first} {second}")),
            })
        })
        .await
    }
}

/// `system` may name an edition too, as in "D&D 5e 2014".
fn edition(view: &View<'_>, input: &Input) -> Result<Option<u16>> {
    let (about, named) = (
        view.about(),
        given(&input.system).unwrap_or_default().to_lowercase().replace(|it: char| !it.is_alphanumeric(), ""),
    );
    let signs: &[&str] = match about.system_id.as_str() {
        "dnd5e" => &["dnd", "dd", "5e", "dungeons", "srd", "2014", "2024"],
        "pf2e" => &["pf2", "pathfinder"],
        _ => &[],
    };
    let own = about.system_id.replace(|it: char| !it.is_alphanumeric(), "");
    if !named.is_empty() && !named.contains(&own) && !signs.iter().any(|sign| named.starts_with(sign)) {
        return Err(Error::invalid(format!("This world plays {}, and has only that system's books.", about.system_id))
            .hint("Leave `system` out."));
    }
    let in_name = [2014, 2024].into_iter().find(|year: &u16| named.contains(&year.to_string()));
    Ok(about.system.edition().map(|own| input.edition.map(|it| it as u16).or(in_name).unwrap_or(own)))
}
