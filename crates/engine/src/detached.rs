//! A write goes on whatever becomes of its caller, unless it can stop. One that outlasts its call is found by repeating the call.

use std::sync::Arc;

use gamewarden_op::{Answer, Code, Error, Result};
use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use crate::{
    approvals::{LIFETIME, Status, Ticket},
    call::Call,
};

#[derive(Clone)]
pub enum Stage {
    Working,
    Asking(Arc<Ticket>),
    Done(Result<Answer>, Instant),
}

pub struct Run {
    pub call: Arc<Call>,
    pub stage: watch::Sender<Stage>,
    /// See [`gamewarden_op::Context::cancelled`].
    pub cancel: watch::Sender<bool>,
}

/// The runs whose callers were told to come back. Any other identical call is a new one.
#[derive(Default)]
pub struct Parked(Mutex<Vec<Arc<Run>>>);

impl Parked {
    pub fn find(&self, call: &Call) -> Option<Arc<Run>> {
        let mut runs = self.0.lock();
        runs.retain(|run| !matches!(*run.stage.borrow(), Stage::Done(_, at) if at.elapsed() > LIFETIME));
        runs.iter().find(|run| run.call.repeats(call)).cloned()
    }

    fn keep(&self, run: &Arc<Run>, is_parked: bool) {
        let mut runs = self.0.lock();
        runs.retain(|other| !Arc::ptr_eq(other, run));
        runs.extend(is_parked.then(|| run.clone()));
    }

    /// The run's outcome, or by `deadline` an error that says to come back. With `elicit`, a question ends the wait.
    pub async fn wait(&self, run: &Arc<Run>, deadline: Instant, elicit: bool) -> Result<Answer> {
        let mut stages = run.stage.subscribe();
        let is_news = |stage: &Stage| match stage {
            Stage::Working => false,
            Stage::Asking(ticket) => elicit && ticket.status() == Status::Pending,
            Stage::Done(..) => true,
        };
        let abandonment = Abandonment(self, run);
        _ = tokio::time::timeout_at(deadline, stages.wait_for(is_news)).await;
        std::mem::forget(abandonment);
        let stage = stages.borrow().clone();
        self.keep(run, !matches!(stage, Stage::Done(..)));
        match stage {
            Stage::Done(outcome, _) => outcome,
            Stage::Asking(ticket) => Err(ticket.awaited(elicit)),
            Stage::Working => Err(Error::new(Code::Timeout, format!("{} is still running.", run.call.tool.name()))
                .hint("Repeat the call, with the same arguments, to wait for it. It will not run twice.")),
        }
    }
}

/// A cancelled wait asks its run to stop. During a question it does not: clients give up on slow people,
/// and the repeat must still find the run that asked.
struct Abandonment<'a>(&'a Parked, &'a Arc<Run>);

impl Drop for Abandonment<'_> {
    fn drop(&mut self) {
        let is_asking = matches!(*self.1.stage.borrow(), Stage::Asking(_));
        if is_asking {
            self.0.keep(self.1, true);
        } else {
            self.1.cancel.send_replace(true);
        }
    }
}
