use std::sync::Arc;

use gamewarden_link::Asker;
use gamewarden_op::{Code, Error, Result, provider};
use serde_json::{Value, json};
use tokio::sync::watch;

/// What a provider can ask of the hub. A request waits until the provider has registered.
#[derive(Clone, Default)]
pub struct Hub(watch::Sender<Option<Arc<Asker>>>);

impl Hub {
    /// Its state, its tools' and capabilities' modes, and the tools that it uses.
    pub async fn status(&self) -> Result<Value> {
        self.request(provider::STATUS, Value::Null).await
    }

    /// `allow`, `ask` or `deny`.
    pub async fn permission(&self, capability: &str) -> Result<String> {
        let answer = self.request(provider::PERMISSION, json!({"capability": capability})).await?;
        Ok(answer["mode"].as_str().unwrap_or("deny").into())
    }

    /// Calls a tool as this provider: `start_job`, `get_job` and the rest manage its own jobs.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.request(provider::CALL, json!({"tool": tool, "arguments": arguments})).await
    }

    pub(crate) fn connect(&self, asker: Arc<Asker>) {
        self.0.send_replace(Some(asker));
    }

    pub(crate) async fn request(&self, method: &str, params: Value) -> Result<Value> {
        let is_open = |asker: &Option<Arc<Asker>>| asker.as_ref().is_some_and(|it| it.is_open());
        let asker = self.0.subscribe().wait_for(is_open).await.ok().and_then(|it| it.clone());
        let lost = || Error::new(Code::OutcomeUnknown, "The hub ended before it answered.");
        asker.ok_or_else(lost)?.request(method, &params, None).await.map_err(|_| lost())?
    }
}
