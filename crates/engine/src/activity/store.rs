//! The log's table in SQLite.

use std::path::Path;

use gamewarden_op::{Code, Error, Past, Plan, Result};
use rusqlite::{Connection, OptionalExtension, named_params, params};

use super::{Decision, Entry, Filter, Kind, Outcome, Row, milliseconds};
use crate::{
    Identity,
    database::{self, Fault},
};

const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE activity (
        id INTEGER PRIMARY KEY, shelf INTEGER NOT NULL, at INTEGER NOT NULL, kind TEXT NOT NULL,
        caller TEXT NOT NULL, client TEXT, tool TEXT NOT NULL, arguments TEXT NOT NULL, preview TEXT NOT NULL,
        decision TEXT NOT NULL, approval TEXT, outcome TEXT NOT NULL, note TEXT NOT NULL, microseconds INTEGER NOT NULL,
        session TEXT, is_undo INTEGER NOT NULL DEFAULT 0, undone_by INTEGER, reversal TEXT
    ) STRICT;
    CREATE INDEX activity_by_shelf ON activity (shelf, id);
    CREATE INDEX activity_running ON activity (id) WHERE outcome = 'running';
    CREATE INDEX activity_reversible ON activity (id) WHERE reversal IS NOT NULL;
"];

/// Each shelf keeps its own last entries, so that no flood of reads or denials pushes out a write.
#[derive(Clone, Copy)]
enum Shelf {
    Routine,
    Refused,
    Done,
}

const KEPT: [(Shelf, i64); 3] = [(Shelf::Routine, 10_000), (Shelf::Refused, 10_000), (Shelf::Done, 50_000)];
/// One can hold a whole deleted document.
const REVERSALS_KEPT: i64 = 2_000;
const BETWEEN_TRIMS: usize = 1_000;
const MOST_ROWS: u32 = 500;

/// What became of a write whose intent is on disk.
pub struct Ending {
    pub id: i64,
    pub entry: Entry,
    pub reversal: Option<String>,
    pub undoes: Option<i64>,
}

