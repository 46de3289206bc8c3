//! Shell completions and the man page, from the same grammar as the commands.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use clap_mangen::{
    Man,
    roff::{Roff, bold, roman},
};
use gamewarden_op::{Error, Result};

use super::{grammar, output::print};

pub fn commands() -> [Command; 2] {
    let shell = Arg::new("shell").required(true).value_parser(value_parser!(Shell));
    [
        Command::new("completions").about("Print completions for a shell").arg(shell),
        Command::new("man").about("Print the man page"),
    ]
}

pub fn completions(flags: &ArgMatches) -> Result<()> {
    let (shell, mut script) = (*flags.get_one::<Shell>("shell").expect("it is required"), Vec::new());
    clap_complete::generate(shell, &mut grammar::command(), "gamewarden", &mut script);
    print(&String::from_utf8_lossy(&script))
}

/// One page, since no installer could put a page for each command where `man` looks.
pub fn man() -> Result<()> {
    let (mut root, mut page) = (grammar::command(), Vec::new());
    root.build();
    let man = Man::new(root.clone());
    [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
        .iter()
        .try_for_each(|render| render(&man, &mut page))
        .and_then(|()| man.render_extra_section(&mut page))
        .map_err(|error| Error::failed(error.to_string()))?;
    let mut commands = Roff::new();
    list_below(&root, commands.control("SH", ["COMMANDS"]));
    print(&(String::from_utf8_lossy(&page) + commands.to_roff().as_str()))
}

fn list_below(parent: &Command, page: &mut Roff) {
    for command in parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help") {
        if !command.is_subcommand_required_set() {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            page.control("TP", []).text([bold(command.get_bin_name().unwrap_or_default())]).text([roman(about)]);
        }
        list_below(command, page);
    }
}
