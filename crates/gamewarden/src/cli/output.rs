//! Answers go to stdout; errors and progress go to stderr.

use std::{
    io::{self, IsTerminal, Write},
    sync::Arc,
};

use gamewarden_op::{Answer, Error, Json, ProgressSink, Result, render, text};
use serde::Serialize;

const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn answer(self, answer: &Answer, has_own_text: bool) -> Result<()> {
        match answer.text.as_str() {
            text if has_own_text && !self.json => print(text),
            _ => self.json_text(answer.json.get()),
        }
    }

    pub fn value(self, value: &impl Serialize) -> Result<()> {
        self.json_text(&serde_json::to_string(value).map_err(|error| Error::failed(error.to_string()))?)
    }

    /// The value for a script, and the sentence for a person.
    pub fn either(self, value: &impl Serialize, sentence: &str) -> Result<()> {
        if self.json { self.value(value) } else { print(sentence) }
    }

    fn json_text(self, json: &str) -> Result<()> {
        if self.json {
            return print(json);
        }
        let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        print(&render::aligned(&Json::parse(json).map_err(|error| Error::failed(error.to_string()))?, width))
    }

    pub fn error(self, error: &Error) {
        let text = if self.json { serde_json::json!({"error": error}).to_string() } else { format!("error: {error}") };
        _ = writeln!(io::stderr(), "{}", printable(&text));
    }

    /// On a terminal, one line that is written over. Elsewhere a line each time, unless a script reads the errors.
    pub fn progress(self) -> Option<ProgressSink> {
        match (io::stderr().is_terminal(), self.json) {
            (true, _) => Some(Arc::new(|progress| _ = write!(io::stderr(), "{CLEAR_LINE}{}", progress.message))),
            (false, false) => Some(Arc::new(|progress| _ = writeln!(io::stderr(), "{}", progress.message))),
            (false, true) => None,
        }
    }

    pub fn end_progress(self) {
        if io::stderr().is_terminal() {
            _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}

pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(text)) {
        // `| head` closes the pipe, and that is a normal end.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        outcome => outcome.map_err(|error| Error::failed(format!("Cannot print: {error}."))),
    }
}

/// A game's text must not be able to drive the terminal. The escape is also valid inside a JSON string.
fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match text::is_layout(letter) && letter != '\n' {
            true => out += &format!("\\u{:04x}", u32::from(letter)),
            false => out.push(letter),
        }
    }
    out
}
