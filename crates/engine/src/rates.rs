//! Calls per minute, counted for each rule over all callers.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use gamewarden_op::{Error, Result};
use tokio::time::Instant;

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Rate {
    pub rule: String,
    pub per_minute: usize,
}

/// When each rule's recent calls ran, oldest first.
#[derive(Default)]
pub struct Rates(HashMap<String, VecDeque<Instant>>);

impl Rates {
    pub fn check(&mut self, rates: &[Rate]) -> Result<()> {
        for Rate { rule, per_minute } in rates {
            let Some(recent) = self.0.get_mut(rule) else { continue };
            while recent.pop_front_if(|ran| ran.elapsed() >= WINDOW).is_some() {}
            if let Some(blocking) = recent.len().checked_sub(*per_minute) {
                let wait = WINDOW.saturating_sub(recent[blocking].elapsed()).as_secs() + 1;
                return Err(Error::denied(format!(
                    "The policy's {rule} allows {per_minute} calls per minute, which are used up."
                ))
                .hint(format!("Try again in {wait} s.")));
            }
        }
        Ok(())
    }

    pub fn spend(&mut self, rates: &[Rate]) {
        rates.iter().for_each(|rate| self.0.entry(rate.rule.clone()).or_default().push_back(Instant::now()));
    }
}
