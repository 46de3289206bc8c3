//! Jobs as callers and the dashboard read them.

use std::time::Duration;

use gamewarden_op::{Budget, Code, Error, Result, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    JobState, Jobs, StepState, Who,
    store::{self, Job, StepRow, Store},
};
use crate::database::Fault;

const STEPS_SHOWN: u32 = 20;
/// Of a long job, how many steps before the current one are shown.
const STEPS_BEHIND: u32 = 5;
const LEAST_VALUE_BYTES: usize = 200;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub state: JobState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub progress: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_step: Option<Current>,
    created: String,
    updated: String,
}

#[derive(Serialize, JsonSchema)]
struct Current {
    id: String,
    tool: String,
    state: StepState,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub jobs: Vec<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Detail {
    pub job: Summary,
    pub creator: String,
    pub version: u32,
    pub steps: Vec<Shown>,
    pub log: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    pub number: u32,
    pub id: String,
    pub tool: String,
    pub state: StepState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
    /// A long value is only the start of its JSON, as text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    started: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finished: Option<String>,
    attempts: u32,
}

#[derive(Deserialize, JsonSchema)]
pub struct Selection {
    /// Its id or name.
    pub id: String,
    /// From the log's end.
    #[serde(default = "thirty")]
    #[schemars(range(max = 200))]
    log_lines: u32,
    /// Show only this step, uncut.
    step: Option<String>,
    /// The number of the first step to show.
    #[schemars(range(min = 1, max = 10_000))]
    from_step: Option<u32>,
}

fn thirty() -> u32 {
    30
}

impl Jobs {
    pub(super) fn summary(&self, key: i64) -> Result<Summary> {
        self.transact(|store| Ok(summary(store, &store.job(key)?)?))
    }

    pub fn list(&self, who: Who<'_>, with_ended: bool, cursor: Option<&str>, limit: u32) -> Result<Page> {
        let before = Some(Window::new(cursor, 0)?.start as i64).filter(|key| *key > 0).unwrap_or(i64::MAX);
        self.transact(|store| {
            let found = store.list(who.owner(), with_ended, before, limit + 1)?;
            let summaries = found.iter().take(limit as usize).map(|job| summary(store, job));
            let jobs = Budget::new(Budget::TOOL).take(summaries.collect::<Result<Vec<_>, _>>()?);
            let next_cursor = (jobs.len() < found.len()).then(|| found[jobs.len() - 1].key.to_string());
            Ok(Page { jobs, next_cursor })
        })
    }

    /// Waits for a version after `known`. With none, waits waits while the job runs and needs nobody.
    pub(super) async fn await_change(
        &self,
        who: Who<'_>,
        id: &str,
        known: Option<u32>,
        longest: Duration,
    ) -> Result<String> {
        let mut changes = self.revision.subscribe();
        let first = self.transact(|store| store.find(who.owner(), id))?;
        let watching = async {
            loop {
                let job = self.transact(|store| Ok(store.job(first.key)?))?;
                let is_held = job.reason.is_some_and(|reason| !reason.ends_with(super::lanes::IN_THE_SAME_GAME));
                if known.map_or(job.state != JobState::Running || is_held, |known| job.version != known) {
                    return Ok::<_, Error>(());
                }
                _ = changes.changed().await;
            }
        };
        tokio::time::timeout(longest, watching).await.unwrap_or(Ok(()))?;
        Ok(first.id)
    }

    pub fn detail(&self, who: Who<'_>, wanted: &Selection) -> Result<Detail> {
        self.transact(|store| {
            let job = store.find(who.owner(), &wanted.id)?;
            let (steps, log) = match wanted.step.as_deref().map(str::trim).filter(|id| !id.is_empty()) {
                Some(id) => (one_step(store, &job, id)?, Vec::new()),
                None => overview(store, &job, wanted)?,
            };
            Ok(Detail { job: summary(store, &job)?, creator: job.owner, version: job.version, steps, log })
        })
    }
}

fn one_step(store: &Store, job: &Job, id: &str) -> Result<Vec<Shown>, Fault> {
    let position = store.position(job, id)?;
    let position = position
        .ok_or_else(|| Error::new(Code::NotFound, format!("Job {} has no step {}.", job.id, text::quote(id))))?;
    Ok(store
        .steps(job, position, 1)?
        .into_iter()
        .map(|row| shown(row, position, usize::MAX))
        .collect::<Result<_, _>>()?)
}

fn overview(store: &Store, job: &Job, wanted: &Selection) -> rusqlite::Result<(Vec<Shown>, Vec<String>)> {
    let near = if job.total > STEPS_SHOWN { job.done.saturating_sub(STEPS_BEHIND) } else { 0 };
    let from = wanted.from_step.map_or(near, |number| number.saturating_sub(1));
    let (rows, mut budget) = (store.steps(job, from, STEPS_SHOWN)?, Budget::new(Budget::TOOL));
    let share = (Budget::TOOL / 3 / rows.len().max(1)).max(LEAST_VALUE_BYTES);
    let steps = rows.into_iter().zip(from..).map(|(row, position)| shown(row, position, share));
    let steps = budget.take(steps.collect::<Result<Vec<_>, _>>()?);
    let mut log = budget.take(store.lines(job, wanted.log_lines)?);
    log.reverse();
    Ok((steps, log))
}

fn shown(row: StepRow, position: u32, most_bytes: usize) -> rusqlite::Result<Shown> {
    let StepRow { step, state, attempts, started, finished, error, result } = row;
    let args = (!step.args.is_empty()).then(|| Value::from(step.args).to_string());
    let cut = args.iter().chain(&result).any(|json| json.len() > most_bytes);
    let fit = |json: String| {
        if json.len() > most_bytes { Ok(text::clip(&json, most_bytes).into()) } else { store::parse(&json) }
    };
    Ok(Shown {
        number: position + 1,
        id: step.id.unwrap_or_default(),
        tool: step.tool,
        state,
        note: step.note,
        condition: step.condition,
        args: args.map(fit).transpose()?,
        result: result.map(fit).transpose()?,
        cut,
        error,
        started,
        finished,
        attempts,
    })
}

fn summary(store: &Store, job: &Job) -> rusqlite::Result<Summary> {
    let current_step = store.current(job)?.map(|StepRow { step, state, started, error, .. }| Current {
        id: step.id.unwrap_or_default(),
        tool: step.tool,
        state,
        since: started,
        error: error.map(|it| text::clip(&it, 400).into()),
    });
    Ok(Summary {
        id: job.id.clone(),
        name: job.name.clone(),
        state: job.state,
        reason: job.reason.clone(),
        progress: format!("{}/{}", job.done, job.total),
        current_step,
        created: job.created.clone(),
        updated: job.updated.clone(),
    })
}
