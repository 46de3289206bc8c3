//! Requests that wait for a person, and what that person has granted. They live in memory, and end with the hub.

mod desk;
mod queue;
mod ticket;
mod waiting;

use std::time::Duration;

pub(crate) use desk::Attention;
pub use desk::{Desk, Grant, Pending, Watcher};
pub(crate) use queue::{Admission, Queue};
pub(crate) use ticket::{Status, Ticket};

/// How long a request waits for its answer, and then how long the answer waits for its call.
pub const LIFETIME: Duration = Duration::from_secs(10 * 60);
pub const SESSION: Duration = Duration::from_secs(4 * 60 * 60);
pub const MOST_REQUESTS: usize = 32;
/// So that one caller cannot crowd out the others.
pub const MOST_REQUESTS_PER_CALLER: usize = 8;
