use std::time::Duration;

use gamewarden_op::{Context, Operation, Result, Spec, text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Inside;
use crate::jobs::{Detail, Selection, view::Shown};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    selection: Selection,
    /// Wait while it runs and needs nobody.
    #[serde(default)]
    #[schemars(range(max = 40))]
    wait_seconds: u64,
    /// Or wait for a later `version`.
    after_version: Option<u32>,
}

pub struct GetJob;

impl Operation for GetJob {
    type Input = Input;
    type Output = Detail;

    const SPEC: Spec = Spec {
        name: "get_job",
        title: "Show a job",
        description: "A job's steps, results and log. It can wait for the job, so do not poll.",
        command: "get",
        positional: Some("id"),
        ..super::READ
    };
    const TEXT: Option<fn(&Detail) -> String> = Some(|it| {
        let head = format!("{}\nStarted by: {}. Version {}.", super::headline(&it.job), it.creator, it.version);
        let steps: Vec<_> = it.steps.iter().map(step_text).collect();
        format!("{head}\n\n{}\n\n{}", steps.join("\n"), it.log.join("\n")).trim_end().into()
    });

    async fn run(cx: &Context, Input { mut selection, wait_seconds, after_version }: Input) -> Result<Detail> {
        let client = cx.service::<Inside>()?;
        let (jobs, who) = (&client.seat.engine.jobs, client.who().await);
        if wait_seconds > 0 {
            let longest = Duration::from_secs(wait_seconds);
            selection.id = jobs.await_change(who, &selection.id, after_version, longest).await?;
        }
        jobs.detail(who, &selection)
    }
}

fn step_text(step: &Shown) -> String {
    let json = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let facts = [
        ("note", step.note.clone()),
        ("if", step.condition.clone()),
        ("args", step.args.as_ref().map(json)),
        ("result", step.result.as_ref().map(json)),
        ("error", step.error.clone()),
        ("cut", step.cut.then(|| format!("ask for step {} to see all", step.id))),
    ];
    let facts = facts.into_iter().filter_map(|(label, fact)| Some(format!("\n   {label}: {}", text::one_line(&fact?))));
    format!("{}. {} {}: {}{}", step.number, step.id, step.tool, step.state.word(), facts.collect::<String>())
}
