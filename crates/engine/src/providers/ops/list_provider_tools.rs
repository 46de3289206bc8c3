use gamewarden_op::{Budget, Context, Effect, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::inside::Inside;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    tools: Vec<Row>,
    /// A count, since nothing that they wrote may be shown yet.
    providers_awaiting_consent: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Row {
    name: String,
    description: String,
    acts: bool,
    running: bool,
    input_schema: Value,
}

pub struct ListProviderTools;

impl Operation for ListProviderTools {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "list_provider_tools",
        title: "Providers' tools",
        description: "Other programs' tools, even late ones.",
        capability: super::TOOLSET,
        command: "tools",
        ..Spec::READ
    };
    const TEXT: Option<fn(&Output) -> String> = Some(|it| {
        let rows = it.tools.iter().map(|row| serde_json::json!(row).to_string());
        let waiting = format!("Providers that wait for a person's consent: {}.", it.providers_awaiting_consent);
        let more = it.next_cursor.iter().map(|cursor| format!("nextCursor: {cursor}"));
        let lines = Vec::from_iter(rows.chain((it.providers_awaiting_consent > 0).then_some(waiting)).chain(more));
        if lines.is_empty() { "No provider offers a tool.".into() } else { lines.join("\n") }
    });

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let seat = &cx.service::<Inside>()?.seat;
        let (policy, window) = (seat.engine.policy.current(), Window::from_cursor(input.cursor.as_deref())?);
        let offered = seat.engine.catalogue.offered(&policy, &seat.caller.scope);
        let offered: Vec<_> = offered.filter_map(|tool| tool.provided().cloned()).collect();
        let tools = window.rows(&offered, &mut Budget::new(Budget::TOOL * 3 / 4), |tool| Row {
            name: tool.name().into(),
            description: tool.spec().description.into(),
            acts: tool.spec().effect == Effect::Write,
            running: seat.engine.providers.is_running(&tool.provider),
            input_schema: tool.offer.input_schema.clone(),
        });
        let providers_awaiting_consent = policy.providers.all().filter(|it| it.standing.needs_review()).count();
        Ok(Output { next_cursor: window.next_cursor(tools.len(), offered.len()), tools, providers_awaiting_consent })
    }
}
