//! The task that takes one job through its steps.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use gamewarden_op::{Answer, Arguments, Code, Error, ProgressSink, Request, Result};
use tokio::sync::{Notify, watch};

use super::{
    JobState, Jobs, StepState, Turn,
    step::Step,
    store::{Job, Store},
};
use crate::{
    Caller, Engine,
    database::Fault,
    detached::{Run, Stage},
};

/// How a running job is to stop, and why.
#[derive(Clone)]
pub struct Halt(pub JobState, pub String);

/// What the pipeline knows of the step that a call is.
pub struct Errand<'a> {
    jobs: &'a Jobs,
    job: &'a Job,
    is_sent: AtomicBool,
    /// Notified when a step that has been sent is to stop.
    stop: Notify,
}

impl Errand<'_> {
    pub fn job(&self) -> i64 {
        self.job.key
    }

    /// Shows the reason for as long as the wait lasts.
    pub async fn waits(&self, reason: &str, wait: impl Future<Output = ()>) -> Result<()> {
        self.show(Some(reason))?;
        wait.await;
        self.show(None)
    }

    /// Most turns come at once, and only a long wait is worth a reason.
    pub async fn waits_for(&self, turn: &Turn) -> Result<()> {
        _ = tokio::time::timeout(Duration::from_secs(2), turn.comes()).await;
        let Some(other) = turn.behind() else { return Ok(()) };
        self.waits(&format!("Waiting for {other}, {}", super::lanes::IN_THE_SAME_GAME), turn.comes()).await
    }

    /// The outcome of the step's write.
    pub async fn follow(&self, run: &Run) -> Result<Answer> {
        let (mut stages, mut was_asking) = (run.stage.subscribe(), false);
        loop {
            let stage = stages.borrow_and_update().clone();
            let reason = match stage {
                Stage::Done(outcome, _) => return outcome,
                Stage::Asking(ticket) => Some(ticket.waiting()),
                Stage::Working => None,
            };
            // The write goes on, so its outcome must be awaited whether or not this can be shown.
            if std::mem::replace(&mut was_asking, reason.is_some()) || was_asking {
                _ = self.show(reason.as_deref());
            }
            tokio::select! {
                _ = stages.changed() => {}
                () = self.stop.notified() => run.cancel.send_modify(|is_asked| *is_asked = true),
            }
        }
    }

    fn show(&self, reason: Option<&str>) -> Result<()> {
        self.jobs.transact(|store| Ok(store.set_state(self.job.key, JobState::Running, reason)?))
    }

    /// From here on only its tool can stop the step, and after a kill its outcome is unknown.
    pub fn commit(&self) -> Result<()> {
        self.jobs.transact_durably(|store| Ok(store.mark_sent(self.job)?))?;
        self.is_sent.store(true, Ordering::Relaxed);
        Ok(())
    }
}

enum Next {
    Call(Box<(Job, Step, Arguments)>),
    Again,
    Stop,
}

struct Runner {
    engine: Arc<Engine>,
    caller: Arc<Caller>,
    key: i64,
    halt: watch::Receiver<Option<Halt>>,
}

impl Engine {
    /// Starts a queued job as `caller`, or else as its creator, if that login is at hand.
    pub(super) fn launch(self: &Arc<Self>, key: i64, caller: Option<&Arc<Caller>>) -> Result<()> {
        self.jobs.transact(|store| {
            let job = store.job(key)?;
            if job.state != JobState::Queued {
                return Ok(());
            }
            let recipe = store.recipe(&job)?;
            let Some(caller) = caller.cloned().or_else(|| self.jobs.revive.get()?(&recipe).map(Arc::new)) else {
                let reason =
                    format!("The hub keeps no password, so it waits until this client has logged in: {}.", job.owner);
                if job.reason.as_ref() != Some(&reason) {
                    store.set_state(key, JobState::Queued, Some(&reason))?;
                }
                return Ok(());
            };
            store.set_state(key, JobState::Running, None)?;
            let (sender, halt) = watch::channel(None);
            self.jobs.running.lock().insert(key, sender);
            tokio::spawn(Runner { engine: self.clone(), caller, key, halt }.run());
            Ok(())
        })
    }

    /// Starts the jobs that waited for a login. An unopened store has none, since opening pauses them.
    pub fn wake_jobs(self: &Arc<Self>) {
        if self.jobs.revision() > 0 {
            let queued = self.jobs.transact(|store| Ok(store.queued()?));
            if let Err(error) = queued.and_then(|jobs| jobs.iter().try_for_each(|job| self.launch(job.key, None))) {
                tracing::warn!("{}", error.message);
            }
        }
    }
}

impl Jobs {
    pub(crate) fn halt_all(&self, why: &str) {
        for sender in self.running.lock().values() {
            Halt(JobState::Paused, why.into()).send(sender);
        }
    }

    /// Returns once the job, or every job, no longer runs.
    pub(crate) async fn stopped(&self, key: Option<i64>) {
        let senders: Vec<_> =
            self.running.lock().iter().filter(|it| key.is_none_or(|key| key == *it.0)).map(|it| it.1.clone()).collect();
        for sender in senders {
            sender.closed().await;
        }
    }
}