pub struct Store {
    pub db: Connection,
    untrimmed: usize,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let db = database::open(path, &MIGRATIONS)?;
        let doubt =
            "UPDATE activity SET outcome = 'unknown', note = 'The hub ended while this ran. It was not sent again.'
            WHERE outcome = 'running'";
        db.execute(doubt, [])?;
        if let Some(loss) = database::loss(path) {
            let first = "INSERT INTO activity (id, at, shelf, note, kind, caller, tool, arguments, preview, decision, outcome, microseconds)
                SELECT ?1, ?1, ?2, ?3, 'write', 'the hub', 'set_aside_database', '{}', '', 'none', 'error', 0
                WHERE NOT EXISTS (SELECT 1 FROM activity)";
            db.execute(first, params![database::unused_key(), Shelf::Done as i64, loss])?;
        }
        // The first batch trims, so that hubs that each log little still keep the bound.
        Ok(Self { db, untrimmed: BETWEEN_TRIMS })
    }

    pub fn changes(&self) -> u64 {
        self.db.total_changes()
    }

    pub fn append(&mut self, entries: &[Entry], ended: &[Ending]) -> rusqlite::Result<()> {
        if entries.is_empty() && ended.is_empty() && self.untrimmed < BETWEEN_TRIMS {
            return Ok(());
        }
        let change = self.db.transaction()?;
        entries.iter().try_for_each(|entry| insert(&change, entry, None))?;
        ended.iter().try_for_each(|ending| conclude(&change, ending))?;
        self.untrimmed += entries.len();
        if self.untrimmed >= BETWEEN_TRIMS {
            self.untrimmed = 0;
            let newest_to_go = "SELECT id FROM activity WHERE reversal IS NOT NULL ORDER BY id DESC LIMIT 1 OFFSET ?";
            let forget =
                format!("UPDATE activity SET reversal = NULL WHERE reversal IS NOT NULL AND id <= ({newest_to_go})");
            change.execute(&forget, [REVERSALS_KEPT])?;
            for (shelf, kept) in KEPT {
                let newest_to_go = "SELECT id FROM activity WHERE shelf = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2";
                change.execute(
                    &format!("DELETE FROM activity WHERE shelf = ?1 AND id <= ({newest_to_go})"),
                    [shelf as i64, kept],
                )?;
            }
        }
        change.commit()
    }

    /// Returns the entry's id once it would survive a power cut.
    pub fn intend(&mut self, entry: &Entry, plan: &Plan) -> rusqlite::Result<i64> {
        database::durably(&self.db, || insert(&self.db, entry, Some(plan)))?;
        self.untrimmed += 1;
        Ok(self.db.last_insert_rowid())
    }

    /// Without an id, the caller's last write that still stands. Its own session's come before earlier sessions'.
    pub fn past(&self, caller: &Identity, id: Option<i64>) -> rusqlite::Result<Result<Past>> {
        let last = || {
            let standing = "SELECT id FROM activity INDEXED BY activity_reversible
                WHERE reversal IS NOT NULL AND NOT is_undo AND caller = ?1
                    AND (session = ?2 OR NOT EXISTS (SELECT 1 FROM activity WHERE shelf = ?3 AND session = ?2 AND caller = ?1))
                ORDER BY id DESC LIMIT 1";
            self.db
                .query_row(standing, params![caller.name, caller.session, Shelf::Done as i64], |row| row.get(0))
                .optional()
        };
        let missing = |message: String| {
            Ok(Err(Error::new(Code::NotFound, message)
                .hint("A write's answer has its activityId, and `gamewarden activity --kind write` lists them.")))
        };
        let Some(id) = id.map_or_else(last, |id| Ok(Some(id)))? else {
            return missing("This caller has no write left to undo.".into());
        };
        let query = "SELECT tool, reversal, outcome, undone_by FROM activity WHERE id = ?";
        let found = self
            .db
            .query_row(query, [id], |row| <(String, Option<String>, String, Option<i64>)>::try_from(row))
            .optional()?;
        match found {
            Some((.., Some(by))) => missing(format!("Entry {id} has already been undone, by entry {by}.")),
            Some((tool, Some(reversal), outcome, _)) if outcome != Outcome::Running.word() => {
                Ok(Ok(Past { id, tool, reversal, is_complete: outcome == Outcome::Ok.word() }))
            }
            _ => missing(format!("Entry {id} is not a write that can be undone.")),
        }
    }

    pub fn query(&self, filter: &Filter) -> rusqlite::Result<Vec<Row>> {
        let order = if filter.after.is_some() { "ASC" } else { "DESC" };
        let mut query = self.db.prepare_cached(&format!(
            "SELECT id, strftime('%Y-%m-%dT%H:%M:%fZ', at / 1000.0, 'unixepoch'), kind, caller, client, tool, arguments,
                preview, decision, approval, outcome, note, microseconds,
                reversal IS NOT NULL AND outcome != 'running', undone_by
            FROM activity WHERE id > :after AND id < :before AND at >= :since
                AND (:ids IS NULL OR id IN (SELECT value FROM json_each(:ids)))
                AND (:any IS NULL OR tool IN (SELECT value FROM json_each(:any)) OR caller IN (SELECT value FROM json_each(:any)))
                AND kind = coalesce(:kind, kind) AND decision = coalesce(:decision, decision)
                AND outcome = coalesce(:outcome, outcome) AND tool = coalesce(lower(:tool), tool)
                AND NOT (:notable AND kind = 'read' AND decision = 'allowed' AND outcome = 'ok')
                AND (:caller IS NULL OR instr(lower(concat_ws(' ', caller, client)), lower(:caller)))
                AND (:text IS NULL OR instr(lower(concat_ws(' ', tool, arguments, preview, note, approval)), lower(:text)))
            ORDER BY id {order} LIMIT :limit"
        ))?;
        let values = named_params! {
            ":after": filter.after.unwrap_or(0),
            ":before": filter.before.unwrap_or(i64::MAX),
            ":since": filter.since.unwrap_or(0),
            ":ids": filter.ids.as_ref().map(|ids| serde_json::json!(ids).to_string()),
            ":any": filter.any_of.as_ref().map(|names| serde_json::json!(names).to_string()),
            ":kind": filter.kind.map(Kind::word),
            ":decision": filter.decision.map(Decision::word),
            ":outcome": filter.outcome.map(Outcome::word),
            ":tool": filter.tool.as_deref().map(str::trim),
            ":notable": filter.notable,
            ":caller": filter.caller,
            ":text": filter.text,
            ":limit": filter.limit.unwrap_or(MOST_ROWS).min(MOST_ROWS),
        };
        let mut rows = query.query_map(values, read_row)?.collect::<rusqlite::Result<Vec<_>>>()?;
        rows.sort_by_key(|row| row.id);
        Ok(rows)
    }
}

