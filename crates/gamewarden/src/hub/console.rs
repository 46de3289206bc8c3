//! The hub's side of the dashboard: the games' health, the HTTP server, and the settings that the page was opened with.

use std::{path::PathBuf, sync::Arc};

use futures_util::future::BoxFuture;
use gamewarden_dashboard::{Dashboard, Game, Host, Place};
use gamewarden_engine::{
    Caller, Engine, Identity, Scope,
    activity::Filter,
    files, jobs,
    providers::{self, Loan},
};
use gamewarden_foundry::{Connection, Login, Settings, Table};
use gamewarden_link::Home;
use gamewarden_op::{Code, Error, Request, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{HttpSettings, state::Hub};
use crate::profile::{FrontEnd, Profile};

pub struct Console {
    pub dashboard: Dashboard,
    path: PathBuf,
    opened: Mutex<Option<Opened>>,
    /// Keeps the dashboard's own login connected while a page is open.
    table: Mutex<Option<Table>>,
}

/// On disk it has no secrets, so a later hub knows what it lacks.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opened {
    settings: HttpSettings,
    lacks_password: bool,
    lacks_token: bool,
}

impl Console {
    pub fn new(home: &Home) -> Self {
        let path = home.file("dashboard-settings.json");
        let opened = files::read_text(&path).ok().and_then(|text| serde_json::from_str(&text).ok());
        Self { dashboard: Dashboard::new(home.path()), path, opened: Mutex::new(opened), table: Mutex::default() }
    }

    pub async fn resume(&self, hub: &Arc<Hub>) {
        self.dashboard.resume(hub.clone()).await;
    }

    /// Returns a login link.
    pub async fn open(&self, hub: &Arc<Hub>, settings: HttpSettings) -> Result<String> {
        let mut kept = Opened { settings: settings.clone(), lacks_password: false, lacks_token: false };
        kept.lacks_token = kept.settings.token.take().is_some();
        kept.lacks_password = settings.profile.login().is_some_and(Login::has_password);
        kept.settings.profile = settings.profile.without_secrets();
        if let Err(error) = files::replace(&self.path, &serde_json::to_string(&kept).unwrap_or_default()) {
            tracing::warn!("cannot keep the dashboard's settings: {error}");
        }
        *self.opened.lock() = Some(Opened { settings, lacks_password: false, lacks_token: false });
        self.table.lock().take();
        self.hold_games(hub, true);
        self.dashboard.link(hub.clone()).await
    }

    /// Takes the password that it lacks from a client that has attached with the same login.
    pub fn learn(&self, profile: &Profile) {
        if let Some(opened) = self.opened.lock().as_mut().filter(|opened| opened.lacks_password)
            && let (Some(own), Some(theirs)) = (opened.settings.profile.login_mut(), profile.login())
            && *own == theirs.without_password()
            && theirs.has_password()
        {
            (own.password, opened.lacks_password) = (theirs.password.clone(), false);
        }
    }

    pub fn hold_games(&self, hub: &Hub, is_watched: bool) {
        let mut table = self.table.lock();
        *table = table
            .take()
            .or_else(|| Some(hub.foundry.join(self.login().filter(|_| is_watched)?)))
            .filter(|_| is_watched);
    }

    /// The one that the page was opened with, unless its password has gone with an earlier hub.
    fn login(&self) -> Option<Settings> {
        self.opened.lock().as_ref().filter(|it| !it.lacks_password)?.settings.profile.foundry.clone().ok()
    }

    /// A game's window serves that game, and knows no other login.
    fn settings(&self, place: Place) -> Result<HttpSettings> {
        if let Place::Game(port) = place {
            let toolsets = [gamewarden_xiv::TOOLSET, jobs::TOOLSET, providers::TOOLSET].map(Into::into).into();
            let profile =
                Profile { scope: Scope { toolsets, ..Scope::default() }, ..Profile::without_games(FrontEnd::Http) };
            let (name, version, instructions) =
                ("gamewarden".into(), crate::VERSION.into(), profile.instructions().join("\n\n"));
            return Ok(HttpSettings {
                profile,
                identity: gamewarden_mcp::Identity { name, version, instructions },
                port,
                token: None,
            });
        }
        let opened = self.opened.lock().clone().filter(|it| !it.lacks_password && !it.lacks_token);
        opened.map(|opened| opened.settings).ok_or_else(|| {
            Error::new(
                Code::NotConfigured,
                "The hub has restarted, and it keeps no password or token of yours on disk.",
            )
            .hint("Run `gamewarden dashboard` again.")
        })
    }
}

