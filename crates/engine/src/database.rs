//! What the SQLite files share: their format versions, and what to say when one fails.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gamewarden_op::{Error, Result};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode};

const DAMAGED: &str = "damaged";
const SMALLEST_PAGE: u64 = 512;

pub enum Fault {
    Refusal(Error),
    Database(rusqlite::Error),
    /// Damage at which SQLite itself raises no error.
    Damage,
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
        let Self::Database(error) = self else { return matches!(self, Self::Damage) };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }

    /// A damaged file is set aside, so its connection must have been closed.
    pub fn settle(self, path: &Path) -> Error {
        let failed = |what: String| Error::failed(format!("The database {} {what}.", path.display()));
        match self {
            Self::Refusal(error) => error,
            Self::Database(cause) if cause.sqlite_error_code() == Some(ErrorCode::DiskFull) => {
                failed("cannot grow, because the disk is full".into()).hint("Make room, then repeat the call.")
            }
            Self::Database(ref cause) if !self.is_damage() => failed(format!("cannot be used: {cause}")).hint(
                "Close any program that has it open, and check that the disk has room. \
                If that does not help, run `gamewarden hub stop` and move it away.",
            ),
            _ => match set_aside(path) {
                Ok(name) => failed(format!("was damaged, and has been set aside as {name}"))
                    .hint("A new one begins, so the call can be repeated."),
                Err(error) => failed(format!("is damaged, and cannot be set aside: {error}"))
                    .hint("Run `gamewarden hub stop`, and move it away."),
            },
        }
    }
}

/// Each migration brings the file to the next `user_version`. One that has been released never changes.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection, Fault> {
    match path.metadata() {
        // SQLite would take it for a new one, and delete its write-ahead log.
        Ok(found) if found.len() < SMALLEST_PAGE => return Err(Fault::Damage),
        Err(error) if error.kind() == io::ErrorKind::NotFound => create(path, migrations)?,
        _ => {}
    }
    let mut db = Connection::open(path)?;
    let version: i32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version < 1 {
        return Err(Fault::Damage);
    }
    if version as usize > migrations.len() {
        let newer = Error::failed(format!("{} is from a newer Gamewarden (format {version}).", path.display()));
        return Err(newer.hint("Upgrade Gamewarden.").into());
    }
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256;")?;
    // The hub has no TEMP variable, and Windows would then offer its own folder.
    db.execute_batch("PRAGMA temp_store = MEMORY")?;
    migrate(&mut db, version as usize, migrations)?;
    Ok(db)
}

/// It appears with its tables or not at all, so one without them has been damaged.
fn create(path: &Path, migrations: &[&str]) -> Result<(), Fault> {
    for leftover in ["-new", "-new-journal", "-wal", "-shm"] {
        _ = fs::remove_file(beside(path, leftover));
    }
    let draft = beside(path, "-new");
    migrate(&mut Connection::open(&draft)?, 0, migrations)?;
    fs::rename(draft, path).map_err(|error| Error::failed(format!("Cannot make {}: {error}.", path.display())).into())
}

fn migrate(db: &mut Connection, from: usize, migrations: &[&str]) -> rusqlite::Result<()> {
    let change = db.transaction()?;
    for (migration, version) in migrations.iter().zip(1..).skip(from) {
        change.execute_batch(migration)?;
        change.pragma_update(None, "user_version", version)?;
    }
    change.commit()
}

/// Empties the write-ahead log into the file itself. SQLite drops a damaged log without a word.
pub fn checkpoint(db: &Connection) -> Result<(), Fault> {
    // It does not wait for another program that reads the file.
    Ok(db.execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 5000")?)
}

/// Reads every page.
pub fn check(db: &Connection) -> Result<(), Fault> {
    let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(Fault::Damage) }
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
    let name = format!("{DAMAGED}-{}-{}", unused_key(), path.file_name().unwrap_or_default().display());
    for ending in ["-wal", "-shm", ""].into_iter().filter(|ending| beside(path, ending).exists()) {
        fs::rename(beside(path, ending), beside(&path.with_file_name(&name), ending))?;
    }
    Ok(name)
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    [path.as_os_str(), ending.as_ref()].into_iter().collect::<std::ffi::OsString>().into()
}
