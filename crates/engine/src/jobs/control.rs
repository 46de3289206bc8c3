//! Starting, stopping and repairing jobs, for the tools and the dashboard alike.

use std::{sync::Arc, time::Duration};

use gamewarden_op::{Code, Error, Result, text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    JobState, StepState,
    runner::Halt,
    step::{self, Step},
    store::{Job, Store},
    view::Summary,
};
use crate::{Caller, Engine, call::Call, database::Fault};

/// Only a write that has been sent takes this long to stop.
const STOPPING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub enum Who<'a> {
    /// With what [`Caller::vouch`] said.
    Caller(&'a Arc<Caller>, bool),
    /// At a console, which this names.
    Person(&'static str),
}

impl<'a> Who<'a> {
    /// An assistant reaches only its own login's jobs. One that it changes then runs with its permissions and no more.
    pub(super) fn confined(self) -> Option<&'a Arc<Caller>> {
        self.caller().filter(|it| !it.oversees_jobs)
    }

    fn caller(self) -> Option<&'a Arc<Caller>> {
        if let Self::Caller(caller, _) = self { Some(caller) } else { None }
    }

    pub(super) fn is_doubted(self) -> bool {
        matches!(self, Self::Caller(caller, false) if !caller.oversees_jobs)
    }

    pub(super) fn owner(self) -> Option<&'a str> {
        self.confined().map(|it| if self.is_doubted() { &*it.identity.session } else { &*it.identity.name })
    }

    fn did(self, verb: &str) -> String {
        let place = match (self, self.confined()) {
            (Self::Person(place), _) => return format!("{verb} in {place}."),
            (_, None) => "in a terminal",
            (_, Some(caller)) if caller.scope.provider.is_some() => "by its provider",
            _ => "by an assistant",
        };
        format!("{verb} {place}.")
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Repair {
    Retry,
    Skip,
    Append,
    ReplaceRemaining,
}

#[derive(Deserialize, JsonSchema)]
pub struct Change {
    /// Its id or name.
    id: String,
    /// All but append start at the current step.
    action: Repair,
    /// That step's id, if it is queued.
    step: Option<String>,
    /// To add, as in start_job.
    #[schemars(with = "Option<Vec<gamewarden_op::Arguments>>", length(max = 2_000))]
    steps: Option<Vec<Step>>,
    /// Go on at once.
    #[serde(default)]
    resume: bool,
}

impl Engine {
    pub(super) fn start_job(
        self: &Arc<Self>,
        caller: &Arc<Caller>,
        name: &str,
        mut steps: Vec<Step>,
    ) -> Result<Summary> {
        let name = text::one_line(name.trim());
        if name.is_empty() {
            return Err(Error::invalid("`name` is empty.").hint("Say in a few words what the job is for."));
        }
        step::admit(&mut steps, Default::default(), self, Some(&caller.scope))?;
        let key = self.jobs.transact_durably(|store| {
            let job = store.create(&name, caller)?;
            store.put_steps(&job, 0, &steps).map(|()| job.key)
        })?;
        self.launch(key, Some(caller))?;
        self.jobs.summary(key)
    }

    /// The id of a job whose one step is this call, unless it is a step already or its caller may start no job.
    pub(crate) fn make_job_of(self: &Arc<Self>, call: &Call, name: &str) -> Result<Option<String>> {
        let starting = self.policy.current().decide(&call.caller.scope, super::TOOLSET, &super::ops::START);
        if call.job.is_some() || !starting.is_ok_and(|verdict| !verdict.asks) {
            return Ok(None);
        }
        let mut args = call.arguments.clone();
        args.values_mut()
            .filter(|it| it.is_string())
            .for_each(|it| *it = it.as_str().unwrap_or_default().replace("{{", "{{{{").into());
        let step =
            Step { id: None, tool: call.tool.name().into(), args, note: None, condition: None, timeout_seconds: None };
        Ok(Some(self.start_job(&call.caller, name, vec![step])?.id))
    }

    pub async fn pause_job(&self, who: Who<'_>, id: &str) -> Result<Summary> {
        self.halt(who, id, Halt(JobState::Paused, who.did("Paused"))).await
    }

    pub async fn cancel_job(&self, who: Who<'_>, id: &str) -> Result<Summary> {
        self.halt(who, id, Halt(JobState::Cancelled, who.did("Cancelled"))).await
    }

    pub(crate) async fn cancel_jobs_of(&self, owner: &str, why: &str) -> Result<()> {
        for job in self.jobs.transact(|store| Ok(store.list(Some(owner), false, i64::MAX, u32::MAX)?))? {
            self.halt(Who::Person("a ruling"), &job.id, Halt(JobState::Cancelled, why.into())).await?;
        }
        Ok(())
    }

    async fn halt(&self, who: Who<'_>, id: &str, Halt(state, why): Halt) -> Result<Summary> {
        let key = self.jobs.transact_durably(|store| {
            let job = self.find(store, who, id)?;
            match self.jobs.running.lock().get(&job.key) {
                Some(task) => {
                    store.set_state(job.key, job.state, Some(&format!("{why} Its step is stopping.")))?;
                    if state == JobState::Cancelled {
                        store.mark_cancelled(&job, &why)?;
                    }
                    Halt(state, why).send(task);
                }
                None if job.has_ended() || state == JobState::Paused && job.state != JobState::Queued => {}
                None => store.set_state(job.key, state, Some(&why))?,
            }
            Ok(job.key)
        })?;
        _ = tokio::time::timeout(STOPPING, self.jobs.stopped(Some(key))).await;
        self.jobs.summary(key)
    }

    pub fn resume_job(self: &Arc<Self>, who: Who<'_>, id: &str) -> Result<Summary> {
        let key = self.jobs.transact(|store| {
            let job = self.find(store, who, id)?;
            check_read_only(store, who, &job)?;
            enqueue(store, who, &job).map(|()| job.key)
        })?;
        self.launch(key, who.confined())?;
        self.jobs.summary(key)
    }

    pub fn update_job(self: &Arc<Self>, who: Who<'_>, change: Change) -> Result<Summary> {
        let Change { id, action: repair, step, steps, resume } = change;
        let (mut steps, meant) =
            (steps.unwrap_or_default(), step.as_deref().map(str::trim).filter(|it| !it.is_empty()));
        let key = self.jobs.transact_durably(|store| {
            let job = self.find(store, who, &id)?;
            check_read_only(store, who, &job)?;
            match job.state {
                JobState::Running => return Err(conflict(&job, "is running").hint("Pause it first.").into()),
                JobState::Cancelled => return Err(cancelled(&job).into()),
                JobState::Completed => store.check_room(&job.owner)?,
                _ => {}
            }
            match (repair, store.current(&job)?) {
                (_, Some(row)) if meant.is_some_and(|id| id != row.step.id()) => {
                    return Err(conflict(&job, &format!("is now at step {}", row.step.id()))
                        .hint("Look again with get_job.")
                        .into());
                }
                // A skip that is sent twice must not take the next step with it.
                (Repair::Skip, Some(row)) if row.state == StepState::Queued && meant.is_none() => {
                    let next = conflict(&job, &format!("is at step {}, which has not run", row.step.id()));
                    return Err(next.hint("To skip that, name it in `step`.").into());
                }
                (Repair::Append | Repair::ReplaceRemaining, _) => {
                    let position = if repair == Repair::Append { job.total } else { job.done };
                    step::admit(&mut steps, store.ids(&job, position)?, self, who.caller().map(|it| &it.scope))?;
                    store.put_steps(&job, position, &steps)?;
                }
                _ if !steps.is_empty() => {
                    return Err(Error::invalid("Only append and replace_remaining take `steps`.").into());
                }
                (_, None) => return Err(conflict(&job, "has no step left").hint("Append some.").into()),
                (Repair::Retry, _) => store.end_step(&job, StepState::Queued, None, None)?,
                (Repair::Skip, Some(row)) => store.end_step(&job, StepState::Skipped, None, row.error.as_deref())?,
            }
            who.confined().map_or(Ok(()), |caller| store.set_recipe(&job, &caller.recipe))?;
            let job = store.job(job.key)?;
            match store.current(&job)? {
                None => store.set_state(job.key, JobState::Completed, None)?,
                Some(row) if needs_repair(row.state) => store.log(job.key, &who.did("Changed"))?,
                Some(_) => store.set_state(job.key, JobState::Paused, Some(&who.did("Changed")))?,
            }
            if resume {
                enqueue(store, who, &store.job(job.key)?)?;
            }
            Ok(job.key)
        })?;
        self.launch(key, who.confined())?;
        self.jobs.summary(key)
    }

    fn find(&self, store: &Store, who: Who<'_>, id: &str) -> Result<Job, Fault> {
        let job = store.find(who.owner(), id)?;
        if job.state == JobState::Running && !self.jobs.running.lock().contains_key(&job.key) {
            store.abandon(&job, "Its progress could not be stored.")?;
            return Ok(store.job(job.key)?);
        }
        Ok(job)
    }
}

/// A terminal leaves a job its creator's permissions, which --read-only must not borrow.
fn check_read_only(store: &Store, who: Who<'_>, job: &Job) -> Result<(), Fault> {
    match who.caller() {
        Some(caller) if caller.oversees_jobs && caller.scope.read_only && store.recipe(job)? != caller.recipe => {
            Err(Error::denied(format!("Job {} may change a game, and this command is read-only.", job.id))
                .hint("Leave out --read-only.")
                .into())
        }
        _ => Ok(()),
    }
}

fn needs_repair(state: StepState) -> bool {
    matches!(state, StepState::Failed | StepState::Unknown)
}

fn enqueue(store: &Store, who: Who<'_>, job: &Job) -> Result<(), Fault> {
    match (job.state, store.current(job)?) {
        (JobState::Running | JobState::Completed, _) => Ok(()),
        (JobState::Cancelled, _) => Err(cancelled(job).into()),
        (_, Some(row)) if needs_repair(row.state) => {
            let (what, first) = match row.state {
                StepState::Unknown => ("may or may not have happened", "Look at the game. Then retry"),
                _ => ("failed", "Retry"),
            };
            Err(conflict(job, &format!("cannot go on: step {} {what}", row.step.id()))
                .hint(format!("{first}, skip or replace it with update_job (`gamewarden jobs update`)."))
                .into())
        }
        _ => {
            who.confined().map_or(Ok(()), |caller| store.set_recipe(job, &caller.recipe))?;
            Ok(store.set_state(job.key, JobState::Queued, Some(&who.did("Resumed")))?)
        }
    }
}

fn cancelled(job: &Job) -> Error {
    conflict(job, "was cancelled").hint("Start a new one.")
}

fn conflict(job: &Job, why: &str) -> Error {
    Error::new(Code::Conflict, format!("Job {} {why}.", job.id))
}
