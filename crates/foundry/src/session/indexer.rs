//! The work that follows a load, off the threads that answer: text indexes, stat blocks, compression.

use std::sync::{Arc, Weak};

use super::state::Shared;
use crate::{
    Source, parallel,
    search::Index,
    sheet::Sheet,
    world::{self, Kind, World},
};

/// The quickest come first. Actors, with all that they carry, take longest.
pub const SEARCHED: [Kind; 9] = [
    Kind::Journal,
    Kind::Item,
    Kind::Table,
    Kind::Scene,
    Kind::Macro,
    Kind::Playlist,
    Kind::Cards,
    Kind::Message,
    Kind::Actor,
];

/// Works on the world that was load number `load`, and stops early once that has been replaced.
pub fn finish(shared: &Weak<Shared>, load: u64) -> Option<()> {
    let snapshot = |kind| with_world(shared, load, |world| world.of(kind).iter().cloned().collect::<Vec<_>>());
    // Without a download to wait for, the index is most of the wait for a world on disk.
    let is_urgent = matches!(shared.upgrade()?.source, Source::Folder(_));
    let index = |kind: &Kind| {
        let docs = snapshot(*kind)?;
        let index = Index::of_text(&docs, is_urgent && *kind == Kind::Actor);
        with_world(shared, load, |world| world.of_mut(*kind).adopt(index, &docs))?;
        shared.upgrade().map(|shared| shared.milestones.send_replace(()))
    };
    match is_urgent {
        true => {
            parallel::map(&Vec::from_iter(SEARCHED.into_iter().rev()), index).into_iter().collect::<Option<()>>()?
        }
        false => SEARCHED.iter().try_for_each(index)?,
    }
    let (system, packs) = with_world(shared, load, |world| (world.about.system, Arc::clone(&world.packs)))?;
    Sheet::cache_all(&snapshot(Kind::Actor)?, system, &packs);
    for kind in Kind::all() {
        world::pack(&snapshot(kind)?);
    }
    Some(())
}

fn with_world<T>(shared: &Weak<Shared>, load: u64, work: impl FnOnce(&mut World) -> T) -> Option<T> {
    let shared = shared.upgrade()?;
    let mut state = shared.state.write();
    let is_current = state.loads == load;
    state.world.as_mut().filter(|_| is_current).map(work)
}
