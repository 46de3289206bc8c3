use gamewarden_op::{Context, Operation, Result, Spec};

use super::{Inside, Summary};
use crate::jobs::Change;

pub struct UpdateJob;

impl Operation for UpdateJob {
    type Input = Change;
    type Output = Summary;

    const SPEC: Spec = Spec {
        name: "update_job",
        title: "Repair or extend a job",
        description: "Changes a stopped job's steps. An unknown step may have happened: look before you retry it.",
        command: "update",
        ..super::CONTROL
    };
    const TEXT: Option<fn(&Summary) -> String> = Some(super::headline);

    async fn run(cx: &Context, change: Change) -> Result<Summary> {
        let client = cx.service::<Inside>()?;
        client.seat.engine.update_job(client.signed_in().await, change)
    }
}
