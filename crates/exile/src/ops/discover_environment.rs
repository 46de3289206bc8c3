use std::collections::BTreeMap;

use gamewarden_op::{Budget, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bench, bench::Look, disk, install::Install, plugin::Plugin, workspace};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Another folder to look at, for this call only.
    exileapi_root: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    exileapi_root: String,
    overlay: &'static str,
    references: BTreeMap<String, bool>,
    framework: String,
    packages: BTreeMap<String, String>,
    source_link: String,
    workspace_root: String,
    plugins: Vec<String>,
    plugin_count: usize,
}

pub struct DiscoverEnvironment;

impl Look for DiscoverEnvironment {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "discover_environment",
        title: "Find the overlay",
        description: "The ExileAPI or ExileCore2 install: its references, framework, packages and source plugins.",
        command: "discover",
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let install =
            match input.exileapi_root.as_deref().map(|it| it.trim().trim_matches('"')).filter(|it| !it.is_empty()) {
                Some(root) => match (root.strip_prefix("~/"), &bench.settings.user_folder) {
                    (Some(rest), Some(folder)) => Install::find(Some(&format!("{folder}/{rest}")), None)?,
                    _ => Install::find(Some(root), None)?,
                },
                None => bench.install()?,
            };
        let (mut packages, plugins) = (install.package_versions(), Plugin::all(&install));
        for (name, _) in install.flavour.packages {
            packages.entry((*name).into()).or_insert_with(|| "unknown".into());
        }
        Ok(Output {
            exileapi_root: disk::shown(&install.root),
            overlay: install.flavour.title,
            references: install.references().map(|it| (format!("{it}.dll"), install.dll(it).is_file())).into(),
            framework: install.framework().unwrap_or_else(|| "unknown".into()),
            packages,
            source_link: disk::shown(&install.plugins("Source")),
            workspace_root: disk::shown(&workspace::root(&bench.settings)?),
            plugins: Budget::new(Budget::TOOL / 2).take(plugins.iter().map(|it| disk::name_of(it))),
            plugin_count: plugins.len(),
        })
    }
}
