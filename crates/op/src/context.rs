use std::{any::Any, sync::Arc};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Error, Notices, Result};

/// How far a slow call has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub message: String,
}

pub type ProgressSink = Box<dyn Fn(Progress) + Send + Sync>;

/// One caller's way into each game, found by type so that this crate knows no game.
#[derive(Default)]
pub struct Services(Vec<Box<dyn Any + Send + Sync>>);

impl Services {
    /// Adds a service, or the reason why this caller cannot have it.
    pub fn add<T: Any + Send + Sync>(&mut self, service: Result<T>) {
        self.0.push(Box::new(service));
    }
}

/// What an operation has besides its input. A call is cancelled by dropping its future.
pub struct Context {
    services: Arc<Services>,
    progress: ProgressSink,
    notices: Mutex<Notices>,
    /// The caller asks once and leaves, so a complete answer matters more than an early one.
    pub patient: bool,
}

impl Context {
    pub fn new(services: Arc<Services>, progress: ProgressSink, patient: bool) -> Self {
        Self { services, progress, notices: Mutex::default(), patient }
    }

    pub fn service<T: Any>(&self) -> Result<&T> {
        match self.services.0.iter().find_map(|service| service.downcast_ref::<Result<T>>()) {
            Some(service) => service.as_ref().map_err(Clone::clone),
            None => Err(Error::failed(format!("This caller has no {}.", std::any::type_name::<T>()))),
        }
    }

    pub fn progress(&self, message: impl Into<String>) {
        (self.progress)(Progress { message: message.into() });
    }

    /// Says that the answer comes from data that may be out of date.
    pub fn mark_stale(&self, reason: impl Into<String>) {
        self.notices.lock().stale = Some(reason.into());
    }

    /// Says that the answer may lack something, and why.
    pub fn mark_incomplete(&self, reason: impl Into<String>) {
        self.notices.lock().incomplete = Some(reason.into());
    }

    pub(crate) fn take_notices(&self) -> Notices {
        std::mem::take(&mut self.notices.lock())
    }
}
