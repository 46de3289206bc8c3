use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Question;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed, in a form that programs can rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidArguments,
    UnknownTool,
    NotFound,
    Ambiguous,
    /// Someone else has changed what the call would.
    Conflict,
    Denied,
    AwaitingApproval,
    /// A write was sent, and whether it happened is not known.
    OutcomeUnknown,
    NotConfigured,
    InvalidConfig,
    Unreachable,
    LoginRefused,
    Timeout,
    /// It was asked to stop, and did so where it can safely start over.
    Cancelled,
    #[serde(other)]
    Failed,
}

/// The steps towards a game's server, in the order in which they are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Address,
    Tls,
    World,
    Socket,
    Login,
}

/// The one error shape of every front end: what went wrong, and what to do next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// What an ambiguous name could mean, each with its id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Box<Awaited>>,
    /// Where the way to a game ended, if its address answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
}

/// The request for approval that a call waits on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Awaited {
    pub id: String,
    /// Set when the client is to ask its user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, candidates: Vec::new(), approval: None, stage: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArguments, message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::new(Code::Denied, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(Code::Failed, message)
    }

    #[must_use]
    pub fn at(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Adds a next step, after any that the error already has.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(match self.hint {
            Some(first) => format!("{first} {}", hint.into()),
            None => hint.into(),
        });
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.candidates.iter().try_for_each(|candidate| write!(f, "\n  {candidate}"))?;
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl std::error::Error for Error {}
