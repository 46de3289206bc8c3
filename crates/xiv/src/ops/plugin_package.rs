use std::time::Duration;

use gamewarden_op::{Code, Error, Plan, Result, Spec, text};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    game::Game,
    instance::Presence,
    manage::{Managed, Origin, Task, not_on_self},
    model::{find_plugin, refusal},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// Its internal name.
    plugin_name: String,
    /// What to do.
    action: Action,
    /// Take the testing version.
    #[serde(default)]
    use_testing: bool,
    /// Only check it.
    #[serde(default)]
    dry_run: bool,
    /// For Gamewarden's own plugin: the hub watches it go and come back.
    #[serde(default)]
    supervisor_mode: bool,
    /// How long that may take.
    #[serde(default = "crate::op::default::<90>")]
    #[schemars(range(min = 30, max = 300))]
    timeout_seconds: usize,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Install,
    Update,
    Uninstall,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    #[serde(flatten)]
    origin: Origin,
}

const INSTALL: Spec = Spec { name: "plugin_package", capability: "plugin.package.install", ..crate::ON_PLUGIN };
const UPDATE: Spec = Spec { capability: "plugin.package.update", ..INSTALL };
const UNINSTALL: Spec = Spec { capability: "plugin.package.uninstall", ..INSTALL };
const OWN: Spec = Spec { capability: "plugin.self.manage", ..INSTALL };

pub struct PluginPackage;

impl Staged for PluginPackage {
    type Input = Input;
    type Order = (Task, Option<Duration>);
    type Output = Managed;

    const SPEC: Spec = Spec {
        name: "plugin_package",
        title: "Install, update or remove a plugin",
        description: "Installs, updates or uninstalls a plugin, only from the repositories that are set up in Dalamud.",
        command: "plugin package",
        capability: "plugin.package",
        follows: &[INSTALL, UPDATE, UNINSTALL, OWN],
        ..crate::ON_PLUGIN
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, (Task, Option<Duration>))> {
        let (action, need) =
            [("install", INSTALL), ("update", UPDATE), ("uninstall", UNINSTALL)][input.action as usize];
        let (name, plugins) = (input.plugin_name.trim(), game.plugins().await?);
        let mut task = match (find_plugin(&plugins, name), input.action) {
            (Ok(plugin), Action::Install) => {
                return Err(refusal(
                    Code::Conflict,
                    "already_installed",
                    format!("{} {} is installed", plugin.internal_name, plugin.version),
                ));
            }
            (Ok(plugin), _) if plugin.is_dev => {
                return Err(refusal(
                    Code::Failed,
                    "operation_failed",
                    format!("{} is a dev plugin, which has no package", plugin.internal_name),
                ));
            }
            (Ok(plugin), _) => Task::on(plugin, action, input.dry_run),
            (Err(error), Action::Install) if error.code == Code::NotFound => Task {
                plugin: name.into(),
                action,
                before: None,
                version: None,
                origin: None,
                use_testing: false,
                is_dry_run: input.dry_run,
            },
            (Err(error), _) => return Err(error),
        };
        match (task.is_on_self(), input.supervisor_mode) {
            (true, false) => return Err(not_on_self()),
            (false, true) => return Err(Error::invalid("`supervisor-mode` is only for Gamewarden's own plugin.")),
            _ => {}
        }
        if !matches!(input.action, Action::Uninstall) {
            let wanted = json!({"name": task.plugin, "action": action, "useTesting": input.use_testing});
            let Package { name, version, origin } = only(game.look("packages", wanted).await?, &task)?;
            task = Task {
                plugin: name,
                version: Some(version),
                origin: Some(origin),
                use_testing: input.use_testing,
                ..task
            };
        }
        let plan = Plan { needs: vec![if task.is_on_self() { OWN } else { need }], ..task.plan() };
        let watch = (task.is_on_self() && !input.dry_run).then(|| Duration::from_secs(input.timeout_seconds as u64));
        Ok((plan, (task, watch)))
    }

    async fn run(game: &Game<'_>, (task, watch): (Task, Option<Duration>)) -> Said<Managed> {
        let Some(limit) = watch else { return task.run(game).await };
        tokio::time::timeout(limit, supervise(game, task)).await.unwrap_or_else(|_| {
            Err(Error::new(Code::OutcomeUnknown, format!("The plugin has not done that within {} s.", limit.as_secs()))
                .hint("Look in /xlplugins."))
        })
    }
}

fn only(mut packages: Vec<Package>, task: &Task) -> Result<Package> {
    if packages.len() > 1 {
        let error = Error::new(Code::Ambiguous, format!("Several repositories offer {}.", task.plugin))
            .hint("Choose one in /xlplugins.");
        return Err(Error { candidates: packages.into_iter().map(|it| it.origin.repository).collect(), ..error });
    }
    packages.pop().ok_or_else(|| match task.action {
        "update" => {
            refusal(Code::NotFound, "update_not_available", format!("Dalamud has no such update for {}", task.plugin))
        }
        _ => refusal(
            Code::NotFound,
            "package_not_found",
            format!("No repository in Dalamud offers {}", text::quote(&task.plugin)),
        )
        .hint("A person adds repositories in /xlsettings."),
    })
}

/// The hub is the supervisor: it sees the plugin go, and asks the one that comes back for its version.
async fn supervise(game: &Game<'_>, task: Task) -> Said<Managed> {
    let (old, mut presence) = (game.line().await?, game.instance().await?.presence.subscribe());
    match task.send(game).await {
        Err(error) if error.code != Code::OutcomeUnknown => return Err(error),
        _ => game.cx.progress("Waiting for the plugin to unload"),
    }
    let is_back = |it: &Presence| !std::sync::Arc::ptr_eq(&it.line, &old);
    _ = presence.wait_for(|it| it.left.is_some() || is_back(it)).await;
    if task.action == "uninstall"
        && tokio::time::timeout(Duration::from_secs(2), presence.wait_for(is_back)).await.is_err()
    {
        return task.check(&[]);
    }
    _ = presence.wait_for(is_back).await;
    task.check(&game.plugins().await?)
}
