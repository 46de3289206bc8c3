//! The commands and global flags.

use clap::{
    Arg, ArgAction, ArgMatches, Command,
    builder::{NonEmptyStringValueParser, PossibleValuesParser},
    value_parser,
};

use super::{activity, approvals, arguments, dashboard, doctor, manuals, policy, providers, serve, setup, supervise};
use crate::{CATALOGUE, VERSION};

const EXAMPLES: &str = "\
Examples:
  gamewarden --demo foundry search dragon
  gamewarden --demo foundry actor Verrax
  gamewarden --demo xiv player context
  gamewarden --demo call search_actors '{\"creatureType\": \"dragon\"}' --json

For your own games, run gamewarden setup.";

pub fn command() -> Command {
    let games = CATALOGUE.toolsets().iter().map(|toolset| match toolset.name {
        gamewarden_engine::providers::TOOLSET => providers::command(toolset).defer(with_operations),
        _ => group(toolset.name, toolset.about).defer(with_operations),
    });
    let call = Command::new("call")
        .about("Call a tool by its MCP name, or read a resource")
        .arg(Arg::new("tool").value_name("TOOL").required(true).help("A name or URI from `gamewarden tools`"))
        .arg(Arg::new("arguments").value_name("JSON").help("Its arguments as an object, or - to read them from stdin"))
        .arg(
            Arg::new("file").long("file").value_name("FILE").conflicts_with("arguments").help("Read them from a file"),
        );
    let idle = Arg::new("idle-seconds").long("idle-seconds").value_parser(value_parser!(u64)).default_value("300");
    let patience = Arg::new("approval-seconds").long("approval-seconds").value_parser(value_parser!(u64).range(..44));
    let hub = group("hub", "The background process that holds the game connections")
        .subcommand(Command::new("status").about("Show whether it runs, and its connections"))
        .subcommand(Command::new("start").about("Start it, unless it runs, and show the same"))
        .subcommand(Command::new("stop").about("Stop it. The next call starts it again"))
        .subcommand(Command::new("run").hide(true).arg(idle).arg(patience));
    group("gamewarden", "Connects AI assistants and people to games")
        .version(VERSION)
        .after_help(EXAMPLES)
        .args(global_flags().map(|flag| flag.global(true).help_heading("Global options")))
        .subcommands([setup::command(), doctor::command()])
        .subcommands(games)
        .subcommands([call, Command::new("tools").about("List the tools and resources"), serve::command()])
        .subcommands([dashboard::command(), approvals::command(), policy::command(), activity::command(), hub])
        .subcommands(manuals::commands())
}

pub fn group(name: &'static str, about: &'static str) -> Command {
    Command::new(name).about(about).subcommand_required(true).arg_required_else_help(true)
}

/// Deferred, so that `serve mcp` and the hub do not pay for schemas at their start.
fn with_operations(game: Command) -> Command {
    let tools =
        CATALOGUE.definitions().filter(|(toolset, it)| toolset.name == game.get_name() && !it.spec.is_resource());
    let definitions: Vec<_> = tools.map(|(_, definition)| definition).collect();
    let game = if game.get_name() == gamewarden_xiv::TOOLSET { game.subcommand(supervise::command()) } else { game };
    game.subcommands(arguments::commands(&definitions, 0))
}

fn global_flags() -> [Arg; 8] {
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    let valued = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let toolsets = PossibleValuesParser::new(CATALOGUE.toolsets().iter().map(|toolset| toolset.name));
    [
        switch("json", "Print JSON, for scripts"),
        switch("demo", "Use the built-in sample world and character"),
        valued("world", "FOLDER", "Read a Foundry world from its folder, with no server").conflicts_with("demo"),
        valued("as-user", "NAME", "Show only what this Foundry user may see (needs a game master's login)"),
        valued("instance", "WHO", "Of several FFXIV clients, the one with this character or process id")
            .value_parser(NonEmptyStringValueParser::new()),
        switch("read-only", "Offer nothing that changes a game"),
        valued("toolsets", "A,B", "Offer these toolsets, configured or not")
            .value_delimiter(',')
            .value_parser(toolsets),
        valued("pipe", "NAME", "The hub's socket"),
    ]
}

/// The global flags that were given and change what is served: each one's name, and the word that gives it from any folder.
pub fn choices(flags: &ArgMatches) -> Vec<(String, String)> {
    let word = |flag: &Arg, name: &str| {
        if !flag.get_action().takes_values() {
            return flags.get_flag(name).then(|| format!("--{name}"));
        }
        let value = Vec::from_iter(flags.get_many::<String>(name)?.map(String::as_str)).join(",");
        let folder = std::path::absolute(&value).ok().filter(|path| name == "world" && path.exists());
        Some(format!("--{name}={}", folder.map_or(value, |path| path.display().to_string())))
    };
    let choice = |flag: Arg| Some((flag.get_id().to_string(), word(&flag, flag.get_id().as_str())?));
    global_flags().into_iter().filter(|flag| flag.get_id() != "json").filter_map(choice).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_operation_clashes_with_another_or_with_a_global_flag() {
        super::command().debug_assert();
    }
}
