use gamewarden_op::{Budget, Context, Json, NoInput, Operation, Result, Spec};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::get_health_status::{self, GetHealthStatus};
use crate::{
    Table,
    diagnostics::{self, Level},
    view::View,
    world::Kind,
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// `healthy`, `warning`, `critical`, or `unknown` when all looks well but no log could be read.
    status: &'static str,
    #[serde(flatten)]
    basics: get_health_status::Output,
    #[serde(flatten)]
    world: Option<Facts>,
    log: String,
    #[serde(skip_serializing_if = "Json::is_null")]
    rest_module: Json<'static>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Facts {
    users: String,
    modules: String,
    package_warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    advice: Vec<String>,
}

pub struct GetSystemHealth;

impl Operation for GetSystemHealth {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_system_health",
        title: "Check Foundry's health",
        description: "Foundry's versions, users, modules, package warnings and errors of the last hour, with a verdict.",
        command: "system-health",
        ..diagnostics::READ
    };

    async fn run(cx: &Context, input: NoInput) -> Result<Output> {
        let table = Table::of(cx)?;
        diagnostics::require_gm(cx).await?;
        let (basics, log, module) = tokio::join!(
            GetHealthStatus::run(cx, input),
            diagnostics::read_log(cx),
            diagnostics::module_health(&table.settings)
        );
        let (mut basics, world) = (basics?, table.peek(facts).and_then(Result::ok));
        let rest_module =
            module.transpose().map_err(|error| basics.problems.push(error.message)).ok().flatten().unwrap_or_default();
        let since = Some(Timestamp::now() - SignedDuration::from_hours(1));
        let count = |log: &diagnostics::Log, level| {
            log.entries.iter().filter(|it| it.level == level && it.time >= since).count()
        };
        let (errors, log) = match log {
            Ok(log) => {
                let (errors, warnings) = (count(&log, Level::Error), count(&log, Level::Warn));
                (Some(errors), format!("In the last hour of the {}: errors {errors}, warnings {warnings}.", log.source))
            }
            Err(error) => (None, format!("{} {}", error.message, error.hint.unwrap_or_default())),
        };
        let has_warnings =
            !basics.problems.is_empty() || world.as_ref().is_some_and(|it| !it.package_warnings.is_empty());
        let status = match (errors, rest_module.text("status")) {
            (_, said) if said == "critical" || basics.connection.status != "live" => "critical",
            (_, said) if said == "warning" || has_warnings || errors > Some(0) => "warning",
            (None, _) => "unknown",
            _ => "healthy",
        };
        Ok(Output { status, basics, world, log, rest_module })
    }
}

fn facts(view: &View<'_>) -> Facts {
    const FULL_GAME_MASTER: u8 = 4;
    let packages = &view.about().packages;
    let enabled = view.unfiltered().setting("core.moduleConfiguration").unwrap_or_default();
    let active = packages.list("modules").iter().filter(|it| *enabled.get(it.text("id")) == Json::Bool(true)).count();
    let updates = [("coreUpdate", "Foundry"), ("systemUpdate", "The game system")]
        .into_iter()
        .filter(|(key, _)| packages.get(key).is_true("hasUpdate"));
    let mut advice: Vec<_> =
        updates.map(|(key, name)| format!("{name} can be updated to {}.", packages.get(key).text("version"))).collect();
    if view.user().role() == FULL_GAME_MASTER {
        advice.push("Browsers may leave turn automation to this login, which runs none. Give Gamewarden an Assistant user of its own.".into());
    }
    Facts {
        users: format!(
            "{} of {} online",
            view.all(Kind::User).filter(|it| view.is_online(it.id())).count(),
            view.count(Kind::User)
        ),
        modules: format!("{active} of {} active", packages.list("modules").len()),
        package_warnings: Budget::new(Budget::TOOL / 2).take(diagnostics::package_warnings(view)),
        advice,
    }
}
