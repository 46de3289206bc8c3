use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use gamewarden_op::{Choice, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::redact::Redactor;
use crate::{Identity, approvals::Ticket, words::words};

const LONGEST_ARGUMENTS: usize = 16 << 10;
const LONGEST_NOTE: usize = 2_000;

words!(Kind {
    Read = "read",
    Write = "write",
    /// A person's answer to a request, or the lack of one.
    Approval = "approval",
});

words!(Decision {
    Allowed = "allowed",
    Approved = "approved",
    ApprovedSession = "approved_session",
    ApprovedAlways = "approved_always",
    Declined = "declined",
    Denied = "denied",
    Awaiting = "awaiting",
    Expired = "expired",
    /// A request, an unused approval or a session's leave was taken back.
    Withdrawn = "withdrawn",
    DryRun = "dry_run",
    /// It came back for the result of a write that was already running.
    Repeat = "repeat",
    /// It failed before there was anything to decide.
    None = "none",
});

words!(Outcome {
    Ok = "ok",
    Error = "error",
    NotRun = "not_run",
    Cancelled = "cancelled",
    Running = "running",
    Unknown = "unknown",
});

impl From<Choice> for Decision {
    fn from(choice: Choice) -> Self {
        match choice {
            Choice::Once => Self::Approved,
            Choice::Session => Self::ApprovedSession,
            Choice::Always => Self::ApprovedAlways,
            Choice::Decline => Self::Declined,
        }
    }
}

/// An entry on its way to the database. Its secrets are taken out there, off the caller's time.
#[derive(Clone)]
pub struct Entry {
    pub at: SystemTime,
    pub kind: Kind,
    pub identity: Arc<Identity>,
    pub client: Option<String>,
    pub tool: String,
    /// As JSON, or none if they were too large to keep.
    pub arguments: Option<String>,
    pub preview: String,
    pub decision: Decision,
    pub approval: Option<String>,
    pub outcome: Outcome,
    pub note: String,
    pub duration: Duration,
}

impl Entry {
    pub fn of_answer(ticket: &Ticket, decision: Decision, note: &str) -> Self {
        Self {
            at: SystemTime::now(),
            kind: Kind::Approval,
            identity: ticket.call.caller.identity.clone(),
            client: ticket.call.client.clone(),
            tool: ticket.call.tool.name().into(),
            arguments: serde_json::to_string(&ticket.call.arguments).ok(),
            preview: ticket.state.lock().plan.preview.join("\n"),
            decision,
            approval: Some(ticket.id.clone()),
            outcome: if matches!(decision, Decision::Expired | Decision::Declined | Decision::Withdrawn) {
                Outcome::NotRun
            } else {
                Outcome::Ok
            },
            note: note.into(),
            duration: ticket.asked_at.elapsed().unwrap_or_default(),
        }
    }

    /// What was decided about a provider, outside any call.
    pub fn of_ruling(subject: String, decision: Decision, note: &str) -> Self {
        Self {
            at: SystemTime::now(),
            kind: Kind::Approval,
            identity: Arc::new(Identity { name: "Gamewarden".into(), ..Identity::default() }),
            client: None,
            tool: subject,
            arguments: Some("{}".into()),
            preview: note.into(),
            decision,
            approval: None,
            outcome: Outcome::Ok,
            note: String::new(),
            duration: Duration::ZERO,
        }
    }

    /// The tool, arguments, preview and note, fit to keep.
    pub fn redacted(&self) -> [String; 4] {
        let mut redactor = Redactor::new(&self.identity.secrets);
        let arguments = self.arguments.as_deref().map_or("\"(too large to keep)\"".into(), |json| redactor.json(json));
        let arguments = match arguments.len() {
            ..=LONGEST_ARGUMENTS => arguments,
            _ => Value::from(text::clip(&arguments, LONGEST_ARGUMENTS)).to_string(),
        };
        let fit = |words: &str, bytes| text::clip(&redactor.text(words), bytes).into_owned();
        [fit(&self.tool, 200), arguments, fit(&self.preview, LONGEST_NOTE), fit(&self.note, LONGEST_NOTE)]
    }
}

/// An entry as it is read back.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub id: i64,
    /// When it began, in UTC.
    pub time: String,
    pub kind: String,
    pub caller: String,
    pub client: Option<String>,
    pub tool: String,
    pub arguments: Value,
    pub preview: String,
    pub decision: String,
    pub approval: Option<String>,
    pub outcome: String,
    /// The error, or where a person answered.
    pub note: String,
    pub duration_ms: f64,
    pub can_undo: bool,
    /// The entry that took it back.
    pub undone_by: Option<i64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub kind: Option<Kind>,
    pub decision: Option<Decision>,
    pub outcome: Option<Outcome>,
    pub tool: Option<String>,
    /// Part of the caller's or the client's name.
    pub caller: Option<String>,
    /// Part of the tool's name, the arguments, the preview or the note.
    pub text: Option<String>,
    /// Tools and callers, of which an entry must name one.
    pub any_of: Option<Vec<String>>,
    /// Leave out reads that were simply allowed.
    pub notable: bool,
    /// In milliseconds since 1970.
    pub since: Option<i64>,
    pub before: Option<i64>,
    /// The first entries after this id, in place of the last ones.
    pub after: Option<i64>,
    /// Only these ids.
    pub ids: Option<Vec<i64>>,
    pub limit: Option<u32>,
}
