//! Tells when a resource has changed as its reader sees it, so that a hidden change wakes nobody.
//!
//! Looking is not a call: only a version leaves here, and nothing is logged or spent.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
    time::Duration,
};

use gamewarden_op::{Arguments, Code, Context, Error, Json, Listing, Result};
use tokio::time::{Instant, sleep, timeout};

use crate::{Caller, Engine};

const LOOK_EVERY: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_LOOK: Duration = Duration::from_secs(10);

static VERSIONS: LazyLock<RandomState> = LazyLock::new(RandomState::new);

impl Engine {
    pub(crate) async fn watch_resource(&self, caller: &Caller, uri: &str, known: Option<String>) -> Result<String> {
        if !Listing::names_resource(uri) {
            return Err(Error::new(Code::UnknownTool, "A resource's URI looks like foundry://actors."));
        }
        let (toolset, definition) = self.catalogue.find(uri)?;
        let started = Instant::now();
        loop {
            let verdict = self.policy.current().decide(&caller.scope, toolset.name, &definition.spec)?;
            if verdict.asks {
                return Err(Error::denied(format!("{uri} is read only with approval, so it cannot be watched.")));
            }
            let mut cx = Context::new(caller.services.clone(), None, false);
            cx.limits = verdict.limits;
            let reading = async { definition.plan(&cx, &Arguments::new()).await?.1(&cx).await };
            let content = timeout(LONGEST_LOOK, reading).await.ok().and_then(Result::ok).and_then(|answer| {
                let mut json = Json::parse(answer.json.get()).ok()?;
                json.remove("lastUpdated");
                Some(json.to_string())
            });
            let version = format!("{:x}", VERSIONS.hash_one(content));
            if known.as_ref() != Some(&version) || started.elapsed() > LONGEST_WAIT {
                return Ok(version);
            }
            sleep(LOOK_EVERY).await;
        }
    }
}
