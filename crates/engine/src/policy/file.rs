//! Keeps the policy in step with its file. Every call looks, so an edit holds from the next call on.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures_util::{StreamExt, stream::BoxStream};
use gamewarden_op::{Code, Error, Result};
use parking_lot::Mutex;

use super::{Edit, Policy};
use crate::{Catalogue, Scope, Tool, files, providers::Shelf};

/// A file changed this recently could change again without its time showing it.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);
/// Some editors empty or remove a file for a moment while they save it.
const SAVING: Duration = Duration::from_millis(50);

/// A file's time and size, or `None` where there is no file.
type Stamp = Option<(SystemTime, u64)>;

pub struct PolicyFile {
    path: PathBuf,
    catalogue: &'static Catalogue,
    known: Mutex<Known>,
    pub(crate) providers: Shelf,
}

#[derive(Default)]
struct Known {
    /// Set once the file has been still for long enough to go by its stamp.
    stamp: Option<Stamp>,
    policy: Option<Arc<Policy>>,
}

impl PolicyFile {
    /// How often those who wait look for an edit.
    pub const POLL: Duration = Duration::from_millis(200);

    pub fn new(home: &Path, catalogue: &'static Catalogue) -> Self {
        Self { path: home.join("policy.toml"), catalogue, known: Mutex::default(), providers: Shelf::new(home) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same `Arc` for as long as the file and the providers say the same.
    pub fn current(&self) -> Arc<Policy> {
        let stamp = fs::metadata(&self.path).ok().and_then(|found| Some((found.modified().ok()?, found.len())));
        let mut known = self.known.lock();
        let providers = self.providers.current();
        if let Some(policy) = known.policy.as_mut().filter(|it| !Arc::ptr_eq(&it.providers, &providers)) {
            *policy = Arc::new(Policy { providers, ..Policy::clone(policy) });
        }
        if let Some(policy) = known.policy.as_ref().filter(|_| known.stamp == Some(stamp)) {
            return policy.clone();
        }
        let policy = self.read(known.policy.as_ref());
        let is_still = stamp.is_none_or(|(time, _)| time.elapsed().is_ok_and(|age| age > COARSEST_CLOCK));
        // A file that cannot be read may be repaired without a new stamp.
        *known = Known { stamp: (is_still && policy.fault.is_none()).then_some(stamp), policy: Some(policy.clone()) };
        policy
    }

    fn read(&self, earlier: Option<&Arc<Policy>>) -> Arc<Policy> {
        let mut text = files::read_text(&self.path);
        if text.as_ref().is_ok_and(String::is_empty) && earlier.is_some_and(|it| !it.text.is_empty()) {
            std::thread::sleep(SAVING);
            text = files::read_text(&self.path);
        }
        let mut policy = match (text, earlier) {
            (Ok(text), Some(earlier)) if earlier.text == text && (!text.is_empty() || earlier.fault.is_none()) => {
                return earlier.clone();
            }
            (Ok(text), _) => Policy::parse(&text, self.catalogue),
            (Err(error), _) => Policy { fault: Some(unreadable(&error)), ..Policy::default() },
        };
        if let Some(earlier) = earlier.filter(|it| it.text == policy.text && it.fault == policy.fault) {
            return earlier.clone();
        }
        let copy = self.path.with_file_name("policy.last-good");
        let last_good = files::read_text(&copy).unwrap_or_default();
        if policy.fault.is_some() {
            policy.last_good = Some(Box::new(Policy::parse(&last_good, self.catalogue)));
        } else if last_good != policy.text
            && let Err(error) = files::replace(&copy, &policy.text)
        {
            tracing::warn!("cannot keep a copy of the policy: {error}");
        }
        Arc::new(Policy { providers: self.providers.current(), ..policy })
    }

    /// Saves an edit if the result has no mistake, and otherwise leaves the file alone.
    pub fn edit(&self, edit: &Edit) -> Result<()> {
        let unwritable = |error: std::io::Error| {
            Error::failed(format!("Cannot write {}: {error}.", self.path.display()))
                .hint("Check the folder's permissions, and that the disk has room.")
        };
        // The hub and any number of commands may edit at once.
        let lock = File::create(self.path.with_file_name("policy.lock")).map_err(unwritable)?;
        lock.lock().map_err(unwritable)?;
        let before = files::read_text(&self.path).map_err(|error| unreadable(&error))?;
        let before = Policy { providers: self.providers.current(), ..Policy::parse(&before, self.catalogue) };
        if let (Some(fault), Edit::Rule { .. } | Edit::Switch { .. }) = (&before.fault, edit) {
            return Err(fault.clone().hint("Repair that first."));
        }
        let after = edit.apply(&before, self.catalogue)?;
        if let Some(fault) = Policy::parse(&after, self.catalogue).fault {
            return Err(Error { message: format!("Not saved: {}", fault.message), ..fault });
        }
        files::replace(&self.path, &after).map_err(unwritable)?;
        self.current();
        Ok(())
    }

    /// An item each time that an edit or a provider changes what is offered to `scope`.
    pub fn list_changes(self: Arc<Self>, scope: Scope) -> BoxStream<'static, ()> {
        let catalogue = self.catalogue;
        let differ = move |before: &Policy, after: &Policy| {
            let [before, after] = [before, after].map(|policy| Vec::from_iter(catalogue.offered(policy, &scope)));
            before.len() != after.len() || before.iter().zip(&after).any(|(a, b)| !Tool::is(a, b))
        };
        let mut seen = self.current();
        let ticks = futures_util::stream::repeat(()).then(|()| tokio::time::sleep(Self::POLL));
        let changes = ticks.filter(move |()| {
            self.providers.follow();
            let before = std::mem::replace(&mut seen, self.current());
            std::future::ready(!Arc::ptr_eq(&before, &seen) && differ(&before, &seen))
        });
        changes.boxed()
    }
}

fn unreadable(error: &std::io::Error) -> Error {
    Error::new(Code::InvalidConfig, format!("Cannot read policy.toml: {error}.")).hint("Save it as a UTF-8 text file.")
}
