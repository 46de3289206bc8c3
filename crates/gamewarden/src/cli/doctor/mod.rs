//! `gamewarden doctor`: each step towards each game, in words that can go into a bug report.

mod masks;

use clap::Command;
use gamewarden_engine::policy::PolicyFile;
use gamewarden_foundry::Login;
use gamewarden_link::protocol::{self, operator};
use gamewarden_op::{Arguments, Code, Error, Request, Result, Service, Stage};
use masks::Masks;
use serde::Serialize;
use serde_json::{Value, json};

use super::{options::Options, output::Output};
use crate::{CATALOGUE, VERSION, hub::Status, profile::FrontEnd};

pub const INSTALL_THE_PLUGIN: &str = "Add the address of a release's repo.json as a custom repository in /xlsettings, and install Gamewarden from /xlplugins.";

const FOUNDRY_STEPS: [(Stage, &str); 5] = [
    (Stage::Address, "address"),
    (Stage::Tls, "TLS"),
    (Stage::World, "world active"),
    (Stage::Socket, "socket"),
    (Stage::Login, "login"),
];

pub fn command() -> Command {
    Command::new("doctor").about("Test each step towards each game, and say how to fix what fails")
}

#[derive(Serialize)]
struct Check {
    step: String,
    /// `ok`, `warning`, `failed` or `skipped`.
    state: &'static str,
    detail: String,
}

#[derive(Default)]
struct Report(Vec<Check>);

impl Report {
    fn add(&mut self, step: &str, state: &'static str, detail: impl Into<String>) {
        self.0.push(Check { step: step.into(), state, detail: detail.into() });
    }

    fn judge(&mut self, step: &str, outcome: Result<String>) {
        match outcome {
            Ok(detail) => self.add(step, "ok", detail),
            Err(Error { code, message, hint, .. }) => {
                let state = if code == Code::NotConfigured { "skipped" } else { "failed" };
                self.add(step, state, format!("{message} {}", hint.unwrap_or_default()).trim_end());
            }
        }
    }
}

pub async fn run(options: &Options<'_>, output: Output) -> Result<()> {
    let mut report = Report::default();
    report.add("version", "ok", format!("{VERSION} on {} {}", std::env::consts::OS, std::env::consts::ARCH));
    report.judge("settings", options.config.check().map(|()| String::new()));
    report.judge(
        "policy",
        PolicyFile::new(options.home.path(), &CATALOGUE).current().fault.clone().map_or(Ok(String::new()), Err),
    );
    #[cfg(unix)]
    report.judge("file permissions", privacy(options));
    let profile = options.profile(FrontEnd::Terminal);
    match options.operator().ask::<Status>(protocol::STATUS, &()).await {
        Ok(hub) => {
            match hub.version == VERSION {
                true => report.add("hub", "ok", ""),
                false => {
                    report.add("hub", "warning", format!("It is version {}. Run gamewarden hub stop.", hub.version))
                }
            }
            report.judge("databases", options.operator().ask(operator::CHECK, &()).await.map(|()| String::new()));
            for loss in &hub.losses {
                report.add("databases", "warning", format!("{loss} Move that away to end this warning."));
            }
            match &profile.foundry {
                Ok(_) => foundry(&mut report, profile.login(), live_world(options).await),
                Err(error) => report.judge("Foundry", Err(error.clone())),
            }
            xiv(&mut report, options, &hub).await;
            let found = ask(options, "discover_environment").await;
            report
                .judge("ExileAPI", found.map(|it| format!("{} for {}", word(&it["overlay"]), word(&it["framework"]))));
        }
        Err(error) => report.judge("hub", Err(error)),
    }
    let masks = Masks::of(&profile, &options.home);
    for check in &mut report.0 {
        check.detail = masks.apply(&check.detail, check.step.starts_with("Foundry"));
    }
    let lines = report.0.iter().map(|it| format!("{:8} {:21} {}", it.state, it.step, it.detail).trim_end().to_owned());
    output.either(&json!({"checks": report.0}), &Vec::from_iter(lines).join("\n"))?;
    let failed: Vec<_> = report.0.iter().filter(|it| it.state == "failed").map(|it| it.step.as_str()).collect();
    if failed.is_empty() { Ok(()) } else { Err(Error::failed(format!("Failed: {}.", failed.join(", ")))) }
}

