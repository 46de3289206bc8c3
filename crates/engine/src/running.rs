//! A write once it has been let in: its task, and the questions that it asks on the way.

use std::sync::Arc;

use gamewarden_op::{Confirm, Context, Plan, Prepared, Result};
use tokio::{sync::watch, time::Instant};

use crate::{
    Engine,
    activity::Record,
    approvals::Admission,
    call::Call,
    detached::{Run, Stage},
    pipeline::{guarded, one_to_a_line},
};

/// However a question ends, its request does not stay behind.
struct Asking<'a>(&'a Engine, &'a Run);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        if let Stage::Asking(own) = self.1.stage.send_replace(Stage::Working) {
            self.0.queue().withdraw("Its call has ended.", |ticket| ticket.id == own.id);
            self.0.changes.send_replace(());
        }
    }
}

impl Engine {
    /// Records the intent, runs, and records the outcome, in a task that no client can cancel halfway.
    pub(crate) fn start_write(
        self: &Arc<Self>,
        call: Arc<Call>,
        mut cx: Context,
        plan: Plan,
        prepared: Prepared,
        record: Record,
    ) -> Arc<Run> {
        let run = Arc::new(Run { call, stage: watch::Sender::new(Stage::Working), cancel: watch::Sender::default() });
        cx.cancellation = Some(run.cancel.subscribe());
        cx.confirm = Some(self.confirm_for(&run));
        let (running, under_way) = (run.clone(), self.writes.subscribe());
        tokio::spawn(async move {
            let outcome = record
                .write(plan, cx, async |cx| running.call.bounded(guarded(&running.call, prepared(cx)).await?))
                .await;
            running.stage.send_replace(Stage::Done(outcome, Instant::now()));
            drop(under_way);
        });
        run
    }

    fn confirm_for(self: &Arc<Self>, run: &Arc<Run>) -> Confirm {
        let (engine, run) = (self.clone(), run.clone());
        Box::new(move |preview| {
            let (engine, run) = (engine.clone(), run.clone());
            Box::pin(async move {
                let _asking = Asking(&engine, &run);
                engine.ask_again(&run, Plan { preview: one_to_a_line(&preview), ..Plan::default() }).await
            })
        })
    }

    async fn ask_again(self: &Arc<Self>, run: &Run, plan: Plan) -> Result<()> {
        let mut waited = None;
        loop {
            let policy = self.policy.current();
            let asks = run.call.verdict(&policy)?.asks;
            let admission = self.queue().admit_again(&run.call, asks, &plan, waited.as_ref())?;
            let ticket = match admission {
                Admission::Granted(..) => return Ok(()),
                Admission::Declined(ticket) => return Err(ticket.declined()),
                Admission::Asked(ticket) => {
                    self.alert(&ticket);
                    ticket
                }
                Admission::StillAsked(ticket) => ticket,
            };
            run.stage.send_replace(Stage::Asking(ticket.clone()));
            self.wait_on(&ticket, &policy).await;
            waited = Some(ticket);
        }
    }
}
