use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use gamewarden_op::{
    Answer, Code, Confirm, Context, Effect, Error, Plan, Prepared, ProgressSink, Request, Result, text,
};
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use crate::{
    Caller, Engine, Seat,
    activity::{Decision, Kind, Record},
    approvals::Admission,
    call::Call,
    detached::{Run, Stage},
    jobs::{self, Errand},
    validate::validate,
};

/// No call holds a client for longer: most give up at 60 s.
pub const CALL_LIMIT: Duration = Duration::from_secs(45);
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

impl Engine {
    /// The only way to run an operation. Whatever comes of it is logged.
    pub async fn call(
        self: &Arc<Self>,
        caller: &Arc<Caller>,
        request: Request,
        progress: Option<ProgressSink>,
    ) -> Result<Answer> {
        self.call_as(caller, request, progress, None).await
    }

    /// A job's step holds no client. So it has no time limit, its result stays whole, and it acts in turn with other steps.
    pub(crate) async fn call_as(
        self: &Arc<Self>,
        caller: &Arc<Caller>,
        mut request: Request,
        progress: Option<ProgressSink>,
        step: Option<&Errand<'_>>,
    ) -> Result<Answer> {
        request.client = request.client.map(|name| text::one_line(&text::clip(&name, 60)));
        let is_write = matches!(self.catalogue.effect(&request.name), Some(Effect::Write | Effect::Indirect));
        let mut record =
            Record::begin(&self.activity, caller, &request, if is_write { Kind::Write } else { Kind::Read });
        let outcome = self.pass(caller, request, progress, step, &mut record).await;
        record.end(&outcome);
        outcome
    }

    /// The order of these steps is a safety property.
    async fn pass(
        self: &Arc<Self>,
        caller: &Arc<Caller>,
        request: Request,
        progress: Option<ProgressSink>,
        step: Option<&Errand<'_>>,
        record: &mut Record,
    ) -> Result<Answer> {
        let started = Instant::now();
        let (toolset, definition) = self.catalogue.find(&request.name)?;
        let spec = &definition.spec;
        // A tool that is not listed says how to grant it, whatever its arguments.
        let mut policy = self.policy.current();
        let mut verdict = policy.decide(&caller.scope, toolset.name, spec)?;
        let arguments = validate(definition, request.arguments)?;
        let (client, job) = (request.client, step.map(Errand::job));
        let call = Arc::new(Call { caller: caller.clone(), client, toolset: toolset.name, definition, arguments, job });
        let elicit = request.can_elicit && policy.elicits();
        if let Some(run) = self.parked.find(&call) {
            record.decide(Decision::Repeat, None);
            return self.parked.wait(&run, started + self.patience, elicit).await;
        }

        let services = match toolset.name {
            jobs::TOOLSET => {
                Arc::new(jobs::services(Seat { engine: self.clone(), caller: caller.clone() }, job.is_some()))
            }
            _ => caller.services.clone(),
        };
        let (mut waited, mut lane) = (None, None);
        let (cx, plan, prepared) = loop {
            let mut cx = Context::new(services.clone(), progress.clone(), caller.patient || job.is_some());
            cx.limits = verdict.limits.clone();
            cx.history = (!spec.follows.is_empty()).then(|| self.activity.history_of(&caller.identity));
            let capped = verdict.capped(definition, &call.arguments)?;
            let planning = definition.plan(&cx, capped.as_ref().unwrap_or(&call.arguments));
            let (mut plan, prepared) = in_time(&call, started, planning).await?;
            plan.preview = one_to_a_line(&plan.preview);
            record.plan(&plan);
            verdict = call.judge(&policy, verdict, &plan)?;
            plan.obstacle.take().map_or(Ok(()), Err)?;
            if plan.is_dry_run {
                record.rehearse();
                return call.bounded(in_time(&call, started, prepared(&cx)).await?);
            }

            let needs_lane = job.is_some() && (spec.effect == Effect::Write || plan.needs_write());
            if needs_lane && lane.is_none() {
                lane = self.jobs.lane(&call).try_lock_owned().ok();
            }
            if needs_lane && lane.is_none() {
                drop(prepared);
                cx.progress("Another job is acting in this game");
                lane = Some(self.jobs.lane(&call).lock_owned().await);
            // A write may have waited for its game, and the policy of this moment is the one that counts.
            } else if spec.effect == Effect::Read || Arc::ptr_eq(&policy, &self.policy.current()) {
                let admission = self.queue().admit(&call, &verdict, &plan, waited.as_ref())?;
                let (ticket, is_new) = match admission {
                    Admission::Granted(decision, approval) => {
                        record.decide(decision, approval);
                        break (cx, plan, prepared);
                    }
                    Admission::Declined(ticket) => {
                        record.decide(Decision::Declined, Some(ticket.id.clone()));
                        return Err(ticket.declined());
                    }
                    Admission::Asked(ticket) => (ticket, true),
                    Admission::StillAsked(ticket) => (ticket, false),
                };
                drop((prepared, lane.take()));
                record.decide(Decision::Awaiting, Some(ticket.id.clone()));
                if is_new {
                    record.ask();
                    self.alert(&ticket);
                }
                let waiting = format!("Waiting for approval of request {}: see `gamewarden approvals`", ticket.id);
                if let Some(step) = step {
                    step.waits(&waiting, self.wait_on(&ticket, &policy)).await?;
                } else {
                    cx.progress(waiting);
                    if elicit || timeout_at(started + self.patience, self.wait_on(&ticket, &policy)).await.is_err() {
                        return Err(ticket.awaited(elicit));
                    }
                }
                waited = Some(ticket);
            }
            policy = self.policy.current();
            verdict = call.verdict(&policy)?;
        };

        if spec.effect != Effect::Write && !plan.needs_write() {
            return call.bounded(in_time(&call, started, prepared(&cx)).await?);
        }
        step.map_or(Ok(()), Errand::commit)?;
        let run = self.start_write(call, cx, plan, prepared, record.take());
        if step.is_some() {
            return run.outcome().await;
        }
        self.parked.wait(&run, started + CALL_LIMIT - Duration::from_millis(500), elicit).await
    }

    /// Records the intent, runs, and records the outcome, in a task that no client can cancel halfway.
    fn start_write(
        self: &Arc<Self>,
        call: Arc<Call>,
        mut cx: Context,
        plan: Plan,
        prepared: Prepared,
        record: Record,
    ) -> Arc<Run> {
        let run = Arc::new(Run { call, stage: watch::Sender::new(Stage::Working) });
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
                let outcome =
                    engine.ask_again(&run, Plan { preview: one_to_a_line(&preview), ..Plan::default() }).await;
                run.stage.send_replace(Stage::Working);
                outcome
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

/// A name from a game must not be able to pose as another line of the preview.
fn one_to_a_line(preview: &[String]) -> Vec<String> {
    preview.iter().map(|line| text::one_line(line)).collect()
}

async fn in_time<T>(call: &Call, started: Instant, work: impl Future<Output = Result<T>>) -> Result<T> {
    let limit = if call.job.is_some() { NO_LIMIT } else { CALL_LIMIT };
    timeout_at(started + limit, guarded(call, work)).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Timeout, format!("{} took over {} s.", call.tool(), CALL_LIMIT.as_secs()))
            .hint("Loading goes on in the background; try again shortly."))
    })
}

async fn guarded<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_panic| {
        Err(Error::failed(format!("{} hit a bug in Gamewarden.", call.tool()))
            .hint("Please report it with the end of hub.log, from Gamewarden's home folder."))
    })
}
