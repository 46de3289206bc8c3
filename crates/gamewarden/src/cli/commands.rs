//! What each command does.

use std::time::Duration;

use clap::ArgMatches;
use gamewarden_engine::{Tool, policy::PolicyFile};
use gamewarden_link::{Home, protocol};
use gamewarden_op::{Arguments, Request, Result, Service};
use serde_json::json;

use super::{
    activity, approvals, arguments, dashboard, doctor, json_arguments, manuals,
    options::{self, Options},
    output::Output,
    policy, providers, serve, setup, supervise,
};
use crate::{
    CATALOGUE,
    hub::{self, Status},
};

pub async fn dispatch(matches: &ArgMatches, output: Output) -> Result<()> {
    let (group, inner) = matches.subcommand().expect("clap requires a command");
    let path: Vec<_> = std::iter::successors(inner.subcommand(), |(_, below)| below.subcommand()).collect();
    let words = Vec::from_iter(path.iter().map(|(word, _)| *word)).join(" ");
    let (word, leaf) = (words.as_str(), path.last().map_or(inner, |(_, leaf)| leaf));
    if (group, word) == ("hub", "run") {
        options::start_logging(None);
        let idle = Duration::from_secs(*leaf.get_one("idle-seconds").expect("it has a default"));
        let patience = leaf.get_one("approval-seconds").copied().map(Duration::from_secs);
        return hub::run(Home::locate()?, matches.get_one::<String>("pipe").map(String::as_str), idle, patience).await;
    }
    let options = Options::load(matches)?;
    match (group, word) {
        ("setup", _) => setup::run(&options, output, word, leaf).await,
        ("doctor", _) => doctor::run(&options, output).await,
        ("completions", _) => manuals::completions(leaf),
        ("man", _) => manuals::man(),
        ("serve", "mcp") => serve::mcp(&options).await,
        ("serve", _) => serve::http(&options, output, leaf).await,
        ("dashboard", _) => dashboard::run(&options, output, leaf).await,
        ("approvals", _) => approvals::run(&options, output, word, leaf).await,
        ("policy", _) => policy::run(&options, output, word, leaf),
        ("activity", _) => activity::run(&options, output, leaf).await,
        ("providers", _) if providers::is_own(word) => providers::run(&options, output, word, leaf).await,
        (_, supervise::WORDS) => supervise::run(&options, output, leaf).await,
        ("hub", "start") => output.value(&options.operator().ask::<Status>(protocol::STATUS, &()).await?),
        ("hub", "status") => hub_status(&options, output).await,
        ("hub", _) => hub_stop(&options, output).await,
        ("tools", _) => tools(&options, output).await,
        ("call", _) => {
            let policy = PolicyFile::new(options.home.path(), &CATALOGUE).current();
            let tool = CATALOGUE.tool(&policy, leaf.get_one::<String>("tool").expect("it is required"))?;
            call(&options, output, &tool, json_arguments::read(leaf)?).await
        }
        _ => {
            let named = CATALOGUE.definitions().find(|(toolset, it)| toolset.name == group && it.spec.command == word);
            let (toolset, definition) = named.expect("the command was made from a definition");
            call(&options, output, &Tool::BuiltIn(toolset.name, definition), arguments::collect(definition, leaf)).await
        }
    }
}

async fn call(options: &Options<'_>, output: Output, tool: &Tool, arguments: Arguments) -> Result<()> {
    let answer = options.terminal().call(Request::new(tool.name(), arguments), output.progress()).await;
    output.end_progress();
    output.answer(&answer?, !matches!(tool, Tool::BuiltIn(_, definition) if !definition.has_own_text))
}

async fn tools(options: &Options<'_>, output: Output) -> Result<()> {
    let listings = options.terminal().list().await;
    let (resources, tools): (Vec<_>, Vec<_>) = listings.into_iter().partition(|listing| listing.is_resource());
    if output.json {
        return output.value(&json!({"tools": tools, "resources": resources}));
    }
    let tools = tools.iter().map(|it| {
        let command =
            CATALOGUE.find(&it.name).map(|(toolset, found)| format!("{} {}", toolset.name, found.spec.command));
        json!({"name": it.name, "command": command.unwrap_or_else(|_| format!("call {}", it.name)), "description": it.title})
    });
    let resources = resources.iter().map(|it| json!({"uri": it.name, "description": it.description}));
    output.value(&json!({"tools": Vec::from_iter(tools), "resources": Vec::from_iter(resources)}))
}

async fn hub_status(options: &Options<'_>, output: Output) -> Result<()> {
    let locator = options.locator();
    let hub = locator.await_running().await?;
    let asking = async { hub?.request::<Status>(protocol::STATUS, &(), None).await.ok() };
    match tokio::time::timeout(Duration::from_secs(5), asking).await.map_err(|_| locator.is_stuck())? {
        Some(status) => output.value(&status?),
        None => output.either(
            &json!({"running": false, "pid": null}),
            "The hub is not running. The first call that needs it starts it.",
        ),
    }
}

async fn hub_stop(options: &Options<'_>, output: Output) -> Result<()> {
    let locator = options.locator();
    let stopped = match locator.await_running().await? {
        Some(hub) => locator.stop(&hub, false).await?,
        None => false,
    };
    output
        .either(&json!({"stopped": stopped}), if stopped { "The hub has stopped." } else { "The hub was not running." })
}
