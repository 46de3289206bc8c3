//! `gamewarden setup`: finds the games, asks for what is missing, tests the login, and saves `config.toml`.

mod asker;
mod client;
mod edit;
mod places;

use std::io::{self, Write};

use asker::Asker;
use clap::{Arg, ArgAction, ArgMatches, Command};
use edit::{clear, section, set};
use gamewarden_engine::files;
use gamewarden_foundry::Login;
use gamewarden_op::{Code, Error, Result};
use serde_json::json;
use toml_edit::DocumentMut;

use super::{doctor, grammar, options::Options, output::Output};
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
    if let Some((name, _)) = grammar::choices(flags).into_iter().find(|(name, _)| name != "pipe") {
        return Err(Error::invalid(format!("setup does not save --{name}."))
            .hint("Give it to `setup client`, or to each command."));
    }
    let path = options.home.file("config.toml");
    let old = files::read_text(&path).map_err(|error| options.home.unusable(&error))?;
    let saved = options.with_saved(&old)?;
    let base: DocumentMut =
        old.parse().map_err(|_| Error::new(Code::InvalidConfig, "config.toml is not valid TOML."))?;
    let (mut asker, mut notes) = (Asker::new(flags), Vec::new());
    let unsaved = |error: Error| error.hint("Nothing was saved.");

    let mut tries_left = MOST_TRIES;
    let (mut draft, has_login) = loop {
        tries_left -= 1;
        let mut draft = base.clone();
        let attempt = async {
            let has_login = !flags.get_flag("no-foundry") && choose_login(&mut asker, &saved, &mut draft, &mut notes)?;
            if has_login {
                let drafted = options.with_saved(&draft.to_string())?;
                drafted.config.foundry()?;
                if !flags.get_flag("no-test") {
                    notes.extend(try_login(&drafted).await?);
                }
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
    #[cfg(unix)]
    let _ = std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
    let login = |options: Options<'_>| options.profile(FrontEnd::Terminal).login().cloned();
    if has_login && login(options.reloaded()) != login(options.with_saved(&text)?) {
        notes.push("Warning: FOUNDRY_ settings in your environment or .env win over the saved login.".into());
    }
    notes.push("Next: gamewarden setup client claude-desktop, or claude-code, vscode, cursor or codex.".into());
    output.either(&json!({"file": path, "changed": text != old, "notes": notes}), &notes.join("\n"))
}

/// Asks only if none is found. It gives the note.
async fn choose_overlay(asker: &mut Asker<'_>, options: &Options<'_>, draft: &mut DocumentMut) -> Result<String> {
    let discover =
        async |draft: &DocumentMut| doctor::ask(&options.with_saved(&draft.to_string())?, "discover_environment").await;
    const FLAG: &str = "exileapi-root";
    let is_given = asker.flags.contains_id(FLAG);
    let mut outcome = discover(draft).await;
    while is_given || outcome.is_err() {
        let Some(root) = asker.answer(FLAG, "ExileAPI's folder, or - for none", None)? else { break };
        let root = std::path::absolute(root.trim_matches('"'))
            .map_err(|error| Error::invalid(format!("ExileAPI's folder: {error}.")))?;
        let mut tried = draft.clone();
        set(section(&mut tried, "exile")?, "root", &root.display().to_string());
        match discover(&tried).await {
            Ok(found) => {
                (*draft, outcome) = (tried, Ok(found));
                break;
            }
            Err(error) if is_given => return Err(Error { hint: None, ..error }),
            Err(error) => _ = writeln!(io::stderr(), "{}\n", error.message),
        }
        asker.forget(FLAG);
    }
    Ok(match outcome {
        Ok(found) => format!("ExileAPI: found {}.", found["exileapi_root"].as_str().unwrap_or_default()),
        Err(error) => format!("ExileAPI: {} --exileapi-root names one.", error.message),
    })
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
    let old_url = saved.config.get("FOUNDRY_URL").and_then(|url| Login::address(url).ok());
    let known = old_url.clone().or_else(places::local_foundry);
    let url = asker.answer("foundry-url", "Foundry's address, or - for none", known)?;
    let Some(url) = url.as_deref().map(Login::address).transpose()? else {
        if asker.flags.contains_id("username") {
            return Err(Error::invalid("No Foundry was found on this computer.").hint("Pass --foundry-url."));
        }
        notes.push("Foundry: no server was chosen, and its settings stay as they are. --foundry-url names one.".into());
        return Ok(false);
    };
    // A saved secret never goes to another address.
    let is_same_server = old_url.as_ref() == Some(&url);
    let old_user = saved.config.get("FOUNDRY_USER_ID").or(saved.config.get("FOUNDRY_USERNAME"));
    let old_user = old_user.filter(|_| is_same_server);
    let question = format!("{ADVICE}\nThe user's name");
    let Some(user) = asker.answer("username", &question, old_user.map(Into::into))? else {
        if asker.flags.contains_id("foundry-url") {
            return Err(Error::invalid("Foundry's address needs a user.").hint(format!("Pass --username. {ADVICE}")));
        }
        notes.push(format!("Foundry: found {url}. Pass --username to use it. {ADVICE}"));
        return Ok(false);
    };
    let (foundry, is_same_user) = (section(draft, "foundry")?, old_user == Some(&user));
    if !is_same_server {
        set(foundry, "url", &url);
        clear(foundry, "world");
        clear(foundry, "api_key");
    }
    if !is_same_user {
        set(foundry, "username", &user);
        clear(foundry, "user_id");
        clear(foundry, "password");
    }
    if let Some(password) = asker.password(is_same_user)? {
        set(foundry, "password", &password);
    }
    Ok(true)
}
