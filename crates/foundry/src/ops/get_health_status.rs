use gamewarden_op::{Context, Json, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Connection, Table, diagnostics};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub connection: Connection,
    /// Foundry's `/api/status`.
    #[serde(skip_serializing_if = "Json::is_null")]
    server: Json<'static>,
    pub problems: Vec<String>,
}

pub struct GetHealthStatus;

impl Operation for GetHealthStatus {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_health_status",
        title: "Check the connection",
        description: "Whether Foundry is up and we are connected to it, and if not, why. It answers also when Foundry does not.",
        command: "health",
        ..diagnostics::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Output> {
        let table = Table::of(cx)?;
        let (reading, status) = tokio::join!(Table::read(cx, |_| Ok(())), diagnostics::status(&table.settings));
        cx.mark_fresh();
        let connection = table.connection();
        let (server, failure) =
            status.unwrap_or(Ok(Json::Null)).map_or_else(|error| (Json::Null, Some(error)), |status| (status, None));
        let worded = [reading.err(), failure]
            .into_iter()
            .flatten()
            .map(|it| format!("{} {}", it.message, it.hint.unwrap_or_default()));
        let mut problems: Vec<_> = worded.collect();
        problems.dedup();
        problems.extend(
            table
                .peek(|view| [view.about().losses.clone(), view.unread_manifests()].concat())
                .into_iter()
                .flatten()
                .flatten(),
        );
        problems.extend(server.is_false("active").then(|| "Foundry is up, but no world is running.".into()));
        Ok(Output { connection, server, problems })
    }
}
