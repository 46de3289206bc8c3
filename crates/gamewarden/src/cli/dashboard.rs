//! `gamewarden dashboard`.

use clap::{Arg, ArgAction, ArgMatches, Command};
use gamewarden_engine::files;
use gamewarden_link::protocol::operator;
use gamewarden_op::Result;
use serde_json::json;

use super::{options::Options, output::Output, serve};

pub fn command() -> Command {
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    Command::new("dashboard")
        .about("Open the local page for approvals, policy and activity")
        .arg(switch("no-open", "Only print the login link"))
        .arg(switch("sign-out", "Sign every browser out, and open nothing"))
        .arg(serve::port_flag("http-port", "The port on which the page starts the HTTP server"))
}

pub async fn run(options: &Options<'_>, output: Output, flags: &ArgMatches) -> Result<()> {
    let hub = options.operator();
    if flags.get_flag("sign-out") {
        let ended: usize = hub.ask(operator::SIGN_OUT, &()).await?;
        return output.either(&json!({"signedOut": ended}), &format!("Browsers signed out: {ended}."));
    }
    let link: String = hub.ask(operator::DASHBOARD, &serve::http_settings(options, flags)?).await?;
    let opens = !flags.get_flag("no-open") && !output.json;
    let lead = if opens { "If no browser opens, use this link" } else { "Open this link" };
    output.either(&json!({"url": link}), &format!("{lead}. It works once, within five minutes.\n{link}"))?;
    if opens {
        // Other users can read a command line, so the browser gets a private file that leads to the link.
        let page = options.home.file("dashboard.html");
        let content =
            format!("<!doctype html><title>Gamewarden</title><meta http-equiv=refresh content=\"0; url={link}\">");
        if let Err(error) = files::replace(&page, &content).and_then(|()| open::that_detached(&page)) {
            tracing::debug!("no browser opened: {error}");
        }
    }
    Ok(())
}
