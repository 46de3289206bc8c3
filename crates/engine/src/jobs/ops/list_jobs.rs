use gamewarden_op::{Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Inside;
use crate::jobs::Page;

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Also completed and cancelled ones.
    include_finished: bool,
    /// The most to return.
    #[schemars(range(min = 1, max = 100))]
    limit: u32,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

impl Default for Input {
    fn default() -> Self {
        Self { include_finished: true, limit: 20, cursor: None }
    }
}

pub struct ListJobs;

impl Operation for ListJobs {
    type Input = Input;
    type Output = Page;

    const SPEC: Spec = Spec {
        name: "list_jobs",
        title: "List jobs",
        description: "Jobs and their progress, newest first.",
        command: "list",
        count: Some("limit"),
        ..super::READ
    };
    const TEXT: Option<fn(&Page) -> String> = Some(|page| {
        let more = page.next_cursor.iter().map(|cursor| format!("nextCursor: {cursor}"));
        let lines: Vec<_> = page.jobs.iter().map(super::headline).chain(more).collect();
        if lines.is_empty() { "No jobs.".into() } else { lines.join("\n") }
    });

    async fn run(cx: &Context, input: Input) -> Result<Page> {
        let client = cx.service::<Inside>()?;
        let who = client.who().await;
        if who.is_doubted() {
            cx.mark_incomplete(
                "This client has not logged in to its game, so it sees only the jobs that it started itself.",
            );
        }
        let jobs = &client.seat.engine.jobs;
        let page = jobs.list(who, input.include_finished, input.cursor.as_deref(), input.limit)?;
        jobs.loss().into_iter().for_each(|loss| cx.mark_incomplete(loss));
        Ok(page)
    }
}
