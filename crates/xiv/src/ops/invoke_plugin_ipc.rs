use gamewarden_op::{Dimension, Plan, Result, Spec, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    game::Game,
    ipc,
    model::find_plugin,
    op::{Said, Staged, previewing},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its internal name.
    plugin_name: String,
    /// The gate's last part.
    method: String,
    /// A JSON list.
    #[schemars(length(max = 16_384))]
    arguments_json: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    success: bool,
    status: &'static str,
    return_value: String,
}

pub struct InvokePluginIpc;

impl Staged for InvokePluginIpc {
    type Input = Input;
    type Order = Value;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "invoke_plugin_ipc",
        title: "Call a plugin's method",
        description: "Calls the gate <plugin>.MCP.<method>. Objects and lists among the arguments travel as JSON text.",
        command: "plugin ipc",
        capability: "plugin.ipc.invoke",
        reaches: &[Dimension::PluginNames, Dimension::Callgates],
        ..crate::ON_PLUGIN
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Value)> {
        let arguments: Vec<_> = ipc::parse_arguments(&input.arguments_json)?.into_iter().map(ipc::inferred).collect();
        let plugin = find_plugin(&game.plugins().await?, &input.plugin_name)?.clone();
        let gate = format!("{}.MCP.{}", plugin.internal_name, input.method.trim());
        ipc::check_gate(&gate)?;
        let targets = vec![plugin.as_target(), Target::new(Dimension::Callgates, &gate, &gate)];
        Ok((Plan { targets, ..previewing(format!("Call {gate}")) }, json!({"gate": gate, "arguments": arguments})))
    }

    async fn run(game: &Game<'_>, order: Value) -> Said<Output> {
        let returned: Value = game.act("ipc", order).await?;
        let return_value = returned.as_str().map_or_else(|| returned.to_string(), Into::into);
        Ok((
            "The plugin answered, in its own words.".into(),
            Output { success: true, status: "ipc_success", return_value },
        ))
    }
}
