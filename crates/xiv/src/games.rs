//! The game clients that are attached, and which of them a caller means.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::Duration,
};

use gamewarden_op::{Code, Error, Result, text};
use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::Instant};

use crate::{
    Health,
    excel::Library,
    instance::{Instance, Line, Presence},
    screenshots,
};

/// Its presence turns the toolset on.
const SEEN_FILE: &str = "xiv-attached";
/// For so long, a client whose plugin has gone may only be reloading it. Nothing is guessed meanwhile.
pub const RELOADING: Duration = Duration::from_secs(10);
/// A new hub's plugins are still connecting.
const GATHERING: Duration = Duration::from_secs(2);
/// By then all of them have had their turn.
const SETTLING: Duration = Duration::from_millis(600);
const REMEMBERED: Duration = Duration::from_secs(10 * 60);
const MOST_INSTANCES: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub demo: bool,
    /// A process id or a character's name.
    pub instance: Option<String>,
}

pub struct Games {
    pub(crate) home: PathBuf,
    pub(crate) library: Library,
    instances: watch::Sender<Vec<Arc<Instance>>>,
    /// None where no plugin can be on its way.
    started: Option<Instant>,
    demo: OnceLock<Arc<Games>>,
}

impl Games {
    pub fn new(home: &Path) -> Arc<Self> {
        Self::with(home, Library::on_disk(home.join("cache/xiv")), Self::were_ever_attached(home).then(Instant::now))
    }

    fn with(home: &Path, library: Library, started: Option<Instant>) -> Arc<Self> {
        Arc::new(Self {
            home: home.into(),
            library,
            instances: watch::Sender::default(),
            started,
            demo: OnceLock::new(),
        })
    }

    pub fn were_ever_attached(home: &Path) -> bool {
        home.join(SEEN_FILE).exists()
    }

    /// A caller's service.
    pub fn aim(self: &Arc<Self>, Settings { demo, instance }: Settings) -> Aim {
        Aim { hub: self.clone(), is_demo: demo, pinned: instance }
    }

    pub(crate) fn admit(&self, line: &Arc<Line>) -> Result<Arc<Instance>> {
        let known = self.instances.borrow().iter().find(|it| it.id == line.hello.instance).cloned();
        if known.is_none() && self.present().len() >= MOST_INSTANCES {
            return Err(
                Error::denied(format!("{MOST_INSTANCES} game clients are already attached.")).hint("Close one.")
            );
        }
        let instance = known.unwrap_or_else(|| Arc::new(Instance::new(line.clone())));
        *instance.status.lock() = line.hello.status.clone();
        instance.presence.send_replace(Presence { line: line.clone(), left: None });
        self.instances.send_modify(|all| {
            all.retain(|other| other.id != instance.id);
            all.push(instance.clone());
        });
        if let Err(error) = std::fs::write(self.home.join(SEEN_FILE), "") {
            tracing::warn!("cannot note that the FFXIV plugin has attached: {error}");
        }
        Ok(instance)
    }

    /// Those that are connected, or may be reloading.
    pub(crate) fn present(&self) -> Vec<Arc<Instance>> {
        let is_there = |it: &&Arc<Instance>| it.presence.borrow().left.is_none_or(|at| at.elapsed() < RELOADING);
        self.instances.borrow().iter().filter(is_there).cloned().collect()
    }

    /// A name for the client with this id that outlasts its process, if it can.
    pub fn name_of(&self, id: &str) -> String {
        self.present().iter().find(|it| it.id == id).map_or(id.into(), |it| it.name())
    }

    pub fn health(&self) -> Vec<Health> {
        self.present().iter().map(|it| it.health()).collect()
    }

    /// Forgets closed games and unused sheets, and deletes screenshots that have expired.
    pub fn sweep(&self) {
        self.instances
            .send_modify(|all| all.retain(|it| it.presence.borrow().left.is_none_or(|at| at.elapsed() < REMEMBERED)));
        self.library.sweep();
        screenshots::sweep(&self.home);
    }

    /// `is_careful` waits out the moment after a hub's start in which one client of two may have connected.
    pub(crate) async fn gather(&self, is_enough: impl Fn(&Instance) -> bool, is_careful: bool) {
        let Some(started) = self.started.filter(|it| it.elapsed() < GATHERING) else { return };
        let mut instances = self.instances.subscribe();
        _ = tokio::time::timeout_at(started + GATHERING, instances.wait_for(|all| all.iter().any(|it| is_enough(it))))
            .await;
        if is_careful {
            tokio::time::sleep_until(started + SETTLING).await;
        }
    }
}

/// One caller's way to the game clients.
#[derive(Clone)]
pub struct Aim {
    hub: Arc<Games>,
    is_demo: bool,
    pinned: Option<String>,
}

impl Aim {
    pub(crate) fn games(&self) -> &Arc<Games> {
        if !self.is_demo {
            return &self.hub;
        }
        self.hub.demo.get_or_init(|| {
            let games = Games::with(&self.hub.home, Library::default(), None);
            games.instances.send_replace(vec![crate::demo::instance()]);
            games
        })
    }

    /// Those that this caller may reach, and that `wanted` names.
    pub(crate) async fn reachable(&self, wanted: Option<&str>, is_careful: bool) -> Vec<Arc<Instance>> {
        let names = || self.pinned.as_deref().into_iter().chain(wanted);
        let fits = |instance: &Instance| names().all(|name| instance.answers_to(name));
        self.games().gather(fits, is_careful && names().next().is_none()).await;
        self.games().present().into_iter().filter(|it| fits(it)).collect()
    }

    /// The id of the one client that this caller means.
    pub async fn client(&self) -> Result<String> {
        Ok(self.pick(None, true).await?.id.clone())
    }

    pub(crate) async fn pick(&self, wanted: Option<&str>, is_careful: bool) -> Result<Arc<Instance>> {
        let candidates = |all: &[Arc<Instance>]| all.iter().map(|it| format!("{} ({})", it.name(), it.id)).collect();
        match (&self.reachable(wanted, is_careful).await[..], wanted.or(self.pinned.as_deref())) {
            ([only], _) => Ok(only.clone()),
            ([], Some(name)) if !self.games().present().is_empty() => {
                let error = Error::new(
                    Code::Unreachable,
                    format!("No game client that this caller reaches is {}.", text::quote(name)),
                );
                let own = self.reachable(None, false).await;
                Err(Error {
                    candidates: candidates(&own),
                    ..error.hint("Give a logged-in character's whole name, or the game's process id.")
                })
            }
            ([], _) => Err(not_running()),
            (several, _) => Err(Error {
                candidates: candidates(several),
                ..Error::new(Code::Ambiguous, "Several game clients are running.")
                    .hint("Name one in `instance`, or with --instance.")
            }),
        }
    }
}

pub fn not_running() -> Error {
    Error::new(Code::Unreachable, "FINAL FANTASY XIV is not running with the Gamewarden plugin.")
        .hint("Start the game through XIVLauncher, with the plugin installed and enabled. --demo needs no game.")
}
