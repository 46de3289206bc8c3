//! The worlds that no server sends: the sample, and one on disk.

use std::{path::Path, sync::Arc, time::Instant};

use gamewarden_op::{Error, Json, Result};
use tokio::sync::mpsc::UnboundedReceiver;

use super::{
    driver::{publish, record_failure},
    indexer,
    state::{Command, Shared},
};
use crate::{
    DEMO_WORLD, Source,
    disk::{self, Watch},
    world::{Kind, SharedText, World},
};

/// The sample's packs hold its own monsters and items again.
const DEMO_PACKS: &str = r#"{"packs":[{"id":"demo.bestiary","label":"Bestiary","type":"Actor","ownership":{"PLAYER":"NONE"}},
    {"id":"demo.treasures","label":"Treasures","type":"Item","ownership":{"PLAYER":"NONE"}}],"#;

pub async fn run(shared: &Arc<Shared>, mut commands: UnboundedReceiver<Command>) {
    loop {
        shared.state.write().activity = "Reading the world's files";
        match &shared.source {
            Source::Folder(path) => load_folder(shared, path.clone()).await,
            _ => load_demo(shared),
        }
        // Those who asked meanwhile have what they wanted, or will ask again.
        while commands.try_recv().is_ok() {}
        shared.milestones.send_replace(());
        if commands.recv().await.is_none() {
            return;
        }
    }
}

async fn load_folder(shared: &Arc<Shared>, path: String) {
    let read = tokio::task::spawn_blocking(move || disk::world(Path::new(&path))).await;
    match read.unwrap_or_else(|error| Err(Error::failed(format!("Reading the world failed: {error}.")))) {
        Ok((world, watch)) => {
            shared.update(|state| {
                *state.files.get_mut() = (watch, Some(Instant::now()));
                state.feed.begin_anew();
            });
            tokio::task::spawn_blocking(publish(shared, world));
        }
        Err(error) => {
            shared.state.write().world = None;
            record_failure(shared, error);
        }
    }
}

fn load_demo(shared: &Arc<Shared>) {
    let text: SharedText = Arc::new(DEMO_WORLD.replacen('{', DEMO_PACKS, 1));
    let mut world = World::load(&text, 0).expect("the built-in world is tested");
    // It is small enough to be complete from the first answer on.
    for kind in indexer::SEARCHED {
        world.of_mut(kind).adopt(Default::default(), &[]);
    }
    drop(publish(shared, world));
}

/// A pack's documents as a JSON list, and the files that they came from.
pub fn pack(source: &Source, kind: Kind, path: &str) -> Result<(String, Watch)> {
    let mut watch = Watch::default();
    if *source == Source::Demo {
        let world = Json::parse(DEMO_WORLD).unwrap_or_default();
        let documents =
            world.list(kind.key()).iter().filter(|it| kind == Kind::Item || it.text("folder") == "folderMonsters00");
        return Ok((Json::List(documents.cloned().collect()).to_string(), watch));
    }
    watch.add(Path::new(path));
    Ok((disk::pack(Path::new(path), kind)?, watch))
}
