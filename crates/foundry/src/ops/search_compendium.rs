use gamewarden_op::{Amount, Budget, Context, Error, Operation, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    default_limit, given,
    hits::{self, Tally},
};
use crate::{
    Table,
    search::{self, Filter, Hit, Query, parse_challenge},
    view::{Shelved, View},
    world::{Kind, Pack},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words to find, in any order. Pass * to list what the filters allow, or with no filter the compendiums.
    query: String,
    /// All that are given must hold.
    filters: Option<Filters>,
    /// The most results to return.
    #[serde(default = "default_limit::<20>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Filters {
    /// Such as dnd5e.spells.
    compendium_id: Option<String>,
    /// Actor, Item, JournalEntry, RollTable and so on.
    pack_type: Option<String>,
    /// Such as spell, weapon or npc.
    item_type: Option<String>,
    /// 0 for cantrips.
    spell_level: Option<u8>,
    /// Part of a book's or package's name, or a year of rules.
    source: Option<String>,
    /// 5, 1/4, 2-5 or 10+.
    challenge_rating: Option<String>,
    creature_type: Option<String>,
    rarity: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    results: Vec<Row>,
    #[serde(flatten)]
    tally: Tally,
}

#[derive(Default, Serialize, JsonSchema)]
struct Row {
    /// Of a document, or the id of a compendium.
    uuid: String,
    name: String,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cr: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rarity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

pub struct SearchCompendium;

impl Operation for SearchCompendium {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "search_compendium",
        title: "Search the compendiums",
        description: "Find monsters, spells, items, tables and rule pages in the installed compendiums, by name or text. get_document and \
            get_actor_details read a result by its UUID.",
        command: "compendium",
        positional: Some("query"),
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let (window, filters) = (Window::new(given(&input.cursor), input.limit)?, input.filters.unwrap_or_default());
        Table::read(cx, |view| search(view, Query::new(&input.query)?, &filters, window)).await
    }
}

fn search(view: &View<'_>, mut query: Query, filters: &Filters, window: Window) -> Result<Output> {
    let budget = &mut Budget::new(Budget::TOOL);
    if view.packs().next().is_none() {
        return Ok(Output {
            results: Vec::new(),
            tally: Tally { note: Some("This user has no compendium to search.".into()), ..Tally::default() },
        });
    }
    if query.is_empty() && *filters == Filters::default() {
        let row = |pack: &Pack| Row {
            uuid: pack.id.clone(),
            name: pack.label().into(),
            r#type: pack.manifest.text("type").into(),
            ..Row::default()
        };
        let (results, total) = (window.rows(view.packs(), budget, row), view.packs().count());
        return Ok(Output { tally: Tally::new(total, &query, &[], window.next_cursor(results.len(), total)), results });
    }
    let source = given(&filters.source).map(str::to_lowercase);
    let filter = Filter {
        subtype: given(&filters.item_type),
        rarity: given(&filters.rarity),
        creature_type: given(&filters.creature_type),
        challenge: given(&filters.challenge_rating).map(parse_challenge).transpose()?,
        spell_level: filters.spell_level.map(Into::into),
        source: source.as_deref(),
        folders: None,
    };
    let shelves = view.shelves(packs(view, filters, &filter)?.into_iter())?;
    let run = |query: &Query| -> Vec<Hit<'_>> {
        let of = |it: &Shelved<'_>| Filter {
            source: filter.source.filter(|source| !is_from(it.pack, source)),
            ..filter.clone()
        };
        shelves.iter().flat_map(|it| it.search(query, &of(it))).collect()
    };
    let mut hits = run(&query);
    if hits.is_empty() {
        query.forgiving = true;
        hits = run(&query);
    }
    let (total, mut alternatives) = (hits.len(), Vec::new());
    if total == 0 && (filter.subtype.is_some() || filter.needs_facets()) {
        let everything = Query::new("")?;
        let all: Vec<_> = shelves.iter().flat_map(|it| it.search(&everything, &Filter::default())).collect();
        alternatives = filter.alternatives(all.iter().map(|hit| (hit.subtype(), hit.facets())));
    }
    let results = window.rows(search::best(hits, window.end()), budget, |hit| row(&hit, &query));
    Ok(Output { tally: Tally::new(total, &query, &alternatives, window.next_cursor(results.len(), total)), results })
}

/// Only those that can hold a match, so that the others are not loaded.
fn packs<'w>(view: &View<'w>, filters: &Filters, filter: &Filter<'_>) -> Result<Vec<&'w Pack>> {
    let named = given(&filters.compendium_id).map(|id| view.find_pack(id)).transpose()?;
    let kind = given(&filters.pack_type).map(|name| {
        let error =
            || Error::invalid(format!("{} is not a type of compendium that can be searched.", text::quote(name)));
        let known = Kind::of_type(name).or(Kind::of_key(&name.to_lowercase()));
        known.ok_or_else(|| error().hint("Give Actor, Item, JournalEntry, RollTable, Scene, Macro, Playlist or Cards."))
    });
    let kinds = [
        kind.transpose()?,
        (filter.challenge.is_some() || filter.creature_type.is_some()).then_some(Kind::Actor),
        filter.spell_level.map(|_| Kind::Item),
    ];
    let suits = |pack: &&Pack| {
        named.is_none_or(|it| it.id == pack.id) && kinds.iter().flatten().all(|kind| pack.kind == Some(*kind))
    };
    Ok(view.packs().filter(suits).collect())
}

/// dnd5e leaves a document's book empty when its pack says which it is.
fn is_from(pack: &Pack, source: &str) -> bool {
    let edition = pack
        .edition()
        .map(|year| format!("{year} SRD {}", if year == 2014 { "5.1" } else { "5.2" }))
        .unwrap_or_default();
    [&pack.id, pack.label(), pack.manifest.text("flags.dnd5e.sourceBook"), &edition]
        .iter()
        .any(|it| it.to_lowercase().contains(source))
}

fn row(hit: &Hit<'_>, query: &Query) -> Row {
    let (uuid, facets, amount) = (hit.uuid(), hit.facets(), |number: f32| Amount::of(number.into()));
    let general = if uuid.steps.is_empty() { uuid.kind.map_or("", Kind::noun) } else { "page" };
    Row {
        uuid: uuid.to_string(),
        name: hit.name().into(),
        r#type: hits::text(hit.subtype()).unwrap_or(general.into()),
        cr: facets.challenge.map(amount),
        level: facets.level.map(amount),
        rarity: hits::text(&facets.rarity),
        snippet: hit.snippet(query),
    }
}
