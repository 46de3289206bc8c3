//! What has happened lately, unfiltered. A view decides who is told.
//!
//! Places in it are times and not counts, so that a cursor says nothing of how much its holder was not told.

use std::{
    collections::VecDeque,
    sync::atomic::{AtomicI64, Ordering},
};

use crate::{
    view::acting_in,
    world::{Happening, World},
};

const KEPT: usize = 5_000;

#[derive(Default)]
pub struct Feed {
    /// Each with its time, in microseconds since 1970.
    recent: VecDeque<(i64, Happening)>,
    /// Nothing after this time is missing.
    pub complete_since: i64,
    last_time: AtomicI64,
}

impl Feed {
    /// Later than every time given before, even if the clock is set back.
    pub fn now(&self) -> i64 {
        let clock = jiff::Timestamp::now().as_microsecond();
        self.last_time.fetch_max(clock - 1, Ordering::Relaxed);
        self.last_time.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn begin_anew(&mut self) {
        self.complete_since = self.now();
    }

    pub fn collect(&mut self, world: &mut World) {
        for mut happening in std::mem::take(&mut world.happenings) {
            if let Happening::Turn { combat, acting, .. } = &mut happening {
                *acting = acting_in(world, combat);
            }
            self.recent.push_back((self.now(), happening));
        }
        while self.recent.len() > KEPT {
            self.complete_since = self.recent.pop_front().map_or(0, |(time, _)| time).max(self.complete_since);
        }
    }

    pub fn after(&self, time: i64) -> impl Iterator<Item = &(i64, Happening)> {
        self.recent.range(self.recent.partition_point(|(at, _)| *at <= time)..)
    }
}
