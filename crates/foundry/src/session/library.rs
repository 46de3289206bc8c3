//! Gets what a view has asked for from the compendiums: single documents, or whole packs.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use gamewarden_op::{Code, Context, Error, Json, Result, text};
use serde_json::{Value, json};
use tokio::{
    sync::{Semaphore, oneshot},
    time::{Instant, timeout, timeout_at},
};

use super::{
    cache::Origin,
    follower::{documents, get},
    local,
    state::{Command, Session},
};
use crate::{
    Source,
    disk::Watch,
    net::Payload,
    view::{Loans, PackKey},
    world::{Doc, Kind, Malformed, Pack, Scanner, SharedText, Shelf, World},
};

/// After this a call answers from the packs that it has, and the others go on loading.
const PATIENCE: Duration = Duration::from_secs(30);
const CONFIGURATION: &str = "core.compendiumConfiguration";
/// One downloads while others are indexed, and no more than these are in memory uncompressed.
static AT_ONCE: Semaphore = Semaphore::const_new(3);

fn offline() -> Error {
    Error::new(Code::Unreachable, "Compendiums are read from Foundry, which is not answering.")
        .hint("Check that the world is running.")
}

impl Session {
    async fn ask(&self, request: Value) -> Result<Payload> {
        let (reply, answer) = oneshot::channel();
        if self.shared.state.read().failure.is_none() {
            _ = self.commands.send(Command::Get(request, reply));
            return answer.await.map_err(|_| offline());
        }
        Err(offline())
    }

    pub async fn borrow(&self, key: &PackKey, ids: &[String], patience: Duration) -> Result<Vec<Arc<Doc>>> {
        let packs = self.shared.state.read().world.as_ref().ok_or_else(offline)?.packs.clone();
        let Some(pack) = packs.iter().find(|pack| pack.id == key.pack) else { return Ok(Vec::new()) };
        let borrowing = async {
            let _alone = pack.borrowing.lock().await;
            let (edits, mut found) = (pack.edits.load(Ordering::Relaxed), Vec::new());
            let lacking =
                Vec::from_iter(ids.iter().filter(|id| pack.borrowed(id).map(|doc| found.push(doc)).is_none()));
            if !lacking.is_empty() {
                let ack = self.ask(get(key.kind, json!({"_id__in": lacking}), Some(&key.pack))).await?;
                let new = Vec::from_iter(documents(&ack)?.iter().map(|json| Arc::new(Doc::from_json(key.kind, json))));
                pack.keep(&new, edits);
                found.extend(new);
            }
            Ok(found)
        };
        timeout(patience, borrowing).await.map_err(|_| offline())?
    }

    /// Puts packs on the world's shelves, and tells `loans` of those that it could not.
    pub async fn shelve(self: &Arc<Self>, cx: &Context, packs: Vec<PackKey>, loans: &mut Loans) {
        let (deadline, count) = (Instant::now() + PATIENCE, packs.len());
        let tasks: Vec<_> =
            packs.into_iter().map(|key| (key.pack.clone(), tokio::spawn(self.clone().load(key)))).collect();
        for (at, (pack, mut task)) in tasks.into_iter().enumerate() {
            let mut outcome = timeout(Duration::from_millis(100), &mut task).await;
            if outcome.is_err() {
                cx.progress(format!("Loading the compendium {} ({} of {count})", text::one_line(&pack), at + 1));
                outcome = timeout_at(deadline, task).await;
            }
            let error = match outcome {
                Ok(Ok(Ok(()))) => continue,
                Ok(Ok(Err(error))) => error,
                Ok(Err(error)) => Error::failed(format!("Loading failed: {error}.")),
                Err(_) => Error::new(Code::Timeout, "Compendiums are still loading.").hint("Ask again shortly."),
            };
            loans.fail(pack, error);
        }
    }

