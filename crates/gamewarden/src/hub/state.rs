//! What the hub's clients share.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_engine::{Caller, Engine, Identity, Seat};
use gamewarden_foundry::{Sessions, Settings};
use gamewarden_link::{Address, Home};
use gamewarden_op::Services;
use gamewarden_xiv::Games;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Status, console::Console, http::Http, recipe};
use crate::{
    CATALOGUE,
    desktop::Desktop,
    profile::{FrontEnd, Profile},
};

pub struct Hub {
    pub engine: Arc<Engine>,
    pub foundry: Sessions,
    pub xiv: Arc<Games>,
    exile: Arc<gamewarden_exile::Caches>,
    pub http: Http,
    pub console: Console,
    pub stop: Notify,
    pub attendance: Mutex<Attendance>,
    pub address: Address,
    /// By the name that the log has for each caller, for the dashboard's undo and for jobs that are resumed.
    logins: Mutex<HashMap<String, Settings>>,
    started: Instant,
}

pub struct Attendance {
    pub clients: usize,
    pub last_needed: Instant,
    /// That of the latest client, for what no client has caused.
    pub desktop: Desktop,
    pub last_announcement: Option<Instant>,
}

impl Hub {
    pub fn new(home: &Home, address: Address, patience: Option<Duration>) -> Arc<Self> {
        let mut engine = Engine::new(home.path(), &CATALOGUE);
        engine.patience = patience.unwrap_or(engine.patience);
        let hub = Arc::new(Self {
            engine: Arc::new(engine),
            foundry: Sessions::new(home.file("cache")),
            xiv: Games::new(home.path()),
            exile: gamewarden_exile::Caches::new(home.file("cache").join("exile")),
            http: Http::new(home),
            console: Console::new(home),
            stop: Notify::new(),
            attendance: Mutex::new(Attendance {
                clients: 0,
                last_needed: Instant::now(),
                desktop: Desktop::default(),
                last_announcement: None,
            }),
            address,
            logins: Mutex::default(),
            started: Instant::now(),
        });
        let later = Arc::downgrade(&hub);
        _ = hub.engine.jobs.revive.set(Box::new(move |recipe| {
            let hub = later.upgrade()?;
            let profile = hub.revive(recipe)?;
            let identity = profile.identity();
            match &profile.scope.provider {
                Some(name) => hub.provider_caller(name, profile.xiv.instance.clone()).ok(),
                None => Some(hub.caller(profile, identity)),
            }
        }));
        hub
    }

    /// Makes a caller of a profile, and starts to connect to its games.
    pub fn seat(&self, profile: Profile, identity: Identity) -> Seat {
        self.logins.lock().extend(profile.foundry.clone().map(|settings| (identity.name.clone(), settings)));
        let (engine, caller) = (self.engine.clone(), Arc::new(self.caller(profile, identity)));
        if engine.jobs.revision() > 0 {
            let (engine, signing_in) = (engine.clone(), (caller.vouch)());
            tokio::spawn(async move { signing_in.await.then(|| engine.wake_jobs()) });
        }
        Seat { engine, caller }
    }

    pub fn revive(&self, recipe: &str) -> Option<Profile> {
        recipe::read(recipe, self.logins.lock().values().filter(|it| self.foundry.has_accepted(&it.source)))
    }

    pub fn login_of(&self, caller: &str) -> Option<Settings> {
        self.logins.lock().get(caller).cloned()
    }

    /// Logs out of what nobody has used for `idle`, and forgets its secrets.
    pub fn sweep(&self, idle: Duration) {
        self.foundry.sweep(idle);
        self.xiv.sweep();
        self.exile.sweep(idle);
        self.logins.lock().retain(|_, settings| self.foundry.holds(&settings.source));
    }

    pub fn caller(&self, profile: Profile, identity: Identity) -> Caller {
        let recipe = recipe::write(&profile);
        let Profile { front_end, scope, foundry, xiv, exile, desktop, .. } = profile;
        let (mut services, aim) = (Services::default(), self.xiv.aim(xiv));
        services.add(Ok(aim.clone()));
        services.add(Ok(gamewarden_exile::Bench { settings: exile.into(), caches: self.exile.clone() }));
        let places = Vec::from_iter(foundry.iter().map(|it| (gamewarden_foundry::TOOLSET, it.source.address().into())));
        let (has_no_login, mut table) = (foundry.is_err(), None);
        if scope.toolsets.iter().any(|name| name == gamewarden_foundry::TOOLSET) {
            let joined = foundry.map(|settings| self.foundry.join(settings));
            table = joined.clone().ok();
            services.add(joined);
        }
        Caller {
            identity: Arc::new(identity),
            scope,
            services: Arc::new(services),
            patient: front_end == FrontEnd::Terminal,
            is_person: false,
            oversees_jobs: front_end == FrontEnd::Terminal,
            recipe,
            vouch: Box::new(move || match table.clone() {
                Some(table) => Box::pin(async move { table.is_accepted().await }),
                None => Box::pin(std::future::ready(has_no_login)),
            }),
            places,
            client_meant: Box::new(move || {
                let aim = aim.clone();
                Box::pin(async move { aim.client().await })
            }),
            alert: Box::new(move |title| desktop.alert(title)),
        }
    }

    /// Whether ending now would cut anyone off.
    pub fn is_needed(&self) -> bool {
        let has_clients = self.attendance.lock().clients > 0;
        has_clients || self.engine.is_busy() || self.http.endpoint().is_some()
    }

    pub fn status(&self) -> Status {
        let clients = self.attendance.lock().clients;
        Status {
            running: true,
            pid: self.address.pid,
            version: self.address.version.clone(),
            socket: self.address.socket.clone(),
            uptime_seconds: self.started.elapsed().as_secs(),
            clients,
            waiting_approvals: self.engine.desk().requests.len(),
            running_jobs: self.engine.jobs.running(),
            providers: self.engine.providers.connected(),
            http: self.http.endpoint(),
            losses: self.engine.activity.loss().into_iter().chain(self.engine.jobs.loss()).collect(),
            foundry: self.foundry.connections(),
            xiv: self.xiv.health(),
        }
    }
}
