use std::{panic::AssertUnwindSafe, sync::mpsc};

use futures_util::{FutureExt, future::BoxFuture};
use gamewarden_op::{
    Error, Image, Progress, ProgressSink, Result,
    provider::{self, Offer, Outcome},
};
use serde_json::{Value, json};

use crate::Hub;

pub struct Tool {
    pub(crate) offer: Offer,
    body: Box<dyn Fn(Call) -> BoxFuture<'static, Result<Value>> + Send + Sync>,
}

impl Tool {
    /// A cancelled call's future is dropped where it waits, and a job later runs it again from the start.
    /// So do what cannot be repeated after the last `await`.
    pub fn new<Body>(
        name: &str,
        description: &str,
        capabilities: &[&str],
        body: impl Fn(Call) -> Body + Send + Sync + 'static,
    ) -> Self
    where
        Body: Future<Output = Result<Value>> + Send + 'static,
    {
        let capabilities = capabilities.iter().map(|it| it.to_string()).collect();
        let offer =
            Offer { name: name.into(), description: description.into(), input_schema: Value::Null, capabilities };
        Self { offer, body: Box::new(move |call| body(call).boxed()) }
    }

    /// A JSON Schema, which the hub holds every call against.
    #[must_use]
    pub fn schema(mut self, input_schema: Value) -> Self {
        self.offer.input_schema = input_schema;
        self
    }

    pub(crate) async fn run(&self, id: u64, arguments: Value, progress: ProgressSink, hub: Hub) -> Result<Outcome> {
        let (images, attached) = mpsc::channel();
        let running = AssertUnwindSafe(async { (self.body)(Call { arguments, hub, id, progress, images }).await });
        let value = running.catch_unwind().await.map_err(|_| Error::failed("The tool panicked."))??;
        Ok(Outcome { value, images: Some(Vec::from_iter(attached.try_iter())).filter(|it| !it.is_empty()) })
    }
}

/// One call of a tool.
pub struct Call {
    pub arguments: Value,
    pub hub: Hub,
    id: u64,
    progress: ProgressSink,
    images: mpsc::Sender<Image>,
}

impl Call {
    pub fn progress(&self, message: impl Into<String>) {
        (self.progress)(Progress { message: message.into() });
    }

    pub fn attach(&self, image: Image) {
        _ = self.images.send(image);
    }

    /// Asks the user, unless their policy spares the question. `capability` is one that the tool declares.
    pub async fn approve(&self, capability: &str, summary: &str) -> Result<bool> {
        let params = json!({"id": self.id, "capability": capability, "summary": summary});
        Ok(self.hub.request(provider::APPROVE, params).await?["approved"] == true)
    }
}