fn conclude(db: &Connection, Ending { id, entry, reversal, undoes }: &Ending) -> rusqlite::Result<()> {
    let [.., note] = entry.redacted();
    db.prepare_cached("UPDATE activity SET outcome = ?, note = ?, microseconds = ?, reversal = ? WHERE id = ?")?
        .execute(params![entry.outcome.word(), note, entry.duration.as_micros() as i64, reversal, id])?;
    if let Some(undone) = undoes.filter(|_| entry.outcome == Outcome::Ok) {
        db.execute("UPDATE activity SET undone_by = ?, reversal = NULL WHERE id = ?", [*id, undone])?;
    }
    Ok(())
}

fn insert(db: &Connection, entry: &Entry, plan: Option<&Plan>) -> rusqlite::Result<()> {
    let shelf = match (entry.kind, entry.decision, entry.outcome) {
        (_, _, Outcome::Running) => Shelf::Done,
        (_, Decision::Denied | Decision::Awaiting | Decision::Expired | Decision::Withdrawn | Decision::DryRun, _) => {
            Shelf::Refused
        }
        (Kind::Approval, ..) => Shelf::Done,
        (Kind::Write, ..) => Shelf::Refused,
        (Kind::Read, ..) => Shelf::Routine,
    };
    let [tool, arguments, preview, note] = entry.redacted();
    let mut insert = db.prepare_cached(
        "INSERT INTO activity (shelf, at, kind, caller, client, tool, arguments, preview, decision, approval, outcome,
            note, microseconds, session, reversal, is_undo)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce((SELECT NOT is_undo FROM activity WHERE id = ?), 0))",
    )?;
    insert
        .execute(params![
            shelf as i64,
            milliseconds(entry.at),
            entry.kind.word(),
            entry.identity.name,
            entry.client,
            tool,
            arguments,
            preview,
            entry.decision.word(),
            entry.approval,
            entry.outcome.word(),
            note,
            entry.duration.as_micros() as i64,
            plan.map(|_| &entry.identity.session),
            plan.and_then(|plan| plan.reversal.as_ref()),
            plan.and_then(|plan| plan.undoes),
        ])
        .map(drop)
}

fn read_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    Ok(Row {
        id: row.get(0)?,
        time: row.get(1)?,
        kind: row.get(2)?,
        caller: row.get(3)?,
        client: row.get(4)?,
        tool: row.get(5)?,
        arguments: serde_json::from_str(row.get_ref(6)?.as_str()?).unwrap_or_default(),
        preview: row.get(7)?,
        decision: row.get(8)?,
        approval: row.get(9)?,
        outcome: row.get(10)?,
        note: row.get(11)?,
        duration_ms: row.get::<_, i64>(12)? as f64 / 1000.0,
        can_undo: row.get(13)?,
        undone_by: row.get(14)?,
    })
}
