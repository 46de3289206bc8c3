use gamewarden_op::{NoInput, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Bench, bench::Look, capture, disk};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    exists: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'static str>,
}

pub struct ReadRuntimeStatus;

impl Look for ReadRuntimeStatus {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "read_runtime_status",
        title: "Read the companion's status",
        description: "What the companion plugin last wrote: at its start, on an area change or after a capture. It is no sign that the overlay still runs.",
        command: "status",
        ..crate::READ
    };

    fn look(bench: &Bench, _: NoInput) -> Result<Output> {
        let found = capture::locate(&bench.install()?, "runtime-status.json");
        Ok(Output {
            exists: found.is_some(),
            content: found.as_ref().map(|it| disk::read_json(it.path.as_ref())).transpose()?,
            modified_at: found.as_ref().map(|it| it.modified_at()),
            expected: found
                .is_none()
                .then_some("Call install_companion, restart the overlay, and enable the companion in its menu."),
            path: found.map(|it| it.path),
        })
    }
}
