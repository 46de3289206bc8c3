use gamewarden_op::{Budget, Context, Error, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    default_limit, given,
    hits::{ActorRow, DocumentRow, Found, ItemRow, JournalRow, Row, Search, Tally},
};
use crate::{
    search::Filter,
    sheet::Pairs,
    view::Scope::{self, Both, Children, Documents},
    world::Kind,
};

const COLLECTIONS: [(&str, &[Scope]); 7] = [
    ("actors", &[Documents(Kind::Actor)]),
    ("items", &[Documents(Kind::Item), Children(Kind::Actor), Children(Kind::Scene)]),
    ("journals", &[Both(Kind::Journal)]),
    ("scenes", &[Documents(Kind::Scene)]),
    ("tables", &[Documents(Kind::Table)]),
    ("chat", &[Documents(Kind::Message)]),
    ("other", &[Documents(Kind::Macro), Documents(Kind::Playlist), Documents(Kind::Cards)]),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words to find, in any order.
    query: String,
    /// The most results for each collection.
    #[serde(default = "default_limit::<5>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// Search only this collection, which can then be paged.
    #[schemars(extend("enum" = COLLECTIONS.map(|(name, _)| name)))]
    collection: Option<String>,
    /// The last answer's nextCursor. Needs a collection.
    cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    actors: Vec<ActorRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<ItemRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    journals: Vec<JournalRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scenes: Vec<DocumentRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tables: Vec<DocumentRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chat: Vec<DocumentRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other: Vec<DocumentRow>,
    #[serde(flatten)]
    tally: Tally,
    /// How many further matches each collection has.
    #[serde(skip_serializing_if = "Pairs::is_empty")]
    more: Pairs<usize>,
}

pub struct SearchWorld;

impl Operation for SearchWorld {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "search_world",
        title: "Search the world",
        description: "Search the names and text of everything: actors, items (carried ones too), journal pages, scenes, \
            roll tables and chat. Exact names come first; word starts, accents and small typos are forgiven.",
        command: "search",
        positional: Some("query"),
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let window = Window::new(given(&input.cursor), input.limit)?;
        if window.start > 0 && input.collection.is_none() {
            return Err(Error::invalid("`cursor` pages through one collection.").hint("Pass `collection` too."));
        }
        let chosen = COLLECTIONS.iter().filter(|(name, _)| input.collection.as_ref().is_none_or(|only| only == name));
        let (names, groups): (Vec<_>, Vec<_>) = chosen.copied().unzip();
        let search = Search { query: &input.query, groups: &groups, window };
        search.run(cx, |_| Ok(Filter::default()), |found| answer(found, &names, window, cx.limits.max_results)).await
    }
}

/// `most` is the policy's bound on results, which holds for all collections together.
fn answer(found: &Found<'_, '_>, names: &[&str], window: Window, most: Option<usize>) -> Output {
    fn fill<R: Row>(
        rows: &mut Vec<R>,
        found: &Found<'_, '_>,
        (group, most): (usize, usize),
        budget: &mut Budget,
    ) -> usize {
        *rows = found.rows(group, budget);
        rows.truncate(most);
        rows.len()
    }

    let mut out = Output::default();
    let (mut left, mut rows_left, mut shown) = (Budget::TOOL, most.unwrap_or(usize::MAX), 0);
    for (group, name) in names.iter().enumerate() {
        // Each collection with matches gets an equal share of what the ones before it left.
        let sharers = found.groups[group..].iter().filter(|(total, _)| *total > 0).count().max(1);
        let share = left / sharers;
        let (part, budget) = ((group, rows_left.div_ceil(sharers)), &mut Budget::new(share));
        shown = match *name {
            "actors" => fill(&mut out.actors, found, part, budget),
            "items" => fill(&mut out.items, found, part, budget),
            "journals" => fill(&mut out.journals, found, part, budget),
            "scenes" => fill(&mut out.scenes, found, part, budget),
            "tables" => fill(&mut out.tables, found, part, budget),
            "chat" => fill(&mut out.chat, found, part, budget),
            _ => fill(&mut out.other, found, part, budget),
        };
        left -= share - budget.left();
        rows_left -= shown;
        let more = found.groups[group].0.saturating_sub(window.start + shown);
        if more > 0 {
            out.more.push(name, more);
        }
    }
    Output { tally: found.tally((names.len() == 1).then_some(shown)), ..out }
}
