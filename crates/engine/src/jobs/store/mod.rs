//! The jobs' tables in SQLite.

mod steps;

use std::path::Path;

use gamewarden_op::{Code, Error, Result, secret, text};
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
pub use steps::{StepRow, parse};

use super::{JobState, StepState};
use crate::{
    Caller,
    database::{self, Fault},
};

const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE jobs (
        key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL COLLATE NOCASE,
        owner TEXT NOT NULL, session TEXT NOT NULL, recipe TEXT NOT NULL, state TEXT NOT NULL, reason TEXT, cancellation TEXT,
        done INTEGER NOT NULL DEFAULT 0, total INTEGER NOT NULL DEFAULT 0, version INTEGER NOT NULL DEFAULT 0,
        created TEXT NOT NULL, updated TEXT NOT NULL, ended TEXT
    ) STRICT;
    CREATE INDEX jobs_by_name ON jobs (name);
    CREATE INDEX jobs_by_end ON jobs (ended);
    CREATE TABLE steps (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, position INTEGER NOT NULL, id TEXT NOT NULL,
        step TEXT NOT NULL, state TEXT NOT NULL, is_sent INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,
        started TEXT, finished TEXT, error TEXT, result TEXT, UNIQUE (job, position), UNIQUE (job, id)
    ) STRICT;
    CREATE TABLE log (
        job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, version INTEGER NOT NULL, line TEXT NOT NULL,
        PRIMARY KEY (job, version)
    ) STRICT, WITHOUT ROWID;
"];

const LINES_KEPT: u32 = 200;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
const MOST_KEPT: u32 = 20_000;
const MOST_OPEN_PER_OWNER: u32 = 100;
const JOB: &str = "SELECT key, id, name, owner, state, reason, done, total, version, created, updated FROM jobs";

pub struct Job {
    pub key: i64,
    pub id: String,
    pub name: String,
    pub owner: String,
    pub state: JobState,
    pub reason: Option<String>,
    /// Also the position of the current step, since all before it are done or skipped.
    pub done: u32,
    pub total: u32,
    /// Rises with each line of its log, and every change has one.
    pub version: u32,
    pub created: String,
    pub updated: String,
}

pub struct Store {
    pub db: Connection,
}

