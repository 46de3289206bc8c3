//! What the search tools share: running a query, and the rows that its hits become.

use gamewarden_op::{Amount, Budget, Context, Result, Window};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Table,
    search::{self, Filter, Hit, Query},
    view::{Scope, View},
    world::Kind,
};

pub struct Search<'a> {
    pub query: &'a str,
    /// Each group is ranked as one list.
    pub groups: &'a [&'a [Scope]],
    pub window: Window,
}

pub struct Found<'v, 'w> {
    pub view: &'v View<'w>,
    pub query: Query,
    /// For each group, how many hits it has, and the best of them up to the window's end.
    pub groups: Vec<(usize, Vec<Hit<'w>>)>,
    window: Window,
    is_complete: bool,
    /// When nothing matched, the values that its filters could have had.
    alternatives: Vec<String>,
}

/// How a search went, apart from its rows.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Search<'_> {
    pub async fn run<'f, T>(
        &self,
        cx: &Context,
        filter: impl Fn(&View<'_>) -> Result<Filter<'f>>,
        answer: impl Fn(&Found<'_, '_>) -> T,
    ) -> Result<T> {
        Table::read_when(cx, |view| {
            let (mut query, filter) = (Query::new(self.query)?, filter(view)?);
            let is_complete = self.groups.iter().all(|scopes| view.has_indexed(scopes));
            let can_answer_early =
                !cx.patient && view.is_gm() && !query.is_empty() && self.window.start == 0 && !filter.needs_facets();
            if !is_complete && !can_answer_early {
                return Ok(None);
            }
            let run = |query: &Query| {
                self.groups.iter().map(|scopes| view.search(scopes, query, &filter)).collect::<Vec<_>>()
            };
            let mut hits = run(&query);
            match (hits.iter().all(Vec::is_empty), is_complete) {
                (true, false) => return Ok(None),
                (false, false) => cx.mark_incomplete(
                    "Text is still being indexed, so this has names only. Ask again in a moment for all matches and details.",
                ),
                (true, true) => {
                    query.forgiving = true;
                    hits = run(&query);
                }
                (false, true) => {}
            }
            let mut alternatives = Vec::new();
            if hits.iter().all(Vec::is_empty) && (filter.subtype.is_some() || filter.needs_facets()) {
                let all = view.search(self.groups[0], &Query::new("")?, &Filter::default());
                alternatives = filter.alternatives(all.iter().map(|hit| (hit.subtype(), hit.facets())));
            }
            let groups = hits.into_iter().map(|hits| (hits.len(), search::best(hits, self.window.end()))).collect();
            Ok(Some(answer(&Found { view, query, groups, window: self.window, is_complete, alternatives })))
        })
        .await
    }
}

impl<'w> Found<'_, 'w> {
    pub fn rows<R: Row>(&self, group: usize, budget: &mut Budget) -> Vec<R> {
        self.window.rows(&self.groups[group].1, budget, |hit| R::new(self, hit))
    }

    /// `shown` is the number of rows, when there is one list to page through.
    pub fn tally(&self, shown: Option<usize>) -> Tally {
        let total = self.groups.iter().map(|(total, _)| total).sum();
        // The order changes once text is indexed, so an early answer has no next page.
        let next_cursor = shown.filter(|_| self.is_complete).and_then(|shown| self.window.next_cursor(shown, total));
        Tally::new(total, &self.query, &self.alternatives, next_cursor)
    }
}

impl Tally {
    pub fn new(total: usize, query: &Query, alternatives: &[String], next_cursor: Option<String>) -> Self {
        let note = match total {
            0 if !alternatives.is_empty() => Some(format!("Nothing matches. {}", alternatives.join(" "))),
            0 => Some("Nothing matches. Every word and filter must match: try fewer.".into()),
            _ if query.forgiving => Some("Nothing matches as spelled. These are close.".into()),
            _ => None,
        };
        Self { total, note, next_cursor }
    }
}

pub trait Row: Serialize {
    fn new<'w>(found: &Found<'_, 'w>, hit: &Hit<'w>) -> Self;
}

pub fn text(value: &str) -> Option<String> {
    (!value.is_empty()).then(|| value.into())
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActorRow {
    id: String,
    name: String,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cr: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

impl Row for ActorRow {
    fn new<'w>(found: &Found<'_, 'w>, hit: &Hit<'w>) -> Self {
        let amount = |number: Option<f32>| number.map(|number| Amount::of(number.into()));
        Self {
            id: found.view.source_of(hit).id().into(),
            name: hit.name().into(),
            r#type: hit.subtype().into(),
            cr: amount(hit.facets().challenge),
            level: amount(hit.facets().level),
            snippet: hit.snippet(&found.query),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ItemRow {
    id: String,
    name: String,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    rarity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

impl Row for ItemRow {
    fn new<'w>(found: &Found<'_, 'w>, hit: &Hit<'w>) -> Self {
        let source = found.view.source_of(hit);
        let token_item = hit.child_id().and_then(|ids| ids.split_once('.'));
        let (actor, actor_id) = match token_item {
            Some((token, _)) => (hit.facets().holder.clone(), format!("{}.Token.{token}", source.uuid())),
            None if hit.child_id().is_some() => (source.name(), source.id().into()),
            None => Default::default(),
        };
        Self {
            id: token_item.map(|(_, item)| item).or(hit.child_id()).unwrap_or(source.id()).into(),
            name: hit.name().into(),
            r#type: hit.subtype().into(),
            rarity: text(&hit.facets().rarity),
            actor: text(&actor),
            actor_id: text(&actor_id),
            snippet: hit.snippet(&found.query),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JournalRow {
    id: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

impl Row for JournalRow {
    fn new<'w>(found: &Found<'_, 'w>, hit: &Hit<'w>) -> Self {
        let journal = found.view.source_of(hit);
        Self {
            id: journal.id().into(),
            name: journal.name().into(),
            page: hit.child_id().map(|_| hit.name().into()),
            page_id: hit.child_id().map(Into::into),
            snippet: hit.snippet(&found.query),
        }
    }
}

/// Anything else: get_document takes its UUID.
#[derive(Serialize, JsonSchema)]
pub struct DocumentRow {
    uuid: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

impl Row for DocumentRow {
    fn new<'w>(found: &Found<'_, 'w>, hit: &Hit<'w>) -> Self {
        let source = found.view.source_of(hit);
        Self {
            uuid: source.uuid(),
            name: hit.name().into(),
            time: (source.kind() == Kind::Message).then(|| super::utc(source.timestamp())),
            snippet: hit.snippet(&found.query),
        }
    }
}