pub async fn ask(options: &Options<'_>, tool: &str) -> Result<Value> {
    let answer = options.terminal().call(Request::new(tool, Arguments::new()), None).await?;
    Ok(serde_json::from_str(answer.json.get()).unwrap_or_default())
}

/// The hub's copy of a world can outlive its server, so the login is made anew.
pub async fn live_world(options: &Options<'_>) -> Result<Value> {
    if let Some(login) = options.profile(FrontEnd::Terminal).login() {
        login.test().await.map_err(|error| Error { stage: error.stage.or(Some(Stage::Address)), ..error })?;
    }
    ask(options, "get_world_summary").await
}

pub fn role_warning(world: &Value) -> Option<&'static str> {
    word(&world["seenAs"]).ends_with("(gamemaster)").then_some(
        "A full Gamemaster can become Foundry's active GM, and automation that browsers leave to that user then does not run. \
         Use an Assistant Gamemaster.",
    )
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn foundry(report: &mut Report, login: Option<&Login>, world: Result<Value>) {
    let failure = world.as_ref().err().and_then(|error| Some((error.stage?, error)));
    if let Some(login) = login {
        for (at, step) in FOUNDRY_STEPS {
            let name = format!("Foundry {step}");
            match failure {
                Some((failed, error)) if failed == at => report.judge(&name, Err(error.clone())),
                Some((failed, _)) if failed < at => report.add(&name, "skipped", ""),
                _ if at == Stage::Tls && login.exposes_password() => {
                    report.add(&name, "warning", "The password travels unencrypted. Use https:// if you can.")
                }
                _ if at == Stage::Tls && !login.url.starts_with("https:") => {
                    report.add(&name, "skipped", "It is on this computer.")
                }
                _ => report.add(&name, "ok", ""),
            }
        }
    }
    if let (Err(error), None) = (&world, failure) {
        report.judge("Foundry", Err(error.clone()));
    }
    let Ok(world) = world else { return };
    let role = word(&world["seenAs"]).rsplit('(').next().unwrap_or_default().trim_end_matches(')');
    let warning = role_warning(&world).filter(|_| login.is_some());
    report.add("Foundry role", if warning.is_some() { "warning" } else { "ok" }, warning.unwrap_or(role));
    let versions = format!("{} with {}", word(&world["foundry"]), word(&world["system"]));
    match word(&world["foundry"]).split('.').next().and_then(|it| it.parse().ok()) {
        Some(12..=14) => report.add("Foundry versions", "ok", versions),
        _ => report.add("Foundry versions", "warning", format!("{versions}. Gamewarden is made for Foundry 12 to 14.")),
    }
}

async fn xiv(report: &mut Report, options: &Options<'_>, hub: &Status) {
    const STEP: &str = "FFXIV plugin";
    if !gamewarden_xiv::Games::were_ever_attached(options.home.path()) {
        return report.add(STEP, "skipped", format!("It has never attached. {INSTALL_THE_PLUGIN}"));
    }
    // It waits for a plugin that is finding a new hub.
    let session = ask(options, "get_session_status").await.unwrap_or_default();
    let clients: Vec<_> =
        session["instances"].as_array().into_iter().flatten().filter(|it| it["connected"] == true).collect();
    if clients.is_empty() {
        report.add(STEP, "failed", "It is not connected. Start the game through XIVLauncher, and look at /gamewarden.");
    }
    for client in clients {
        match word(&client["pluginVersion"]) {
            _ if client["stopped"] == true => {
                report.add(STEP, "warning", "Stop is pressed. Release it in /gamewarden.")
            }
            version if version.starts_with(&hub.version) => report.add(STEP, "ok", version),
            version => report.add(STEP, "warning", format!("It is version {version}. Update the older of the two.")),
        }
    }
}

/// On Windows, the user folder's own access list holds.
#[cfg(unix)]
fn privacy(options: &Options<'_>) -> Result<String> {
    use std::os::unix::fs::PermissionsExt;
    let is_open = |path: &std::path::Path| path.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0);
    let has_password =
        gamewarden_engine::files::read_text(".env".as_ref()).is_ok_and(|it| it.contains("FOUNDRY_PASSWORD"));
    options.home.create()?;
    match has_password && is_open(".env".as_ref()) {
        true => Err(Error::failed("Other users can read the password in .env.").hint("Run chmod 600 .env.")),
        false => Ok(String::new()),
    }
}
