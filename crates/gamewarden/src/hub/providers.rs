//! The hub's side of providers: their methods on the link, and the login that their jobs borrow.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_engine::{
    Caller, Identity, Scope,
    providers::{CAPABILITIES, Loan, Session},
};
use gamewarden_foundry as foundry;
use gamewarden_link::{Incoming, reply};
use gamewarden_op::{
    Code, Error, Request, Result,
    provider::{self, Invocation, Permission},
    text,
};
use serde::de::DeserializeOwned;
use serde_json::{json, value::RawValue};

use super::{recipe, state::Hub};
use crate::{
    CATALOGUE,
    profile::{FrontEnd, Profile},
};

const BETWEEN_ANNOUNCEMENTS: Duration = Duration::from_secs(2);

impl Hub {
    pub async fn serve_provider(&self, session: &Session, request: Incoming) -> Result<Box<RawValue>> {
        session.count()?;
        match request.method.as_str() {
            provider::REGISTER => {
                if session.register(&request.params)? {
                    self.announce(&session.name);
                }
                reply(&session.status()?)
            }
            provider::STATUS => reply(&session.status()?),
            provider::CAPABILITIES => reply(&CAPABILITIES),
            provider::PERMISSION => {
                reply(&json!({"mode": session.permission(&parse::<Permission>(&request)?.capability)?}))
            }
            provider::APPROVE => match session.approve(parse(&request)?).await {
                Ok(()) => reply(&json!({"approved": true})),
                Err(no) if no.code == Code::Denied => reply(&json!({"approved": false, "reason": no.message})),
                Err(error) => Err(error),
            },
            provider::CALL => {
                session.check_registered()?;
                let Invocation { tool, arguments } = parse(&request)?;
                let caller = self.provider_caller(&session.name, session.instance().map(|id| self.xiv.name_of(id)))?;
                Ok(self
                    .engine
                    .call(&Arc::new(caller), Request::new(&tool, arguments), Some(request.progress))
                    .await?
                    .json)
            }
            other => Err(Error::invalid(format!("A provider has no method {}.", text::quote(other)))
                .hint("docs/provider-protocol.md lists them.")),
        }
    }

    fn announce(&self, name: &str) {
        let mut attendance = self.attendance.lock();
        if attendance.last_announcement.is_none_or(|at| at.elapsed() > BETWEEN_ANNOUNCEMENTS) {
            attendance.last_announcement = Some(Instant::now());
            attendance.desktop.announce_provider(name);
        }
    }

    /// A Foundry login goes only to a provider that has said that it uses Foundry's tools.
    pub fn loan(&self, provider: &str, flags: &Scope, lender: impl FnOnce() -> Result<Profile>) -> Result<Loan> {
        let xiv = flags.toolsets.iter().filter(|it| *it == gamewarden_xiv::TOOLSET).cloned().collect();
        let plain =
            Loan { scope: Scope { toolsets: xiv, read_only: flags.read_only, ..Scope::default() }, ..Loan::default() };
        let policy = self.engine.policy.current();
        let uses =
            policy.providers.find(&provider.trim().to_lowercase()).map(|it| it.record.registration.uses.as_slice());
        let is_foundrys =
            |tool: &String| CATALOGUE.find(tool).is_ok_and(|(toolset, _)| toolset.name == foundry::TOOLSET);
        if !uses.is_ok_and(|uses| uses.iter().any(is_foundrys)) {
            return Ok(plain);
        }
        let profile = Profile { front_end: FrontEnd::Provider, ..lender()? };
        if profile.foundry.is_err() {
            return Ok(plain);
        }
        let scope =
            Scope { toolsets: [plain.scope.toolsets, vec![foundry::TOOLSET.into()]].concat(), ..profile.scope.clone() };
        let login = profile.identity().name.split_once(", ").map(|(_, login)| login.into());
        Ok(Loan { scope, recipe: recipe::write(&profile), login })
    }

    /// One that runs inside a game client reaches that `instance` alone.
    pub fn provider_caller(&self, name: &str, instance: Option<String>) -> Result<Caller> {
        let policy = self.engine.policy.current();
        let record = &policy.providers.find(name)?.record;
        let desktop = self.attendance.lock().desktop.clone();
        let xiv = gamewarden_xiv::Settings { demo: false, instance };
        let bare = Profile { scope: record.scope(), xiv, desktop, ..Profile::without_games(FrontEnd::Provider) };
        let foundry = self.revive(&record.loan.recipe).map(|lent| lent.foundry).unwrap_or_else(|| {
            Err(Error::new(
                Code::NotConfigured,
                format!("The hub keeps no password, and the login that {name} borrows is not attached."),
            )
            .hint("Start an assistant or the dashboard with that login, and retry."))
        });
        let recipe = recipe::write(&bare);
        let profile = Profile { foundry, ..bare };
        let identity = Identity { name: record.caller_name(), session: record.caller_name(), ..profile.identity() };
        Ok(Caller { recipe, vouch: Box::new(|| Box::pin(async { true })), ..self.caller(profile, identity) })
    }
}

/// A provider's parameters hold no password, so its author gets the whole reason.
fn parse<T: DeserializeOwned>(request: &Incoming) -> Result<T> {
    Request::check_size(request.params.as_bytes())?;
    serde_json::from_str(&request.params).map_err(|error| {
        Error::invalid(format!(
            "The parameters of {} are malformed: {}.",
            request.method,
            text::clip(&error.to_string(), 300)
        ))
    })
}
