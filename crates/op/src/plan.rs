//! What a call resolves to, and the lists that policy holds it against.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Effect, Error, Result, Spec, text};

/// A kind of thing that a policy can list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Actors,
    Scenes,
    PluginNames,
    ActionTypes,
    ActionIds,
    ClassJobs,
    Territories,
    Sheets,
    Callgates,
    Targets,
}

impl Dimension {
    /// Each with its key in `policy.toml`, in the enum's order.
    pub const ALL: [(Self, &str); 10] = [
        (Self::Actors, "actors"),
        (Self::Scenes, "scenes"),
        (Self::PluginNames, "plugin_names"),
        (Self::ActionTypes, "action_types"),
        (Self::ActionIds, "action_ids"),
        (Self::ClassJobs, "class_jobs"),
        (Self::Territories, "territories"),
        (Self::Sheets, "sheets"),
        (Self::Callgates, "callgates"),
        (Self::Targets, "targets"),
    ];

    pub fn key(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// One thing that a call reaches, as the game knows it and not as the caller named it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub dimension: Dimension,
    pub id: String,
    pub name: String,
}

impl Target {
    pub fn new(dimension: Dimension, id: impl ToString, name: impl ToString) -> Self {
        Self { dimension, id: id.to_string(), name: name.to_string() }
    }
}

/// What a call would do, worked out before it does anything.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub targets: Vec<Target>,
    /// The addresses of the things that it changes, where the targets do not already tell them apart.
    pub subjects: Vec<String>,
    /// Which of several games of its kind it acts in, where that is not the caller's own setting.
    pub place: Option<String>,
    /// For the person who is asked, a line for each change: `Goblin: HP 7 → 2`.
    pub preview: Vec<String>,
    /// What else this call amounts to. The policy for each holds as well as its own.
    pub needs: Vec<Spec>,
    /// Why it cannot be done. The caller hears that only if the policy would have let it.
    pub obstacle: Option<Error>,
    /// What was prepared changes nothing, so nobody is asked.
    pub is_dry_run: bool,
    /// It takes long. Called directly, it becomes a job of this name, and what was prepared only says so.
    pub job_name: Option<String>,
    /// How to take it back, in a form that only its game reads. It is on disk before the write runs.
    pub reversal: Option<String>,
    /// The activity entry that it takes back.
    pub undoes: Option<i64>,
}

/// An earlier write, as the log has it.
pub struct Past {
    pub id: i64,
    pub tool: String,
    pub reversal: String,
    /// If not, any part of it may or may not have happened.
    pub is_complete: bool,
}

impl Plan {
    pub fn needs_write(&self) -> bool {
        self.needs.iter().any(|spec| spec.effect == Effect::Write)
    }

    /// Whether an approval of one holds for the other.
    pub fn has_same_reach(&self, other: &Self) -> bool {
        fn identity(target: &Target) -> (Dimension, &str) {
            (target.dimension, &target.id)
        }
        self.subjects == other.subjects && self.targets.iter().map(identity).eq(other.targets.iter().map(identity))
    }
}

/// The ids and names that one rule allows in one dimension.
#[derive(Debug)]
pub struct AllowList {
    pub dimension: Dimension,
    /// How messages name the rule.
    rule: String,
    entries: HashSet<String>,
}

impl AllowList {
    pub fn new<'a>(dimension: Dimension, rule: String, entries: impl IntoIterator<Item = &'a str>) -> Self {
        Self { dimension, rule, entries: entries.into_iter().map(canonical).filter(|it| !it.is_empty()).collect() }
    }

    pub fn is_everything(&self) -> bool {
        self.entries.contains("*")
    }

    pub fn denial(&self, why: &str) -> Error {
        let key = self.dimension.key();
        Error::denied(format!("The policy limits this call to certain {key}, and {why}."))
            .hint(format!("A person can change `{key}` under {} in policy.toml.", self.rule))
    }

    fn admits(&self, id: &str, name: &str) -> bool {
        [id, name].into_iter().any(|spelling| self.entries.contains(&canonical(spelling)))
    }
}

/// Letter case and stray spaces do not matter, nor whether a number is written in hexadecimal.
fn canonical(entry: &str) -> String {
    let entry = entry.trim().to_lowercase();
    let number = entry.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    number.map_or(entry, |number| number.to_string())
}

/// The bounds that policy sets on one call.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub lists: Vec<Arc<AllowList>>,
    pub max_results: Option<usize>,
}

impl Limits {
    pub fn restricts(&self, dimension: Dimension) -> bool {
        self.lists.iter().any(|list| list.dimension == dimension)
    }

    pub fn admits(&self, dimension: Dimension, id: &str, name: &str) -> bool {
        self.lists.iter().all(|list| list.dimension != dimension || list.admits(id, name))
    }

    pub fn permit(&self, Target { dimension, id, name }: &Target) -> Result<()> {
        match self.lists.iter().find(|list| list.dimension == *dimension && !list.admits(id, name)) {
            Some(list) => {
                Err(list.denial(&format!("{} ({}) is not among them", text::quote(name), text::clip(id, 80))))
            }
            None => Ok(()),
        }
    }
}