impl Halt {
    /// Nothing takes back a cancellation.
    pub fn send(self, to: &watch::Sender<Option<Self>>) {
        to.send_modify(|halt| *halt = halt.take().filter(|it| it.0 == JobState::Cancelled).or(Some(self)));
    }
}

impl Runner {
    async fn run(self) {
        let jobs = &self.engine.jobs;
        let mut next = jobs.transact(|store| self.next(store));
        loop {
            next = match next {
                Ok(Next::Stop) => return,
                Ok(Next::Again) => jobs.transact(|store| self.next(store)),
                Ok(Next::Call(call)) => {
                    let (job, step, arguments) = *call;
                    let outcome = self.call(&job, &step, arguments).await;
                    jobs.transact(|store| self.conclude(store, &job, &step, outcome))
                }
                Err(error) => {
                    tracing::warn!("a job stopped: {}", error.message);
                    // Should this fail too, the next command on the job finds it without a task.
                    _ = jobs.transact(|store| Ok(store.abandon(&store.job(self.key)?, &error.message)?));
                    jobs.running.lock().retain(|_, it| !it.subscribe().same_channel(&self.halt));
                    return;
                }
            };
            tokio::task::yield_now().await;
        }
    }

    fn next(&self, store: &Store) -> Result<Next, Fault> {
        let job = store.job(self.key)?;
        let Some(step) = store.current(&job)?.map(|it| it.step) else {
            return self.stop(store, JobState::Completed, None);
        };
        if let Some(Halt(state, why)) = self.halt.borrow().clone() {
            return self.stop(store, state, Some(&why));
        }
        let results = store.results(&job, step.references()?.iter().map(|it| it.step))?;
        match step.arguments(&results) {
            Ok(Some(arguments)) => {
                store.begin_step(&job, &step)?;
                Ok(Next::Call(Box::new((job, step, arguments))))
            }
            Ok(None) => Ok(store.end_step(&job, StepState::Skipped, None, None).map(|()| Next::Again)?),
            Err(error) => self.conclude(store, &job, &step, Some(Err(error))),
        }
    }

    /// Nothing, if it was halted before it could act.
    async fn call(&self, job: &Job, step: &Step, arguments: Arguments) -> Option<Result<Answer>> {
        let errand = Errand { jobs: &self.engine.jobs, job, is_sent: false.into(), stop: Notify::new() };
        let request = Request { client: Some(format!("job {}", job.id)), ..Request::new(&step.tool, arguments) };
        let (engine, key, id) = (self.engine.clone(), self.key, step.id().to_owned());
        let progress: ProgressSink =
            Arc::new(move |it| _ = engine.jobs.transact(|store| Ok(store.log(key, &format!("{id}: {}", it.message))?)));
        let mut calling = Box::pin(self.engine.call_as(&self.caller, request, Some(progress), Some(&errand)));
        let mut halt = self.halt.clone();
        let overdue = async {
            let seconds = step.timeout_seconds?;
            tokio::time::sleep(Duration::from_secs(seconds.get().into())).await;
            Some(Error::new(Code::Timeout, format!("It took over {seconds} s, and was stopped.")))
        };
        let cut_short = tokio::select! {
            biased;
            () = async { _ = halt.wait_for(Option::is_some).await } => None,
            outcome = &mut calling => return Some(outcome),
            Some(error) = overdue => Some(Err(error)),
        };
        // Calling a write that did happen "interrupted" would have it run twice.
        if errand.is_sent.load(Ordering::Relaxed) {
            errand.stop.notify_one();
            return match calling.await {
                Err(error) if error.code == Code::Cancelled => cut_short,
                outcome => Some(outcome),
            };
        }
        drop(calling);
        self.engine.withdraw_for_job(self.key);
        cut_short
    }

    fn conclude(&self, store: &Store, job: &Job, step: &Step, outcome: Option<Result<Answer>>) -> Result<Next, Fault> {
        let error = match outcome {
            Some(Err(error)) => error,
            Some(Ok(answer)) => {
                store.end_step(job, StepState::Done, Some(answer.json.get()), None)?;
                return Ok(Next::Again);
            }
            None => {
                store.end_step(job, StepState::Interrupted, None, None)?;
                return self.next(store);
            }
        };
        let (state, verb) = match error.code {
            Code::OutcomeUnknown => (StepState::Unknown, "may or may not have happened"),
            _ => (StepState::Failed, "failed"),
        };
        store.end_step(job, state, None, Some(&error.to_string()))?;
        match self.halt.borrow().clone() {
            Some(Halt(JobState::Cancelled, why)) => self.stop(store, JobState::Cancelled, Some(&why)),
            _ => self.stop(
                store,
                JobState::Pending,
                Some(&format!("Step {} {verb}. Retry, skip or replace it.", step.id())),
            ),
        }
    }

    fn stop(&self, store: &Store, state: JobState, reason: Option<&str>) -> Result<Next, Fault> {
        store.set_state(self.key, state, reason)?;
        self.engine.jobs.running.lock().remove(&self.key);
        Ok(Next::Stop)
    }
}
