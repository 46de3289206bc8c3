//! The person's side of approvals. None of this is an operation, so no assistant can call it.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, SystemTime},
};

use gamewarden_op::{Arguments, Choice, Code, Error, Result, Risk, text};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{LIFETIME, Queue, SESSION, Status, Ticket, queue::Session};
use crate::{
    Caller, Engine, Tool,
    activity::{Entry, milliseconds},
    policy::{Edit, PolicyFile},
};

/// A page or a terminal asks again within this, so a short gap does not mean that it has closed.
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
const BETWEEN_ALERTS: Duration = Duration::from_secs(10);

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Desk {
    pub requests: Vec<Pending>,
    /// Approved once, and not yet used by a call.
    pub unused: Vec<Pending>,
    pub sessions: Vec<Grant>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    pub id: String,
    pub caller: String,
    /// What the client says that it is.
    pub client: Option<String>,
    pub tool: String,
    pub title: String,
    pub capability: String,
    pub risk: Risk,
    pub arguments: Arguments,
    pub preview: Vec<String>,
    pub mid_run: bool,
    /// Whether a call waits on it now. If none does, an approval takes effect when the call is repeated.
    pub awaited: bool,
    /// Like `expires_at`, in milliseconds since 1970.
    pub asked_at: i64,
    pub expires_at: i64,
    pub choices: Vec<Choice>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: String,
    pub caller: String,
    pub client: Option<String>,
    pub tool: String,
    pub expires_at: i64,
}

/// Whether a person is looking.
#[derive(Default)]
pub(crate) struct Attention {
    watchers: usize,
    last_look: Option<Instant>,
    last_alert: Option<Instant>,
}

/// While one lives, requests cause no desktop notification.
pub struct Watcher<'a>(&'a Mutex<Attention>);

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        let mut attention = self.0.lock();
        attention.watchers -= 1;
        attention.last_look = Some(Instant::now());
    }
}

