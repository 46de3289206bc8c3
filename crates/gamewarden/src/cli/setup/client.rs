//! `gamewarden setup client`: our entry in an assistant's own settings. All else there stays, comments too.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use clap::{Arg, ArgAction, ArgMatches, Command};
use gamewarden_engine::files;
use gamewarden_link::Home;
use gamewarden_op::{Code, Error, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde_json::json;

use super::{
    edit::{section, set},
    places,
};
use crate::cli::{
    grammar,
    options::Options,
    output::{self, Output},
};

const NAME: &str = "gamewarden";
const ARGUMENTS: [&str; 2] = ["serve", "mcp"];
const HOME: &str = "GAMEWARDEN_HOME";

pub fn command() -> Command {
    Command::new("client").about("Add Gamewarden to an assistant's settings").args([
        Arg::new("client").required(true).value_parser(["claude-desktop", "claude-code", "vscode", "cursor", "codex"]),
        Arg::new("print").long("print").action(ArgAction::SetTrue).help("Only print the entry"),
    ])
}

/// Arguments and variables that the user has given an earlier entry stay.
struct Entry {
    program: String,
    /// What comes before our own arguments.
    launch: &'static [&'static str],
    choices: Vec<(String, String)>,
    home: Option<String>,
}

pub fn run(options: &Options<'_>, output: Output, flags: &ArgMatches) -> Result<()> {
    let client = flags.get_one::<String>("client").expect("it is required").as_str();
    let lost = |error| Error::failed(format!("Cannot keep this program: {error}."));
    let own = std::env::current_exe().map_err(lost)?;
    let (program, launch) = match (own.iter().any(|part| part == "_npx"), flags.get_flag("print")) {
        (false, _) => (own, &[][..]),
        (true, true) => ("npx".into(), &["-y", NAME][..]),
        (true, false) => (keep(&own, &options.home).map_err(lost)?, &[][..]),
    };
    let home = places::variable(HOME).map(|_| options.home.path().display().to_string());
    let entry = Entry { program: program.display().to_string(), launch, choices: grammar::choices(flags), home };
    let add_to = |text: &str| match client {
        "codex" => entry.add_to_toml(text),
        "vscode" => entry.add_to_json(text, "servers"),
        _ => entry.add_to_json(text, "mcpServers"),
    };
    if flags.get_flag("print") {
        return output::print(add_to("")?.trim());
    }
    let path = file_of(client).ok_or_else(|| Error::failed("Your user folder is not known.").hint("Use --print."))?;
    let failed = |why: &dyn std::fmt::Display| {
        Error::new(Code::InvalidConfig, format!("{} was not changed: {why}", path.display()))
            .hint("Repair it, or add what --print shows by hand.")
    };
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|error| failed(&error))?,
    };
    let (old, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    let new = if is_garbled {
        Err(failed(&"its text is not UTF-8."))
    } else {
        add_to(&old).map_err(|error| failed(&error.message))
    }?;
    if new != old {
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| files::replace(&path, &new))
            .map_err(|error| failed(&error))?;
    }
    output.either(
        &json!({"file": path, "changed": new != old}),
        &format!("Gamewarden is in {}. Restart {client}.", path.display()),
    )
}

/// npx runs us from a cache that npm clears, so that copy moves to where the installer and the plugin put theirs.
fn keep(program: &Path, home: &Home) -> io::Result<PathBuf> {
    home.create().map_err(io::Error::other)?;
    let folder = home.file("bin");
    fs::create_dir_all(&folder)?;
    let (draft, lasting) = (folder.join("gamewarden.new"), folder.join(program.file_name().unwrap_or_default()));
    fs::copy(program, &draft)?;
    // Windows lets a program that runs be renamed, but not overwritten.
    if cfg!(windows) && lasting.exists() {
        let old = lasting.with_extension(format!("{}.old", std::process::id()));
        fs::rename(&lasting, &old)?;
        _ = fs::remove_file(old);
    }
    fs::rename(draft, &lasting).map(|()| lasting)
}

fn file_of(client: &str) -> Option<PathBuf> {
    Some(match client {
        "claude-desktop" => places::claude_desktop()?.join("claude_desktop_config.json"),
        "claude-code" => places::variable("CLAUDE_CONFIG_DIR").or_else(std::env::home_dir)?.join(".claude.json"),
        "vscode" => places::settings()?.join("Code/User/mcp.json"),
        "cursor" => places::in_user_folder(".cursor/mcp.json")?,
        _ => places::variable("CODEX_HOME").or_else(|| places::in_user_folder(".codex"))?.join("config.toml"),
    })
}

