//! What the SQLite files share: their format versions, and what to say when one fails.

use std::{fmt::Display, path::Path};

use gamewarden_op::{Error, Result};
use rusqlite::Connection;

/// Each migration brings the file to the next `user_version`. One that has been released never changes.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let failed = |error| unusable(path, &error);
    let mut db = Connection::open(path).map_err(failed)?;
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)?;
    let Some(migrations) = migrations.get(version as usize..) else {
        return Err(Error::failed(format!("{} is from a newer Gamewarden (format {version}).", path.display()))
            .hint("Upgrade Gamewarden."));
    };
    let mut migrate = || {
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256;")?;
        let change = db.transaction()?;
        for (migration, version) in migrations.iter().zip(version + 1..) {
            change.execute_batch(migration)?;
            change.pragma_update(None, "user_version", version)?;
        }
        change.commit()
    };
    migrate().map_err(failed)?;
    Ok(db)
}

/// What `work` commits survives a power cut. Other commits survive only the end of the process.
pub fn durably<T, E: From<rusqlite::Error>>(db: &Connection, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    db.execute_batch("PRAGMA synchronous = FULL")?;
    let outcome = work();
    db.execute_batch("PRAGMA synchronous = NORMAL")?;
    outcome
}

pub fn unusable(path: &Path, cause: &dyn Display) -> Error {
    Error::failed(format!("The database {} cannot be used: {cause}.", path.display())).hint(
        "Close any program that has it open, and check that the disk has room. \
        If it is damaged, run `gamewarden hub stop` and move it away.",
    )
}
