//! A person at a pseudo-terminal.

use std::{fs::File, process::Command};

use rustix::pty;

use crate::rig::{Running, User, lines_of};

/// A command on a terminal, and its keyboard.
pub fn in_terminal(user: &User, arguments: &[&str]) -> (Running, File) {
    spawn_in_terminal(user.command(arguments))
}

pub fn spawn_in_terminal(mut command: Command) -> (Running, File) {
    let keyboard = File::options().read(true).write(true).open("/dev/ptmx").unwrap();
    pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard)).unwrap();
    let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
    let screen = || File::options().read(true).write(true).open(name.to_str().unwrap()).unwrap();
    let child = command.stdin(screen()).stdout(screen()).stderr(screen()).spawn().unwrap();
    (Running { child, lines: lines_of(keyboard.try_clone().unwrap()) }, keyboard)
}

pub fn until_line(terminal: &Running, text: &str) {
    while !terminal.line().contains(text) {}
}
