//! Finds the section of a rule book that answers a question.
//!
//! Unlike a search, not every word need match: words are stemmed, and weighed by how rare they are.

mod book;
mod ranking;
mod terms;

pub use book::{Book, Section};
pub use ranking::{Match, Volume, rank};

/// The types of item that are rules.
pub const ITEM_TYPES: [&str; 3] = ["spell", "condition", "action"];

/// Whether a journal, folder or pack says by its name that it holds rules.
pub fn sounds_like_rules(name: &str) -> bool {
    let is_sign = |word: &str| {
        ["rule", "ruling", "homebrew", "handbook", "variant"]
            .iter()
            .any(|sign| word.starts_with(sign) || word.ends_with("rules"))
    };
    name.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(is_sign)
}
