//! A job's steps in SQLite.

use std::collections::HashSet;

use gamewarden_op::{Error, Result};
use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;

use super::{Job, Store, now};
use crate::{
    database::Fault,
    jobs::{
        StepState,
        step::{Results, Step},
    },
};

const MOST_STEPS: usize = 10_000;

pub struct StepRow {
    pub step: Step,
    pub state: StepState,
    pub attempts: u32,
    pub started: Option<String>,
    pub finished: Option<String>,
    pub error: Option<String>,
    /// As JSON.
    pub result: Option<String>,
}

impl Store {
    pub fn ids(&self, job: &Job, before: u32) -> rusqlite::Result<HashSet<String>> {
        self.all("SELECT id FROM steps WHERE job = ? AND position < ?", params![job.key, before], |row| row.get(0))
    }

    pub fn position(&self, job: &Job, id: &str) -> rusqlite::Result<Option<u32>> {
        self.one("SELECT position FROM steps WHERE job = ? AND id = ?", params![job.key, id]).optional()
    }

    /// Puts `steps` in place of all from `position` on.
    pub fn put_steps(&self, job: &Job, position: u32, steps: &[Step]) -> Result<(), Fault> {
        let total = position as usize + steps.len();
        if total > MOST_STEPS {
            return Err(Error::invalid(format!("A job has at most {MOST_STEPS} steps.")).hint("Start another.").into());
        }
        self.execute("DELETE FROM steps WHERE job = ? AND position >= ?", params![job.key, position])?;
        for (step, position) in steps.iter().zip(position..) {
            let insert = "INSERT INTO steps (job, position, id, step, state) VALUES (?, ?, ?, ?, 'queued')";
            self.execute(insert, params![job.key, position, step.id(), serde_json::json!(step).to_string()])?;
        }
        Ok(self.execute("UPDATE jobs SET total = ? WHERE key = ?", params![total as u32, job.key])?)
    }

    pub fn steps(&self, job: &Job, from: u32, count: u32) -> rusqlite::Result<Vec<StepRow>> {
        let select = "SELECT step, state, attempts, started, finished, error, result FROM steps
            WHERE job = ? AND position >= ? ORDER BY position LIMIT ?";
        self.all(select, params![job.key, from, count], |row| {
            let (step, state, attempts, started, finished, error, result): (String, _, _, _, _, _, _) =
                row.try_into()?;
            Ok(StepRow { step: parse(&step)?, state, attempts, started, finished, error, result })
        })
    }

    pub fn current(&self, job: &Job) -> rusqlite::Result<Option<StepRow>> {
        Ok(self.steps(job, job.done, 1)?.pop())
    }

    pub fn results<'a>(&self, job: &Job, ids: impl IntoIterator<Item = &'a str>) -> rusqlite::Result<Results> {
        let mut results = Results::new();
        for id in HashSet::<_>::from_iter(ids) {
            let result: Option<String> =
                self.one("SELECT result FROM steps WHERE job = ? AND id = ?", params![job.key, id])?;
            results.extend(result.as_deref().map(parse).transpose()?.map(|result| (id.into(), result)));
        }
        Ok(results)
    }

    pub fn begin_step(&self, job: &Job, step: &Step) -> rusqlite::Result<()> {
        let update =
            "UPDATE steps SET state = 'running', is_sent = 0, attempts = attempts + 1, started = ?, finished = NULL,
            error = NULL WHERE job = ? AND position = ?";
        self.execute(update, params![now(), job.key, job.done])?;
        self.log(job.key, &format!("{}: {}", step.id(), step.tool))
    }

    pub fn mark_sent(&self, job: &Job) -> rusqlite::Result<()> {
        self.execute("UPDATE steps SET is_sent = 1 WHERE job = ? AND position = ?", params![job.key, job.done])
    }

    /// Sets the current step's state, and moves past it if it is done or skipped.
    pub fn end_step(
        &self,
        job: &Job,
        state: StepState,
        result: Option<&str>,
        error: Option<&str>,
    ) -> rusqlite::Result<()> {
        let update = "UPDATE steps SET state = ?, result = ?, error = ?, finished = ? WHERE job = ? AND position = ? RETURNING id";
        let finished = (state != StepState::Queued).then(now);
        let id: String = self.one(update, params![state.word(), result, error, finished, job.key, job.done])?;
        let done = job.done + u32::from(matches!(state, StepState::Done | StepState::Skipped));
        self.execute("UPDATE jobs SET done = ?, reason = NULL WHERE key = ?", params![done, job.key])?;
        self.log(job.key, &format!("{id}: {}", state.word()))
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into()))
}
