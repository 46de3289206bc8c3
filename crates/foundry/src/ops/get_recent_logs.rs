use gamewarden_op::{Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{default_limit, given};
use crate::diagnostics::{self, Level, Listed, Log};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Only entries of this level.
    level: Option<Level>,
    /// The most entries to return.
    #[serde(default = "default_limit::<20>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
    /// An ISO time.
    since: Option<String>,
}

pub struct GetRecentLogs;

impl Operation for GetRecentLogs {
    type Input = Input;
    type Output = Listed;

    const SPEC: Spec = Spec {
        name: "get_recent_logs",
        title: "Read Foundry's log",
        description: "The latest entries of Foundry's log, oldest first.",
        count: Some("limit"),
        command: "logs",
        ..diagnostics::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Listed> {
        let since = Log::since(given(&input.since))?;
        diagnostics::require_gm(cx).await?;
        Ok(diagnostics::read_log(cx).await?.list(input.level, input.limit, |entry| entry.time >= since))
    }
}
