//! Loading, unloading and installing plugins, which three tools share.

use std::time::Duration;

use gamewarden_op::{Code, Dimension, Error, Plan, Result, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    PLUGIN,
    game::Game,
    model::{Plugin, find_plugin, refusal},
    op::{Said, previewing},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Managed {
    success: bool,
    status: &'static str,
    plugin_name: String,
    previous_state: &'static str,
    current_state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    #[serde(flatten)]
    origin: Option<Origin>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub repository: String,
    source_url: String,
}

/// A download may be slow.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Task {
    pub plugin: String,
    pub action: &'static str,
    pub before: Option<Plugin>,
    /// The version that it must have afterwards.
    pub version: Option<String>,
    pub origin: Option<Origin>,
    pub use_testing: bool,
    pub is_dry_run: bool,
}

impl Task {
    pub fn on(plugin: &Plugin, action: &'static str, is_dry_run: bool) -> Self {
        Self {
            plugin: plugin.internal_name.clone(),
            action,
            before: Some(plugin.clone()),
            version: None,
            origin: None,
            use_testing: false,
            is_dry_run,
        }
    }

    pub fn is_on_self(&self) -> bool {
        self.plugin.eq_ignore_ascii_case(PLUGIN)
    }

    pub fn plan(&self) -> Plan {
        let version = self.version.iter().map(|it| format!(" {it}")).collect::<String>();
        let origin = self.origin.iter().map(|it| format!(", from {}", it.repository)).collect::<String>();
        let plan = previewing(format!("{} the plugin {}{version}{origin}", self.action, self.plugin));
        Plan {
            targets: vec![Target::new(Dimension::PluginNames, &self.plugin, &self.plugin)],
            is_dry_run: self.is_dry_run,
            ..plan
        }
    }

    pub async fn send(&self, game: &Game<'_>) -> Result<()> {
        let order = json!({"name": self.plugin, "action": self.action, "version": self.version, "useTesting": self.use_testing});
        game.act_within(PATIENCE, "managePlugin", order).await
    }

    /// Goes by what Dalamud lists afterwards, not by its word.
    pub async fn run(self, game: &Game<'_>) -> Said<Managed> {
        if self.is_dry_run {
            let unchanged = self.before.clone();
            return Ok(self.report("dry_run", unchanged.as_ref()));
        }
        self.send(game).await?;
        self.check(&game.plugins().await?)
    }

    pub fn check(self, plugins: &[Plugin]) -> Said<Managed> {
        let after = find_plugin(plugins, &self.plugin).ok();
        let is_done = match self.action {
            "unload" | "disable" | "uninstall" => after.is_none_or(|it| !it.is_loaded),
            "update" | "install" => after.map(|it| &it.version) == self.version.as_ref(),
            _ => after.is_some_and(|it| it.is_loaded),
        };
        if !is_done {
            let now = after.map_or("not installed".into(), |it| format!("{}, at version {}", it.state(), it.version));
            let reason = if self.action == "update" { "update_failed" } else { "operation_failed" };
            return Err(refusal(Code::Failed, reason, format!("After the {}, {} is {now}", self.action, self.plugin))
                .hint("/xllog in the game may say why."));
        }
        Ok(self.report("completed", after))
    }

    fn report(self, status: &'static str, after: Option<&Plugin>) -> (String, Managed) {
        let [previous_state, current_state] =
            [self.before.as_ref(), after].map(|it| it.map_or("not_installed", Plugin::state));
        let version = self.version.or(after.map(|it| it.version.clone()));
        let summary = if self.is_dry_run {
            format!("It would {} {}.", self.action, self.plugin)
        } else {
            format!("{} is now {current_state}.", self.plugin)
        };
        (
            summary,
            Managed {
                success: true,
                status,
                plugin_name: self.plugin,
                previous_state,
                current_state,
                version,
                origin: self.origin,
            },
        )
    }
}

pub fn not_on_self() -> Error {
    refusal(Code::Denied, "self_management_blocked", "Gamewarden does not do that to its own plugin")
        .hint("`gamewarden xiv supervise self-package` updates or removes it.")
}
