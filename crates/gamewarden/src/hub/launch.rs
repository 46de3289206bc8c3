//! Finds the hub, and starts or replaces it when needed.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use gamewarden_link::{
    Address, Client, Home, HubLock, Listener, StartLock,
    protocol::{self, Stop},
};
use gamewarden_op::{Error, Result};

use super::server::BETWEEN_ROUNDS;
use crate::VERSION;

/// For anything that the hub does without asking a game.
pub const PATIENCE: Duration = Duration::from_secs(15);
const LARGEST_LOG: u64 = 1 << 20;

pub struct Locator {
    home: Home,
    pipe: Option<String>,
    /// Noted at the start: after an upgrade, the system no longer says where this process came from.
    program: PathBuf,
    built: u64,
}

impl Locator {
    pub fn new(home: Home, pipe: Option<String>) -> Self {
        let program = std::env::current_exe().unwrap_or_else(|_| "gamewarden".into());
        Self { home, pipe, built: super::built(&program), program }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The running hub, if there is one.
    async fn find(&self) -> Option<Client> {
        let socket = match &self.pipe {
            Some(name) => Listener::resolve(&self.home, name),
            None => Address::find(&self.home)?.socket,
        };
        gamewarden_link::connect(&socket).await.ok().map(Client::new)
    }

    pub async fn find_or_start(&self) -> Result<Client> {
        if !self.hub_is_older()
            && let Some(client) = self.find().await
        {
            return Ok(client);
        }
        let _starting = StartLock::acquire(&self.home).await?;
        match (self.await_running().await?, Address::find(&self.home)) {
            (Some(client), _) if !self.hub_is_older() || !self.stop(&client, true).await? => return Ok(client),
            (None, Some(other)) if self.pipe.is_some() => {
                return Err(Error::failed(format!("This user's hub is already running, on {}.", other.socket))
                    .hint("Leave out --pipe, or run `gamewarden hub stop` first."));
            }
            _ => {}
        }
        let address = self.start().await?;
        let stream = gamewarden_link::connect(&address.socket).await.map_err(|error| self.did_not_start(&error))?;
        Ok(Client::new(stream))
    }

    /// A hub that holds the lock and cannot be found is about to end, or to write its address again.
    pub async fn await_running(&self) -> Result<Option<Client>> {
        let deadline = Instant::now() + BETWEEN_ROUNDS + Duration::from_secs(2);
        loop {
            let found = self.find().await;
            if found.is_some() || self.pipe.is_some() || !HubLock::is_held(&self.home) {
                return Ok(found);
            }
            if Instant::now() > deadline {
                return Err(self.is_stuck());
            }
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }

    /// Returns once the hub has gone, or false if it stays because it has clients.
    pub async fn stop(&self, hub: &Client, if_idle: bool) -> Result<bool> {
        let stopping = Address::find(&self.home).map(|address| address.pid);
        let reply = tokio::time::timeout(PATIENCE, hub.request::<bool>(protocol::STOP, &Stop { if_idle }, None)).await;
        if matches!(reply.map_err(|_| self.is_stuck())?, Ok(Ok(false))) {
            return Ok(false);
        }
        // A client of the old hub may start a new one at once.
        let is_replaced = || Address::find(&self.home).is_some_and(|address| Some(address.pid) != stopping);
        let deadline = Instant::now() + PATIENCE;
        while hub.is_open() || (HubLock::is_held(&self.home) && !is_replaced()) {
            if Instant::now() > deadline {
                return Err(self.is_stuck());
            }
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        Ok(true)
    }

    pub fn is_stuck(&self) -> Error {
        let process =
            Address::find(&self.home).map_or("its process".into(), |address| format!("process {}", address.pid));
        Error::failed("The hub does not answer.").hint(format!("End {process}; the next call starts a new one."))
    }

    fn hub_is_older(&self) -> bool {
        let numbers =
            |version: &str| version.split(['.', '-']).map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
        Address::find(&self.home).is_some_and(|hub| (numbers(&hub.version), hub.built) < (numbers(VERSION), self.built))
    }

    async fn start(&self) -> Result<Address> {
        let mut child = self.spawn().map_err(|error| self.did_not_start(&error))?;
        let (reporter, report) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let line = child.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
            _ = reporter.send(line.and_then(|line| serde_json::from_str::<Result<Address>>(&line).ok()));
            // Otherwise a hub that ends before this process would linger as a zombie.
            _ = child.wait();
        });
        let report = tokio::time::timeout(PATIENCE, report).await.ok().and_then(|report| report.ok().flatten());
        report.unwrap_or_else(|| Err(self.did_not_start(&"it ended or hung while starting")))
    }

    fn spawn(&self) -> io::Result<Child> {
        let log = self.home.file("hub.log");
        if log.metadata().is_ok_and(|found| found.len() > LARGEST_LOG) {
            std::fs::rename(&log, self.home.file("hub.old.log"))?;
        }
        let mut command = Command::new(&self.program);
        command.args(["hub", "run"]).args(self.pipe.iter().map(|name| format!("--pipe={name}")));
        // The hub outlives this client and serves others, so none of its variables or secrets go along.
        command.env_clear().env("GAMEWARDEN_HOME", self.home.path()).current_dir(self.home.path());
        command.envs(std::env::var_os("SystemRoot").map(|value| ("SystemRoot", value)));
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::options().create(true).append(true).open(log)?);
        spawn_detached(&mut command)
    }

    fn did_not_start(&self, cause: &dyn std::fmt::Display) -> Error {
        Error::failed(format!("The hub did not start: {cause}."))
            .hint(format!("See {}.", self.home.file("hub.log").display()))
    }
}

#[cfg(unix)]
fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

#[cfg(windows)]
fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::process::CommandExt;

    const DETACHED_IN_NEW_GROUP: u32 = 0x0000_0008 | 0x0000_0200;
    const BREAKAWAY_FROM_JOB: u32 = 0x0100_0000;
    keep_standard_streams();
    // Some clients run their servers in a job that forbids leaving it. The hub then ends with that client.
    let free = command.creation_flags(DETACHED_IN_NEW_GROUP | BREAKAWAY_FROM_JOB).spawn();
    free.or_else(|_| command.creation_flags(DETACHED_IN_NEW_GROUP).spawn())
}

/// A child gets every handle that can be inherited. Whoever reads our output would then wait for the hub to end.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no stable way to say this")]
fn keep_standard_streams() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: It takes no pointer to memory, and only fails for a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
