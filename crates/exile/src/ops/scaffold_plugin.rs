use gamewarden_op::{Context, Plan, Planned, Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Bench, project,
    workspace::{Draft, Made},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The name of its folder and project.
    plugin_name: String,
    /// For its README.
    #[serde(default)]
    description: String,
}

pub struct ScaffoldPlugin;

impl Planned for ScaffoldPlugin {
    type Input = Input;
    type Prepared = Draft;
    type Output = Made;

    const SPEC: Spec = Spec {
        name: "scaffold_plugin",
        title: "Create a plugin",
        description: "Makes a plugin project as a Git repository in ~/ExileApiPlugins, and links it into the overlay. It overwrites nothing.",
        command: "scaffold",
        positional: Some("plugin_name"),
        ..crate::SCAFFOLD
    };

    async fn plan(cx: &Context, input: Input) -> Result<(Plan, Draft)> {
        Bench::work(cx, move |bench| {
            let (install, name) = (bench.install()?, input.plugin_name.trim());
            project::check_name(&install, name)?;
            Draft::plan(&bench.settings, &install, name, project::scaffold(&install, name, &input.description))
        })
        .await
    }

    async fn carry_out(cx: &Context, draft: Draft) -> Result<Made> {
        Bench::work(cx, |bench| draft.make(&bench.settings)).await
    }
}
