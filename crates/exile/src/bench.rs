//! What an operation works with: one caller's settings, and what the hub keeps for all.

use std::{
    marker::PhantomData,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_op::{Context, Error, Operation, Result, Spec};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{api::Api, archive::Index, disk::Stamp, install::Install};

/// What Git needs from a client's environment to be found, and to know who the user is.
pub const GIT_VARIABLES: [&str; 12] = [
    "PATH",
    "HOME",
    "USERPROFILE",
    "HOMEDRIVE",
    "HOMEPATH",
    "SYSTEMROOT",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub root: Option<String>,
    /// A settings file that cannot be read may name a root, so none is guessed.
    pub fault: Option<Error>,
    pub user_folder: Option<String>,
    pub git_variables: Vec<(String, String)>,
}

impl Settings {
    pub fn is_configured(&self) -> bool {
        self.root.is_some() || !Install::all_in(self.user_folder.as_deref()).is_empty()
    }
}

/// The last thing of its kind that was read, for as long as its files stay the same.
pub(crate) struct Kept<T>(Mutex<Option<Held<T>>>);

/// With its files, and when it was last used.
type Held<T> = (Vec<Stamp>, Instant, Arc<T>);

impl<T> Kept<T> {
    /// Calls that come while it is read wait, and do not read it again.
    pub fn get(&self, stamps: Vec<Stamp>, read: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut kept = self.0.lock();
        let value = match kept.take().filter(|it| it.0 == stamps) {
            Some((.., value)) => value,
            None => Arc::new(read()?),
        };
        *kept = Some((stamps, Instant::now(), value.clone()));
        Ok(value)
    }

    fn sweep(&self, idle: Duration) {
        self.0.try_lock().and_then(|mut kept| kept.take_if(|it| it.1.elapsed() > idle));
    }
}

pub struct Caches {
    pub(crate) folder: PathBuf,
    pub(crate) index: Kept<Index>,
    pub(crate) api: Kept<Api>,
    pub(crate) capture: Kept<serde_json::Value>,
}

impl Caches {
    pub fn new(folder: PathBuf) -> Arc<Self> {
        Arc::new(Self { folder, index: Kept(None.into()), api: Kept(None.into()), capture: Kept(None.into()) })
    }

    pub fn sweep(&self, idle: Duration) {
        self.index.sweep(idle);
        self.api.sweep(idle);
        self.capture.sweep(idle);
    }
}

#[derive(Clone)]
pub struct Bench {
    pub settings: Arc<Settings>,
    pub caches: Arc<Caches>,
}

impl Bench {
    pub(crate) fn install(&self) -> Result<Install> {
        self.settings.fault.clone().map_or(Ok(()), Err)?;
        Install::find(self.settings.root.as_deref(), self.settings.user_folder.as_deref())
    }

    /// Files may be slow, so work on them leaves the hub's own threads free.
    pub(crate) async fn work<T: Send + 'static>(
        cx: &Context,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let bench = cx.service::<Self>()?.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&bench)).await;
        outcome.map_err(|error| Error::failed(format!("The files could not be read: {error}.")))?
    }
}

/// A read of files, which blocks.
pub(crate) trait Look: 'static {
    type Input: DeserializeOwned + JsonSchema + Send;
    type Output: Serialize + JsonSchema + Send;

    const SPEC: Spec;
    const TEXT: Option<fn(&Self::Output) -> String> = None;

    fn look(bench: &Bench, input: Self::Input) -> Result<Self::Output>;
}

pub(crate) struct OnDisk<L>(PhantomData<L>);

impl<L: Look> Operation for OnDisk<L> {
    type Input = L::Input;
    type Output = L::Output;

    const SPEC: Spec = L::SPEC;
    const TEXT: Option<fn(&L::Output) -> String> = L::TEXT;

    async fn run(cx: &Context, input: L::Input) -> Result<L::Output> {
        Bench::work(cx, |bench| L::look(bench, input)).await
    }
}