    async fn load(self: Arc<Self>, PackKey { pack: id, kind }: PackKey) -> Result<()> {
        let packs = self.shared.state.read().world.as_ref().ok_or_else(offline)?.packs.clone();
        let Some(pack) = packs.iter().find(|pack| pack.id == id) else { return Ok(()) };
        let _alone = pack.loading.lock().await;
        let _turn = AT_ONCE.acquire().await;
        let edits = pack.edits.load(Ordering::Relaxed);
        let terms = self
            .shared
            .state
            .read()
            .world
            .as_ref()
            .filter(|world| !world.shelves.contains_key(&id))
            .map(|world| cache_terms(world, pack));
        let Some((package, is_locked)) = terms else { return Ok(()) };
        let (shared, name, path) = (self.shared.clone(), id.clone(), pack.manifest.text("path").to_owned());
        let (shelf, watch) = match &self.shared.source {
            Source::Server(_) => (self.download(&id, kind, package, is_locked).await?, Watch::default()),
            _ => {
                off_thread(move || {
                    local::pack(&shared.source, kind, &path)
                        .and_then(|(text, watch)| Ok((Shelf::new(kind, &(Arc::new(text) as SharedText), 0)?, watch)))
                })
                .await?
            }
        };
        let mut state = self.shared.state.write();
        state.files.get_mut().0.extend(watch);
        match state
            .world
            .as_mut()
            .filter(|world| Arc::ptr_eq(&world.packs, &packs) && pack.edits.load(Ordering::Relaxed) == edits)
        {
            Some(world) => _ = world.shelves.insert(name, shelf),
            // It was edited meanwhile, or the world was replaced. Whoever still wants it asks again.
            None => self.shared.cache.remove(&name),
        }
        Ok(())
    }

    /// From the cache if nothing can have changed, or if the server cannot be asked.
    async fn download(&self, id: &str, kind: Kind, package: String, is_locked: bool) -> Result<Shelf> {
        let mut request = get(kind, json!({}), Some(id));
        let whole = request.clone();
        (request[1]["operation"]["index"], request[1]["operation"]["indexFields"]) =
            (true.into(), json!(["_id", "name", "_stats.modifiedTime"]));
        let index = self.ask(request).await.ok().and_then(|ack| Some(digest(&documents(&ack).ok()?)));
        let (shared, id, origin) = (self.shared.clone(), id.to_owned(), Origin { package, index });
        if is_locked || index.is_none() {
            let (shared, id, origin) = (shared.clone(), id.clone(), origin.clone());
            let cached = off_thread(move || {
                Ok(shared
                    .cache
                    .read(&id, &origin)
                    .and_then(|(text, start)| Shelf::new(kind, &(Arc::new(text) as SharedText), start).ok()))
            });
            if let Some(mut shelf) = cached.await? {
                shelf.is_from_cache = true;
                return Ok(shelf);
            }
        }
        let ack = self.ask(whole).await?;
        off_thread(move || {
            let list = result_of(&ack)?;
            if let Some(error) =
                origin.index.and_then(|_| shared.cache.write(&id, &origin, &(*ack.text).as_ref()[list.clone()]).err())
            {
                tracing::warn!("cannot cache the compendium {id:?}: {error}");
            }
            Shelf::new(kind, &ack.text, list.start)
        })
        .await
    }
}

/// Which version of which package it is, and whether it is closed to edits.
///
/// An edit to a page or a carried item need not show in an index, so an open pack is not taken from the cache.
fn cache_terms(world: &World, pack: &Pack) -> (String, bool) {
    let (about, is_own) = (&world.about, pack.package() == "world");
    let module = about.packages.list("modules").iter().find(|it| it.text("id") == pack.package());
    let version = module.map_or(about.system_version.as_deref().unwrap_or_default(), |it| it.text("version"));
    let is_unlocked = world.setting(CONFIGURATION).is_some_and(|it| it.get(&pack.id).is_false("locked"));
    // Unlocking a pack to edit it changes this setting, even if it is locked again.
    let setting = world.of(Kind::Setting).iter().find(|doc| doc.name == CONFIGURATION).map(|doc| doc.source());
    let changed = setting.and_then(|it| it.read().ok()?.number("_stats.modifiedTime")).unwrap_or_default();
    (format!("{} {version} {changed}", if is_own { &about.id } else { pack.package() }), !is_own && !is_unlocked)
}

fn digest(rows: &[Json<'_>]) -> u32 {
    let row = |it: &Json<'_>| format!("{} {} {}", it.text("_id"), it.text("name"), it.at("_stats.modifiedTime"));
    rows.iter().map(|it| crc32c::crc32c(row(it).as_bytes())).fold(0, u32::wrapping_add)
}

/// Where an ack has its list of documents, found without making a tree of it.
fn result_of(ack: &Payload) -> Result<std::ops::Range<usize>> {
    let mut found = None;
    let scanned: Result<(), Malformed> = Scanner::new((*ack.text).as_ref(), ack.start).list(|scanner| {
        scanner.object(|scanner, key| {
            let value = scanner.value()?;
            found = found.take().or((key == "result" && value.starts_with('['))
                .then(|| scanner.position() - value.len()..scanner.position()));
            Ok(())
        })
    });
    found.filter(|_| scanned.is_ok()).ok_or_else(|| documents(ack).err().unwrap_or_else(offline))
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::failed(format!("Loading failed: {error}.")))?
}