impl Store {
    /// What was under way when the last hub ended comes back paused.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let store = Self { db: database::open(path, &MIGRATIONS)? };
        store.db.set_prepared_statement_cache_capacity(48);
        store.db.execute_batch("PRAGMA foreign_keys = ON")?;
        store.atomically(|store| {
            if database::loss(path).is_some() {
                let skip =
                    "INSERT INTO sqlite_sequence SELECT 'jobs', ? WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence)";
                store.execute(skip, [database::unused_key()])?;
            }
            for job in store.jobs("ended IS NULL AND state IN ('running', 'queued')", [])? {
                store.abandon(&job, "The hub ended while it ran.")?;
            }
            Ok(store.trim()?)
        })?;
        Ok(store)
    }

    pub fn atomically<T>(&self, work: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let change = self.db.unchecked_transaction()?;
        let outcome = work(self)?;
        change.commit()?;
        Ok(outcome)
    }

    fn execute(&self, sql: &str, values: impl Params) -> rusqlite::Result<()> {
        self.db.prepare_cached(sql)?.execute(values).map(drop)
    }

    fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<C> {
        self.db.prepare_cached(sql)?.query_map(values, read)?.collect()
    }

    fn one<T: rusqlite::types::FromSql>(&self, sql: &str, values: impl Params) -> rusqlite::Result<T> {
        self.db.prepare_cached(sql)?.query_row(values, |row| row.get(0))
    }

    fn trim(&self) -> rusqlite::Result<()> {
        self.execute("DELETE FROM jobs WHERE ended < ?", [format!("{:.3}", Timestamp::now() - KEPT_FOR)])?;
        self.execute(
            "DELETE FROM jobs WHERE key <= (SELECT max(key) FROM jobs) - ? AND +ended IS NOT NULL",
            [MOST_KEPT],
        )
    }

    pub fn check_room(&self, owner: &str) -> Result<(), Fault> {
        let open = "SELECT count(*) FROM jobs INDEXED BY jobs_by_end WHERE ended IS NULL AND owner = ?";
        if self.one::<u32>(open, [owner])? >= MOST_OPEN_PER_OWNER {
            let full = Error::denied(format!("This caller already has {MOST_OPEN_PER_OWNER} unfinished jobs."));
            return Err(full.hint("Finish or cancel some. list_jobs shows them.").into());
        }
        Ok(())
    }

    pub fn create(&self, name: &str, Caller { identity, recipe, .. }: &Caller) -> Result<Job, Fault> {
        self.check_room(&identity.name)?;
        self.trim()?;
        let insert = "INSERT INTO jobs (id, name, owner, session, recipe, state, created, updated)
            VALUES (?, ?, ?, ?, ?, 'queued', ?6, ?6) ON CONFLICT (id) DO NOTHING RETURNING key";
        loop {
            if let Some(key) = self
                .one(insert, [&secret::random::<4>(), name, &identity.name, &identity.session, recipe, &now()])
                .optional()?
            {
                return Ok(self.job(key)?);
            }
        }
    }

    fn jobs(&self, filter: &str, values: impl Params) -> rusqlite::Result<Vec<Job>> {
        self.all(&format!("{JOB} WHERE {filter}"), values, |row| {
            let (key, id, name, owner, state, reason, done, total, version, created, updated) = row.try_into()?;
            Ok(Job { key, id, name, owner, state, reason, done, total, version, created, updated })
        })
    }

    pub fn job(&self, key: i64) -> rusqlite::Result<Job> {
        self.jobs("key = ?", [key])?.pop().ok_or(rusqlite::Error::QueryReturnedNoRows)
    }

    /// Newest first. With an owner's name or session, only that one's.
    pub fn list(&self, owner: Option<&str>, with_ended: bool, before: i64, limit: u32) -> rusqlite::Result<Vec<Job>> {
        let ended = if with_ended { "" } else { "ended IS NULL AND" };
        self.jobs(
            &format!("{ended} coalesce(?1, owner) IN (owner, session) AND key < ?2 ORDER BY key DESC LIMIT ?3"),
            params![owner, before, limit],
        )
    }

    pub fn queued(&self) -> rusqlite::Result<Vec<Job>> {
        self.jobs("ended IS NULL AND state = 'queued'", [])
    }

    /// By id or name. Of several with one name, the only unfinished one is meant.
    pub fn find(&self, owner: Option<&str>, wanted: &str) -> Result<Job, Fault> {
        let (wanted, whose) = (wanted.trim(), "coalesce(?2, owner) IN (owner, session)");
        if let Some(job) = self.jobs(&format!("id = lower(?1) AND {whose}"), params![wanted, owner])?.pop() {
            return Ok(job);
        }
        let named = format!("name = ?1 AND {whose} ORDER BY ended IS NULL DESC, key DESC LIMIT 10");
        let mut jobs = self.jobs(&named, params![wanted, owner])?;
        match &jobs[..] {
            [] => Err(Error::new(Code::NotFound, format!("There is no job {}.", text::quote(wanted)))
                .hint(
                    self.db
                        .path()
                        .and_then(|path| database::loss(path.as_ref()))
                        .unwrap_or_else(|| "list_jobs shows them. A finished one is kept for a week.".into()),
                )
                .into()),
            [first, second, ..] if first.has_ended() == second.has_ended() => {
                let candidates = jobs.iter().map(|it| format!("{} ({}, {})", it.id, it.state.word(), it.created));
                let error = Error::new(Code::Ambiguous, format!("Several jobs are named {}.", text::quote(wanted)));
                Err(Error { candidates: candidates.collect(), ..error.hint("Give the id.") }.into())
            }
            _ => Ok(jobs.swap_remove(0)),
        }
    }

    pub fn recipe(&self, job: &Job) -> rusqlite::Result<String> {
        self.one("SELECT recipe FROM jobs WHERE key = ?", [job.key])
    }

    pub fn set_recipe(&self, job: &Job, recipe: &str) -> rusqlite::Result<()> {
        self.execute("UPDATE jobs SET recipe = ? WHERE key = ?", params![recipe, job.key])
    }

    pub fn set_state(&self, key: i64, state: JobState, reason: Option<&str>) -> rusqlite::Result<()> {
        let ended = matches!(state, JobState::Completed | JobState::Cancelled).then(now);
        let update = "UPDATE jobs SET state = ?, reason = ?, ended = ? WHERE key = ?";
        self.execute(update, params![state.word(), reason, ended, key])?;
        self.log(key, &format!("{}{}", state.word(), reason.map(|it| format!(": {it}")).unwrap_or_default()))
    }

    pub fn log(&self, key: i64, line: &str) -> rusqlite::Result<()> {
        let now = now();
        let touch = "UPDATE jobs SET version = version + 1, updated = ? WHERE key = ? RETURNING version";
        let version: i64 = self.one(touch, params![now, key])?;
        let line = format!("{now} {}", text::one_line(&text::clip(line, 300)));
        self.execute("INSERT INTO log VALUES (?, ?, ?)", params![key, version, line])?;
        self.execute("DELETE FROM log WHERE job = ? AND version = ?", [key, version - i64::from(LINES_KEPT)])
    }

    /// Newest first.
    pub fn lines(&self, job: &Job, count: u32) -> rusqlite::Result<Vec<String>> {
        let last = "SELECT line FROM log WHERE job = ? ORDER BY version DESC LIMIT ?";
        self.all(last, params![job.key, count], |row| row.get(0))
    }

    /// So that it holds even if the job's task does not live to act on it.
    pub fn mark_cancelled(&self, job: &Job, why: &str) -> rusqlite::Result<()> {
        self.execute("UPDATE jobs SET cancellation = ? WHERE key = ?", params![why, job.key])
    }

    /// Stops a job whose task has gone without a last word.
    pub fn abandon(&self, job: &Job, why: &str) -> rusqlite::Result<()> {
        let under_way = "SELECT is_sent FROM steps WHERE job = ? AND position = ? AND state = 'running'";
        let doubt = "Its write was sent, and whether it happened is not known.";
        match self.one(under_way, params![job.key, job.done]).optional()? {
            Some(true) => self.end_step(job, StepState::Unknown, None, Some(doubt))?,
            Some(false) => self.end_step(job, StepState::Interrupted, None, None)?,
            None => {}
        }
        match self.one::<Option<String>>("SELECT cancellation FROM jobs WHERE key = ?", [job.key])? {
            Some(why) => self.set_state(job.key, JobState::Cancelled, Some(&why)),
            None => self.set_state(job.key, JobState::Paused, Some(why)),
        }
    }
}

impl Job {
    pub fn has_ended(&self) -> bool {
        matches!(self.state, JobState::Completed | JobState::Cancelled)
    }
}

/// Always of one length, so that times sort as text.
fn now() -> String {
    format!("{:.3}", Timestamp::now())
}
