//! What is kept about one provider.

use gamewarden_op::{Error, provider::Registration};
use serde::{Deserialize, Serialize};

use crate::Scope;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub format: u32,
    pub name: String,
    pub key_digest: String,
    pub registration: Registration,
    pub decision: Option<Decision>,
    /// Why it is suspended.
    pub suspension: Option<String>,
    pub loan: Loan,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub is_enabled: bool,
    pub reviewed: Registration,
}

/// The way into games that a provider's jobs have: that of the person who enabled it, with no secret in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loan {
    pub scope: Scope,
    /// As [`crate::Caller::recipe`].
    pub recipe: String,
    /// For people to read.
    pub login: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Suspended,
    /// It was enabled, and now offers something else.
    AwaitingConsent,
    Enabled,
    KeptDisabled,
    Undecided,
}

impl Standing {
    pub fn needs_review(self) -> bool {
        matches!(self, Self::AwaitingConsent | Self::Undecided)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Suspended => "suspended",
            Self::AwaitingConsent => "waiting for consent to its changes",
            Self::Enabled => "enabled",
            Self::KeptDisabled => "kept disabled",
            Self::Undecided => "waiting for consent",
        }
    }
}

impl Record {
    /// How the log names it as a caller. A later provider of the same name is another caller.
    pub fn caller_name(&self) -> String {
        format!("Provider {} #{}", self.name, self.key_digest.get(..8).unwrap_or_default())
    }

    pub fn is_switched_on(&self) -> bool {
        self.decision.as_ref().is_some_and(|it| it.is_enabled)
    }

    pub fn standing(&self) -> Standing {
        match (&self.decision, self.changes().is_empty()) {
            _ if self.suspension.is_some() => Standing::Suspended,
            (Some(Decision { is_enabled: true, .. }), true) => Standing::Enabled,
            (Some(Decision { is_enabled: true, .. }), false) => Standing::AwaitingConsent,
            (Some(_), true) => Standing::KeptDisabled,
            _ => Standing::Undecided,
        }
    }

    /// What a person has not seen yet. Offering less is no change.
    pub fn changes(&self) -> Vec<String> {
        let Some(Decision { reviewed: before, .. }) = &self.decision else { return Vec::new() };
        let now = &self.registration;
        let mut changes = Vec::new();
        changes.extend((now.description != before.description).then(|| "Its description has changed.".into()));
        changes.extend((now.game != before.game).then(|| "It acts in another game.".into()));
        for tool in &now.tools {
            let Some(earlier) = before.tools.iter().find(|it| it.name == tool.name) else {
                changes.push(format!("{} is new.", tool.name));
                continue;
            };
            // Fewer capabilities are a change too: a tool with none but reading runs unasked.
            let parts = [
                ("description", tool.description != earlier.description),
                ("schema", tool.input_schema != earlier.input_schema),
                ("list of capabilities", tool.capabilities != earlier.capabilities),
            ];
            changes
                .extend(parts.iter().filter(|it| it.1).map(|(part, _)| format!("{} has another {part}.", tool.name)));
        }
        let added = now.uses.iter().filter(|tool| !before.uses.contains(tool));
        changes.extend(added.map(|tool| format!("Its jobs now use {tool}.")));
        changes
    }
}

pub fn not_enabled(provider: &str, standing: Standing) -> Error {
    let verb = if standing == Standing::Suspended { "lift" } else { "enable" };
    Error::denied(format!("The provider {provider} is {}.", standing.words())).hint(format!(
        "A person can review it in `gamewarden dashboard`, or run `gamewarden providers {verb} {provider}`."
    ))
}
