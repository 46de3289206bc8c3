//! Offer tools through Gamewarden. `examples/hello.rs` uses all of this.
//!
//! ```no_run
//! use gamewarden_provider::{Provider, Tool, json};
//!
//! # async fn run() -> gamewarden_provider::Result<()> {
//! let ping = Tool::new("pinger_ping", "Answers pong.", &["read_game"], async |_| Ok(json!({"pong": true})));
//! Provider::new("pinger").tool(ping).serve().await
//! # }
//! ```

mod hub;
mod key;
mod tool;

use std::{sync::Arc, time::Duration};

pub use gamewarden_link::Home;
use gamewarden_link::{Address, Asker, Connection, Handler, Incoming, reply};
pub use gamewarden_op::{Code, Error, Image, Result};
use gamewarden_op::{
    Lost,
    provider::{self, Hello, Invocation, Registration},
};
pub use hub::Hub;
use serde_json::value::RawValue;
pub use serde_json::{Value, json};
pub use tool::{Call, Tool};

const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(200);

pub struct Provider {
    name: String,
    registration: Registration,
    tools: Vec<Tool>,
    home: Option<Home>,
    hub: Hub,
}

impl Provider {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            registration: Registration::default(),
            tools: Vec::new(),
            home: None,
            hub: Hub::default(),
        }
    }

    #[must_use]
    pub fn about(mut self, description: &str, version: &str) -> Self {
        (self.registration.description, self.registration.version) = (description.into(), version.into());
        self
    }

    /// The toolset of the game that its tools act in, so that jobs take turns there.
    #[must_use]
    pub fn game(mut self, toolset: &str) -> Self {
        self.registration.game = Some(toolset.into());
        self
    }

    #[must_use]
    pub fn tool(mut self, tool: Tool) -> Self {
        self.registration.tools.push(tool.offer.clone());
        self.tools.push(tool);
        self
    }

    /// Declares another's tool that its jobs call.
    #[must_use]
    pub fn uses(mut self, tool: &str) -> Self {
        self.registration.uses.push(tool.into());
        self
    }

    /// In place of the user's own Gamewarden folder.
    #[must_use]
    pub fn home(self, home: Home) -> Self {
        Self { home: Some(home), ..self }
    }

    /// For requests outside a call. It holds across hub restarts.
    pub fn hub(&self) -> Hub {
        self.hub.clone()
    }

    /// Waits for a hub, registers, and does so again whenever the hub is replaced. It returns only when refused.
    ///
    /// All calls run in this task, so a tool that blocks should use `spawn_blocking`.
    pub async fn serve(self) -> Result<()> {
        let home = self.home.clone().map_or_else(Home::locate, Ok)?;
        let hello = Hello {
            protocol: provider::VERSION,
            name: self.name.clone(),
            key: key::load(&home, &self.name)?,
            instance: None,
        };
        loop {
            if let Some(address) = Address::find(&home)
                && let Ok(stream) = gamewarden_link::connect(&address.socket).await
            {
                let connection = Connection::default();
                let asker = connection.asker();
                tokio::select! {
                    () = connection.run(stream, &self) => {}
                    Ok(Err(refusal)) = self.register(&hello, asker) => return Err(refusal),
                }
            }
            tokio::time::sleep(BETWEEN_ATTEMPTS).await;
        }
    }

    async fn register(&self, hello: &Hello, asker: Arc<Asker>) -> Result<Result<()>, Lost> {
        if let Err(refusal) = asker.request::<()>(provider::HELLO, hello, None).await? {
            return Ok(Err(refusal));
        }
        let status = asker.request::<Value>(provider::REGISTER, &self.registration, None).await?;
        Ok(status.map(|_| self.hub.connect(asker)))
    }
}

impl Handler for Provider {
    async fn handle(&self, request: Incoming) -> Result<Box<RawValue>> {
        let Invocation { tool, arguments } = request.parse()?;
        let tool = self.tools.iter().find(|it| request.method == provider::INVOKE && it.offer.name == tool);
        let tool = tool.ok_or_else(|| Error::new(Code::NotFound, "It has no such tool."))?;
        reply(&tool.run(request.id, arguments, request.progress, self.hub()).await?)
    }
}
