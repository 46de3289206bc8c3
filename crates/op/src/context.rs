use std::{any::Any, sync::Arc};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Error, Limits, Notices, Past, Result};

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

/// What an operation has besides its input. A read is cancelled by dropping its future; a write runs to its end.
pub struct Context {
    services: Arc<Services>,
    progress: Option<ProgressSink>,
    notices: Mutex<Notices>,
    /// The caller asks once and leaves, so a complete answer matters more than an early one.
    pub patient: bool,
    pub limits: Limits,
    pub confirm: Option<Confirm>,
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
            limits: Limits::default(),
            confirm: None,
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
