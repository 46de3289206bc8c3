//! A world in its folder, read as a server would send it. Nothing here writes, or takes a lock.

mod database;
mod layout;
pub mod leveldb;
pub mod nedb;
mod packages;

use std::{
    fmt::Display,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
};

use gamewarden_op::{Error, Result};
use serde_json::json;

use crate::{
    parallel,
    world::{Kind, SharedText, World},
};

/// A file that cannot be used, and why.
#[derive(Clone, PartialEq)]
pub struct Damage(String);

impl Damage {
    fn new(path: &Path, why: impl Display) -> Self {
        Self(format!("{} cannot be read: {why}.", path.display()))
    }

    fn garbled(path: &Path) -> Self {
        Self::new(path, "it is damaged")
    }
}

impl From<Damage> for Error {
    fn from(Damage(message): Damage) -> Self {
        Self::failed(message).hint("Restore it from a backup, or let Foundry repair it by launching the world.")
    }
}

/// Tells whether any file that was read has changed since.
#[derive(Default)]
pub struct Watch(Vec<(PathBuf, u64)>);

impl Watch {
    /// Call it before reading, so that a change during the read counts too.
    pub fn add(&mut self, database: &Path) {
        self.0.push((database.into(), stamp(database)));
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn has_changed(&self) -> bool {
        self.0.iter().any(|(database, then)| stamp(database) != *then)
    }
}

/// Asks each file itself: Windows leaves the listing's sizes stale while a file is open.
fn stamp(database: &Path) -> u64 {
    let inside = std::fs::read_dir(database).into_iter().flatten().flatten().map(|it| it.path());
    // LevelDB's own diary says nothing of the data.
    let is_data = |path: &PathBuf| path.file_stem().is_none_or(|stem| stem != "LOG" && stem != "LOCK");
    let files = inside.filter(is_data).chain([database::nedb_file(database)]);
    let of = |path: PathBuf| {
        let mut hasher = DefaultHasher::new();
        (path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.len(), it.modified().ok())), path)
            .hash(&mut hasher);
        hasher.finish()
    };
    files.map(of).fold(0, u64::wrapping_add)
}

pub fn world(given: &Path) -> Result<(World, Watch)> {
    let folder = layout::world_folder(given)?;
    let mut head = packages::describe(&folder)?;
    (head["userId"], head["paused"]) = (json!(""), json!(false));
    let (mut text, mut watch, mut losses) = (head.to_string(), Watch::default(), Vec::new());
    folder.ancestors().nth(2).inspect(|data| watch.add(&data.join("modules")));
    text.pop();
    let databases: Vec<_> = Kind::all().map(|kind| (kind, folder.join("data").join(kind.key()))).collect();
    databases.iter().for_each(|(_, database)| watch.add(database));
    for (kind, list) in Kind::all().zip(parallel::map(&databases, |(kind, database)| database::list(database, *kind))) {
        let (list, lost_log) = list?;
        text.extend([",\"", kind.key(), "\":", &list]);
        losses.extend(lost_log.map(|path| format!("{} is missing, and with it any latest changes.", path.display())));
    }
    text.push('}');
    let mut world = World::load_as_game_master(&(Arc::new(text) as SharedText))?;
    world.about.losses = losses;
    Ok((world, watch))
}

/// A pack's documents, as a JSON list.
pub fn pack(database: &Path, kind: Kind) -> Result<String> {
    if !database.exists() && !database::nedb_file(database).exists() {
        return Err(Damage::new(database, "it is missing").into());
    }
    Ok(database::list(database, kind)?.0)
}
