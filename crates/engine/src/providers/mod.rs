//! Tools from other programs: what they offer, what a person has consented to, and the calls to them.

mod capability;
mod consent;
mod invoke;
mod ops;
mod record;
mod registration;
mod roster;
pub(crate) mod schema;
mod session;
mod tool;
mod view;

use std::{collections::HashMap, sync::Arc};

pub(crate) use capability::READ;
pub use capability::{CAPABILITIES, Capability};
pub use consent::{Ruling, Verb};
pub(crate) use invoke::bounded;
pub(crate) use ops::CALL_PROVIDER_TOOL;
pub use ops::{TOOLSET, toolset};
use parking_lot::Mutex;
pub use record::{Loan, Record, Standing};
pub(crate) use registration::is_provider_name;
pub use roster::Roster;
pub(crate) use roster::Shelf;
use session::Line;
pub use session::Session;
use tokio::{sync::watch, time::Instant};
pub use tool::Provided;
pub use view::Card;

/// The providers that are connected now.
pub struct Providers {
    lines: watch::Sender<Vec<Arc<Line>>>,
    /// Held while a record is read, changed and stored. It counts each provider's recent changes.
    editing: Mutex<HashMap<String, session::Meter>>,
    started: Instant,
}

impl Default for Providers {
    fn default() -> Self {
        Self { lines: watch::Sender::default(), editing: Mutex::default(), started: Instant::now() }
    }
}

impl Providers {
    pub fn connected(&self) -> usize {
        self.lines.borrow().len()
    }

    fn lines_of(&self, provider: &str) -> Vec<Arc<Line>> {
        self.lines.borrow().iter().filter(|it| it.provider == provider).cloned().collect()
    }

    fn is_running(&self, provider: &str) -> bool {
        self.lines.borrow().iter().any(|it| it.provider == provider)
    }
}
