//! An actor as a stat block. dnd5e's derived values are computed; other systems show what they store.

mod block;
mod dnd5e;
pub mod formula;
mod generic;
mod pf2e;
mod rules;
mod spell;
mod stored;
mod text;

use std::sync::Arc;

pub use block::{Block, Gauge, Line, Pairs, Section, join};
pub use dnd5e::damage;
use gamewarden_op::{Budget, Json, Result};
pub use generic::hp_path;
pub use rules::{Blow, Rules, numbers_of};
pub use spell::facts as spell_facts;
pub use stored::{descriptions, facets, statuses};
pub use text::write_text;

use crate::{
    markup::{self, Enricher},
    texts::Texts,
    world::{Doc, Pack, Uuid},
};

const BIOGRAPHY_BYTES: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum System {
    /// `legacy` is the 2014 rules.
    Dnd5e {
        legacy: bool,
    },
    Pf2e,
    #[default]
    Other,
}

impl System {
    /// The one world setting that sheets depend on.
    pub const EDITION_SETTING: &str = "dnd5e.rulesVersion";

    /// The year of dnd5e's rules.
    pub fn edition(self) -> Option<u16> {
        if let Self::Dnd5e { legacy } = self { Some(if legacy { 2014 } else { 2024 }) } else { None }
    }

    pub fn of(id: &str, edition: &str) -> Self {
        match id {
            "dnd5e" => Self::Dnd5e { legacy: edition == "legacy" },
            "pf2e" => Self::Pf2e,
            _ => Self::Other,
        }
    }
}

pub struct Sheet {
    pub block: Arc<Block>,
    /// One for each item, by section.
    pub lines: Vec<Arc<Line>>,
    /// Whether all of it fits one answer, with its items' text.
    pub fits: bool,
}

impl Sheet {
    /// The game master's sheet of this version of an actor, built once.
    pub fn cached(actor: &Doc, system: System, packs: &[Pack]) -> Result<Arc<Self>> {
        if let Some(sheet) = actor.sheet.get() {
            return Ok(sheet.clone());
        }
        let sheet = Arc::new(Self::of_actor(actor, system, packs)?);
        Ok(actor.sheet.get_or_init(|| sheet).clone())
    }

    /// Does that ahead of time for all actors, many of whom have the same features.
    pub fn cache_all(actors: &[Arc<Doc>], system: System, packs: &[Pack]) {
        let mut texts = Texts::default();
        for actor in actors.iter().filter(|actor| actor.sheet.get().is_none()) {
            let Ok(mut sheet) = Self::of_actor(actor, system, packs) else { continue };
            for text in sheet.lines.iter_mut().filter_map(|line| Arc::make_mut(line).text.as_mut()) {
                texts.share(text);
            }
            _ = actor.sheet.set(Arc::new(sheet));
        }
    }

    fn of_actor(actor: &Doc, system: System, packs: &[Pack]) -> Result<Self> {
        Ok(Self::build(system, actor.source().json()?, None, &Vec::from_iter(packs)))
    }

