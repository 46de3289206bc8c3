//! `gamewarden setup`: finds the games, asks for what is missing, tests the login, and saves `config.toml`.

mod client;
mod places;

use std::{
    collections::HashMap,
    io::{self, IsTerminal, Write},
};

use clap::{Arg, ArgAction, ArgMatches, Command};
use gamewarden_engine::files;
use gamewarden_foundry::Login;
use gamewarden_op::{Code, Error, Result};
use serde_json::json;
use toml_edit::{DocumentMut, Item, TableLike};

use super::{doctor, options::Options, output::Output};
use crate::profile::FrontEnd;

const MOST_TRIES: usize = 3;
const ADVICE: &str = "Give Gamewarden a Foundry user of its own, with the role Assistant Gamemaster.";

pub fn command() -> Command {
    let valued = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    Command::new("setup")
        .about("Find your games, test the login, and save the settings")
        .subcommand(client::command())
        .args([
            valued("foundry-url", "URL", "Foundry's address"),
            valued("username", "NAME", "The Foundry user to log in as"),
            switch("password-stdin", "Read that user's password from the first line of stdin"),
            switch("no-foundry", "Leave Foundry's settings as they are").conflicts_with_all([
                "foundry-url",
                "username",
                "password-stdin",
            ]),
            switch("no-test", "Save the login without trying it"),
            valued("exileapi-root", "FOLDER", "The folder of ExileAPI or ExileCore2"),
            switch("yes", "Ask nothing: take the flags, and what is saved or found"),
        ])
}

pub async fn run(options: &Options<'_>, output: Output, word: &str, flags: &ArgMatches) -> Result<()> {
    if word == "client" {
        return client::run(options, output, flags);
    }
    let path = options.home.file("config.toml");
    let old = files::read_text(&path).map_err(|error| options.home.unusable(&error))?;
    let saved = options.with_saved(&old)?;
    let base: DocumentMut =
        old.parse().map_err(|_| Error::new(Code::InvalidConfig, "config.toml is not valid TOML."))?;
    let can_ask = !flags.get_flag("yes") && !flags.get_flag("password-stdin") && io::stdin().is_terminal();
    let (mut asker, mut notes) = (Asker { flags, can_ask, earlier: HashMap::new(), has_asked: false }, Vec::new());
    let unsaved = |error: Error| error.hint("Nothing was saved.");

    let mut tries_left = MOST_TRIES;
    let (mut draft, has_login) = loop {
        tries_left -= 1;
        let mut draft = base.clone();
        let attempt = async {
            let has_login = !flags.get_flag("no-foundry") && choose_login(&mut asker, &saved, &mut draft, &mut notes)?;
            if has_login && !flags.get_flag("no-test") {
                notes.extend(try_login(&options.with_saved(&draft.to_string())?).await?);
            }
            Ok(has_login)
        };
        match attempt.await {
            Ok(has_login) => break (draft, has_login),
            Err(error) if tries_left == 0 || !asker.has_asked => return Err(unsaved(error)),
            Err(error) => _ = writeln!(io::stderr(), "{error}\n"),
        }
    };
    notes.push(choose_overlay(&mut asker, options, &mut draft).await.map_err(unsaved)?);
    let text = draft.to_string();
    notes.push(match places::xiv_launcher() {
        Some(folder) => {
            format!("FFXIV: found XIVLauncher in {}. {}", folder.display(), doctor::INSTALL_THE_PLUGIN)
        }
        None => "FFXIV: XIVLauncher was not found.".into(),
    });
    if text != old {
        options.home.create()?;
        files::replace(&path, &text).map_err(|error| options.home.unusable(&error))?;
        notes.push(format!("Saved {}.", path.display()));
    }
    if has_login
        && options.profile(FrontEnd::Terminal).login() != options.with_saved(&text)?.config.foundry().ok().as_ref()
    {
        notes.push("Warning: FOUNDRY_ settings in your environment or .env win over the saved login.".into());
    }
    notes.push("Next: gamewarden setup client claude-desktop, or claude-code, vscode, cursor or codex.".into());
    output.either(&json!({"file": path, "changed": text != old, "notes": notes}), &notes.join("\n"))
}

/// Asks only if none is found. It gives the note.
async fn choose_overlay(asker: &mut Asker<'_>, options: &Options<'_>, draft: &mut DocumentMut) -> Result<String> {
    let discover =
        async |draft: &DocumentMut| doctor::ask(&options.with_saved(&draft.to_string())?, "discover_environment").await;
    let found = match discover(draft).await {
        Ok(found) if !asker.flags.contains_id("exileapi-root") => found,
        outcome => {
            let Some(root) = asker.answer("exileapi-root", "ExileAPI's folder, or - for none", None)? else {
                let why = outcome.err().map(|error| error.message).unwrap_or_default();
                return Ok(format!("ExileAPI: {why} --exileapi-root names one."));
            };
            let root = std::path::absolute(root.trim_matches('"'))
                .map_err(|error| Error::invalid(format!("ExileAPI's folder: {error}.")))?;
            set(section(draft, "exile")?, "root", &root.display().to_string());
            discover(draft).await?
        }
    };
    Ok(format!("ExileAPI: found {}.", found["exileapi_root"].as_str().unwrap_or_default()))
}

