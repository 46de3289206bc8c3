use gamewarden_op::{Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Client, Summary};
use crate::jobs::{Repair, step::Step};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Its id or name.
    id: String,
    /// All but append start at the current step.
    action: Repair,
    /// For append and replace_remaining, as in start_job.
    #[schemars(with = "Option<Vec<gamewarden_op::Arguments>>", length(max = 2_000))]
    steps: Option<Vec<Step>>,
    /// Go on at once.
    #[serde(default)]
    resume: bool,
}

pub struct UpdateJob;

impl Operation for UpdateJob {
    type Input = Input;
    type Output = Summary;

    const SPEC: Spec = Spec {
        name: "update_job",
        title: "Repair or extend a job",
        description: "Changes a stopped job's steps. An unknown step may have happened: look before you retry it.",
        command: "update",
        ..super::CONTROL
    };
    const TEXT: Option<fn(&Summary) -> String> = Some(super::headline);

    async fn run(cx: &Context, Input { id, action, steps, resume }: Input) -> Result<Summary> {
        let client = cx.service::<Client>()?;
        client.seat.engine.update_job(client.who(), &id, action, steps.unwrap_or_default(), resume)
    }
}
