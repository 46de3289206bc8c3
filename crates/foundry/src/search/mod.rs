//! Full-text search: an inverted index for each collection, changed in step with its documents.

mod entry;
mod filter;
mod index;
mod query;
mod snippet;
pub mod words;

pub use entry::{Entry, Facets, ignores};
pub use filter::{Filter, parse_challenge};
pub use index::Index;
pub use query::{Hit, Query, best};
