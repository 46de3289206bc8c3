//! Keeps one live copy of a world for each distinct login, and lends views of it to callers.

mod cache;
mod driver;
pub mod events;
mod feed;
mod follower;
mod indexer;
mod library;
mod local;
mod pen;
mod pool;
mod state;
mod table;

pub use pen::Pen;
pub use pool::Sessions;
pub use state::Connection;
pub use table::Table;
