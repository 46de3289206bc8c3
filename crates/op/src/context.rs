use std::{any::Any, sync::Arc};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use tokio::sync::watch;

use crate::{Error, Image, Limits, Notices, Past, Result};

/// How far a slow call has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub message: String,
}

pub type ProgressSink = Arc<dyn Fn(Progress) + Send + Sync>;

/// The pipeline's side of [`Context::confirm`].
pub type Confirm = Box<dyn Fn(Vec<String>) -> BoxFuture<'static, Result<()>> + Send + Sync>;

/// Finds a write that can be taken back: the one with this id, or else the caller's last.
pub type History = Box<dyn Fn(Option<i64>) -> BoxFuture<'static, Result<Past>> + Send + Sync>;

/// One caller's way into each game, found by type so that this crate knows no game.
#[derive(Default)]
pub struct Services(Vec<Box<dyn Any + Send + Sync>>);

impl Services {
    /// Adds a service, or the reason why this caller cannot have it.
    pub fn add<T: Any + Send + Sync>(&mut self, service: Result<T>) {
        self.0.push(Box::new(service));
    }
}

/// What an operation has besides its input. A read is cancelled by dropping its future. A write runs to its end,
/// unless it heeds [`Context::cancelled`].
pub struct Context {
    services: Arc<Services>,
    progress: Option<ProgressSink>,
    notices: Mutex<Notices>,
    images: Mutex<Vec<Image>>,
    /// The caller asks once and leaves, so a complete answer matters more than an early one.
    pub patient: bool,
    /// It holds no client, and so has no time limit.
    pub is_step: bool,
    /// The job that the call has become. See [`crate::Plan::job_name`].
    pub job: Option<String>,
    pub limits: Limits,
    pub confirm: Option<Confirm>,
    pub cancellation: Option<watch::Receiver<bool>>,
    /// Only for an operation that follows others.
    pub history: Option<History>,
    /// The id of a running write's activity entry.
    pub entry: Option<i64>,
    /// Starts as the plan's. A write corrects it to what really happened.
    pub reversal: Mutex<Option<String>>,
}

impl Context {
    pub fn new(services: Arc<Services>, progress: Option<ProgressSink>, patient: bool) -> Self {
        Self {
            services,
            progress,
            notices: Mutex::default(),
            patient,
            is_step: false,
            job: None,
            limits: Limits::default(),
            images: Mutex::default(),
            confirm: None,
            cancellation: None,
            history: None,
            entry: None,
            reversal: Mutex::default(),
        }
    }

    /// Asks again in the middle of a write, now that the real numbers are known. Where policy would not
    /// ask about the call itself, it returns at once. An error means: do not go on.
    pub async fn confirm(&self, preview: Vec<String>) -> Result<()> {
        self.confirm.as_ref().ok_or_else(|| Error::failed("Only a write that is under way can ask."))?(preview).await
    }

    /// Returns once a running write is asked to stop. One that then stops where it can safely start over
    /// fails with [`crate::Code::Cancelled`].
    pub async fn cancelled(&self) {
        if let Some(mut asked) = self.cancellation.clone()
            && asked.wait_for(|is_asked| *is_asked).await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }

    pub fn attach(&self, image: Image) {
        self.images.lock().push(image);
    }

    pub(crate) fn take_images(&self) -> Vec<Image> {
        std::mem::take(&mut self.images.lock())
    }

    pub fn service<T: Any>(&self) -> Result<&T> {
        match self.services.0.iter().find_map(|service| service.downcast_ref::<Result<T>>()) {
            Some(service) => service.as_ref().map_err(Clone::clone),
            None => Err(Error::failed(format!("This caller has no {}.", std::any::type_name::<T>()))),
        }
    }

    pub fn progress(&self, message: impl Into<String>) {
        if let Some(report) = &self.progress {
            report(Progress { message: message.into() });
        }
    }

    pub fn progress_sink(&self) -> Option<ProgressSink> {
        self.progress.clone()
    }

    /// Says that the answer comes from data that may be out of date.
    pub fn mark_stale(&self, reason: impl Into<String>) {
        self.notices.lock().stale = Some(reason.into());
    }

    /// Takes that back, for a call that has waited until the data was current.
    pub fn mark_fresh(&self) {
        self.notices.lock().stale = None;
    }

    /// Says that the answer may lack something, and why.
    pub fn mark_incomplete(&self, reason: impl Into<String>) {
        let (reason, mut notices) = (reason.into(), self.notices.lock());
        match &mut notices.incomplete {
            Some(earlier) if earlier.contains(&reason) => {}
            Some(earlier) => earlier.extend([" ", &reason]),
            none => *none = Some(reason),
        }
    }

    pub(crate) fn take_notices(&self) -> Notices {
        std::mem::take(&mut self.notices.lock())
    }
}
