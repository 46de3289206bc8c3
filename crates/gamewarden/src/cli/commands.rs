//! What each command does.

use std::{io::Read, time::Duration};

use clap::ArgMatches;
use gamewarden_link::{Home, MESSAGE_LIMIT, protocol};
use gamewarden_mcp::Identity;
use gamewarden_op::{Arguments, Definition, Error, Result, Service};
use serde_json::json;

use super::{
    arguments,
    options::{self, FrontEnd, Options},
    output::{self, Output},
};
use crate::{
    CATALOGUE, VERSION,
    hub::{self, Remote, Status},
};

pub async fn dispatch(matches: &ArgMatches, output: Output) -> Result<()> {
    let (group, inner) = matches.subcommand().expect("clap requires a command");
    let (word, leaf) = inner.subcommand().unwrap_or(("", inner));
    if (group, word) == ("hub", "run") {
        options::start_logging(None);
        let idle = Duration::from_secs(*leaf.get_one("idle-seconds").expect("it has a default"));
        return hub::run(Home::locate()?, matches.get_one::<String>("pipe").map(String::as_str), idle).await;
    }
    let options = Options::load(matches)?;
    match (group, word) {
        ("serve", _) => serve_mcp(&options).await,
        ("hub", "status") => hub_status(&options, output).await,
        ("hub", _) => hub_stop(&options, output).await,
        ("tools", _) => tools(&options, output).await,
        ("call", _) => {
            let (_, definition) = CATALOGUE.find(leaf.get_one::<String>("tool").expect("it is required"))?;
            call(&options, output, definition, json_arguments(leaf.get_one("arguments"))?).await
        }
        _ => {
            let named = CATALOGUE.definitions().find(|(toolset, it)| toolset.name == group && it.spec.command == word);
            let (_, definition) = named.expect("the command was made from a definition");
            call(&options, output, definition, arguments::collect(definition, leaf)).await
        }
    }
}

async fn call(options: &Options<'_>, output: Output, definition: &Definition, arguments: Arguments) -> Result<()> {
    let hub = Remote::new(options.locator(), options.profile(FrontEnd::Terminal));
    let answer = hub.call(definition.spec.name, arguments, output.progress()).await;
    output.end_progress();
    output.answer(&answer?, definition.has_own_text)
}

fn json_arguments(given: Option<&String>) -> Result<Arguments> {
    let mut piped = Vec::new();
    let bytes = match given.map(String::as_str) {
        None => return Ok(Arguments::new()),
        Some("-") => {
            let read = std::io::stdin().take(MESSAGE_LIMIT as u64).read_to_end(&mut piped);
            read.map_err(|error| Error::failed(format!("Cannot read stdin: {error}.")))?;
            &piped
        }
        Some(text) => text.as_bytes(),
    };
    serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|error| {
        Error::invalid(format!("The arguments are not a JSON object: {error}."))
            .hint("Write them like '{\"query\": \"dragon\"}', or pass - and pipe them in.")
    })
}

async fn tools(options: &Options<'_>, output: Output) -> Result<()> {
    let listings = Remote::new(options.locator(), options.profile(FrontEnd::Terminal)).list().await;
    let (resources, tools): (Vec<_>, Vec<_>) = listings.into_iter().partition(|listing| listing.is_resource());
    if output.json {
        return output.value(&json!({"tools": tools, "resources": resources}));
    }
    let tools = tools.iter().map(|it| {
        let command =
            CATALOGUE.find(&it.name).map(|(toolset, found)| format!("{} {}", toolset.name, found.spec.command));
        json!({"name": it.name, "command": command.ok(), "description": it.title})
    });
    let resources = resources.iter().map(|it| json!({"uri": it.name, "description": it.description}));
    output.value(&json!({"tools": Vec::from_iter(tools), "resources": Vec::from_iter(resources)}))
}

async fn serve_mcp(options: &Options<'_>) -> Result<()> {
    let profile = options.profile(FrontEnd::Assistant);
    let offered =
        CATALOGUE.toolsets().iter().filter(|toolset| profile.scope.toolsets.iter().any(|on| on == toolset.name));
    let mut instructions: Vec<String> = offered.map(|toolset| toolset.instructions.into()).collect();
    if let Err(error) = &profile.foundry {
        tracing::warn!("{}", error.to_string().replace('\n', " "));
        instructions.push(error.to_string());
    }
    let identity = Identity {
        name: options.config.get("MCP_SERVER_NAME").unwrap_or("gamewarden").into(),
        version: options.config.get("MCP_SERVER_VERSION").unwrap_or(VERSION).into(),
        instructions: instructions.join("\n\n"),
    };
    let hub = Remote::new(options.locator(), profile);
    // The world loads while the client is still saying hello.
    let early = hub.clone();
    tokio::spawn(async move { early.connect().await.inspect_err(|error| tracing::warn!("{}", error.message)) });
    gamewarden_mcp::serve_stdio(hub, identity).await
}

async fn hub_status(options: &Options<'_>, output: Output) -> Result<()> {
    let locator = options.locator();
    let asking = async { locator.find().await?.request::<Status>(protocol::STATUS, &(), None).await.ok() };
    match tokio::time::timeout(Duration::from_secs(5), asking).await.map_err(|_| locator.is_stuck())? {
        Some(status) => output.value(&status?),
        None if output.json => output.value(&json!({"running": false, "pid": null})),
        None => output::print("The hub is not running. The first call that needs it starts it."),
    }
}

async fn hub_stop(options: &Options<'_>, output: Output) -> Result<()> {
    let locator = options.locator();
    let stopped = match locator.find().await {
        Some(hub) => locator.stop(&hub, false).await?,
        None => false,
    };
    match output.json {
        true => output.value(&json!({"stopped": stopped})),
        false => output::print(if stopped { "The hub has stopped." } else { "The hub was not running." }),
    }
}
