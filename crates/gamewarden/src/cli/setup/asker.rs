//! An answer from a flag, or else from the terminal.

use std::{
    collections::HashMap,
    io::{self, IsTerminal, Write},
};

use clap::ArgMatches;
use gamewarden_op::{Error, Result};

pub struct Asker<'a> {
    pub flags: &'a ArgMatches,
    can_ask: bool,
    /// Only then can another try go differently.
    pub has_asked: bool,
    /// By flag, what was answered in a try that failed.
    earlier: HashMap<&'static str, String>,
}

impl<'a> Asker<'a> {
    pub fn new(flags: &'a ArgMatches) -> Self {
        let can_ask = !flags.get_flag("yes") && !flags.get_flag("password-stdin") && io::stdin().is_terminal();
        Self { flags, can_ask, earlier: HashMap::new(), has_asked: false }
    }

    pub fn forget(&mut self, flag: &str) {
        self.earlier.remove(flag);
    }

    pub fn answer(&mut self, flag: &'static str, question: &str, usual: Option<String>) -> Result<Option<String>> {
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
    pub fn password(&mut self, can_keep: bool) -> Result<Option<String>> {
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
