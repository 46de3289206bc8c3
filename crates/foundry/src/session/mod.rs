//! Keeps one live copy of a world for each distinct login, and lends views of it to callers.

mod driver;
mod events;
mod feed;
mod follower;
mod indexer;
mod pen;
mod pool;
mod state;
mod table;

pub use pen::Pen;
pub use pool::Sessions;
pub use state::Connection;
pub use table::Table;
