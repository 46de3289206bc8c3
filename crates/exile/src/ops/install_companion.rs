use gamewarden_op::{Context, NoInput, Plan, Planned, Result, Spec};

use crate::{
    Bench, project,
    workspace::{Draft, Made},
};

pub struct InstallCompanion;

impl Planned for InstallCompanion {
    type Input = NoInput;
    type Prepared = Draft;
    type Output = Made;

    const SPEC: Spec = Spec {
        name: "install_companion",
        title: "Install the companion",
        description: "Adds the plugin that writes the runtime status and game snapshots. It starts disabled.",
        command: "install-companion",
        ..crate::SCAFFOLD
    };

    async fn plan(cx: &Context, _: NoInput) -> Result<(Plan, Draft)> {
        Bench::work(cx, move |bench| {
            let install = bench.install()?;
            Draft::plan(&bench.settings, &install, project::COMPANION, project::companion(&install))
        })
        .await
    }

    async fn carry_out(cx: &Context, draft: Draft) -> Result<Made> {
        Bench::work(cx, |bench| draft.make(&bench.settings)).await
    }
}
