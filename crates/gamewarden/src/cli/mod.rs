//! The command line. Games' commands derive from their operations; `grammar` joins them with the rest.

mod activity;
mod approvals;
mod arguments;
mod commands;
mod dashboard;
mod doctor;
mod grammar;
mod json_arguments;
mod manuals;
mod options;
mod output;
mod policy;
mod providers;
mod serve;
mod setup;
mod supervise;

use std::process::ExitCode;

use gamewarden_op::{Code, Error};

pub fn run() -> ExitCode {
    let matches = grammar::command().get_matches();
    let output = output::Output { json: matches.get_flag("json") };
    let is_hub = matches.subcommand_matches("hub").is_some_and(|hub| hub.subcommand_name() == Some("run"));
    // A client only passes messages along, which is quickest on one thread.
    let mut builder = if is_hub {
        tokio::runtime::Builder::new_multi_thread()
    } else {
        tokio::runtime::Builder::new_current_thread()
    };
    let outcome =
        builder.enable_all().build().map_err(|error| Error::failed(format!("Cannot start: {error}."))).and_then(
            |runtime| {
                let outcome = runtime.block_on(commands::dispatch(&matches, output));
                // A blocked read of stdin, or an index being built, must not hold up the exit.
                runtime.shutdown_background();
                outcome
            },
        );
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output.error(&error);
            ExitCode::from(exit_code(error.code))
        }
    }
}

fn exit_code(code: Code) -> u8 {
    match code {
        Code::Failed
        | Code::NotFound
        | Code::Ambiguous
        | Code::Conflict
        | Code::Timeout
        | Code::Cancelled
        | Code::OutcomeUnknown => 1,
        Code::InvalidArguments | Code::UnknownTool | Code::InvalidConfig => 2,
        Code::Denied => 3,
        Code::AwaitingApproval => 4,
        Code::NotConfigured | Code::Unreachable | Code::LoginRefused => 5,
    }
}
