//! `policy.toml`: what it says, and what follows from that for a call.

mod decide;
mod edit;
mod explain;
mod file;
mod parse;
mod providers;

use std::{collections::BTreeMap, sync::Arc};

pub use decide::Verdict;
pub use edit::Edit;
pub use explain::{Explanation, Overview};
pub use file::PolicyFile;
use gamewarden_op::{AllowList, Error};
use serde::{Deserialize, Serialize};

use crate::providers::Roster;

const MODE: &str = "mode";
const MAX_RESULTS: &str = "max_results";
const CALLS_PER_MINUTE: &str = "calls_per_minute";

/// From the strictest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Deny,
    Ask,
    Allow,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The file as it was read.
    pub text: String,
    /// The file's first mistake. The rules are then whatever could still be read.
    pub fault: Option<Error>,
    pub switches: Switches,
    /// What a person has said to each provider is part of what may run.
    pub providers: Arc<Roster>,
    /// While the file has a mistake, the last version that had none. Both must then allow a read.
    last_good: Option<Box<Policy>>,
    capabilities: BTreeMap<String, Rule>,
    tools: BTreeMap<String, Rule>,
}

impl Policy {
    pub fn has_same_rules(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (&self.text, &self.fault) == (&other.text, &other.fault)
    }

    pub fn elicits(&self) -> bool {
        self.switches.elicitation && self.fault.is_none()
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Switches {
    pub actions: bool,
    pub r#unsafe: bool,
    /// An MCP client may put a request for approval to its own user.
    pub elicitation: bool,
}

/// Each switch, and the section that holds it.
const SWITCHES: [(&str, &str); 3] = [("actions", "switches"), ("unsafe", "switches"), ("elicitation", "approvals")];

#[derive(Clone, Debug, Default)]
struct Rule {
    /// As its header is written: `[tool.get_users]`.
    title: String,
    line: usize,
    mode: Option<Mode>,
    lists: Vec<Arc<AllowList>>,
    max_results: Option<usize>,
    calls_per_minute: Option<usize>,
    /// What it sets, in clean spelling, to show.
    settings: serde_json::Map<String, serde_json::Value>,
}

/// Names and keys are read in any letter case, and with stray spaces.
fn clean(word: &str) -> String {
    word.trim().to_lowercase()
}
