//! One call's entry, filled in as the call goes through the pipeline.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use gamewarden_op::{Answer, Code, Context, Error, Plan, Request, Result, text};

use super::{Activity, Decision, Ending, Entry, Kind, Outcome};
use crate::{Caller, validate::LARGEST_ARGUMENTS};

/// Dropped before it ends, it logs the call as cancelled.
pub struct Record {
    activity: Arc<Activity>,
    started: Instant,
    entry: Option<Entry>,
    has_asked: bool,
}

impl Record {
    pub fn begin(activity: &Arc<Activity>, caller: &Caller, request: &Request, kind: Kind) -> Self {
        let entry = Entry {
            at: SystemTime::now(),
            kind,
            identity: caller.identity.clone(),
            client: request.client.clone(),
            tool: text::clip(&request.name, 2_000).into(),
            arguments: serde_json::to_string(&request.arguments).ok().filter(|json| json.len() <= LARGEST_ARGUMENTS),
            preview: String::new(),
            decision: Decision::None,
            approval: None,
            outcome: Outcome::Cancelled,
            note: String::new(),
            duration: Duration::ZERO,
        };
        Self { activity: activity.clone(), started: Instant::now(), entry: Some(entry), has_asked: false }
    }

    pub fn plan(&mut self, plan: &Plan) {
        if let Some(entry) = &mut self.entry {
            entry.preview = plan.preview.join("\n");
            entry.kind = if plan.needs_write() { Kind::Write } else { entry.kind };
        }
    }

    pub fn decide(&mut self, decision: Decision, approval: Option<String>) {
        if let Some(entry) = &mut self.entry {
            (entry.decision, entry.approval) = (decision, approval);
        }
    }

    /// Logs a new request at once, because the hub may not outlive the wait.
    pub fn ask(&mut self) {
        self.has_asked = true;
        self.entry.iter().for_each(|entry| self.activity.record(Entry { outcome: Outcome::NotRun, ..entry.clone() }));
    }

    /// Moves the duty to log the call to the one that is returned.
    pub fn take(&mut self) -> Self {
        Self { activity: self.activity.clone(), started: self.started, entry: self.entry.take(), has_asked: false }
    }

    pub fn end(mut self, outcome: &Result<Answer>) {
        self.entry.iter_mut().for_each(|entry| conclude(entry, outcome));
    }

    /// Runs a write, with its intent on disk first. One that cannot be logged does not run.
    pub async fn write(
        mut self,
        plan: Plan,
        mut cx: Context,
        work: impl AsyncFnOnce(&Context) -> Result<Answer>,
    ) -> Result<Answer> {
        let mut entry = self.entry.take().ok_or_else(|| Error::failed("The call has already been logged."))?;
        entry.outcome = Outcome::Running;
        let logged = self.activity.with_store(move |store| Ok((store.intend(&entry, &plan)?, entry, plan))).await;
        let (id, mut entry, plan) =
            logged.map_err(|error| Error { message: format!("Nothing was done. {}", error.message), ..error })?;
        (cx.entry, *cx.reversal.get_mut()) = (Some(id), plan.reversal);
        let outcome = work(&cx).await;
        let (reversal, undoes) = (cx.reversal.into_inner(), plan.undoes);
        conclude(&mut entry, &outcome);
        entry.duration = self.started.elapsed();
        self.activity.conclude(Ending { id, entry, reversal, undoes });
        outcome
    }
}

fn conclude(entry: &mut Entry, outcome: &Result<Answer>) {
    let Err(error) = outcome else {
        return entry.outcome = if entry.decision == Decision::DryRun { Outcome::NotRun } else { Outcome::Ok };
    };
    entry.note.clone_from(&error.message);
    let was_let_in = !matches!(entry.decision, Decision::None | Decision::Awaiting | Decision::Declined);
    entry.outcome = match error.code {
        Code::OutcomeUnknown => Outcome::Unknown,
        Code::Cancelled => Outcome::Cancelled,
        Code::AwaitingApproval => Outcome::NotRun,
        // A read that ran into a limit was denied too. A write that was stopped halfway did run.
        Code::Denied if !was_let_in || entry.kind == Kind::Read => {
            if entry.decision != Decision::Declined {
                entry.decision = Decision::Denied;
            }
            Outcome::NotRun
        }
        _ => Outcome::Error,
    };
}

impl Drop for Record {
    fn drop(&mut self) {
        if let Some(entry) = self.entry.take().filter(|entry| !self.has_asked || entry.decision != Decision::Awaiting) {
            self.activity.record(Entry { duration: self.started.elapsed(), ..entry });
        }
    }
}
