//! Shell completions and the man page, from the same grammar as the commands.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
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

pub fn man() -> Result<()> {
    let mut page = Vec::new();
    clap_mangen::Man::new(grammar::command()).render(&mut page).map_err(|error| Error::failed(error.to_string()))?;
    print(&String::from_utf8_lossy(&page))
}
