//! Changes to a world: what is sent, and what Foundry leaves to us to check.

pub mod attributes;
mod edit;
pub mod input;

pub use edit::Edit;