impl Engine {
    /// The queue, without what has run out.
    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        let mut queue = self.queue.lock();
        queue.expire(|| self.policy.current());
        queue
    }

    pub fn desk(&self) -> Desk {
        let policy = self.policy.current();
        let mut queue = self.queue();
        let is_denied = |ticket: &Ticket| {
            let permits =
                |verdict| ticket.is_mid_run || ticket.call.judge(&policy, verdict, &ticket.state.lock().plan).is_ok();
            ticket.status() == Status::Pending && !ticket.call.verdict(&policy).is_ok_and(permits)
        };
        queue.withdraw("The policy no longer permits it.", is_denied);
        let with = |status| queue.tickets.iter().filter(|it| it.status() == status).map(|it| pending(it)).collect();
        let grant = |session: &Session| Grant {
            id: session.id.clone(),
            caller: session.identity.name.clone(),
            client: session.entry.client.clone(),
            tool: session.tool.name().into(),
            expires_at: milliseconds(session.expires),
        };
        Desk {
            requests: with(Status::Pending),
            unused: with(Status::Answered(Choice::Once)),
            sessions: queue.sessions.iter().map(grant).collect(),
        }
    }

    /// `place` is where the person answered, for the log.
    pub fn answer(&self, id: &str, choice: Choice, place: &str) -> Result<()> {
        let mut queue = self.queue();
        let ticket = find(&queue, id)?;
        let call = &ticket.call;
        if !ticket.choices().contains(&choice) {
            return Err(Error::invalid(format!("That answer is not offered for {}.", call.tool.name()))
                .hint("Approve it once, or decline."));
        }
        if choice != Choice::Decline {
            call.verdict(&self.policy.current())?;
        }
        let entry = Entry::of_answer(&ticket, choice.into(), &format!("Answered in {place}."));
        if choice == Choice::Always {
            let settings = [("mode".into(), "allow".into())].into_iter().collect();
            self.policy.edit(&Edit::Rule { name: call.tool.name().into(), settings })?;
        } else if choice == Choice::Session {
            queue.sessions.retain(|session| !session.covers(call));
            queue.sessions.push(Session {
                id: ticket.id.clone(),
                identity: call.caller.identity.clone(),
                tool: call.tool.clone(),
                entry: entry.clone(),
                expires: SystemTime::now() + SESSION,
                ends: Instant::now() + SESSION,
            });
        }
        {
            let mut state = ticket.state.lock();
            (state.status, state.expires) = (Status::Answered(choice), Instant::now() + LIFETIME);
        }
        // The rule that "always" has just written takes back no other answer.
        let policy = self.policy.current();
        for answered in queue.tickets.iter().filter(|it| it.status() != Status::Pending) {
            answered.state.lock().answered_under = Some(policy.clone());
        }
        self.activity.record(entry);
        self.changes.send_replace(());
        Ok(())
    }

    /// An answer that came through the caller's own MCP client.
    pub fn reply(&self, caller: &Caller, id: &str, choice: Choice) -> Result<()> {
        let ticket = find(&self.queue(), id)?;
        let is_permitted = self.policy.current().elicits() && ticket.choices_in_client().contains(&choice);
        if !is_permitted || !ticket.call.caller.is(caller) {
            return Err(Error::denied("This client cannot give that answer.")
                .hint("A person answers in `gamewarden dashboard` or `gamewarden approvals`."));
        }
        self.answer(id, choice, "the MCP client")
    }

    /// Takes back one session's leave or unused approval, or all. Says how many there were.
    pub fn revoke(&self, id: Option<&str>) -> usize {
        let (mut queue, why) = (self.queue(), "A person revoked it.");
        let is_meant = |own: &str| id.is_none_or(|id| own.eq_ignore_ascii_case(id.trim()));
        let count = queue.end_sessions(why, |session| is_meant(&session.id))
            + queue.withdraw(why, |ticket| is_meant(&ticket.id) && ticket.status() == Status::Answered(Choice::Once));
        self.changes.send_replace(());
        count
    }

    /// For a caller that cannot come back. What is already running can still ask.
    pub fn dismiss(&self, caller: &Caller) {
        let (mut queue, why) = (self.queue(), "Its caller has gone.");
        queue.withdraw(why, |ticket| !ticket.is_mid_run && ticket.call.job.is_none() && ticket.call.caller.is(caller));
        queue.end_sessions(why, |session| session.identity.is(&caller.identity));
        self.changes.send_replace(());
    }

    pub(crate) fn withdraw_for_job(&self, job: i64) {
        self.queue().withdraw("Its step was stopped.", |ticket| ticket.call.job == Some(job));
        self.changes.send_replace(());
    }

    /// What was granted to a provider, or for its tools, does not outlast its process or a new ruling.
    pub(crate) fn end_grants_of_provider(&self, provider: &str, why: &str) {
        let caller = self.policy.providers.current().find(provider).map(|it| it.record.caller_name()).ok();
        let is_its = |tool: &Tool| tool.spec().provider() == Some(provider);
        let mut queue = self.queue();
        queue.withdraw(why, |ticket| !ticket.is_mid_run && is_its(&ticket.call.tool));
        queue.end_sessions(why, |session| is_its(&session.tool) || caller.as_ref() == Some(&session.identity.name));
        self.changes.send_replace(());
    }

    pub fn watch(&self) -> Watcher<'_> {
        self.attention.lock().watchers += 1;
        Watcher(&self.attention)
    }

    pub fn is_watched(&self) -> bool {
        let attention = self.attention.lock();
        attention.watchers > 0 || attention.last_look.is_some_and(|at| at.elapsed() < BETWEEN_LOOKS)
    }

    /// Notifies the desktop as soon as nobody is looking. One notification serves all the requests before it.
    pub(crate) fn alert(self: &Arc<Self>, ticket: &Arc<Ticket>) {
        let (engine, ticket, asked) = (self.clone(), ticket.clone(), Instant::now());
        tokio::spawn(async move {
            while engine.queue().tickets.iter().any(|it| Arc::ptr_eq(it, &ticket) && it.status() == Status::Pending) {
                let last_alert = engine.attention.lock().last_alert;
                if last_alert.is_some_and(|at| at >= asked) {
                    return;
                }
                if !engine.is_watched() && last_alert.is_none_or(|at| at.elapsed() > BETWEEN_ALERTS) {
                    engine.attention.lock().last_alert = Some(Instant::now());
                    return (ticket.call.caller.alert)(ticket.call.tool.spec().title);
                }
                tokio::time::sleep(PolicyFile::POLL).await;
            }
        });
    }
}

fn find(queue: &Queue, id: &str) -> Result<Arc<Ticket>> {
    let is_it = |ticket: &&Arc<Ticket>| ticket.id.eq_ignore_ascii_case(id.trim()) && ticket.status() == Status::Pending;
    queue.tickets.iter().find(is_it).cloned().ok_or_else(|| {
        Error::new(Code::NotFound, format!("No request {} waits for an answer.", text::quote(id)))
            .hint("It may have been answered, have expired, or have ended with the hub.")
    })
}

fn pending(ticket: &Ticket) -> Pending {
    let (call, spec) = (&ticket.call, &ticket.call.tool.spec());
    Pending {
        id: ticket.id.clone(),
        caller: call.caller.identity.name.clone(),
        client: call.client.clone(),
        tool: spec.name.into(),
        title: spec.title.into(),
        capability: spec.capability.into(),
        risk: spec.risk,
        arguments: call.arguments.clone(),
        preview: ticket.state.lock().plan.preview.clone(),
        mid_run: ticket.is_mid_run,
        awaited: ticket.waiters.load(Ordering::Relaxed) > 0,
        asked_at: milliseconds(ticket.asked_at),
        expires_at: milliseconds(ticket.asked_at + LIFETIME),
        choices: ticket.choices(),
    }
}
