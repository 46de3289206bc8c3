//! The hub's side of the FFXIV plugin's connection.

use std::sync::Arc;

use gamewarden_dashboard::Place;
use gamewarden_link::{Asker, Incoming, protocol::backend, reply};
use gamewarden_op::{Error, Result};
use gamewarden_xiv::Backend;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::state::Hub;
use crate::VERSION;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting {
    protocol: u32,
    #[serde(default)]
    http_port: u16,
}

pub struct Plugin {
    backend: Backend,
    place: Place,
}

impl Plugin {
    pub fn greet(hub: &Hub, hello: &Incoming, asker: Arc<Asker>) -> Result<Self> {
        let Greeting { protocol, http_port } = hello.parse()?;
        if protocol != backend::VERSION {
            return Err(Error::failed(format!(
                "The running hub, version {VERSION}, cannot serve this version of the plugin."
            ))
            .hint("Update the older of the two, and run `gamewarden hub stop`."));
        }
        Ok(Self { backend: Backend::attach(&hub.xiv, hello.parse()?, asker)?, place: Place::Game(http_port) })
    }

    pub async fn serve(&self, hub: &Hub, request: Incoming) -> Result<Box<RawValue>> {
        match request.method.strip_prefix(backend::CONSOLE) {
            Some(name) => reply(&gamewarden_dashboard::operate(hub, self.place, name, &request.params).await?),
            None if request.method == backend::PUSH => reply(&self.backend.push(request.parse()?)),
            None => Err(Error::invalid("A plugin has no such method.")),
        }
    }
}
