//! The pipeline as a client reaches it: through whichever hub is running, or a new one.

use std::{sync::Arc, time::Instant};

use futures_util::{future::BoxFuture, stream::BoxStream};
use gamewarden_engine::{CALL_LIMIT, policy::PolicyFile};
use gamewarden_link::{
    Client,
    protocol::{self, Attach},
};
use gamewarden_op::{
    Answer, Choice, Code, Effect, Error, Listing, Lost, ProgressSink, Prompt, Request, Result, Service,
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::Mutex;

use super::{Locator, launch::PATIENCE};
use crate::{CATALOGUE, profile::Profile};

/// A hub can go while it is being found, so a few losses in a row are nothing unusual.
const ATTEMPTS: usize = 3;

#[derive(Clone)]
pub struct Remote(Arc<Inner>);

struct Inner {
    locator: Locator,
    profile: Profile,
    client: Mutex<Option<Arc<Client>>>,
}

impl Remote {
    pub fn new(locator: Locator, profile: Profile) -> Self {
        Self(Arc::new(Inner { locator, profile, client: Mutex::default() }))
    }

    /// The open connection, or a new one. Attaching makes the hub start loading this profile's games.
    pub async fn connect(&self) -> Result<Arc<Client>> {
        let Inner { locator, profile, client } = &*self.0;
        let mut held = client.lock().await;
        for _ in 0..ATTEMPTS {
            if let Some(open) = held.as_ref().filter(|client| client.is_open()) {
                return Ok(open.clone());
            }
            let client = locator.find_or_start().await?;
            let attach = Attach { protocol: protocol::VERSION, profile };
            let attached = tokio::time::timeout(PATIENCE, client.request::<()>(protocol::ATTACH, &attach, None)).await;
            if let Ok(outcome) = attached.map_err(|_| locator.is_stuck())? {
                outcome?;
                *held = Some(Arc::new(client));
            }
        }
        held.clone().ok_or_else(hub_keeps_ending)
    }

    /// A request that is safe to repeat.
    pub async fn ask<T: DeserializeOwned + Send + 'static>(
        &self,
        method: &str,
        params: &(impl Serialize + Sync),
    ) -> Result<T> {
        self.request(method, params, None, ATTEMPTS).await
    }

    /// This process reads the policy for itself, so that following it needs no hub, and starts none.
    fn policy(&self) -> PolicyFile {
        PolicyFile::new(self.0.locator.home().path(), &CATALOGUE)
    }

    /// `attempts` above 1 is only for requests that are safe to repeat.
    async fn request<T: DeserializeOwned + Send + 'static>(
        &self,
        method: &str,
        params: &(impl Serialize + Sync),
        progress: Option<ProgressSink>,
        attempts: usize,
    ) -> Result<T> {
        let asking = async {
            for _ in 0..attempts {
                match self.connect().await?.request(method, params, progress.clone()).await {
                    Ok(outcome) => return outcome,
                    Err(Lost) => tracing::debug!("the hub went away during a call"),
                }
            }
            Err(hub_keeps_ending())
        };
        // The hub keeps the limit itself; this is for a hub that is frozen.
        let limit = CALL_LIMIT + std::time::Duration::from_secs(1);
        tokio::time::timeout(limit, asking).await.unwrap_or_else(|_| Err(self.0.locator.is_stuck()))
    }
}

impl Service for Remote {
    fn list(&self) -> BoxFuture<'_, Vec<Listing>> {
        Box::pin(async {
            // Without a hub the tools are still listed, so that calling one can say what is wrong.
            let listed = self.ask(protocol::LIST, &()).await;
            listed.unwrap_or_else(|_| CATALOGUE.list(&self.policy().current(), &self.0.profile.scope))
        })
    }

    fn list_changes(&self) -> BoxStream<'static, ()> {
        Arc::new(self.policy()).list_changes(self.0.profile.scope.clone())
    }

    fn watch(&self, uri: String, known: Option<String>) -> BoxFuture<'_, Result<String>> {
        Box::pin(async move { self.ask(protocol::WATCH, &(uri, known)).await })
    }

    fn reply(&self, id: String, choice: Choice) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move { self.ask(protocol::REPLY, &protocol::Answer { id, choice }).await })
    }

    fn prompts(&self) -> Vec<&'static Prompt> {
        CATALOGUE.prompts(&self.0.profile.scope)
    }

    fn call(&self, request: Request, progress: Option<ProgressSink>) -> BoxFuture<'_, Result<Answer>> {
        Box::pin(async move {
            let (started, name) = (Instant::now(), &request.name);
            let attempts = if CATALOGUE.effect(name) == Some(Effect::Read) { ATTEMPTS } else { 1 };
            let outcome = self.request(protocol::CALL, &request, progress, attempts).await;
            tracing::debug!(
                "{name:?}: {:?} in {:.1?}",
                outcome.as_ref().map(|_| "answered").map_err(|it| it.code),
                started.elapsed()
            );
            outcome
        })
    }
}

fn hub_keeps_ending() -> Error {
    Error::new(Code::OutcomeUnknown, "The hub ended before it answered, so the outcome is unknown.").hint(
        "A write is never sent again by itself: look at the game, or at `gamewarden activity`, before you repeat it.",
    )
}