impl Entry {
    /// New arguments, unless the old ones are all ours and enough. Those for npx, cmd or cargo went with the old command.
    fn arguments(&self, old: &[String]) -> Option<Vec<String>> {
        let own = (0..old.len()).find_map(|from| {
            let words = [NAME].into_iter().chain(old[from..].iter().map(String::as_str));
            let parsed = grammar::command().try_get_matches_from(words).ok()?;
            (parsed.subcommand_name() == Some("serve")).then(|| (from, grammar::choices(&parsed)))
        });
        let kept = match own {
            Some((from, _)) if self.choices.is_empty() => return (from > 0).then(|| old[from..].into()),
            own => own.map(|(_, choices)| choices).unwrap_or_default(),
        };
        let is_source = |name: &str| matches!(name, "demo" | "world");
        let is_replaced =
            |old: &str| self.choices.iter().any(|(new, _)| new == old || is_source(new) && is_source(old));
        let choices = kept.iter().filter(|(name, _)| !is_replaced(name)).chain(&self.choices);
        let words = self.launch.iter().copied().chain(ARGUMENTS).chain(choices.map(|(_, word)| word.as_str()));
        Some(words.map(Into::into).collect())
    }

    /// No message quotes the file, which may hold other servers' keys.
    fn add_to_json(&self, text: &str, servers: &str) -> Result<String> {
        let dialect = ParseOptions {
            allow_missing_commas: false,
            allow_loose_object_property_names: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &dialect)
            .map_err(|error| Error::invalid(format!("line {} is not valid JSON.", error.line_display())))?;
        let put = |object: &CstObject, key: &str, text: &str| match object.get(key) {
            Some(old) => old.set_value(text.into()),
            None => _ = object.append(key, text.into()),
        };
        let add = || {
            let entry = root.object_value_or_create()?.object_value_or_create(servers)?.object_value_or_create(NAME)?;
            entry.get("url").is_none().then_some(())?;
            if servers == "servers" {
                put(&entry, "type", "stdio");
            }
            put(&entry, "command", &self.program);
            let old = entry.array_value("args").map(|it| it.elements()).unwrap_or_default();
            let old = Vec::from_iter(old.iter().filter_map(|it| it.as_string_lit()?.decoded_value().ok()));
            if let Some(new) = self.arguments(&old) {
                let new = CstInputValue::Array(new.into_iter().map(Into::into).collect());
                match entry.get("args") {
                    Some(old) => old.set_value(new),
                    None => _ = entry.append("args", new),
                }
            }
            self.home.iter().try_for_each(|home| entry.object_value_or_create("env").map(|it| put(&it, HOME, home)))
        };
        add().map(|()| root.to_string()).ok_or_else(of_another_form)
    }

    fn add_to_toml(&self, text: &str) -> Result<String> {
        let mut document: toml_edit::DocumentMut = text.parse().map_err(|_| Error::invalid("it is not valid TOML."))?;
        let servers = section(&mut document, "mcp_servers")?;
        let entry = servers.entry(NAME).or_insert_with(toml_edit::table).as_table_like_mut();
        let entry = entry.filter(|it| !it.contains_key("url")).ok_or_else(of_another_form)?;
        set(entry, "command", &self.program);
        let old = entry.get("args").and_then(|it| it.as_array()).into_iter().flatten();
        if let Some(new) = self.arguments(&Vec::from_iter(old.filter_map(|it| Some(it.as_str()?.to_owned())))) {
            entry.insert("args", toml_edit::value(toml_edit::Array::from_iter(new)));
        }
        if let Some(home) = &self.home {
            let variables = entry.entry("env").or_insert(toml_edit::value(toml_edit::InlineTable::new()));
            set(variables.as_table_like_mut().ok_or_else(of_another_form)?, HOME, home);
        }
        document["mcp_servers"]
            .as_table_mut()
            .into_iter()
            .for_each(|it| it.set_implicit(it.decor().prefix().is_none()));
        Ok(document.to_string())
    }
}

fn of_another_form() -> Error {
    Error::invalid("it has Gamewarden over HTTP already, or its list of servers has an unknown form.")
}
