//! `gamewarden approvals`. Answering needs a terminal, so that a script or an assistant's tool does not do it by the way.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use clap::{Arg, ArgAction, ArgMatches, Command};
use gamewarden_engine::approvals::{Desk, Pending};
use gamewarden_link::protocol::{Answer, operator};
use gamewarden_op::{Choice, Code, Error, Result, text};
use serde_json::json;
use tokio::sync::mpsc;

use super::{
    options::Options,
    output::{Output, print},
};
use crate::hub::Remote;

const LOOK_EVERY: Duration = Duration::from_millis(200);
/// After a request has gone by itself, an answer that was meant for it must not land on the next.
const SECOND_THOUGHTS: Duration = Duration::from_secs(2);
/// Each choice with its word, and as the prompt shows it.
const WORDS: [(Choice, &str, &str); 4] = [
    (Choice::Once, "once", "[o]nce"),
    (Choice::Session, "session", "for this [s]ession"),
    (Choice::Always, "always", "[a]lways"),
    (Choice::Decline, "decline", "[d]ecline"),
];

pub fn command() -> Command {
    let id = || Arg::new("id").value_name("ID");
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    let approve = Command::new("approve")
        .about("Approve one request")
        .arg(id().required(true))
        .arg(switch("session", "And this caller's further calls to the tool, for up to four hours"))
        .arg(switch("always", "And allow the tool in policy.toml").conflicts_with("session"));
    Command::new("approvals")
        .about("Answer requests for approval as they come")
        .subcommand(Command::new("list").about("Show the requests that wait, and what has been granted"))
        .subcommands([approve, Command::new("decline").about("Decline one request").arg(id().required(true))])
        .subcommand(Command::new("revoke").about("Take back one unused approval or session's grant, or all").arg(id()))
}

pub async fn run(options: &Options<'_>, output: Output, word: &str, flags: &ArgMatches) -> Result<()> {
    let hub = options.operator();
    let id = || flags.get_one::<String>("id").cloned();
    match word {
        "revoke" => {
            let ended: usize = hub.ask(operator::REVOKE, &id()).await?;
            output.either(&json!({"revoked": ended}), &format!("Revoked: {ended}."))
        }
        "list" => list(&hub, output).await,
        "" if output.json => list(&hub, output).await,
        _ if !io::stdin().is_terminal() || !io::stdout().is_terminal() => {
            Err(Error::invalid("Approvals are answered by a person, and this is not a terminal.")
                .hint("Run it in one, or use `gamewarden dashboard`. `gamewarden approvals list` needs none."))
        }
        "" => attend(&hub).await,
        _ => {
            let choice = match word {
                "decline" => Choice::Decline,
                _ if flags.get_flag("always") => Choice::Always,
                _ if flags.get_flag("session") => Choice::Session,
                _ => Choice::Once,
            };
            let answer = Answer { id: id().expect("it is required"), choice };
            hub.ask::<()>(operator::ANSWER, &answer).await?;
            output.either(&answer, said(choice))
        }
    }
}

async fn list(hub: &Remote, output: Output) -> Result<()> {
    let desk: Desk = hub.ask(operator::DESK, &false).await?;
    let mut parts: Vec<_> = desk.requests.iter().map(describe).collect();
    if parts.is_empty() {
        parts.push("Nothing waits for approval.".into());
    }
    parts.extend(desk.unused.iter().map(|it| format!("Approved, and not yet used. {}", describe(it))));
    parts.extend(
        desk.sessions.iter().map(|it| format!("Session {}: {} may use {} unasked.", it.id, it.caller, it.tool)),
    );
    output.either(&desk, &parts.join("\n\n"))
}

async fn attend(hub: &Remote) -> Result<()> {
    let (typist, mut typed) = mpsc::unbounded_channel();
    std::thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| typist.send(line)));
    print("Waiting for requests. Ctrl-C ends this.")?;
    let (mut shown, mut skipped) = (None::<Pending>, Vec::new());
    loop {
        let desk: Desk = hub.ask(operator::DESK, &true).await?;
        if shown.take_if(|shown| desk.requests.iter().all(|it| it.id != shown.id)).is_some() {
            print("\nThat request was answered elsewhere, or has ended.")?;
            tokio::time::sleep(SECOND_THOUGHTS).await;
            continue;
        }
        if shown.is_none()
            && let Some(next) = desk.requests.into_iter().find(|it| !skipped.contains(&it.id))
        {
            // What was typed before a request was on the screen does not answer it.
            while typed.try_recv().is_ok() {}
            print(&format!("\n{}", describe(&next)))?;
            prompt(shown.insert(next));
        }
        let Ok(line) = tokio::time::timeout(LOOK_EVERY, typed.recv()).await else { continue };
        let Some(line) = line.map(|line| line.trim().to_lowercase()) else { return Ok(()) };
        let Some(request) = shown.take() else { continue };
        let mut offered = WORDS.iter().filter(|(choice, ..)| request.choices.contains(choice));
        match offered.find(|(_, word, _)| line == *word || line == word[..1]) {
            Some(&(choice, ..)) => match hub.ask::<()>(operator::ANSWER, &Answer { id: request.id, choice }).await {
                Ok(()) if !request.awaited && choice != Choice::Decline => {
                    print("Approved. It runs when its call is repeated.")?
                }
                Ok(()) => print(said(choice))?,
                Err(error) if error.code == Code::OutcomeUnknown => return Err(error),
                Err(error) => print(&error.to_string())?,
            },
            None if line == "l" || line == "later" => skipped.push(request.id),
            None => prompt(shown.insert(request)),
        }
    }
}

fn describe(request: &Pending) -> String {
    let Pending { id, title, tool, caller, .. } = request;
    let client =
        request.client.iter().map(|name| format!(" (it calls itself {})", text::quote(name))).collect::<String>();
    let stage = if request.mid_run { ", in mid-run" } else { "" };
    let arguments = serde_json::to_string(&request.arguments).unwrap_or_default();
    let changes: String = request.preview.iter().map(|line| format!("\n  Change:    {line}")).collect();
    format!("Request {id}{stage}: {title} ({tool})\n  From:      {caller}{client}\n  Arguments: {arguments}{changes}")
}

fn prompt(request: &Pending) {
    let offered: Vec<_> =
        WORDS.iter().filter(|(choice, ..)| request.choices.contains(choice)).map(|(.., shown)| *shown).collect();
    _ = write!(io::stdout(), "Approve {}, or [l]ater? ", offered.join(", "));
    _ = io::stdout().flush();
}

fn said(choice: Choice) -> &'static str {
    match choice {
        Choice::Once => "Approved once.",
        Choice::Session => "Approved for this session. `gamewarden approvals revoke` ends that.",
        Choice::Always => "Approved, and allowed in policy.toml.",
        Choice::Decline => "Declined.",
    }
}
