//! The hub's side of one client's connection.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use gamewarden_engine::Caller;
use gamewarden_link::{
    Handler,
    protocol::{self, Attach, Call, Stop},
};
use gamewarden_op::{Code, Error, ProgressSink, Result, Services};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

use super::server::Hub;
use crate::{CATALOGUE, VERSION, profile::Profile};

pub struct Visitor {
    hub: Arc<Hub>,
    caller: OnceLock<Caller>,
}

impl Visitor {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self { hub, caller: OnceLock::new() }
    }

    fn attach(&self, params: &str) -> Result<()> {
        if parse::<Attach<serde::de::IgnoredAny>>(params)?.protocol != protocol::VERSION {
            return Err(Error::failed(format!(
                "The running hub, version {VERSION}, cannot serve this version of Gamewarden."
            ))
            .hint("Run `gamewarden hub stop`, then try again."));
        }
        let Profile { scope, foundry, patient } = parse::<Attach<Profile>>(params)?.profile;
        let mut services = Services::default();
        if scope.toolsets.iter().any(|name| name == gamewarden_foundry::TOOLSET) {
            services.add(foundry.map(|settings| self.hub.foundry.join(settings)));
        }
        let attached = self.caller.set(Caller { scope, services: Arc::new(services), patient });
        attached.map_err(|_| Error::invalid("This connection is already attached."))?;
        self.hub.attendance.lock().clients += 1;
        Ok(())
    }

    fn caller(&self) -> Result<&Caller> {
        self.caller.get().ok_or_else(|| Error::invalid("This connection has not attached."))
    }

    fn stop(&self, Stop { if_idle }: Stop) -> bool {
        let is_stopping = !if_idle || self.hub.attendance.lock().clients == 0;
        if is_stopping {
            self.hub.stop.notify_one();
        }
        is_stopping
    }
}

impl Handler for Visitor {
    async fn handle(&self, method: &str, params: &str, progress: ProgressSink) -> Result<Box<RawValue>> {
        match method {
            protocol::CALL => {
                let Call { name, arguments } = parse(params)?;
                reply(&CATALOGUE.call(self.caller()?, &name, arguments, progress).await?)
            }
            protocol::LIST => reply(&CATALOGUE.list(&self.caller()?.scope)),
            protocol::ATTACH => reply(&self.attach(params)?),
            protocol::STATUS => reply(&self.hub.status()),
            protocol::STOP => reply(&self.stop(parse(params)?)),
            _ => Err(Error::new(Code::Failed, "The hub has no such method.")
                .hint("Run `gamewarden hub stop`, then try again.")),
        }
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        if self.caller.get().is_some() {
            let mut attendance = self.hub.attendance.lock();
            attendance.clients -= 1;
            attendance.last_left = Instant::now();
        }
    }
}

/// Serde's message could quote a password, so it is left out.
fn parse<T: DeserializeOwned>(params: &str) -> Result<T> {
    serde_json::from_str(params)
        .map_err(|_| Error::invalid("The parameters are malformed, or nested over 120 levels deep."))
}

fn reply(result: &impl Serialize) -> Result<Box<RawValue>> {
    to_raw_value(result).map_err(|error| Error::failed(format!("The hub could not write its answer: {error}.")))
}
