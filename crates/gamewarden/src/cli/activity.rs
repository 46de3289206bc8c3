//! `gamewarden activity`.

use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValuesParser, value_parser};
use gamewarden_engine::{
    activity::{Decision, Filter, Kind, Outcome, Row},
    policy::PolicyFile,
};
use gamewarden_link::protocol::operator;
use gamewarden_op::{Result, text};
use jiff::{Span, Timestamp, civil::DateTime, tz::TimeZone};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{
    options::Options,
    output::{Output, print},
};
use crate::{CATALOGUE, hub::Remote};

const LOOK_EVERY: Duration = Duration::from_millis(250);

pub fn command() -> Command {
    let valued = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let word = |name, words: &'static [&'static str], help| {
        valued(name, "WORD", help).value_parser(PossibleValuesParser::new(words))
    };
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    Command::new("activity").about("Show the log of calls, denials and approvals").args([
        valued("tool", "NAME", "Only this tool"),
        valued("caller", "TEXT", "Only callers and clients with this in their name"),
        valued("search", "TEXT", "Only entries with this in their arguments, preview or error"),
        word("kind", Kind::WORDS, "Only this kind"),
        word("decision", Decision::WORDS, "Only this decision"),
        word("outcome", Outcome::WORDS, "Only this outcome"),
        valued("since", "WHEN", "Such as 10m, 2h, 3d, or a UTC date and time").value_parser(parse_since),
        switch("notable", "Leave out reads that were simply allowed"),
        valued("limit", "N", "How many of the latest to show")
            .short('n')
            .value_parser(value_parser!(u32))
            .default_value("50"),
        switch("follow", "Go on printing new entries; with --json, one object to a line").short('f'),
    ])
}

pub async fn run(options: &Options<'_>, output: Output, flags: &ArgMatches) -> Result<()> {
    fn word<T: DeserializeOwned>(flags: &ArgMatches, name: &str) -> Option<T> {
        serde_json::from_value(json!(flags.get_one::<String>(name)?)).ok()
    }

    let filter = Filter {
        kind: word(flags, "kind"),
        decision: word(flags, "decision"),
        outcome: word(flags, "outcome"),
        tool: word(flags, "tool"),
        caller: word(flags, "caller"),
        text: word(flags, "search"),
        notable: flags.get_flag("notable"),
        since: flags.get_one("since").copied(),
        ..Filter::default()
    };
    let hub = options.operator();
    let limit = *flags.get_one("limit").expect("it has a default");
    if flags.get_flag("follow") {
        return follow(&hub, output, filter, limit).await;
    }
    let rows = latest(&hub, &filter, limit).await?;
    if let Some(tool) = filter.tool.filter(|_| rows.is_empty()) {
        CATALOGUE.tool(&PolicyFile::new(options.home.path(), &CATALOGUE).current(), &tool.trim().to_lowercase())?;
    }
    match (output.json, rows.is_empty()) {
        (true, _) => output.value(&json!({"entries": rows})),
        (false, true) => print("No activity matches."),
        (false, false) => rows.iter().try_for_each(|row| print(&line(row))),
    }
}

async fn latest(hub: &Remote, filter: &Filter, limit: u32) -> Result<Vec<Row>> {
    let mut newest_first: Vec<Row> = Vec::new();
    while newest_first.len() < limit as usize {
        let before = newest_first.last().map(|row| row.id).or(filter.before);
        let page = Filter { before, limit: Some(limit - newest_first.len() as u32), ..filter.clone() };
        match hub.ask::<Vec<Row>>(operator::ACTIVITY, &page).await? {
            rows if rows.is_empty() => break,
            rows => newest_first.extend(rows.into_iter().rev()),
        }
    }
    newest_first.reverse();
    Ok(newest_first)
}

/// A write is printed once it has an outcome, so its entry is looked at again until then.
async fn follow(hub: &Remote, output: Output, filter: Filter, limit: u32) -> Result<()> {
    let (running, wanted) = (Outcome::Running.word(), filter.outcome.map(Outcome::word));
    let newest = latest(hub, &Filter::default(), 1).await?;
    let mut after = newest.first().map_or(0, |row| row.id);
    let mut rows = latest(hub, &Filter { before: Some(after + 1), ..filter.clone() }, limit).await?;
    let filter = Filter { outcome: None, ..filter };
    loop {
        let mut unfinished = Vec::new();
        for row in &rows {
            after = after.max(row.id);
            if row.outcome == running && wanted != Some(running) {
                unfinished.push(row.id);
            } else if wanted.is_none_or(|wanted| row.outcome == wanted) {
                output.either(row, &line(row))?;
            }
        }
        if rows.len() == unfinished.len() {
            tokio::time::sleep(LOOK_EVERY).await;
        }
        rows.clear();
        if !unfinished.is_empty() {
            rows = hub.ask(operator::ACTIVITY, &Filter { ids: Some(unfinished), ..Filter::default() }).await?;
        }
        rows.extend(hub.ask::<Vec<Row>>(operator::ACTIVITY, &Filter { after: Some(after), ..filter.clone() }).await?);
    }
}

pub fn line(row: &Row) -> String {
    let Row { id, decision, outcome, tool, caller, duration_ms, .. } = row;
    let time = row.time.get(..19).unwrap_or_default();
    let client = row.client.iter().map(|name| format!(" ({name})")).collect::<String>();
    let tool = text::one_line(tool);
    let result = if row.kind == Kind::Approval.word() { "answer" } else { outcome };
    let arguments = row.arguments.to_string();
    let what =
        if row.preview.is_empty() { text::clip(&arguments, 200) } else { row.preview.replace('\n', "; ").into() };
    let undone = row.undone_by.iter().map(|by| format!("(undone by {by}) ")).collect::<String>();
    let details = text::one_line(&format!("{undone}{what} {}", row.note));
    format!(
        "{id:>5}  {time}Z  {tool}  {decision}, {result}, {duration_ms:.1} ms  {caller}{client}\n       {}",
        details.trim_end()
    )
}

/// In milliseconds since 1970.
fn parse_since(text: &str) -> Result<i64, String> {
    let text = text.trim();
    let ago = || Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let in_utc = || text.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok();
    let time = text.parse::<Timestamp>().ok().or_else(|| Some(in_utc().or_else(ago)?.timestamp()));
    time.map(Timestamp::as_millisecond).ok_or_else(|| "write it like 10m, 2h, 3d or 2027-01-31T18:00".into())
}