impl Host for Hub {
    fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    fn scope(&self) -> Scope {
        let scope = self.console.opened.lock().as_ref().map(|it| it.settings.profile.scope.clone()).unwrap_or_default();
        // The editor shows the policy for every game, configured or not.
        Scope { toolsets: self.engine.catalogue.toolsets().iter().map(|it| it.name.into()).collect(), ..scope }
    }

    fn games(&self) -> Vec<Game> {
        let mut games: Vec<_> = self.foundry.connections().into_iter().map(foundry_health).collect();
        games.extend(self.xiv.health().into_iter().map(xiv_health));
        let mistake = self.console.opened.lock().as_ref().and_then(|it| it.settings.profile.foundry.clone().err());
        games.extend(mistake.filter(|error| error.code != Code::NotConfigured).map(|error| Game {
            game: FOUNDRY,
            status: "disconnected".into(),
            title: "A mistake in the settings".into(),
            facts: Vec::new(),
            problem: Some(format!("{} {}", error.message, error.hint.unwrap_or_default())),
        }));
        games
    }

    /// With the login that made the write, or else the page's own. Only a rule can forbid it: the person could set one.
    fn undo(&self, entry: i64) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let rows = self.engine.activity.query(Filter { ids: Some(vec![entry]), ..Filter::default() }).await?;
            let own = || self.console.login();
            let foundry = rows.first().and_then(|row| self.login_of(&row.caller)).or_else(own).ok_or_else(|| {
                Error::new(
                    Code::NotConfigured,
                    "The hub keeps no password on disk, and the login that made this write is not attached.",
                )
                .hint("Start that assistant, or run `gamewarden dashboard` with the login.")
            })?;
            let scope = Scope { enabled: vec![gamewarden_foundry::WRITES.into()], frozen: Vec::new(), ..self.scope() };
            let identity = Identity {
                name: "Dashboard".into(),
                session: String::new(),
                secrets: foundry.secrets().map(Into::into).collect(),
            };
            let profile = Profile { scope, foundry: Ok(foundry), ..Profile::without_games(FrontEnd::Terminal) };
            let caller = Caller { is_person: true, ..self.caller(profile, identity) };
            let request = Request::new("undo", [("activityId".into(), entry.into())].into_iter().collect());
            self.engine.call(&Arc::new(caller), request, None).await.map(drop)
        })
    }

    fn loan(&self, provider: &str, place: Place) -> Result<Loan> {
        let flags = if place == Place::Dashboard { self.scope() } else { self.console.settings(place)?.profile.scope };
        Hub::loan(self, provider, &flags, || Ok(self.console.settings(place)?.profile))
    }

    fn endpoint(&self) -> Option<String> {
        self.http.endpoint()
    }

    fn set_http(&self, on: bool, place: Place) -> Result<()> {
        if on {
            self.http.start(self, self.console.settings(place)?).map(drop)?
        } else {
            self.http.stop()
        }
        Ok(())
    }

    fn http_token(&self, place: Place) -> Result<String> {
        self.http.token_in_use().map_or_else(|| self.http.token(self.console.settings(place)?.token.as_ref()), Ok)
    }
}

const FOUNDRY: &str = "Foundry VTT";

fn foundry_health(connection: Connection) -> Game {
    let Connection { address, user, status, world, loaded_at, problem, .. } = connection;
    let facts = [("Address", Some(address.clone())), ("User", user), ("Loaded", loaded_at)];
    let facts = facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect();
    Game { game: FOUNDRY, status, title: world.unwrap_or(address), facts, problem }
}

fn xiv_health(gamewarden_xiv::Health { instance, status, connected, plugin_version }: gamewarden_xiv::Health) -> Game {
    let facts = [("World", status.world), ("Process", Some(instance)), ("Plugin", Some(plugin_version))];
    Game {
        game: "FINAL FANTASY XIV",
        status: if connected { "live" } else { "connecting" }.into(),
        title: status.character.unwrap_or("At the title screen".into()),
        facts: facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect(),
        problem: status
            .stopped
            .then(|| "Stop is pressed in the game, and nothing acts until it is released there.".into()),
    }
}
