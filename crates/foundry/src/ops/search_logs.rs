use gamewarden_op::{Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::default_limit;
use crate::diagnostics::{self, Level, Listed};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words that must all occur, in any letter case. a|b finds either.
    query: String,
    /// Only entries of this level.
    level: Option<Level>,
    /// The most entries to return.
    #[serde(default = "default_limit::<50>")]
    #[schemars(range(min = 1, max = 1000))]
    limit: usize,
}

pub struct SearchLogs;

impl Operation for SearchLogs {
    type Input = Input;
    type Output = Listed;

    const SPEC: Spec = Spec {
        name: "search_logs",
        title: "Search Foundry's log",
        description: "The latest entries of Foundry's log whose message or stack has some words.",
        count: Some("limit"),
        command: "search-logs",
        positional: Some("query"),
        ..diagnostics::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Listed> {
        let query = input.query.to_lowercase();
        diagnostics::require_gm(cx).await?;
        Ok(diagnostics::read_log(cx).await?.list(input.level, input.limit, |entry| {
            let text = format!("{} {}", entry.message, entry.stack).to_lowercase();
            query.split('|').any(|words| words.split_whitespace().all(|word| text.contains(word)))
        }))
    }
}