    /// Numbers come from the whole actor, as on a player's sheet in Foundry; names and text from `shown`.
    pub fn build<'a>(system: System, mut actor: Json<'a>, mut shown: Option<Json<'a>>, packs: &[&Pack]) -> Self {
        let mut notes = Vec::new();
        if let System::Dnd5e { .. } = system {
            notes = dnd5e::prepare(&mut actor);
            // A note may name an effect that the reader does not know of.
            shown.iter_mut().for_each(|shown| notes = dnd5e::prepare(shown));
        }
        let shown = shown.as_ref().unwrap_or(&actor);
        let words = Words { packs };
        let mut block = Block { notes, ..identify(shown, &words) };
        let mut lines = match system {
            System::Dnd5e { legacy } if dnd5e::is_creature(&actor) => {
                dnd5e::fill(&mut block, &actor, shown, legacy, &words)
            }
            System::Pf2e => pf2e::fill(&mut block, shown, &words),
            _ => generic::fill(&mut block, shown),
        };
        lines.sort_by_key(|line| (line.section, line.level));
        let fits = Budget::new(Budget::TOOL).spend(&(&block, &lines));
        Self { block: Arc::new(block), lines: lines.into_iter().map(Arc::new).collect(), fits }
    }

    /// Hit points and resources alone, which bound what may be written. It reads no item's text.
    pub fn numbers(system: System, mut actor: Json<'_>) -> Self {
        let mut block = Block::default();
        match system {
            System::Dnd5e { legacy } if dnd5e::is_creature(&actor) => {
                dnd5e::prepare(&mut actor);
                dnd5e::fill_gauges(&mut block, &actor, legacy);
            }
            _ => _ = generic::fill(&mut block, &actor),
        }
        Self { block: Arc::new(block), lines: Vec::new(), fits: true }
    }

    /// All that limited permission shows.
    pub fn outline(shown: &Json<'_>) -> Self {
        let notes = vec!["This user has limited permission, which shows no statistics.".into()];
        Self {
            block: Arc::new(Block { notes, ..identify(shown, &Words { packs: &[] }) }),
            lines: Vec::new(),
            fits: true,
        }
    }
}

/// Calls `read` with the wording of the inline commands in an item's text, which take their numbers
/// from the item and from the actor who has it.
pub fn with_commands<T>(
    system: System,
    item: &Json<'_>,
    owner: Option<&Json<'_>>,
    read: impl FnOnce(&dyn Fn(&Enricher<'_>) -> Option<String>) -> T,
) -> T {
    match system {
        System::Dnd5e { legacy } if item.at("system.activities").is_object() => {
            let mut owner = owner.cloned().unwrap_or_default();
            dnd5e::prepare(&mut owner);
            let creature = dnd5e::Creature::new(&owner, legacy);
            read(&|enricher| dnd5e::Item { creature: &creature, shown: &owner, item }.resolve(enricher))
        }
        _ => read(&|_| None),
    }
}

fn identify(actor: &Json<'_>, words: &Words<'_>) -> Block {
    let biography =
        descriptions(actor).into_iter().map(|html| words.plain(html, &|_| None)).find(|text| !text.is_empty());
    let mut conditions: Vec<String> = statuses(actor).map(Into::into).collect();
    conditions.sort_unstable();
    conditions.dedup();
    let is_condition = |effect: &&Json<'_>| !effect.list("statuses").is_empty() || effect.is_true("disabled");
    Block {
        id: actor.text("_id").into(),
        name: actor.text("name").into(),
        r#type: actor.text("type").into(),
        conditions,
        effects: actor.list("effects").iter().filter(|it| !is_condition(it)).map(|it| it.text("name").into()).collect(),
        biography: biography.map(|text| gamewarden_op::text::clip(&text, BIOGRAPHY_BYTES).into()).unwrap_or_default(),
        ..Block::default()
    }
}

/// Makes an item's description one line of text.
///
/// A sheet outlives changes to other documents, so it names only links into packs.
struct Words<'a> {
    packs: &'a [&'a Pack],
}

impl Words<'_> {
    fn plain(&self, html: &str, resolve: &dyn Fn(&Enricher<'_>) -> Option<String>) -> String {
        markup::plain_with(html, &mut |enricher| match (enricher.label, enricher.target()) {
            (None, Some(target)) => {
                Some(self.name_in_pack(&target).or(enricher.written_name()).unwrap_or(&target).into())
            }
            (None, None) if enricher.name == "Localize" => Some(format!("(Foundry's text {})", enricher.body)),
            _ => resolve(enricher),
        })
    }

    fn name_in_pack(&self, target: &str) -> Option<&str> {
        let uuid = Uuid::parse(target).filter(|uuid| uuid.steps.is_empty())?;
        self.packs.iter().find(|pack| Some(&pack.id) == uuid.pack.as_ref())?.name_of(&uuid.id)
    }
}
