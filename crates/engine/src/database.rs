//! What the SQLite files share: their format versions, and what to say when one fails.

use std::{fs, io, path::Path};

use gamewarden_op::{Error, Result};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode};

const DAMAGED: &str = "damaged";

pub enum Fault {
    Refusal(Error),
    Database(rusqlite::Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refusal(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

impl Fault {
    pub fn is_damage(&self) -> bool {
        let Self::Database(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }

    /// A damaged file is set aside, so its connection must have been closed.
    pub fn settle(self, path: &Path) -> Error {
        let is_damage = self.is_damage();
        let cause = match self {
            Self::Refusal(error) => return error,
            Self::Database(cause) => cause,
        };
        let failed = |what: String| Error::failed(format!("The database {} {what}.", path.display()));
        match is_damage.then(|| set_aside(path)) {
            Some(Ok(name)) => failed(format!("was damaged, and has been set aside as {name}"))
                .hint("A new one begins, so the call can be repeated."),
            Some(Err(error)) => failed(format!("is damaged, and cannot be set aside: {error}"))
                .hint("Run `gamewarden hub stop`, and move it away."),
            None if cause.sqlite_error_code() == Some(ErrorCode::DiskFull) => {
                failed("cannot grow, because the disk is full".into()).hint("Make room, then repeat the call.")
            }
            None => failed(format!("cannot be used: {cause}"))
                .hint("Close any program that has it open, and check that the disk has room."),
        }
    }
}

/// Each migration brings the file to the next `user_version`. One that has been released never changes.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection, Fault> {
    let mut db = Connection::open(path)?;
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let Some(migrations) = migrations.get(version as usize..) else {
        let newer = Error::failed(format!("{} is from a newer Gamewarden (format {version}).", path.display()));
        return Err(newer.hint("Upgrade Gamewarden.").into());
    };
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256;")?;
    // The hub has no TEMP variable, and Windows would then offer its own folder.
    db.execute_batch("PRAGMA temp_store = MEMORY")?;
    let change = db.transaction()?;
    for (migration, version) in migrations.iter().zip(version + 1..) {
        change.execute_batch(migration)?;
        change.pragma_update(None, "user_version", version)?;
    }
    change.commit()?;
    Ok(db)
}

/// What `work` commits survives a power cut. Other commits survive only the end of the process.
pub fn durably<T, E: From<rusqlite::Error>>(db: &Connection, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    db.execute_batch("PRAGMA synchronous = FULL")?;
    let outcome = work();
    db.execute_batch("PRAGMA synchronous = NORMAL")?;
    outcome
}

/// What a user must be told for as long as a damaged file lies beside this one.
pub fn loss(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let names = path.parent()?.read_dir().ok()?.flatten().filter_map(|it| it.file_name().into_string().ok());
    let newest = names.filter(|it| it.starts_with(DAMAGED) && it.ends_with(name)).max()?;
    Some(format!("{name} was damaged and began anew. What it held is in {newest}, in Gamewarden's home folder."))
}

/// For the first row after a [`loss`]. Callers still hold the old numbers, which must not come to mean other rows.
pub fn unused_key() -> i64 {
    Timestamp::now().as_millisecond()
}

/// The write-ahead log goes along, since it holds the latest changes.
fn set_aside(path: &Path) -> io::Result<String> {
    let name = path.file_name().unwrap_or_default().display();
    let new_name = format!("{DAMAGED}-{}-{name}", unused_key());
    for ending in ["-wal", "-shm", ""] {
        let [from, to] = [format!("{name}{ending}"), format!("{new_name}{ending}")].map(|it| path.with_file_name(it));
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    Ok(new_name)
}
