//! `.exapisnap` files, which are TAR archives. Nothing is ever extracted.

mod index;
pub mod scan;
mod store;

use std::{path::PathBuf, sync::Arc, time::Duration};

use gamewarden_op::{Budget, Code, Error, Result, Window, text};
pub use index::{Index, Kind, Member};
use schemars::JsonSchema;
use serde::Serialize;
pub use store::is_current as is_indexed;

use crate::{
    Bench,
    disk::{self, Stamp},
    install::Install,
};

/// An unfinished archive that has changed this recently is taken to be still growing.
const FRESH: Duration = Duration::from_secs(10);

pub fn folder(install: &Install) -> PathBuf {
    install.root.join("snapshots")
}

/// The newest first. A link that leads out of the folder is no snapshot.
pub fn all(install: &Install) -> Vec<(String, Stamp)> {
    let folder = folder(install);
    let files = disk::children(&folder).into_iter().filter(|it| disk::has_extension(it, &["exapisnap"]));
    let mut found: Vec<_> =
        files.filter_map(|it| Some((disk::name_of(&it), Stamp::of(&disk::within(&folder, &it)?)?))).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.1.modified));
    found
}

pub struct Archive {
    pub name: String,
    pub stamp: Stamp,
    pub index: Arc<Index>,
}

#[derive(Serialize, JsonSchema)]
pub struct Condition {
    snapshot: String,
    /// complete, cut_off, corrupt or being_written.
    state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    total: usize,
    matches: Vec<Match>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Match {
    path: String,
    offset: u64,
    size: u64,
    r#type: Kind,
}

impl Archive {
    pub fn open(bench: &Bench, wanted: &str) -> Result<Self> {
        // Only a name from the listing is opened, so no name can lead elsewhere.
        let mut all = all(&bench.install()?);
        let exact = all.iter().position(|it| it.0 == wanted);
        let Some(at) = exact.or_else(|| all.iter().position(|it| it.0.eq_ignore_ascii_case(wanted.trim()))) else {
            return Err(Error::new(Code::NotFound, format!("The snapshots folder has no {}.", text::quote(wanted)))
                .hint("Give a bare file name, as list_core_snapshots shows it."));
        };
        let ((name, stamp), caches) = (all.swap_remove(at), &bench.caches);
        let index = caches.index.get(vec![stamp.clone()], || {
            store::load(&caches.folder, &stamp)
                .map_or_else(|| scan::scan(&stamp).inspect(|it| store::save(&caches.folder, &stamp, it)), Ok)
        })?;
        Ok(Self { name, stamp, index })
    }

    pub fn condition(&self) -> Condition {
        let has_changed = Stamp::of(self.stamp.path.as_ref()).as_ref() != Some(&self.stamp);
        let is_fresh = self.stamp.modified.elapsed().is_ok_and(|age| age < FRESH);
        let (state, problem) = match &self.index.flaw {
            flaw if has_changed || (is_fresh && matches!(flaw, Some(index::Flaw::CutOff | index::Flaw::Unfilled))) => (
                "being_written",
                Some("It is unfinished and has just changed. Members may be missing: ask again later.".into()),
            ),
            Some(index::Flaw::CutOff) => {
                ("cut_off", Some(format!("It ends too early, at byte {}. Later members are lost.", self.stamp.size)))
            }
            Some(index::Flaw::Corrupt(why)) => {
                ("corrupt", Some(format!("{why} Only the members before that are known.")))
            }
            Some(index::Flaw::Unfilled) => (
                "complete",
                Some("Over 1 MiB of zeros follow its end. If its writer was interrupted, members are missing.".into()),
            ),
            None => ("complete", None),
        };
        Condition { snapshot: self.name.clone(), state, problem }
    }

    pub fn find(
        &self,
        prefix: &str,
        include: &[String],
        exclude: &[String],
        window: Window,
        mut budget: Budget,
    ) -> Matches {
        let (mut total, mut page) = (0, Vec::new());
        self.index.search(include, exclude, |at| {
            if prefix.is_empty() || self.index.name(at).starts_with(prefix) {
                page.extend((window.start..window.end()).contains(&total).then_some(at));
                total += 1;
            }
        });
        let matches = budget.take(page.into_iter().map(|at| {
            let Member { offset, size, kind, .. } = self.index.members[at];
            Match { path: self.index.name(at).into(), offset, size, r#type: kind }
        }));
        Matches { next_cursor: window.next_cursor(matches.len(), total), total, matches }
    }
}
