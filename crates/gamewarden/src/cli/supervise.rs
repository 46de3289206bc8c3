//! `gamewarden xiv supervise self-package`: `plugin_package` on our own plugin, waited for to its end.

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use gamewarden_op::{Code, Request, Result, Service};
use serde_json::json;

use super::{grammar::group, options::Options, output::Output};

pub const WORDS: &str = "supervise self-package";

pub fn command() -> Command {
    let seconds = Arg::new("seconds").long("timeout-seconds").value_parser(value_parser!(u32)).default_value("90");
    let own =
        Command::new("self-package").about("Update or remove Gamewarden's own plugin, and check the outcome").args([
            Arg::new("action").long("action").required(true).value_parser(["update", "uninstall"]),
            Arg::new("testing").long("use-testing").action(ArgAction::SetTrue).help("Take the testing version"),
            seconds.help("From 30 to 300"),
        ]);
    group("supervise", "self-package").subcommand(own)
}

pub async fn run(options: &Options<'_>, output: Output, flags: &ArgMatches) -> Result<()> {
    let arguments = json!({
        "plugin-name": gamewarden_xiv::PLUGIN,
        "action": flags.get_one::<String>("action"),
        "use-testing": flags.get_flag("testing"),
        "timeout-seconds": flags.get_one::<u32>("seconds"),
        "supervisor-mode": true,
    });
    let (hub, request) =
        (options.terminal(), Request::new("plugin_package", serde_json::from_value(arguments).unwrap_or_default()));
    loop {
        let outcome = hub.call(request.clone(), output.progress()).await;
        output.end_progress();
        // A repeat waits for the run that is under way.
        if !outcome.as_ref().is_err_and(|error| error.code == Code::Timeout && error.message.contains("still running"))
        {
            return output.answer(&outcome?, false);
        }
    }
}
