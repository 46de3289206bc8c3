use gamewarden_op::{Dimension, Error, Plan, Result, Spec, Target, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    game::Game,
    ipc,
    op::{Said, Staged, given, previewing},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// The gate's whole name.
    callgate: String,
    /// What it returns.
    result_kind: ipc::Kind,
    /// One such kind for each argument, with commas.
    argument_kinds: Option<String>,
    /// A JSON list.
    #[schemars(length(max = 16_384))]
    arguments_json: Option<String>,
    /// Left out: true.
    run_on_framework_thread: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    result_json: String,
}

pub struct UnsafeInvokePluginIpc;

impl Staged for UnsafeInvokePluginIpc {
    type Input = Input;
    type Order = (Value, ipc::Kind);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "unsafe_invoke_plugin_ipc",
        title: "Call any gate",
        description: "Calls any plugin's IPC gate with plain arguments.",
        command: "unsafe invoke plugin-ipc",
        capability: "plugin.ipc.invoke",
        reaches: &[Dimension::PluginNames, Dimension::Callgates],
        positional: Some("callgate"),
        ..crate::UNSAFE
    };

    async fn plan(_: &Game<'_>, input: Input) -> Result<(Plan, (Value, ipc::Kind))> {
        let (gate, values) = (input.callgate.trim(), ipc::parse_arguments(&input.arguments_json)?);
        ipc::check_gate(gate)?;
        let kinds: Vec<_> = given(&input.argument_kinds).into_iter().flat_map(|it| it.split(',')).collect();
        if kinds.len() != values.len() {
            return Err(Error::invalid(format!("There are {} kinds for {} arguments.", kinds.len(), values.len())));
        }
        let typed = |(kind, value): (&str, Value)| match ipc::Kind::deserialize(Value::from(kind.trim().to_lowercase()))
        {
            Ok(kind) if kind.holds(&value) => Ok(ipc::argument(kind, value)),
            Ok(kind) => Err(Error::invalid(format!("{} is no {kind:?}.", text::clip(&value.to_string(), 80)))),
            Err(error) => Err(Error::invalid(format!("`argument-kinds` has an {error}."))),
        };
        let arguments = kinds.into_iter().zip(values).map(typed).collect::<Result<Vec<_>>>()?;
        // Dalamud does not say who serves a gate. By custom, its name starts with that.
        let owner = gate.split('.').next().unwrap_or_default();
        let targets =
            vec![Target::new(Dimension::Callgates, gate, gate), Target::new(Dimension::PluginNames, owner, owner)];
        let order =
            json!({"gate": gate, "arguments": arguments, "offThread": input.run_on_framework_thread == Some(false)});
        Ok((Plan { targets, ..previewing(format!("Call {gate}")) }, (order, input.result_kind)))
    }

    async fn run(game: &Game<'_>, (order, kind): (Value, ipc::Kind)) -> Said<Output> {
        let returned: Value = game.act("ipc", order).await?;
        let oddity = if kind.holds(&returned) { String::new() } else { format!(" That is no {kind:?}.") };
        Ok((format!("The plugin answered, in its own words.{oddity}"), Output { result_json: returned.to_string() }))
    }
}
