use gamewarden_op::{Context, Operation, Result, Spec};

use super::{Inside, Named, Summary};

pub struct CancelJob;

impl Operation for CancelJob {
    type Input = Named;
    type Output = Summary;

    const SPEC: Spec = Spec {
        name: "cancel_job",
        title: "Cancel a job",
        description: "Ends a job for good. What its steps have done stays.",
        command: "cancel",
        ..super::CONTROL
    };
    const TEXT: Option<fn(&Summary) -> String> = Some(super::headline);

    async fn run(cx: &Context, input: Named) -> Result<Summary> {
        let client = cx.service::<Inside>()?;
        client.seat.engine.cancel_job(client.who().await, &input.id).await
    }
}
