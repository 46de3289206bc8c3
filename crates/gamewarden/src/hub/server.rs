//! The hub's process: its socket, its lifetime, and what its clients share.

use std::{
    io::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_foundry::Sessions;
use gamewarden_link::{Address, Home, HubLock, Listener};
use gamewarden_op::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Status, visitor::Visitor};
use crate::VERSION;

/// Time for the reply to `stop` to be written.
const FAREWELL: Duration = Duration::from_millis(20);

pub struct Hub {
    pub foundry: Sessions,
    pub stop: Notify,
    pub attendance: Mutex<Attendance>,
    address: Address,
    started: Instant,
}

pub struct Attendance {
    pub clients: usize,
    pub last_left: Instant,
}

impl Hub {
    pub fn status(&self) -> Status {
        Status {
            running: true,
            pid: self.address.pid,
            version: self.address.version.clone(),
            socket: self.address.socket.clone(),
            uptime_seconds: self.started.elapsed().as_secs(),
            clients: self.attendance.lock().clients,
            foundry: self.foundry.connections(),
        }
    }
}

/// Runs until stopped or left alone for `idle`. The first line on stdout tells the starter how starting went.
pub async fn run(home: Home, pipe: Option<&str>, idle: Duration) -> Result<()> {
    // Leave the starter's terminal and process group, whose signals are not meant for the hub.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let opened = open(&home, pipe).await;
    let report = opened.as_ref().map(|(.., address)| address);
    _ = writeln!(std::io::stdout(), "{}", serde_json::to_string(&report).unwrap_or_default());
    let (lock, listener, address) = opened?;
    tracing::info!("hub {VERSION} started as process {}", address.pid);

    let started = Instant::now();
    let attendance = Mutex::new(Attendance { clients: 0, last_left: started });
    let hub = Arc::new(Hub { foundry: Sessions::default(), stop: Notify::new(), attendance, address, started });
    let mut rounds = tokio::time::interval((idle / 4).clamp(Duration::from_millis(100), Duration::from_secs(5)));
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(stream) => {
                    let visitor = Visitor::new(hub.clone());
                    tokio::spawn(async move { gamewarden_link::serve(stream, &visitor).await });
                }
                Err(error) => {
                    tracing::warn!("refused a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
            _ = rounds.tick() => {
                hub.foundry.sweep(idle);
                let can_be_found = || Address::find(&home).is_some_and(|found| found.pid == hub.address.pid);
                let attendance = hub.attendance.lock();
                if attendance.clients == 0 && (attendance.last_left.elapsed() > idle || !can_be_found()) {
                    break;
                }
            }
            () = hub.stop.notified() => break,
        }
    }
    if Address::find(&home).is_some_and(|found| found.pid == hub.address.pid) {
        lock.withdraw();
    }
    drop(listener);
    tokio::time::sleep(FAREWELL).await;
    tracing::info!("hub stopped");
    // The lock goes with the process, so whoever waits on it sees the hub gone, and not merely going.
    std::mem::forget(lock);
    Ok(())
}

async fn open(home: &Home, pipe: Option<&str>) -> Result<(HubLock, Listener, Address)> {
    let lock = HubLock::acquire(home).await?;
    let listener = Listener::bind(home, pipe).map_err(|error| {
        Error::failed(format!("The hub cannot open its socket: {error}."))
            .hint("Choose another name or place with --pipe.")
    })?;
    let built = std::env::current_exe().map_or(0, |program| super::built(&program));
    let address = Address { pid: std::process::id(), socket: listener.name().into(), version: VERSION.into(), built };
    lock.publish(&address)?;
    Ok((lock, listener, address))
}
