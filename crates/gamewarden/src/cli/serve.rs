//! `gamewarden serve`.

use std::{sync::Arc, time::Duration};

use clap::{Arg, ArgMatches, Command, value_parser};
use gamewarden_link::protocol::operator;
use gamewarden_mcp::Identity;
use gamewarden_op::{Code, Lost, Progress, ProgressSink, Result};
use serde_json::json;

use super::{grammar::group, options::Options, output::Output};
use crate::{
    VERSION,
    hub::{DEFAULT_PORT, HttpSettings, Remote, TOKEN_FILE},
    profile::{FrontEnd, Profile},
};

const TOKEN_VARIABLES: [&str; 2] = ["GAMEWARDEN_HTTP_TOKEN", "DALAMUD_MCP_HTTP_TOKEN"];

pub fn command() -> Command {
    let http = Command::new("http").about("Speak MCP over HTTP on 127.0.0.1, to clients with the token").after_help(
        "The token is GAMEWARDEN_HTTP_TOKEN, or else a generated one, kept in http.token in Gamewarden's home folder.",
    );
    group("serve", "Serve an AI assistant")
        .subcommand(Command::new("mcp").about("Speak MCP on stdin and stdout"))
        .subcommand(http.arg(port_flag("port", "The port, or 0 for any that is free")))
}

pub fn port_flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new("port")
        .long(name)
        .value_name("PORT")
        .value_parser(value_parser!(u16))
        .default_value(DEFAULT_PORT.to_string())
        .help(help)
}

pub async fn mcp(options: &Options<'_>) -> Result<()> {
    let profile = options.profile(FrontEnd::Stdio);
    let identity = identity(options, &profile);
    let hub = Remote::new(options.locator(), profile);
    // The world loads while the client is still saying hello.
    let early = hub.clone();
    tokio::spawn(async move { early.connect().await.inspect_err(|error| tracing::warn!("{}", error.message)) });
    gamewarden_mcp::serve_stdio(Arc::new(hub), identity).await
}

/// The hub listens for as long as this command runs, and a hub that is killed is replaced.
pub async fn http(options: &Options<'_>, output: Output, flags: &ArgMatches) -> Result<()> {
    let settings = http_settings(options, flags)?;
    let variable = TOKEN_VARIABLES.into_iter().find(|name| options.config.variable(name).is_some());
    let source = variable.map_or_else(|| options.home.file(TOKEN_FILE).display().to_string(), Into::into);
    let listening: ProgressSink = Arc::new(move |Progress { message: endpoint }| {
        let sentence =
            format!("Serving MCP at {endpoint}\nClients need the bearer token in {source}. Ctrl-C stops it.");
        _ = output.either(&json!({"endpoint": endpoint, "tokenIn": source}), &sentence);
    });
    let hub = options.operator();
    loop {
        match hub.connect().await?.request::<()>(operator::SERVE_HTTP, &settings, Some(listening.clone())).await {
            Ok(outcome) => return outcome.inspect(|()| tracing::info!("the HTTP server was stopped")),
            Err(Lost) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

pub fn http_settings(options: &Options<'_>, flags: &ArgMatches) -> Result<HttpSettings> {
    // Not from a file in the working folder, which could set a token that someone else knows.
    let given = TOKEN_VARIABLES.into_iter().find_map(|name| Some((options.config.variable(name)?, name)));
    let token = given.map(|(token, name)| HttpSettings::check_token(token, name)).transpose()?;
    let profile = options.profile(FrontEnd::Http);
    let port = *flags.get_one("port").expect("it has a default");
    Ok(HttpSettings { identity: identity(options, &profile), profile, port, token })
}

fn identity(options: &Options<'_>, profile: &Profile) -> Identity {
    let mut instructions = profile.instructions();
    // Someone who has only another game has no Foundry to hear of.
    let has_other_game = profile
        .scope
        .toolsets
        .iter()
        .any(|it| [gamewarden_xiv::TOOLSET, gamewarden_exile::TOOLSET].contains(&it.as_str()));
    if let Some(error) = profile.foundry.as_ref().err().filter(|it| it.code != Code::NotConfigured || !has_other_game) {
        tracing::warn!("{}", error.to_string().replace('\n', " "));
        instructions.push(error.to_string());
    }
    Identity {
        name: options.config.get("MCP_SERVER_NAME").unwrap_or("gamewarden").into(),
        version: options.config.get("MCP_SERVER_VERSION").unwrap_or(VERSION).into(),
        instructions: instructions.join("\n\n"),
    }
}