async fn try_login(options: &Options<'_>) -> Result<impl Iterator<Item = String> + use<>> {
    let world = doctor::live_world(options).await?;
    let (title, user) = (&world["title"], world["seenAs"].as_str().unwrap_or_default());
    let warning = doctor::role_warning(&world).map(|warning| format!("Warning: {warning}"));
    Ok([format!("Foundry: logged in to {title} as {user}.")].into_iter().chain(warning))
}

/// Whether there is a login to try.
fn choose_login(
    asker: &mut Asker<'_>,
    saved: &Options<'_>,
    draft: &mut DocumentMut,
    notes: &mut Vec<String>,
) -> Result<bool> {
    let old = saved.config.foundry().ok();
    let known = old.as_ref().map(|it| it.url.clone()).or_else(places::local_foundry);
    let url = asker.answer("foundry-url", "Foundry's address, or - for none", known)?;
    let Some(url) = url.as_deref().map(Login::address).transpose()? else {
        if asker.flags.contains_id("username") {
            return Err(Error::invalid("No Foundry was found on this computer.").hint("Pass --foundry-url."));
        }
        notes.push("Foundry: no server was chosen, and its settings stay as they are. --foundry-url names one.".into());
        return Ok(false);
    };
    // A saved secret never goes to another address.
    let old = old.filter(|it| it.url == url);
    let question = format!("{ADVICE}\nThe user's name");
    let Some(user) = asker.answer("username", &question, old.as_ref().map(|it| it.user.clone()))? else {
        if asker.flags.contains_id("foundry-url") {
            return Err(Error::invalid("Foundry's address needs a user.").hint(format!("Pass --username. {ADVICE}")));
        }
        notes.push(format!("Foundry: found {url}. Pass --username to use it. {ADVICE}"));
        return Ok(false);
    };
    let (foundry, is_same_user) = (section(draft, "foundry")?, old.as_ref().is_some_and(|it| it.user == user));
    if old.is_none() {
        set(foundry, "url", &url);
        foundry.remove("world");
        foundry.remove("api_key");
    }
    if !is_same_user {
        set(foundry, "username", &user);
        foundry.remove("user_id");
        foundry.remove("password");
    }
    if let Some(password) = asker.password(is_same_user)? {
        set(foundry, "password", &password);
    }
    Ok(true)
}

struct Asker<'a> {
    flags: &'a ArgMatches,
    can_ask: bool,
    /// Only then can another try go differently.
    has_asked: bool,
    /// By flag, what was answered in a try that failed.
    earlier: HashMap<&'static str, String>,
}

impl Asker<'_> {
    fn answer(&mut self, flag: &'static str, question: &str, usual: Option<String>) -> Result<Option<String>> {
        let usual = self.earlier.remove(flag).or(usual);
        let given = match self.flags.get_one::<String>(flag) {
            Some(given) => given.clone(),
            None if self.can_ask => {
                self.has_asked = true;
                _ = write!(io::stderr(), "{question} [{}]: ", usual.as_deref().unwrap_or("-"));
                line()?
            }
            None => String::new(),
        };
        let answer = Some(given.trim().to_owned()).filter(|it| !it.is_empty()).or(usual).filter(|it| it != "-");
        Ok(answer.inspect(|it| _ = self.earlier.insert(flag, it.clone())))
    }

    /// No flag takes it, since other programs can read arguments.
    fn password(&mut self, can_keep: bool) -> Result<Option<String>> {
        let typed = match (self.flags.get_flag("password-stdin"), self.can_ask) {
            (true, _) => return line().map(Some),
            (_, true) => {
                self.has_asked = true;
                rpassword::prompt_password(if can_keep { "Its password [as saved]: " } else { "Its password [none]: " })
            }
            _ => return Ok(None),
        };
        Ok(Some(typed.map_err(unread)?).filter(|it| !it.is_empty()))
    }
}

/// PowerShell can put a byte order mark before what it pipes.
fn line() -> Result<String> {
    Ok(io::stdin()
        .lines()
        .next()
        .transpose()
        .map_err(unread)?
        .unwrap_or_default()
        .trim_start_matches('\u{feff}')
        .into())
}

fn unread(error: io::Error) -> Error {
    Error::failed(format!("Cannot read the answer: {error}."))
}

fn section<'a>(parent: &'a mut toml_edit::Table, name: &str) -> Result<&'a mut dyn TableLike> {
    let found = parent.entry(name).or_insert_with(toml_edit::table).as_table_like_mut();
    found.ok_or_else(|| {
        Error::new(Code::InvalidConfig, format!("`{name}` is not a table, so nothing was changed."))
            .hint("Repair it by hand.")
    })
}

/// The comments around an old value stay.
fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    let (item, mut value) = (table.entry(key).or_insert(Item::None), toml_edit::Value::from(text));
    item.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
    *item = Item::Value(value);
}
