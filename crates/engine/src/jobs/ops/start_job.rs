use gamewarden_op::{Context, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Inside, Summary};
use crate::jobs::step::Step;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What the job is for.
    #[schemars(length(max = 80))]
    name: String,
    /// Tool calls, in order.
    #[schemars(length(max = 2_000))]
    steps: Vec<Step>,
}

pub struct StartJob;

impl Operation for StartJob {
    type Input = Input;
    type Output = Summary;

    const SPEC: Spec = Spec {
        name: "start_job",
        title: "Start a job",
        description: "Runs tool calls in order, in the background. Each needs the same permission as a direct call.",
        command: "start",
        positional: Some("name"),
        ..super::CONTROL
    };
    const TEXT: Option<fn(&Summary) -> String> = Some(super::headline);

    async fn run(cx: &Context, input: Input) -> Result<Summary> {
        let seat = &cx.service::<Inside>()?.seat;
        seat.engine.start_job(&seat.caller, &input.name, input.steps)
    }
}
