//! Keeps a session connected: logs in, follows the server, and starts over after any drop.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_op::{Code, Error};
use jiff::Timestamp;
use tokio::sync::mpsc::UnboundedReceiver;

use super::{
    follower::Follower,
    indexer, local, pen,
    state::{Command, Shared},
};
use crate::{Source, net, world::World};

/// Whatever the configured delay, the world is back within five seconds of the server.
const RETRY_DELAYS: std::ops::RangeInclusive<Duration> = Duration::from_millis(100)..=Duration::from_secs(2);

/// Each try makes the server write out its whole world.
const AFTER_BAD_WORLD: Duration = Duration::from_secs(4);

pub async fn run(shared: Arc<Shared>, mut commands: UnboundedReceiver<Command>) {
    let Source::Server(login) = &shared.source else { return local::run(&shared, commands).await };
    loop {
        shared.state.write().activity = "Logging in to Foundry";
        let error = match net::log_in(login).await.inspect(|_| shared.update(|state| state.is_accepted = true)) {
            Ok(socket) => match Follower::new(&shared, login, socket).follow(&mut commands).await {
                Ok(()) => return,
                Err(error) => error,
            },
            Err(error) => error,
        };
        // Guessing a refused password again and again helps nobody, so that waits for the next call.
        let retries = error.code != Code::LoginRefused;
        let delay = match error.code {
            Code::Unreachable => login.retry_delay.clamp(*RETRY_DELAYS.start(), *RETRY_DELAYS.end()),
            _ => AFTER_BAD_WORLD,
        };
        record_failure(&shared, error);
        tokio::select! {
            () = tokio::time::sleep(delay), if retries => {}
            command = commands.recv() => match command {
                None => return,
                Some(Command::Write(.., reply)) => _ = reply.send(Err(pen::not_sent())),
                Some(_) => {}
            },
        }
    }
}

pub fn record_failure(shared: &Shared, error: Error) {
    shared.update(|state| {
        if state.failure.as_ref().is_none_or(|(last, _)| *last != error) {
            tracing::warn!("{}: {}", shared.source.address(), error.message);
        }
        // A user who is no longer let in may no longer read what we kept.
        if error.code == Code::LoginRefused {
            state.world = None;
        }
        state.stale_since.get_or_insert_with(Timestamp::now);
        state.failure = Some((error, Instant::now()));
        state.failures += 1;
    });
}

/// Makes `world` the one that calls see, and returns the work that is still to do on it.
pub fn publish(shared: &Arc<Shared>, world: World) -> impl FnOnce() + Send + use<> {
    let (mut load, mut replaced) = (0, None);
    shared.update(|state| {
        // A reload on a live connection misses nothing.
        if state.world.is_none() || state.failure.is_some() {
            state.feed.begin_anew();
        }
        replaced = state.world.replace(world);
        (state.stale_since, state.failure, state.loaded_at) = (None, None, Some(Timestamp::now()));
        state.activity = "Indexing the world's text";
        state.loads += 1;
        load = state.loads;
    });
    let shared = Arc::downgrade(shared);
    move || {
        drop(replaced);
        indexer::finish(&shared, load);
    }
}
