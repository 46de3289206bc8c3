//! Foundry's dice grammar. A roll comes out both as an answer and in the form that a chat message stores.

mod letters;
mod modifier;
mod parse;
mod roll;
#[cfg(test)]
mod tests;

use gamewarden_op::{Error, Result};
pub use roll::{Dice, Roll};

/// What `@path` stands for.
pub type Data<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn roll(formula: &str, data: Data<'_>, random: &mut fastrand::Rng) -> Result<Roll> {
    roll::roll(&parse::parse(&letters::read(formula, data)?)?, random)
}

/// Seeded from the operating system's entropy, by way of the standard library's hash keys.
pub fn random() -> fastrand::Rng {
    use std::hash::BuildHasher;
    fastrand::Rng::with_seed(std::hash::RandomState::new().hash_one(()))
}

/// `position` counts characters from 1.
fn refusal(position: usize, what: impl std::fmt::Display) -> Error {
    Error::invalid(format!("At position {position} of the formula, {what}."))
}
