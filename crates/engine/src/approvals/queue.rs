//! Lets a call in, or makes it wait. An approval and a rate limit are spent together or not at all.

use std::sync::Arc;

use gamewarden_op::{Choice, Error, Plan, Result, Risk};
use tokio::time::Instant;

use super::{LIFETIME, MOST_REQUESTS, MOST_REQUESTS_PER_CALLER, Status, Ticket};
use crate::{
    Identity, Tool,
    activity::{Activity, Decision, Entry},
    call::Call,
    policy::{Policy, Verdict},
    rates::Rates,
};

pub struct Queue {
    /// Pending or answered, oldest first.
    pub(super) tickets: Vec<Arc<Ticket>>,
    pub(super) sessions: Vec<Session>,
    rates: Rates,
    activity: Arc<Activity>,
    is_closed: bool,
}

/// A person's leave for one caller to use one tool unasked.
pub(super) struct Session {
    /// That of the request that it came from.
    pub id: String,
    pub identity: Arc<Identity>,
    /// How the person's answer was logged.
    pub entry: Entry,
    pub tool: Tool,
    pub expires: std::time::SystemTime,
    /// The wall clock runs while the machine sleeps, and this one cannot be set back.
    pub ends: Instant,
}

pub enum Admission {
    /// With the id of the request that was spent, if any.
    Granted(Decision, Option<String>),
    Asked(Arc<Ticket>),
    StillAsked(Arc<Ticket>),
    Declined(Arc<Ticket>),
}

impl Queue {
    pub fn new(activity: Arc<Activity>) -> Self {
        Self { tickets: Vec::new(), sessions: Vec::new(), rates: Rates::default(), activity, is_closed: false }
    }

    /// `waited` is the request that this call has been waiting on.
    pub fn admit(
        &mut self,
        call: &Arc<Call>,
        verdict: &Verdict,
        plan: &Plan,
        waited: Option<&Arc<Ticket>>,
    ) -> Result<Admission> {
        let repeated = || self.tickets.iter().find(|ticket| !ticket.is_mid_run && ticket.call.repeats(call));
        let mut ticket = waited.filter(|ticket| ticket.status() != Status::Withdrawn).or_else(repeated).cloned();
        let is_outdated = |ticket: &mut Arc<Ticket>| {
            let state = ticket.state.lock();
            match state.status {
                Status::Answered(Choice::Once) if state.plan.preview != plan.preview => true,
                Status::Pending | Status::Answered(Choice::Once | Choice::Session | Choice::Always) => {
                    !state.plan.has_same_reach(plan)
                }
                _ => false,
            }
        };
        if let Some(outdated) = ticket.take_if(is_outdated) {
            self.withdraw("The call would no longer do what was previewed.", |it| it.id == outdated.id);
        }
        self.pass(call, verdict, plan, ticket, false)
    }

    /// The same for a question in mid-run, on which no rate limit is spent.
    pub fn admit_again(
        &mut self,
        call: &Arc<Call>,
        asks: bool,
        plan: &Plan,
        waited: Option<&Arc<Ticket>>,
    ) -> Result<Admission> {
        let ticket = waited.filter(|ticket| ticket.status() != Status::Withdrawn).cloned();
        self.pass(call, &Verdict { asks, ..Verdict::default() }, plan, ticket, true)
    }

