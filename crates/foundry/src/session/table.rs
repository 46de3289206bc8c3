use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use gamewarden_op::{Code, Context, Error, Result};

use super::{
    Connection, Pen,
    feed::Feed,
    state::{Command, Session, State},
};
use crate::{
    Settings, Source,
    view::{Loans, View},
};

/// A failure this recent is given as the answer; an older one is tried again first.
const FRESH_FAILURE: Duration = Duration::from_millis(500);
const FIRST_REPORT: Duration = Duration::from_millis(300);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Embeds within embeds need a round each.
const MOST_LOAN_ROUNDS: usize = 8;

/// One caller's seat at a world.
#[derive(Clone)]
pub struct Table {
    session: Arc<Session>,
    pub(crate) settings: Settings,
}

impl Table {
    pub(super) fn new(session: Arc<Session>, settings: Settings) -> Self {
        Self { session, settings }
    }

    pub(crate) fn of(cx: &Context) -> Result<&Self> {
        cx.service()
    }

    pub(crate) fn connection(&self) -> Connection {
        self.session.shared.connection()
    }

    pub(crate) fn address(&self) -> &str {
        self.settings.source.address()
    }

    /// Reads from the world if there is one, and waits for none.
    pub(crate) fn peek<T>(&self, read: impl FnOnce(&View<'_>) -> T) -> Option<Result<T>> {
        let (state, loans) = (self.session.shared.state.read(), Loans::default());
        Some(View::new(state.world.as_ref()?, self.settings.as_user.as_deref(), &loans).map(|view| read(&view)))
    }

    /// Whether the login is known to be right. It waits for the first attempt.
    pub async fn is_accepted(&self) -> bool {
        let shared = &self.session.shared;
        let is_accepted = || !matches!(shared.source, Source::Server(_)) || shared.state.read().is_accepted;
        let mut milestones = shared.milestones.subscribe();
        while !is_accepted() && shared.state.read().failure.is_none() {
            _ = milestones.changed().await;
        }
        is_accepted()
    }

    pub(crate) fn is_demo(&self) -> bool {
        self.session.shared.source == Source::Demo
    }

    /// Answers from the caller's view, once there is a world. `read` may run more than once.
    pub(crate) async fn read<T>(cx: &Context, read: impl Fn(&View<'_>) -> Result<T>) -> Result<T> {
        Self::read_when(cx, |view| read(view).map(Some)).await
    }

    /// As [`Table::read`], but `None` waits for more of the text to be indexed.
    pub(crate) async fn read_when<T>(cx: &Context, read: impl Fn(&View<'_>) -> Result<Option<T>>) -> Result<T> {
        Self::look(cx, false, |view, _| read(view)).await
    }

    /// As [`Table::read`], with the feed. While `read` gives `None`, it is tried again with each piece of news.
    pub(crate) async fn listen<T>(
        cx: &Context,
        patience: Duration,
        read: impl Fn(&View<'_>, &Feed, bool) -> Option<T>,
    ) -> Result<T> {
        let shared = &Self::of(cx)?.session.shared;
        let (mut news, mut milestones) = (shared.news.subscribe(), shared.milestones.subscribe());
        let deadline = tokio::time::Instant::now() + patience;
        loop {
            let is_last = deadline <= tokio::time::Instant::now();
            if let Some(heard) = Self::look(cx, false, |view, state| Ok(Some(read(view, &state.feed, is_last)))).await?
            {
                return Ok(heard);
            }
            tokio::select! {
                _ = news.changed() => {}
                _ = milestones.changed() => {}
                () = tokio::time::sleep_until(deadline) => {}
            }
        }
    }

    /// Plans a write, once it is this call's turn.
    pub(crate) async fn draft<T>(cx: &Context, plan: impl Fn(&View<'_>) -> Result<T>) -> Result<(Pen, T)> {
        Self::of(cx)?.settings.source.writable()?;
        let mut pen = Pen::take(&Self::of(cx)?.session).await;
        let planned;
        (pen.load, planned) = Self::look(cx, true, |view, state| Ok(Some((state.loads, plan(view)?)))).await?;
        Ok((pen, planned))
    }

    /// A write needs the live world, and names its targets to the policy. A read takes a stale copy, and is fenced in.
    async fn look<T>(cx: &Context, to_write: bool, read: impl Fn(&View<'_>, &State) -> Result<Option<T>>) -> Result<T> {
        let table = Self::of(cx)?;
        if matches!(table.settings.source, Source::Folder(_)) {
            table.follow_files(cx).await?;
        }
        let mut loans = Loans::default();
        let mut failures_before = None;
        let mut rounds = 0;
        loop {
            let outcome = table.wait(cx, |state| {
                let Some(world) = state.world.as_ref().filter(|_| !to_write || state.stale_since.is_none()) else {
                    let failure = table.failure(state, &mut failures_before);
                    return failure.map(|error| Err(if to_write { error.hint("Nothing was changed.") } else { error }));
                };
                if let Some(since) = state.stale_since {
                    let why =
                        state.failure.as_ref().map_or("It is being downloaded again.", |(error, _)| &error.message);
                    cx.mark_stale(format!("This is the world as it was at {since:.0}. {why}"));
                } else {
                    cx.mark_fresh();
                }
                world.about.losses.iter().take(4).for_each(|loss| cx.mark_incomplete(loss));
                let view = || View::new(world, table.settings.as_user.as_deref(), &loans);
                let unfenced = || view().and_then(|view| read(&view, state));
                let Some(list) = cx.limits.lists.first().filter(|_| !to_write) else { return unfenced().transpose() };
                let outcome = view().and_then(|view| read(&view.within(&cx.limits), state));
                cx.mark_incomplete("The policy hides some actors or scenes from this call.");
                match outcome {
                    Err(error) if error.code == Code::NotFound && unfenced().is_ok() => {
                        Some(Err(list.denial("that is outside them")))
                    }
                    outcome => outcome.transpose(),
                }
            });
            let outcome = outcome.await;
            let (documents, mut packs) = loans.take_wanted();
            if documents.is_empty() && packs.is_empty() {
                loans.omissions().into_iter().for_each(|omission| cx.mark_incomplete(omission));
                return outcome;
            }
            rounds += 1;
            if rounds > MOST_LOAN_ROUNDS {
                cx.mark_incomplete("Some deeply embedded compendium content is missing.");
                return outcome;
            }
            for (key, ids) in documents {
                let Source::Server(login) = &table.settings.source else {
                    packs.push(key);
                    continue;
                };
                match table.session.borrow(&key, &ids, login.timeout).await {
                    Ok(found) => loans.receive(&key, ids, found),
                    // The cache may have the whole pack.
                    Err(error) if error.code == Code::Unreachable && table.connection().problem.is_some() => {
                        loans.is_offline = true;
                        packs.push(key);
                    }
                    Err(error) => loans.fail(key.pack, error),
                }
            }
            table.session.shelve(cx, packs, &mut loans).await;
        }
    }

    /// Reads a world on disk again if its files have changed.
    async fn follow_files(&self, cx: &Context) -> Result<()> {
        let has_changed = {
            let state = self.session.shared.state.read();
            let (watch, looked) = &mut *state.files.lock();
            let has_changed =
                state.world.is_some() && looked.is_none_or(|at| at.elapsed() > BETWEEN_LOOKS) && watch.has_changed();
            *looked = looked
                .map(|at| if at.elapsed() > BETWEEN_LOOKS { Instant::now() } else { at })
                .filter(|_| !has_changed);
            has_changed
        };
        if has_changed { self.reload(cx).await } else { Ok(()) }
    }

    /// So that the packs are downloaded again too.
    pub(crate) fn forget_packs(&self) {
        if self.connection().problem.is_none() {
            self.session.shared.cache.clear();
        }
    }

    /// Downloads the world again, and waits for it.
    pub(crate) async fn reload(&self, cx: &Context) -> Result<()> {
        let (loads, failures) = {
            let state = self.session.shared.state.read();
            (state.loads, state.failures)
        };
        _ = self.session.commands.send(Command::Reload);
        self.wait(cx, |state| match &state.failure {
            Some((error, _)) if state.failures > failures => Some(Err(error.clone())),
            _ => (state.loads > loads).then_some(Ok(())),
        })
        .await
    }

    /// Why there is no world, if an attempt that is recent enough to speak for now has failed.
    fn failure(&self, state: &State, failures_before: &mut Option<u64>) -> Option<Error> {
        let is_first_look = failures_before.is_none();
        let before = *failures_before.get_or_insert(state.failures);
        let (error, at) = state.failure.as_ref()?;
        if state.failures > before || at.elapsed() < FRESH_FAILURE {
            return Some(error.clone());
        }
        if is_first_look {
            _ = self.session.commands.send(Command::Reload);
        }
        None
    }

    /// Tries `attempt` now and after every milestone, reporting progress while that takes long.
    async fn wait<T>(&self, cx: &Context, mut attempt: impl FnMut(&State) -> Option<T>) -> T {
        let shared = &self.session.shared;
        let mut milestones = shared.milestones.subscribe();
        let started = Instant::now();
        let mut next_report = started + FIRST_REPORT;
        loop {
            if let Some(outcome) = attempt(&shared.state.read()) {
                return outcome;
            }
            while tokio::time::timeout_at(next_report.into(), milestones.changed()).await.is_err() {
                cx.progress(format!("{} ({:.1} s)", shared.state.read().activity, started.elapsed().as_secs_f32()));
                next_report = Instant::now() + Duration::from_secs(1);
            }
        }
    }
}
