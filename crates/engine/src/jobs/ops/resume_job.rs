use gamewarden_op::{Context, Operation, Result, Spec};

use super::{Inside, Named, Summary};

pub struct ResumeJob;

impl Operation for ResumeJob {
    type Input = Named;
    type Output = Summary;

    const SPEC: Spec = Spec {
        name: "resume_job",
        title: "Resume a job",
        description: "Continues a paused job. A failed step needs update_job first.",
        command: "resume",
        ..super::CONTROL
    };
    const TEXT: Option<fn(&Summary) -> String> = Some(super::headline);

    async fn run(cx: &Context, input: Named) -> Result<Summary> {
        let client = cx.service::<Inside>()?;
        client.seat.engine.resume_job(client.signed_in().await, &input.id)
    }
}
