use std::{path::Path, sync::Arc, time::Duration};

use futures_util::{future::BoxFuture, stream::BoxStream};
use gamewarden_op::{Answer, Choice, Listing, ProgressSink, Prompt, Request, Result, Service};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{
    CALL_LIMIT, Caller, Catalogue,
    activity::Activity,
    approvals::{Attention, Queue},
    detached::Parked,
    jobs::Jobs,
    policy::PolicyFile,
    providers::Providers,
};

/// What all callers share: one policy, one queue of approvals, one set of rate limits and one log.
pub struct Engine {
    pub catalogue: &'static Catalogue,
    pub policy: Arc<PolicyFile>,
    pub activity: Arc<Activity>,
    pub jobs: Jobs,
    pub providers: Providers,
    /// How long a call waits for an approval. The rest of its time is for doing what was approved.
    pub patience: Duration,
    pub(crate) queue: Mutex<Queue>,
    pub(crate) attention: Mutex<Attention>,
    pub(crate) parked: Parked,
    /// Ticks when a request comes, is answered or goes.
    pub(crate) changes: watch::Sender<()>,
    /// Each write under way holds a receiver.
    pub(crate) writes: watch::Sender<()>,
}

impl Engine {
    pub fn new(home: &Path, catalogue: &'static Catalogue) -> Self {
        let activity = Arc::new(Activity::new(home));
        Self {
            catalogue,
            policy: Arc::new(PolicyFile::new(home, catalogue)),
            patience: CALL_LIMIT - Duration::from_secs(2),
            queue: Mutex::new(Queue::new(activity.clone())),
            activity,
            jobs: Jobs::new(home),
            providers: Providers::default(),
            attention: Mutex::default(),
            parked: Parked::default(),
            changes: watch::Sender::default(),
            writes: watch::Sender::default(),
        }
    }

    /// Returns when the desk may have changed, which can also be a moment later with no change.
    pub async fn next_look(&self) {
        _ = tokio::time::timeout(PolicyFile::POLL, self.changes.subscribe().changed()).await;
    }

    /// Whether something would be lost with the hub: a request, its answer, a write, or a job's step.
    pub fn is_busy(&self) -> bool {
        self.writes.receiver_count() > 0 || self.jobs.running() > 0 || !self.queue().is_empty()
    }

    /// Gives the writes under way a moment to end, and puts the log on disk.
    pub async fn close(&self) {
        self.jobs.halt_all("The hub was stopped.");
        self.queue().shut();
        self.changes.send_replace(());
        _ = tokio::time::timeout(
            Duration::from_secs(2),
            futures_util::future::join(self.writes.closed(), self.jobs.stopped(None)),
        )
        .await;
        self.activity.flush().await;
        self.checkpoint().await;
    }

    /// Leaves each open database whole in its one file.
    pub async fn checkpoint(&self) {
        for error in [self.activity.checkpoint().await, self.jobs.checkpoint()].into_iter().filter_map(Result::err) {
            tracing::debug!("{}", error.message);
        }
    }

    /// Reads each database through, and sets aside one that is damaged.
    pub async fn check_databases(&self) -> Result<()> {
        let jobs = self.jobs.check();
        self.activity.check().await.and(jobs)
    }
}

/// The pipeline as one caller inside the hub has it.
#[derive(Clone)]
pub struct Seat {
    pub engine: Arc<Engine>,
    pub caller: Arc<Caller>,
}

impl Service for Seat {
    fn list(&self) -> BoxFuture<'_, Vec<Listing>> {
        Box::pin(async { self.engine.catalogue.list(&self.engine.policy.current(), &self.caller.scope) })
    }

    fn list_changes(&self) -> BoxStream<'static, ()> {
        self.engine.policy.clone().list_changes(self.caller.scope.clone())
    }

    fn prompts(&self) -> Vec<&'static Prompt> {
        self.engine.catalogue.prompts(&self.caller.scope)
    }

    fn call(&self, request: Request, progress: Option<ProgressSink>) -> BoxFuture<'_, Result<Answer>> {
        Box::pin(self.engine.call(&self.caller, request, progress))
    }

    fn watch(&self, uri: String, known: Option<String>) -> BoxFuture<'_, Result<String>> {
        Box::pin(async move { self.engine.watch_resource(&self.caller, &uri, known).await })
    }

    fn reply(&self, approval_id: String, choice: Choice) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move { self.engine.reply(&self.caller, &approval_id, choice) })
    }
}
