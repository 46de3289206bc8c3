//! The hub's side of one client's connection.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use gamewarden_engine::{
    Seat,
    providers::{Ruling, Session},
};
use gamewarden_link::{
    Asker, Connection, Handler, Incoming,
    protocol::{self, Answer, Attach, Stop, backend, operator},
    reply,
};
use gamewarden_op::{Error, Progress, ProgressSink, Request, Result, Service, provider};
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, AsyncWrite};

use super::{HttpSettings, backend::Plugin, http::Lease, state::Hub};
use crate::{
    VERSION,
    profile::{FrontEnd, Profile},
};

pub struct Visitor {
    hub: Arc<Hub>,
    asker: Arc<Asker>,
    /// A connection has one role, for good.
    role: OnceLock<Role>,
}

enum Role {
    Client(Seat, FrontEnd),
    Provider(Session),
    Plugin(Plugin),
}

impl Visitor {
    pub async fn receive(hub: Arc<Hub>, stream: impl AsyncRead + AsyncWrite) {
        let connection = Connection::default();
        let visitor = Self { hub, asker: connection.asker(), role: OnceLock::new() };
        connection.run(stream, &visitor).await;
    }

    fn assume(&self, role: Role) -> Result<()> {
        self.role.set(role).map_err(|_| Error::invalid("This connection is already attached."))
    }

    fn attach(&self, request: &Incoming) -> Result<()> {
        if request.parse::<Attach<serde::de::IgnoredAny>>()?.protocol != protocol::VERSION {
            return Err(Error::failed(format!(
                "The running hub, version {VERSION}, cannot serve this version of Gamewarden."
            ))
            .hint("Run `gamewarden hub stop`, then try again."));
        }
        let profile = request.parse::<Attach<Profile>>()?.profile;
        self.hub.console.learn(&profile);
        let (identity, front_end, desktop) = (profile.identity(), profile.front_end, profile.desktop.clone());
        self.assume(Role::Client(self.hub.seat(profile, identity), front_end))?;
        let mut attendance = self.hub.attendance.lock();
        attendance.clients += 1;
        attendance.desktop = desktop;
        Ok(())
    }

    fn seat(&self) -> Result<&Seat> {
        let Some(Role::Client(seat, _)) = self.role.get() else {
            return Err(Error::invalid("This connection has not attached."));
        };
        Ok(seat)
    }

    fn stop(&self, Stop { if_idle }: Stop) -> bool {
        let is_stopping = !if_idle || !self.hub.is_needed();
        if is_stopping {
            self.hub.stop.notify_one();
        }
        is_stopping
    }

    async fn operate(&self, request: Incoming) -> Result<Box<RawValue>> {
        let (hub, engine) = (&self.hub, &self.hub.engine);
        match request.method.as_str() {
            method if method.starts_with("provider.") => {
                Err(Error::invalid("A provider's first request is provider.hello."))
            }
            _ if !matches!(self.role.get(), Some(Role::Client(_, FrontEnd::Terminal))) => Err(no_such_method()),
            operator::DESK => {
                let _watcher = request.parse::<bool>()?.then(|| engine.watch());
                reply(&engine.desk())
            }
            operator::ANSWER => {
                let Answer { id, choice } = request.parse()?;
                reply(&engine.answer(&id, choice, "a terminal")?)
            }
            operator::REVOKE => reply(&engine.revoke(request.parse::<Option<String>>()?.as_deref())),
            operator::ACTIVITY => reply(&engine.activity.query(request.parse()?).await?),
            operator::CHECK => reply(&engine.check_databases().await?),
            operator::PROVIDERS => reply(&engine.provider_cards()),
            operator::RULE => {
                let (ruling, profile): (Ruling, Profile) = request.parse()?;
                let loan = hub.loan(&ruling.name, &profile.scope.clone(), || Ok(profile))?;
                reply(&engine.rule_on_provider(ruling, loan, "a terminal").await?)
            }
            operator::DASHBOARD => reply(&hub.console.open(hub, request.parse()?).await?),
            operator::SIGN_OUT => reply(&hub.console.dashboard.sign_out_all()?),
            operator::SERVE_HTTP => reply(&self.serve_http(request.parse()?, request.progress).await?),
            _ => Err(no_such_method()),
        }
    }

    async fn serve_http(&self, settings: HttpSettings, progress: ProgressSink) -> Result<()> {
        struct Serving<'a>(&'a Hub, Lease);

        impl Drop for Serving<'_> {
            fn drop(&mut self) {
                self.0.http.release(&self.1);
            }
        }

        let (endpoint, lease) = self.hub.http.start(&self.hub, settings)?;
        let serving = Serving(&self.hub, lease);
        progress(Progress { message: endpoint });
        serving.1.ended().await;
        Ok(())
    }
}

impl Handler for Visitor {
    async fn handle(&self, request: Incoming) -> Result<Box<RawValue>> {
        match request.method.as_str() {
            _ if let Some(Role::Provider(session)) = self.role.get() => {
                Box::pin(self.hub.serve_provider(session, request)).await
            }
            _ if let Some(Role::Plugin(plugin)) = self.role.get() => Box::pin(plugin.serve(&self.hub, request)).await,
            backend::HELLO if self.role.get().is_none() => {
                reply(&self.assume(Role::Plugin(Plugin::greet(&self.hub, &request, self.asker.clone())?))?)
            }
            provider::HELLO => reply(&self.assume(Role::Provider(Session::open(
                &self.hub.engine,
                request.parse()?,
                self.asker.clone(),
            )?))?),
            protocol::CALL => {
                Request::check_size(request.params.as_bytes())?;
                reply(&self.seat()?.call(request.parse()?, Some(request.progress)).await?)
            }
            protocol::LIST => reply(&self.seat()?.list().await),
            protocol::WATCH => {
                let (uri, known) = request.parse()?;
                reply(&self.seat()?.watch(uri, known).await?)
            }
            protocol::REPLY => {
                let Answer { id, choice } = request.parse()?;
                reply(&self.seat()?.reply(id, choice).await?)
            }
            protocol::ATTACH => reply(&self.attach(&request)?),
            protocol::STATUS => reply(&self.hub.status()),
            protocol::STOP => reply(&self.stop(request.parse()?)),
            // Boxed, so that the future of every call is not as large as the largest of these.
            _ => Box::pin(self.operate(request)).await,
        }
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        if let Some(Role::Client(seat, front_end)) = self.role.get() {
            if *front_end == FrontEnd::Stdio {
                self.hub.engine.dismiss(&seat.caller);
            }
            let mut attendance = self.hub.attendance.lock();
            attendance.clients -= 1;
            attendance.last_needed = Instant::now();
        }
    }
}

fn no_such_method() -> Error {
    Error::failed("The hub has no such method for this connection.").hint("Run `gamewarden hub stop`, then try again.")
}
