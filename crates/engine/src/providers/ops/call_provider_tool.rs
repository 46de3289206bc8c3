use gamewarden_op::{Arguments, Code, Context, Effect, Error, Operation, Request, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{inside::Inside, providers::invoke};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Its name.
    tool: String,
    /// Its input.
    arguments: Option<Arguments>,
}

pub struct CallProviderTool;

impl Operation for CallProviderTool {
    type Input = Input;
    type Output = Arguments;

    const SPEC: Spec = Spec {
        name: super::CALL_PROVIDER_TOOL,
        title: "Call a provider's tool",
        description: "Calls a tool from list_provider_tools.",
        effect: Effect::Indirect,
        capability: super::TOOLSET,
        command: "call",
        positional: Some("tool"),
        ..Spec::READ
    };
    const TEXT: Option<fn(&Arguments) -> String> = Some(invoke::text_of);

    async fn run(cx: &Context, input: Input) -> Result<Arguments> {
        let Inside { seat, client, can_elicit, .. } = cx.service()?;
        // A client's own leave for this tool must not open the built-in ones.
        if seat.engine.catalogue.effect(&input.tool).is_some() {
            return Err(Error::invalid(format!("{} is built in.", input.tool)).hint("Call it directly."));
        }
        let arguments = input.arguments.unwrap_or_default();
        let request = Request { name: input.tool, arguments, client: client.clone(), can_elicit: *can_elicit };
        let answer = seat.engine.call(&seat.caller, request, cx.progress_sink()).await;
        // MCP makes an unknown tool a protocol error, which the model may never see. This tool is known.
        let answer = answer.map_err(|error| match error.code {
            Code::UnknownTool => Error::new(Code::NotFound, error.message).hint("list_provider_tools lists them."),
            _ => error,
        })?;
        answer.images.into_iter().for_each(|image| cx.attach(image));
        serde_json::from_str(answer.json.get()).map_err(|error| Error::failed(error.to_string()))
    }
}