    fn pass(
        &mut self,
        call: &Arc<Call>,
        verdict: &Verdict,
        plan: &Plan,
        ticket: Option<Arc<Ticket>>,
        is_mid_run: bool,
    ) -> Result<Admission> {
        let decision = match ticket.as_ref().map(|ticket| (ticket, ticket.status())) {
            Some((ticket, Status::Answered(Choice::Decline))) => {
                self.close(ticket, Status::Answered(Choice::Decline));
                return Ok(Admission::Declined(ticket.clone()));
            }
            Some((ticket, Status::Spent)) => {
                return Err(Error::failed(format!(
                    "Request {} was used by an identical call, so this one did not run.",
                    ticket.id
                ))
                .hint("That call has the result. Look at the game before you repeat it."));
            }
            Some((ticket, Status::Expired)) => {
                return Err(Error::denied(format!(
                    "Request {} expired after {} minutes.",
                    ticket.id,
                    LIFETIME.as_secs() / 60
                ))
                .hint("Repeat the call to ask again."));
            }
            Some((_, Status::Answered(choice))) => Some(choice.into()),
            _ if !verdict.asks => Some(Decision::Allowed),
            _ => self.has_session(call).then_some(Decision::ApprovedSession),
        };
        // Also before asking: nobody should be asked about a call that could not run.
        self.rates.check(&verdict.rates)?;
        match (decision, ticket) {
            (Some(decision), ticket) => {
                self.rates.spend(&verdict.rates);
                ticket.iter().for_each(|ticket| self.close(ticket, Status::Spent));
                Ok(Admission::Granted(decision, ticket.map(|ticket| ticket.id.clone())))
            }
            (None, Some(ticket)) => {
                ticket.state.lock().plan.preview.clone_from(&plan.preview);
                Ok(Admission::StillAsked(ticket))
            }
            (None, None) => self.open(Ticket::new(call.clone(), plan.clone(), is_mid_run)).map(Admission::Asked),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tickets.is_empty()
    }

    pub fn has_session(&self, call: &Call) -> bool {
        call.tool.spec().risk != Risk::Critical && self.sessions.iter().any(|session| session.covers(call))
    }

    /// A full queue refuses the newcomer: dropping an older request would let one caller push out another's.
    fn open(&mut self, ticket: Ticket) -> Result<Arc<Ticket>> {
        if self.is_closed {
            return Err(
                Error::failed("The hub stopped before anyone approved this.").hint("Repeat the call to ask again.")
            );
        }
        let pending = || self.tickets.iter().filter(|it| it.status() == Status::Pending);
        let own = pending().filter(|it| it.call.caller.is(&ticket.call.caller)).count();
        let full = match (own, pending().count()) {
            (MOST_REQUESTS_PER_CALLER.., _) => {
                format!("This client already has {own} requests that wait for approval.")
            }
            (_, all @ MOST_REQUESTS..) => format!("{all} requests already wait for approval."),
            _ => return Ok(self.tickets.push_mut(Arc::new(ticket)).clone()),
        };
        Err(Error::denied(full).hint("Have a person answer them, in `gamewarden dashboard` or `gamewarden approvals`."))
    }

    fn close(&mut self, ticket: &Arc<Ticket>, status: Status) {
        ticket.state.lock().status = status;
        self.tickets.retain(|other| !Arc::ptr_eq(other, ticket));
    }

    /// Takes back requests and unused answers. Says how many.
    pub fn withdraw(&mut self, why: &str, mut is_meant: impl FnMut(&Ticket) -> bool) -> usize {
        let meant: Vec<_> = self.tickets.extract_if(.., |ticket| is_meant(ticket)).collect();
        for ticket in &meant {
            let before = std::mem::replace(&mut ticket.state.lock().status, Status::Withdrawn);
            if before != Status::Answered(Choice::Decline) {
                self.activity.record(Entry::of_answer(ticket, Decision::Withdrawn, why));
            }
        }
        meant.len()
    }

    /// Says how many it ended.
    pub(super) fn end_sessions(&mut self, why: &str, is_meant: impl Fn(&Session) -> bool) -> usize {
        let ended: Vec<_> = self.sessions.extract_if(.., |session| is_meant(session)).collect();
        let count = ended.len();
        for Session { id, entry, .. } in ended {
            if self.withdraw(why, |ticket| ticket.id == id) == 0 {
                let at = std::time::SystemTime::now();
                self.activity.record(Entry { at, decision: Decision::Withdrawn, note: why.into(), ..entry });
            }
        }
        count
    }

    /// The calls that wait then learn that nothing was done.
    pub fn shut(&mut self) {
        self.is_closed = true;
        self.withdraw("The hub stopped.", |_| true);
    }

    /// Forgets what has run out, and the answers that were given under another policy.
    pub(super) fn expire(&mut self, policy: impl FnOnce() -> Arc<Policy>) {
        self.sessions.retain(|session| session.ends > Instant::now() && session.expires.elapsed().is_err());
        let is_over = |ticket: &mut Arc<Ticket>| {
            ticket.state.lock().expires <= Instant::now()
                || ticket.asked_at.elapsed().is_ok_and(|age| age > LIFETIME * 2)
        };
        for ticket in self.tickets.extract_if(.., is_over) {
            let why = match std::mem::replace(&mut ticket.state.lock().status, Status::Expired) {
                Status::Pending => "Nobody answered.",
                Status::Answered(Choice::Decline) => continue,
                _ => "No call used the approval.",
            };
            self.activity.record(Entry::of_answer(&ticket, Decision::Expired, why));
        }
        let policy = std::cell::LazyCell::new(policy);
        self.withdraw("The policy changed before a call used the approval.", |ticket| {
            ticket.state.lock().answered_under.as_ref().is_some_and(|then| !then.has_same_rules(&policy))
        });
    }
}

impl Session {
    pub fn covers(&self, call: &Call) -> bool {
        self.tool.is(&call.tool) && self.identity.is(&call.caller.identity)
    }
}
