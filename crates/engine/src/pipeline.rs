use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use gamewarden_op::{Answer, Code, Context, Effect, Error, ProgressSink, Request, Result, Services, text};
use tokio::time::{Instant, timeout_at};

use crate::{
    Caller, Engine, Seat, Tool,
    activity::{Decision, Kind, Record},
    approvals::Admission,
    call::Call,
    inside::Inside,
    jobs::{self, Errand, Lane, Turn},
    policy::{Policy, Verdict},
    providers,
};

/// No call holds a client for longer: most give up at 60 s.
pub const CALL_LIMIT: Duration = Duration::from_secs(45);
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// The way back to whoever waits for a call.
struct Line<'a> {
    progress: Option<ProgressSink>,
    can_elicit: bool,
    step: Option<&'a Errand<'a>>,
}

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
        let policy = self.policy.current();
        let tool = self.catalogue.tool(&policy, &request.name);
        let is_write = tool.as_ref().is_ok_and(|it| matches!(it.spec().effect, Effect::Write | Effect::Indirect));
        let mut record =
            Record::begin(&self.activity, caller, &request, if is_write { Kind::Write } else { Kind::Read });
        let outcome = async {
            let (tool, can_elicit) = (tool?, request.can_elicit);
            // A tool that is not listed says how to grant it, whatever its arguments.
            let verdict = policy.decide(&caller.scope, tool.toolset(), &tool.spec())?;
            let arguments = tool.validate(request.arguments, |_| true)?;
            let call =
                Call { caller: caller.clone(), client: request.client, tool, arguments, job: step.map(Errand::job) };
            self.pass(Arc::new(call), (policy, verdict), Line { progress, can_elicit, step }, &mut record).await
        }
        .await;
        record.end(&outcome);
        outcome
    }

    /// The order of these steps is a safety property.
    async fn pass(
        self: &Arc<Self>,
        call: Arc<Call>,
        (mut policy, mut verdict): (Arc<Policy>, Verdict),
        Line { progress, can_elicit, step }: Line<'_>,
        record: &mut Record,
    ) -> Result<Answer> {
        let (started, spec, caller) = (Instant::now(), call.tool.spec(), &call.caller);
        let elicit = can_elicit && policy.elicits();
        if let Some(run) = self.parked.find(&call) {
            record.decide(Decision::Repeat, None);
            return self.parked.wait(&run, started + self.patience, elicit).await;
        }

        let services = self.services_for(&call, can_elicit);
        let (mut waited, mut turn) = (None, None::<Turn>);
        let (cx, plan, prepared) = loop {
            let mut cx = Context::new(services.clone(), progress.clone(), caller.patient || step.is_some());
            cx.is_step = step.is_some();
            cx.limits = verdict.limits.clone();
            cx.history = (!spec.follows.is_empty()).then(|| self.activity.history_of(&caller.identity));
            let capped = verdict.capped(&call.tool, &call.arguments)?;
            let planning = call.tool.plan(self, caller, &cx, capped.as_ref().unwrap_or(&call.arguments));
            let (mut plan, prepared) = in_time(&call, started, planning).await?;
            plan.preview = one_to_a_line(&plan.preview);
            record.plan(&plan);
            verdict = call.judge(&policy, verdict, &plan)?;
            plan.obstacle.take().map_or(Ok(()), Err)?;
            cx.job = plan.job_name.as_ref().map(|name| self.make_job_of(&call, name)).transpose()?.flatten();
            if plan.is_dry_run || cx.job.is_some() {
                record.decide(if plan.is_dry_run { Decision::DryRun } else { Decision::Allowed }, None);
                return call.bounded(in_time(&call, started, prepared(&cx)).await?);
            }

            if step.is_some() && (spec.effect == Effect::Write || plan.needs_write()) {
                let lane = Lane::of(&call, &plan, &policy);
                turn = turn.filter(|it| it.lane == lane).or_else(|| Some(self.jobs.lanes.join(lane, &call)));
            }
            if let Some((step, turn)) = step.zip(turn.as_ref()).filter(|(_, turn)| turn.behind().is_some()) {
                drop(prepared);
                step.waits_for(turn).await?;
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
                drop((prepared, turn.take()));
                record.decide(Decision::Awaiting, Some(ticket.id.clone()));
                if is_new {
                    record.ask();
                    self.alert(&ticket);
                }
                let waiting = ticket.waiting();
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
        let run = self.start_write(call.clone(), cx, plan, prepared, record.take());
        if let Some(step) = step {
            return step.follow(&run).await;
        }
        self.parked.wait(&run, started + CALL_LIMIT - Duration::from_millis(500), elicit).await
    }

    fn services_for(self: &Arc<Self>, call: &Call, can_elicit: bool) -> Arc<Services> {
        let Tool::BuiltIn(jobs::TOOLSET | providers::TOOLSET, _) = call.tool else {
            return call.caller.services.clone();
        };
        let (seat, mut services) = (Seat { engine: self.clone(), caller: call.caller.clone() }, Services::default());
        services.add(Ok(Inside { seat, client: call.client.clone(), can_elicit }));
        Arc::new(services)
    }
}

/// A name from a game must not be able to pose as another line of the preview.
pub(crate) fn one_to_a_line(preview: &[String]) -> Vec<String> {
    preview.iter().map(|line| text::one_line(line)).collect()
}

async fn in_time<T>(call: &Call, started: Instant, work: impl Future<Output = Result<T>>) -> Result<T> {
    let limit = if call.job.is_some() { NO_LIMIT } else { CALL_LIMIT };
    timeout_at(started + limit, guarded(call, work)).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Timeout, format!("{} took over {} s.", call.tool.name(), CALL_LIMIT.as_secs()))
            .hint("Loading goes on in the background; try again shortly."))
    })
}

pub(crate) async fn guarded<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_panic| {
        Err(Error::failed(format!("{} hit a bug in Gamewarden.", call.tool.name()))
            .hint("Please report it with the end of hub.log, from Gamewarden's home folder."))
    })
}
