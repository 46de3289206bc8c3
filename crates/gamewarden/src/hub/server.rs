//! The hub's process: its socket and its lifetime.

use std::{
    io::Write,
    time::{Duration, Instant},
};

use gamewarden_link::{Address, Home, HubLock, Listener, Loopback};
use gamewarden_op::{Error, Result};

use super::{state::Hub, visitor::Visitor};
use crate::VERSION;

pub const BETWEEN_ROUNDS: Duration = Duration::from_secs(5);
/// Time for the reply to `stop` to be written.
const FAREWELL: Duration = Duration::from_millis(20);

/// Runs until stopped or left alone for `idle`. The first line on stdout tells the starter how starting went.
pub async fn run(home: Home, pipe: Option<&str>, idle: Duration, patience: Option<Duration>) -> Result<()> {
    // Leave the starter's terminal and process group, whose signals are not meant for the hub.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let opened = open(&home, pipe).await;
    let report = opened.as_ref().map(|(.., address)| address);
    _ = writeln!(std::io::stdout(), "{}", serde_json::to_string(&report).unwrap_or_default());
    let (lock, listener, loopback, address) = opened?;
    tracing::info!("hub {VERSION} started as process {}", address.pid);

    let hub = Hub::new(&home, address, patience);
    hub.console.resume(&hub).await;
    let mut rounds = tokio::time::interval((idle / 4).clamp(Duration::from_millis(100), BETWEEN_ROUNDS));
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(tokio::spawn(Visitor::receive(hub.clone(), stream))),
                Err(error) => refuse(error).await,
            },
            accepted = loopback.accept() => match accepted {
                Ok(proving) => {
                    let hub = hub.clone();
                    tokio::spawn(async move { Visitor::receive(hub, proving.await?).await; Some(()) });
                }
                Err(error) => refuse(error).await,
            },
            _ = rounds.tick() => {
                let is_watched = hub.engine.is_watched();
                hub.console.hold_games(&hub, is_watched);
                hub.engine.wake_jobs();
                hub.sweep(idle);
                let engine = hub.engine.clone();
                tokio::spawn(async move { engine.checkpoint().await });
                lock.keep_published(&hub.address);
                let is_needed = is_watched || hub.is_needed() || hub.engine.providers.connected() > 0 || !hub.xiv.health().is_empty();
                let mut attendance = hub.attendance.lock();
                if is_needed {
                    attendance.last_needed = Instant::now();
                }
                if attendance.clients == 0 && (attendance.last_needed.elapsed() > idle || !lock.is_in_place()) {
                    break;
                }
            }
            () = hub.stop.notified() => break,
        }
    }
    lock.withdraw();
    drop((listener, loopback));
    hub.http.stop();
    hub.engine.close().await;
    tokio::time::sleep(FAREWELL).await;
    tracing::info!("hub stopped");
    // The lock goes with the process, so whoever waits on it sees the hub gone, and not merely going.
    std::mem::forget(lock);
    Ok(())
}

async fn refuse(error: std::io::Error) {
    tracing::warn!("refused a connection: {error}");
    tokio::time::sleep(Duration::from_millis(100)).await;
}

async fn open(home: &Home, pipe: Option<&str>) -> Result<(HubLock, Listener, Loopback, Address)> {
    let lock = HubLock::acquire(home).await?;
    let listener = Listener::bind(home, pipe).map_err(|error| {
        Error::failed(format!("The hub cannot open its socket: {error}."))
            .hint("Choose another name or place with --pipe.")
    })?;
    let loopback = Loopback::bind().await.map_err(|error| {
        Error::failed(format!("The hub cannot listen on 127.0.0.1: {error}."))
            .hint("Check that the loopback interface is up.")
    })?;
    let built = std::env::current_exe().map_or(0, |program| super::built(&program));
    let address = Address {
        pid: std::process::id(),
        socket: listener.name().into(),
        version: VERSION.into(),
        built,
        loopback: Some(loopback.door.clone()),
    };
    lock.publish(&address)?;
    Ok((lock, listener, loopback, address))
}
