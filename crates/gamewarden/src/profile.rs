use gamewarden_engine::{Identity, Scope};
use gamewarden_foundry::{self as foundry, Login, Source};
use gamewarden_op::{Code, Error, Result, text};
use serde::{Deserialize, Serialize};

use crate::{CATALOGUE, desktop::Desktop};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FrontEnd {
    Terminal,
    Stdio,
    Http,
    Provider,
}

/// All that a client brings when it attaches. The hub takes no setting from anywhere else.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub front_end: FrontEnd,
    /// Random for each MCP server, and empty for a terminal, whose commands are all one caller.
    pub session: String,
    pub scope: Scope,
    /// A mistake in the settings travels too, so that each call can say what it is.
    pub foundry: Result<foundry::Settings>,
    #[serde(default)]
    pub xiv: gamewarden_xiv::Settings,
    #[serde(default)]
    pub exile: gamewarden_exile::Settings,
    pub desktop: Desktop,
}

impl Profile {
    pub fn without_games(front_end: FrontEnd) -> Self {
        let foundry = Err(Error::new(Code::NotConfigured, "This caller has no login."));
        Self {
            front_end,
            session: String::new(),
            scope: Scope::default(),
            foundry,
            xiv: Default::default(),
            exile: Default::default(),
            desktop: Desktop::default(),
        }
    }

    pub fn login(&self) -> Option<&Login> {
        if let Source::Server(login) = &self.foundry.as_ref().ok()?.source { Some(login) } else { None }
    }

    pub fn login_mut(&mut self) -> Option<&mut Login> {
        if let Source::Server(login) = &mut self.foundry.as_mut().ok()?.source { Some(login) } else { None }
    }

    /// Fit to keep on disk.
    pub fn without_secrets(&self) -> Self {
        let mut profile = self.clone();
        profile.login_mut().into_iter().for_each(|login| *login = login.without_password());
        profile.foundry.iter_mut().for_each(|settings| settings.api_key = None);
        profile
    }

    /// What an assistant is told before its first call.
    pub fn instructions(&self) -> Vec<String> {
        let offered = CATALOGUE.toolsets().iter().filter(|it| self.scope.toolsets.iter().any(|on| on == it.name));
        offered.map(|toolset| toolset.instructions.into()).collect()
    }

    pub fn identity(&self) -> Identity {
        let mut name = String::from(match self.front_end {
            FrontEnd::Terminal => "Terminal",
            FrontEnd::Stdio => "Assistant",
            FrontEnd::Http => "Assistant over HTTP",
            FrontEnd::Provider => "Provider",
        });
        if let Ok(settings) = &self.foundry {
            name += &match &settings.source {
                Source::Demo => ", in the demo".into(),
                Source::Server(login) => format!(", as {} at {}", login.user, login.url),
                Source::Folder(path) => format!(", reading {path}"),
            };
            name.extend(settings.as_user.iter().map(|user| format!(", seeing as {user}")));
        }
        name.extend(self.xiv.instance.iter().map(|instance| format!(", for {}", text::quote(instance))));
        let secrets = self.foundry.iter().flat_map(foundry::Settings::secrets).map(Into::into).collect();
        Identity { name, session: format!("{} {:?}", self.session, self.scope), secrets }
    }
}
