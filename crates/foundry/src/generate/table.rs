//! Rolls on a table as Foundry does, but marks nothing as drawn.

use fastrand::Rng;
use gamewarden_op::{Error, Json, Result, text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    dice,
    view::{Prose, View},
    world::{Kind, Uuid},
};

/// Foundry's own limit on tables within tables.
const DEEPEST: usize = 5;
const MOST_RESULTS: usize = 200;
const MOST_REROLLS: usize = 1_000;

#[derive(Serialize, JsonSchema)]
pub struct Drawn {
    /// Each table on the way, with what was rolled on it.
    rolls: String,
    /// The document that the result stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    uuid: Option<String>,
    text: String,
}

pub struct Roller<'v, 'w> {
    view: &'v View<'w>,
    prose: Prose<'v, 'w>,
    random: Rng,
    /// The results that this call has used up, in tables without replacement.
    spent: foldhash::HashSet<String>,
    pub drawn: Vec<Drawn>,
}

impl<'v, 'w> Roller<'v, 'w> {
    pub fn new(view: &'v View<'w>, random: Rng) -> Self {
        Self { view, prose: Prose::new(view), random, spent: Default::default(), drawn: Vec::new() }
    }

    pub fn roll(&mut self, uuid: &Uuid, table: &Json<'_>, trail: &[String]) -> Result<()> {
        let name = text::quote(table.text("name"));
        if trail.len() > DEEPEST || self.drawn.len() >= MOST_RESULTS {
            return Err(Error::failed(format!(
                "{name} leads over {DEEPEST} tables deep, or to over {MOST_RESULTS} results."
            ))
            .hint("Roll fewer times, and check that no table leads back to itself."));
        }
        let key = |result: &Json<'_>| format!("{uuid}.{}", result.text("_id"));
        let left: Vec<_> =
            table.list("results").iter().filter(|it| !it.is_true("drawn") && !self.spent.contains(&key(it))).collect();
        let bound = |result: &Json<'_>, side: usize| {
            result.list("range").get(side).and_then(Json::as_number).unwrap_or(f64::NAN)
        };
        let highest = table.list("results").iter().map(|it| bound(it, 1)).fold(1.0, f64::max);
        let formula = table.first_text(&["formula"]).map_or(format!("1d{highest}"), Into::into);
        for _ in 0..if left.is_empty() { 0 } else { MOST_REROLLS } {
            let rolled = dice::roll(&formula, &|_| None, &mut self.random);
            let total = rolled
                .map_err(|error| {
                    Error::failed(format!("The formula of {name} cannot be rolled. {}", error.message))
                        .hint("Repair it in Foundry.")
                })?
                .total;
            let hits: Vec<_> = left.iter().filter(|it| (bound(it, 0)..=bound(it, 1)).contains(&total)).collect();
            let trail = [trail, &[format!("{} {total}", table.text("name"))]].concat();
            self.spent.extend(hits.iter().filter(|_| table.is_false("replacement")).map(|it| key(it)));
            hits.iter().try_for_each(|result| self.follow(uuid, result, &trail))?;
            if !hits.is_empty() {
                return Ok(());
            }
        }
        Err(Error::failed(format!("{name} has no result left that its formula can reach."))
            .hint("Roll fewer times, or reset the table in Foundry."))
    }

    fn follow(&mut self, table: &Uuid, result: &Json<'_>, trail: &[String]) -> Result<()> {
        // Until Foundry 13 a result named a collection or pack, and an id.
        let (collection, id) = (result.text("documentCollection"), result.text("documentId"));
        let old_form = format!("{}{collection}.{id}", if collection.contains('.') { "Compendium." } else { "" });
        let is_text = result.text("type") == "text" || result.number("type") == Some(0.0);
        let target = Uuid::parse(result.first_text(&["documentUuid"]).unwrap_or(&old_form)).filter(|_| !is_text);
        let in_pack = |target: &Uuid| self.view.find_pack(target.pack.as_ref()?).ok()?.kind;
        if let Some(target) = target.as_ref().filter(|it| it.kind.or_else(|| in_pack(it)) == Some(Kind::Table))
            && let Ok(inner) = self.view.document(target)
            && !inner.json.get("results").is_null()
        {
            return self.roll(&inner.uuid, &inner.json, trail);
        }
        let words = ["name", "description", "text"].map(|key| self.prose.plain(result.text(key), table));
        let mut words: Vec<_> = words.into_iter().filter(|it| !it.is_empty()).collect();
        words.dedup();
        let target = target.map(|target| (self.prose.name(&target), target));
        match &target {
            Some((None, _)) => words.push("(it leads to a document that is not available)".into()),
            Some((Some(name), _)) if words.is_empty() => words.push(name.clone()),
            _ => {}
        }
        let uuid = target.and_then(|(name, target)| name.map(|_| target.to_string()));
        self.drawn.push(Drawn { rolls: trail.join(" > "), uuid, text: text::clip(&words.join(" "), 1_500).into() });
        Ok(())
    }
}
