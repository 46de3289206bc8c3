//! The hub's side of one client's connection.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use gamewarden_engine::Seat;
use gamewarden_link::{
    Handler,
    protocol::{self, Answer, Attach, Stop, operator},
};
use gamewarden_op::{Error, Progress, ProgressSink, Result, Service};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

use super::{HttpSettings, http::Lease, state::Hub};
use crate::{
    VERSION,
    profile::{FrontEnd, Profile},
};

pub struct Visitor {
    hub: Arc<Hub>,
    attached: OnceLock<(Seat, FrontEnd)>,
}

impl Visitor {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self { hub, attached: OnceLock::new() }
    }

    fn attach(&self, params: &str) -> Result<()> {
        if parse::<Attach<serde::de::IgnoredAny>>(params)?.protocol != protocol::VERSION {
            return Err(Error::failed(format!(
                "The running hub, version {VERSION}, cannot serve this version of Gamewarden."
            ))
            .hint("Run `gamewarden hub stop`, then try again."));
        }
        let profile = parse::<Attach<Profile>>(params)?.profile;
        self.hub.console.learn(&profile);
        let (identity, front_end) = (profile.identity(), profile.front_end);
        let attached = self.attached.set((self.hub.seat(profile, identity), front_end));
        attached.map_err(|_| Error::invalid("This connection is already attached."))?;
        self.hub.attendance.lock().clients += 1;
        Ok(())
    }

    fn seat(&self) -> Result<&Seat> {
        self.attached.get().map(|(seat, _)| seat).ok_or_else(|| Error::invalid("This connection has not attached."))
    }

    fn stop(&self, Stop { if_idle }: Stop) -> bool {
        let is_stopping = !if_idle || !self.hub.is_needed();
        if is_stopping {
            self.hub.stop.notify_one();
        }
        is_stopping
    }

    async fn operate(&self, method: &str, params: &str, progress: ProgressSink) -> Result<Box<RawValue>> {
        let (hub, engine) = (&self.hub, &self.hub.engine);
        match method {
            _ if self.attached.get().is_none_or(|(_, front_end)| *front_end != FrontEnd::Terminal) => {
                Err(no_such_method())
            }
            operator::DESK => {
                let _watcher = parse::<bool>(params)?.then(|| engine.watch());
                reply(&engine.desk())
            }
            operator::ANSWER => {
                let Answer { id, choice } = parse(params)?;
                reply(&engine.answer(&id, choice, "a terminal")?)
            }
            operator::REVOKE => reply(&engine.revoke(parse::<Option<String>>(params)?.as_deref())),
            operator::ACTIVITY => reply(&engine.activity.query(parse(params)?).await?),
            operator::DASHBOARD => reply(&hub.console.open(hub, parse(params)?).await?),
            operator::SIGN_OUT => reply(&hub.console.dashboard.sign_out_all()?),
            operator::SERVE_HTTP => reply(&self.serve_http(parse(params)?, progress).await?),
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
    async fn handle(&self, method: &str, params: &str, progress: ProgressSink) -> Result<Box<RawValue>> {
        match method {
            protocol::CALL => reply(&self.seat()?.call(parse(params)?, Some(progress)).await?),
            protocol::LIST => reply(&self.seat()?.list().await),
            protocol::WATCH => {
                let (uri, known) = parse(params)?;
                reply(&self.seat()?.watch(uri, known).await?)
            }
            protocol::REPLY => {
                let Answer { id, choice } = parse(params)?;
                reply(&self.seat()?.reply(id, choice).await?)
            }
            protocol::ATTACH => reply(&self.attach(params)?),
            protocol::STATUS => reply(&self.hub.status()),
            protocol::STOP => reply(&self.stop(parse(params)?)),
            // Boxed, so that the future of every call is not as large as the largest of these.
            _ => Box::pin(self.operate(method, params, progress)).await,
        }
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        if let Some((seat, front_end)) = self.attached.get() {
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

/// Serde's message could quote a password, so it is left out.
fn parse<T: DeserializeOwned>(params: &str) -> Result<T> {
    serde_json::from_str(params)
        .map_err(|_| Error::invalid("The parameters are malformed, or nested over 120 levels deep."))
}

fn reply(result: &impl Serialize) -> Result<Box<RawValue>> {
    to_raw_value(result).map_err(|error| Error::failed(format!("The hub could not write its answer: {error}.")))
}
