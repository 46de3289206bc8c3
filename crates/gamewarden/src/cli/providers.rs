//! `gamewarden providers`: reviewing providers, and ruling on them.

use std::io::{self, IsTerminal, Write};

use clap::{Arg, ArgMatches, Command};
use gamewarden_engine::{
    activity::{Filter, Row},
    providers::{Card, Ruling, Verb},
};
use gamewarden_link::protocol::operator;
use gamewarden_op::{Code, Error, Result, Toolset, text};
use serde_json::json;

use super::{
    activity,
    options::Options,
    output::{Output, print},
};
use crate::{hub::Remote, profile::FrontEnd};

const WORDS: [(&str, &str); 6] = [
    ("show", "Show a provider's tools, capabilities, modes and latest activity"),
    ("enable", "Review a provider, and consent to what it offers"),
    ("disable", "Keep a provider's tools hidden"),
    ("suspend", "Stop a provider until you lift that, whatever it registers"),
    ("lift", "Lift a suspension"),
    ("forget", "Free a provider's name, cancel its jobs, and take back what it was allowed"),
];

pub fn command(toolset: &Toolset) -> Command {
    let commands = WORDS.map(|(word, about)| {
        let command = Command::new(word).about(about).arg(Arg::new("name").value_name("NAME").required(true));
        let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).value_name("TEXT").help(help);
        match word {
            "enable" => command.arg(flag("fingerprint", "From `providers show`, in place of the question")),
            "suspend" => command.arg(flag("reason", "Why, for its card").default_value("A person suspended it.")),
            _ => command,
        }
    });
    Command::new(toolset.name)
        .about(toolset.about)
        .subcommand(Command::new("list").about("List the providers that have registered"))
        .subcommands(commands)
}

/// The other words are operations.
pub fn is_own(word: &str) -> bool {
    matches!(word, "" | "list") || WORDS.iter().any(|(own, _)| *own == word)
}

pub async fn run(options: &Options<'_>, output: Output, word: &str, flags: &ArgMatches) -> Result<()> {
    let hub = options.operator();
    if matches!(word, "" | "list") {
        return list(&hub, output).await;
    }
    let name = flags.get_one::<String>("name").expect("it is required").trim().to_lowercase();
    let flag = |name| flags.get_one::<String>(name).cloned();
    let verb = match word {
        "show" => return show(&hub, output, &name).await,
        "enable" if let Some(fingerprint) = flag("fingerprint") => Verb::Enable { fingerprint },
        "enable" => Verb::Enable { fingerprint: review(&card(&hub, &name).await?)? },
        "disable" => Verb::Disable,
        "suspend" => Verb::Suspend { reason: flag("reason").expect("it has a default") },
        "lift" => Verb::Lift,
        _ => Verb::Forget,
    };
    hub.ask::<()>(operator::RULE, &(Ruling { name: name.clone(), verb }, options.profile(FrontEnd::Terminal))).await?;
    if word == "forget" {
        return output.either(&json!({"forgotten": name}), &format!("{name} is forgotten."));
    }
    let card = card(&hub, &name).await?;
    output.either(&card, &headline(&card))
}

async fn cards(hub: &Remote) -> Result<(Vec<Card>, Vec<Error>)> {
    hub.ask(operator::PROVIDERS, &()).await
}

async fn card(hub: &Remote, name: &str) -> Result<Card> {
    cards(hub).await?.0.into_iter().find(|it| it.name == name).ok_or_else(|| {
        Error::new(Code::NotFound, format!("No provider is named {}.", text::quote(name)))
            .hint("`gamewarden providers` lists them.")
    })
}

async fn list(hub: &Remote, output: Output) -> Result<()> {
    let (cards, damaged) = cards(hub).await?;
    let mut lines: Vec<_> = cards.iter().map(headline).chain(damaged.iter().map(Error::to_string)).collect();
    if lines.is_empty() {
        lines.push("No provider has registered. One that has just been started appears in a moment.".into());
    }
    let first = cards.first().filter(|it| it.state.needs_review());
    lines.extend(first.map(|it| format!("\nTo review: gamewarden providers enable {}", it.name)));
    output.either(&json!({"providers": cards, "damaged": damaged}), &lines.join("\n"))
}

async fn show(hub: &Remote, output: Output, name: &str) -> Result<()> {
    let card = card(hub, name).await?;
    let filter = Filter { any_of: Some(card.logged_as.clone()), limit: Some(5), ..Filter::default() };
    let rows: Vec<Row> = hub.ask(operator::ACTIVITY, &filter).await?;
    let activity = section("Latest activity", rows.iter().map(activity::line));
    output.either(&card, &format!("{}{activity}", describe(&card)))
}

/// Returns the fingerprint of what the person has agreed to.
fn review(card: &Card) -> Result<String> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Error::invalid("A provider is reviewed by a person, and this is not a terminal.").hint(format!(
            "Run it in one, or read `gamewarden providers show {}` and pass its --fingerprint.",
            card.name
        )));
    }
    print(&describe(card))?;
    _ = write!(io::stdout(), "\nEnable {}? [y/N] ", card.name).and_then(|()| io::stdout().flush());
    match io::stdin().lines().next().and_then(Result::ok).unwrap_or_default().trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(card.fingerprint.clone()),
        _ => Err(Error::denied("Nothing has changed.")
            .hint(format!("`gamewarden providers disable {}` stops it from asking.", card.name))),
    }
}

fn headline(card: &Card) -> String {
    let running = if card.connected { "running" } else { "not running" };
    format!("{}: {}, {running}, tools: {}", card.name, card.state.words(), card.tools.len())
}

/// Its own words are quoted as JSON, so that none can pass for a line of ours.
fn describe(card: &Card) -> String {
    let word = |value: serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let quoted = |text: &str| (!text.is_empty()).then(|| json!(text).to_string());
    let facts = [
        ("It says", quoted(&card.description)),
        ("Version", quoted(&card.version)),
        ("Acts in", card.game.clone()),
        ("Suspended", card.suspension.clone()),
        ("Its jobs reach Foundry", card.login.clone()),
        ("Fingerprint", Some(card.fingerprint.clone())),
    ];
    let facts: String = facts.into_iter().filter_map(|(label, fact)| Some(format!("\n{label}: {}", fact?))).collect();
    let capabilities = card
        .capabilities
        .iter()
        .map(|it| format!("  {:<5}  {}, {} risk ({})", word(json!(it.mode)), it.title, word(it.risk.clone()), it.rule));
    let tools = card.tools.iter().map(|it| {
        let (mode, capabilities, description) =
            (word(json!(it.mode)), it.capabilities.join(", "), json!(it.description));
        format!("  {mode:<5}  {} ({capabilities})\n         {description}\n         {}", it.name, it.input_schema)
    });
    let uses = card.uses.iter().map(|it| format!("  {}: {}", it.tool, it.problem.as_deref().unwrap_or("ready")));
    let sections = [
        section("Changed since you decided", card.changes.iter().map(|it| format!("  {it}"))),
        section("Capabilities", capabilities),
        section("Tools", tools),
        section("Its jobs use, with the login of whoever enables it", uses),
    ];
    format!("{}{facts}{}", headline(card), sections.concat())
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() { String::new() } else { format!("\n\n{title}:\n{}", lines.join("\n")) }
}
