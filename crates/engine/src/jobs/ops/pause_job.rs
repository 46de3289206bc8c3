use gamewarden_op::{Context, Operation, Result, Spec};

use super::{Inside, Named, Summary};

pub struct PauseJob;

impl Operation for PauseJob {
    type Input = Named;
    type Output = Summary;

    const SPEC: Spec = Spec {
        name: "pause_job",
        title: "Pause a job",
        description: "Stops the running step, which resume_job runs again. A sent write finishes first.",
        command: "pause",
        ..super::CONTROL
    };
    const TEXT: Option<fn(&Summary) -> String> = Some(super::headline);

    async fn run(cx: &Context, input: Named) -> Result<Summary> {
        let client = cx.service::<Inside>()?;
        client.seat.engine.pause_job(client.who().await, &input.id).await
    }
}
