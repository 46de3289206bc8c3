//! What the global flags and the configuration mean together.

use clap::ArgMatches;
use gamewarden_engine::{Scope, jobs, providers};
use gamewarden_foundry::{self as foundry, Settings, Source};
use gamewarden_link::Home;
use gamewarden_op::{Code, Error, Result, secret};
use gamewarden_xiv as xiv;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    CATALOGUE,
    config::Config,
    desktop::Desktop,
    hub::{Locator, Remote},
    profile::{FrontEnd, Profile},
};

pub struct Options<'a> {
    flags: &'a ArgMatches,
    pub home: Home,
    pub config: Config,
}

impl<'a> Options<'a> {
    pub fn load(flags: &'a ArgMatches) -> Result<Self> {
        let home = Home::locate()?;
        let config = Config::load(&home);
        start_logging(config.get("LOG_LEVEL"));
        Ok(Self { flags, home, config })
    }

    /// As if `config.toml` had this text, and nothing else named a game.
    pub fn with_saved(&self, text: &str) -> Result<Self> {
        Ok(Self { flags: self.flags, home: self.home.clone(), config: Config::saved_as(&self.home, text)? })
    }

    pub fn reloaded(&self) -> Self {
        Self { flags: self.flags, home: self.home.clone(), config: Config::load(&self.home) }
    }

    pub fn locator(&self) -> Locator {
        Locator::new(self.home.clone(), self.flags.get_one::<String>("pipe").cloned())
    }

    pub fn profile(&self, front_end: FrontEnd) -> Profile {
        let (foundry, exile) = (self.foundry(), self.config.exile());
        let xiv = xiv::Settings {
            demo: self.flags.get_flag("demo"),
            instance: self.flags.get_one::<String>("instance").cloned(),
        };
        let is_configured = !foundry.as_ref().is_err_and(|error| error.code == Code::NotConfigured);
        let toolsets = match (self.flags.get_many::<String>("toolsets"), front_end) {
            (Some(chosen), _) => chosen.cloned().collect(),
            (None, FrontEnd::Terminal) => CATALOGUE.toolsets().iter().map(|toolset| toolset.name.into()).collect(),
            (None, _) => {
                let has_xiv = xiv.demo || xiv.instance.is_some() || xiv::Games::were_ever_attached(self.home.path());
                let games = [
                    (foundry::TOOLSET, is_configured),
                    (xiv::TOOLSET, has_xiv),
                    (gamewarden_exile::TOOLSET, exile.is_configured()),
                ]
                .into_iter()
                .filter(|it| it.1);
                games.map(|it| it.0).chain([jobs::TOOLSET, providers::TOOLSET]).map(Into::into).collect()
            }
        };
        let enabled = Vec::from_iter(self.config.enables_foundry_writes().then(|| foundry::WRITES.into()));
        let frozen = Vec::from_iter(
            foundry.iter().filter_map(|it| Some((foundry::TOOLSET.into(), it.source.writable().err()?))),
        );
        let scope = Scope { toolsets, frozen, read_only: self.flags.get_flag("read-only"), enabled, provider: None };
        let session = if front_end == FrontEnd::Stdio { secret::random::<16>() } else { String::new() };
        Profile { front_end, session, scope, foundry, xiv, exile, desktop: Desktop::of_this_process() }
    }

    pub fn terminal(&self) -> Remote {
        Remote::new(self.locator(), self.profile(FrontEnd::Terminal))
    }

    /// The hub, for a command that logs in to no game.
    pub fn operator(&self) -> Remote {
        Remote::new(
            self.locator(),
            Profile { desktop: Desktop::of_this_process(), ..Profile::without_games(FrontEnd::Terminal) },
        )
    }

    fn foundry(&self) -> Result<Settings> {
        let as_user = self.flags.get_one::<String>("as-user").cloned();
        // An unset variable in a script must not turn a player's view into the game master's.
        if as_user.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(Error::invalid("--as-user is empty.").hint("Give a user's name."));
        }
        if self.flags.get_flag("demo") {
            return Ok(Settings { source: Source::Demo, as_user, api_key: None, log_folder: None });
        }
        if let Some(folder) = self.config.foundry_world(self.flags.get_one::<String>("world").map(String::as_str))? {
            return Ok(Settings {
                source: Source::Folder(folder),
                as_user,
                api_key: None,
                log_folder: self.config.foundry_log_folder(),
            });
        }
        let login = self.config.foundry()?;
        if login.exposes_password() {
            tracing::warn!("the password travels unencrypted to {}; use https:// if you can", login.url);
        }
        let (api_key, log_folder) = (self.config.foundry_api_key(), self.config.foundry_log_folder());
        Ok(Settings { source: Source::Server(login), as_user, api_key, log_folder })
    }
}

/// Only our own crates log below warnings: a library's debug output could hold a session or a password.
pub fn start_logging(level: Option<&str>) {
    let level = level.and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    let targets = Targets::new().with_target("gamewarden", level).with_default(level.min(LevelFilter::ERROR));
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry().with(targets).with(lines).init();
}
