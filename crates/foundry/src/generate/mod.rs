//! People, treasure and table results. The same seed and the same books give the same answer.

pub mod loot;
pub mod npc;
pub mod table;
mod words;

use fastrand::Rng;
use gamewarden_op::{Error, Result};

use crate::{
    search::{Filter, Hit, Query},
    view::View,
    world::Kind,
};

/// The seed that was given or else a new one, which the answer names.
pub fn seed(given: Option<&str>) -> String {
    given.map_or_else(|| crate::dice::random().u32(100_000..1_000_000).to_string(), Into::into)
}

/// What is written must be what the caller, and the person who approves, have seen.
pub fn require_seed(given: Option<&str>) -> Result<()> {
    given.map(drop).ok_or_else(|| {
        Error::invalid("Writing needs a `seed`.").hint("Generate first, and repeat the call with that answer's seed.")
    })
}

/// Each purpose has its own numbers, so that the choice of a stat block does not change a name.
pub fn random(seed: &str, purpose: &str) -> Rng {
    let mut mixer = Rng::with_seed(
        u64::from(crc32c::crc32c(seed.as_bytes())) << 32 | u64::from(crc32c::crc32c(purpose.as_bytes())),
    );
    mixer.fork()
}

/// The same on every platform, which a range of `usize` is not.
fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> Option<&'a T> {
    choices.get(random.u32(..(choices.len() as u32).max(1)) as usize)
}

fn word(random: &mut Rng, words: &'static str) -> &'static str {
    pick(random, &words.split('|').collect::<Vec<_>>()).map_or("", |word| word.trim())
}

/// One of each name in the packs of a kind, by name. Of two editions, the world's is taken.
fn stock<'w>(view: &View<'w>, kind: Kind, is_wanted: impl Fn(&Hit<'w>) -> bool) -> Result<Vec<Hit<'w>>> {
    let shelves = view.shelves(view.packs_of(kind).into_iter());
    let (shelves, everything) =
        (if view.is_waiting() { shelves? } else { shelves.unwrap_or_default() }, Query::new("")?);
    let mut stock: Vec<_> =
        shelves.iter().flat_map(|it| it.search(&everything, &Filter::default())).filter(is_wanted).collect();
    stock.sort_by_key(|hit| hit.name());
    stock.dedup_by_key(|hit| hit.name());
    Ok(stock)
}
