use std::{
    sync::{Arc, atomic::AtomicUsize},
    time::SystemTime,
};

use gamewarden_op::{Awaited, Choice, Code, Error, Plan, Question, Risk, secret};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::LIFETIME;
use crate::{call::Call, policy::Policy};

/// One request for approval. Only the queue changes it, under its own lock.
pub struct Ticket {
    pub id: String,
    pub call: Arc<Call>,
    /// Asked by an operation that is already running. No retry can use it.
    pub is_mid_run: bool,
    /// Another rule than its tool's may be the one that asks.
    has_needs: bool,
    pub asked_at: SystemTime,
    /// The calls that wait on it now.
    pub waiters: AtomicUsize,
    pub state: Mutex<State>,
}

pub struct State {
    pub status: Status,
    pub plan: Plan,
    pub expires: Instant,
    pub answered_under: Option<Arc<Policy>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Pending,
    Answered(Choice),
    Spent,
    Expired,
    Withdrawn,
}

impl Ticket {
    pub fn new(call: Arc<Call>, plan: Plan, is_mid_run: bool) -> Self {
        let has_needs = !plan.needs.is_empty()
            || call.caller.scope.provider.as_deref().is_some_and(|it| call.tool.spec().provider() != Some(it));
        let state = Mutex::new(State {
            status: Status::Pending,
            plan,
            expires: Instant::now() + LIFETIME,
            answered_under: None,
        });
        Self {
            id: secret::random::<6>(),
            call,
            is_mid_run,
            has_needs,
            asked_at: SystemTime::now(),
            waiters: 0.into(),
            state,
        }
    }

    pub fn status(&self) -> Status {
        self.state.lock().status
    }

    pub fn choices(&self) -> Vec<Choice> {
        match self.call.tool.spec().risk {
            Risk::Critical => vec![Choice::Once, Choice::Decline],
            _ if self.has_needs => vec![Choice::Once, Choice::Session, Choice::Decline],
            _ => vec![Choice::Once, Choice::Session, Choice::Always, Choice::Decline],
        }
    }

    /// An assistant's own client never changes the policy.
    pub fn choices_in_client(&self) -> Vec<Choice> {
        self.choices().into_iter().filter(|choice| *choice != Choice::Always).collect()
    }

    /// What a call returns when it stops waiting.
    pub fn awaited(&self, elicit: bool) -> Error {
        let (id, spec, preview) = (&self.id, &self.call.tool.spec(), self.state.lock().plan.preview.join("\n"));
        let question = elicit.then(|| {
            let arguments = serde_json::to_string(&self.call.arguments).unwrap_or_default();
            let text = format!("Allow {} ({})?\n{preview}\nArguments: {arguments}", spec.title, spec.name);
            Question { text, choices: self.choices_in_client() }
        });
        let so_far = if self.is_mid_run { "It has paused" } else { "Nothing has been done" };
        let message = format!("{} waits for a person's approval, as request {id}. {so_far}.", spec.name);
        let error = Error::new(Code::AwaitingApproval, message).hint(
            "A person answers in `gamewarden dashboard` or `gamewarden approvals`. \
            Repeat the call, with the same arguments, to wait on the same request.",
        );
        Error { approval: Some(Box::new(Awaited { id: id.clone(), question })), ..error }
    }
}
