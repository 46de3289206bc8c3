//! What a modifier does to the dice that have been rolled.

use std::ops::RangeInclusive;

use gamewarden_op::{Error, Json, Result};
use serde::Serialize;

use super::refusal;

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    Reroll { again: bool },
    Explode { again: bool },
    Keep { highest: bool },
    Drop { highest: bool },
    Least,
    Most,
    Successes,
    Failures,
    Parity(u8),
    Deduct,
    Subtract,
    Margin,
    Call,
}

impl Rule {
    /// A word comes before any that it starts with.
    pub const WORDS: [(&str, Self); 20] = [
        ("rr", Self::Reroll { again: true }),
        ("r", Self::Reroll { again: false }),
        ("xo", Self::Explode { again: false }),
        ("x", Self::Explode { again: true }),
        ("kh", Self::Keep { highest: true }),
        ("kl", Self::Keep { highest: false }),
        ("k", Self::Keep { highest: true }),
        ("dh", Self::Drop { highest: true }),
        ("dl", Self::Drop { highest: false }),
        ("df", Self::Deduct),
        ("d", Self::Drop { highest: false }),
        ("min", Self::Least),
        ("max", Self::Most),
        ("ms", Self::Margin),
        ("cs", Self::Successes),
        ("cf", Self::Failures),
        ("c", Self::Call),
        ("sf", Self::Subtract),
        ("even", Self::Parity(0)),
        ("odd", Self::Parity(1)),
    ];
}

#[derive(Clone, Copy)]
pub enum Comparison {
    AtMost,
    AtLeast,
    Below,
    Above,
    Equal,
}

impl Comparison {
    pub const SIGNS: [(&str, Self); 5] =
        [("<=", Self::AtMost), (">=", Self::AtLeast), ("<", Self::Below), (">", Self::Above), ("=", Self::Equal)];
}

pub struct Modifier {
    pub position: usize,
    pub text: String,
    pub rule: Rule,
    /// How many dice it may reroll or add.
    pub most: Option<f64>,
    pub comparison: Option<Comparison>,
    pub number: Option<f64>,
}

/// One die, or one member of a pool, with Foundry's flags.
#[derive(Default, Serialize)]
pub struct Outcome {
    #[serde(serialize_with = "plain")]
    pub result: f64,
    pub active: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    discarded: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rerolled: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    exploded: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<Json<'static>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    success: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<bool>,
}

fn plain<S: serde::Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    Json::Number(*number).serialize(serializer)
}

impl Outcome {
    pub fn new(result: f64) -> Self {
        Self { result, active: true, ..Self::default() }
    }

    /// What it adds to the total, if it counts at all.
    pub fn value(&self) -> Option<f64> {
        self.active.then(|| self.count.as_ref().and_then(Json::as_number).unwrap_or(self.result))
    }

    fn count_as(&mut self, count: impl Into<f64>) {
        self.count = Some(Json::Number(count.into()));
    }
}

impl Modifier {
    pub fn refusal(&self, why: &str) -> Error {
        refusal(self.position, format_args!("{} {why}", gamewarden_op::text::clip(&self.text, 40)))
    }

    pub fn checked(self) -> Result<Self> {
        use Rule::*;
        let why = match self.rule {
            // Foundry's manual and its code disagree on what a bare cs or cf counts.
            Least | Most | Successes | Failures | Margin | Call if self.number.is_none() => "needs a number",
            Parity(_) if self.number.is_some() => "takes no number",
            Call if self.number > Some(1.0) => "calls a side that is not 0 or 1",
            Keep { .. } | Drop { .. } if self.number == Some(0.0) => "needs a number above 0",
            Keep { .. } | Drop { .. } | Least | Most | Call if self.comparison.is_some() => "takes no comparison",
            Reroll { .. } | Explode { .. } => return Ok(self),
            _ if self.most.is_some() => "takes one number",
            _ => return Ok(self),
        };
        Err(self.refusal(why).hint("Modifiers look like kh3, r<3, x>=5, min2 or cs>=5."))
    }

    fn matches(&self, result: f64, default: f64) -> bool {
        let target = self.number.unwrap_or(default);
        match self.comparison.unwrap_or(Comparison::Equal) {
            Comparison::AtMost => result <= target,
            Comparison::AtLeast => result >= target,
            Comparison::Below => result < target,
            Comparison::Above => result > target,
            Comparison::Equal => result == target,
        }
    }

    /// A margin is taken from the sum, and leaves the dice as they are.
    pub fn margin(&self, sum: f64) -> Option<f64> {
        let target = self.number.filter(|_| self.rule == Rule::Margin)?;
        Some(if matches!(self.comparison, Some(Comparison::AtMost | Comparison::Below)) {
            target - sum
        } else {
            sum - target
        })
    }

    pub fn apply(
        &self,
        outcomes: &mut Vec<Outcome>,
        faces: &RangeInclusive<i32>,
        throw: &mut dyn FnMut() -> Result<Outcome>,
    ) -> Result<()> {
        match self.rule {
            Rule::Reroll { again } => self.add_dice(outcomes, faces, again, 1.0, throw),
            Rule::Explode { again } => self.add_dice(outcomes, faces, again, (*faces.end()).into(), throw),
            Rule::Keep { highest } => self.discard(outcomes, !highest, |all, kept| all.saturating_sub(kept)),
            Rule::Drop { highest } => self.discard(outcomes, highest, |_, dropped| dropped),
            _ => {
                outcomes.iter_mut().filter(|it| it.active).for_each(|outcome| self.mark(outcome));
                Ok(())
            }
        }
    }

    fn add_dice(
        &self,
        outcomes: &mut Vec<Outcome>,
        faces: &RangeInclusive<i32>,
        again: bool,
        default: f64,
        throw: &mut dyn FnMut() -> Result<Outcome>,
    ) -> Result<()> {
        if again && self.most.is_none() && faces.clone().all(|face| self.matches(face.into(), default)) {
            return Err(self
                .refusal("matches every face, so the roll would never end")
                .hint("Narrow it, or use r or xo."));
        }
        let (before, mut at) = (outcomes.len(), 0);
        while at < if again { outcomes.len() } else { before }
            && self.most.is_none_or(|most| ((outcomes.len() - before) as f64) < most)
        {
            let outcome = &mut outcomes[at];
            if outcome.active && self.matches(outcome.result, default) {
                match self.rule {
                    Rule::Explode { .. } => outcome.exploded = true,
                    _ => (outcome.rerolled, outcome.active) = (true, false),
                }
                outcomes.push(throw()?);
            }
            at += 1;
        }
        Ok(())
    }

    fn discard(&self, outcomes: &mut [Outcome], highest: bool, how_many: fn(usize, usize) -> usize) -> Result<()> {
        let mut active: Vec<_> = outcomes.iter_mut().filter(|it| it.active).collect();
        let count = how_many(active.len(), self.number.unwrap_or(1.0) as usize);
        if count > 0 && count >= active.len() {
            return Err(self.refusal("would drop every die").hint("To add another die, put + before it."));
        }
        active.sort_by(|a, b| if highest { b.result.total_cmp(&a.result) } else { a.result.total_cmp(&b.result) });
        active.into_iter().take(count).for_each(|outcome| (outcome.discarded, outcome.active) = (true, false));
        Ok(())
    }

    fn mark(&self, outcome: &mut Outcome) {
        let (result, number) = (outcome.result, self.number.unwrap_or_default());
        let is_match = if let Rule::Parity(rest) = self.rule {
            result % 2.0 == f64::from(rest)
        } else {
            self.matches(result, 1.0)
        };
        match self.rule {
            Rule::Least if result < number => outcome.count_as(number),
            Rule::Most if result > number => outcome.count_as(number),
            Rule::Successes | Rule::Parity(_) | Rule::Call => {
                (outcome.success, outcome.failure) = (Some(is_match), outcome.failure.filter(|_| !is_match));
                outcome.count_as(is_match);
            }
            Rule::Failures => {
                (outcome.failure, outcome.success) = (Some(is_match), outcome.success.filter(|_| !is_match));
                outcome.count_as(is_match);
            }
            Rule::Deduct | Rule::Subtract => {
                let is_bare = self.rule == Rule::Deduct && self.number.is_none();
                if outcome.failure == Some(true) || if is_bare { outcome.success == Some(false) } else { is_match } {
                    (outcome.failure, outcome.success) = (Some(true), None);
                    outcome.count_as(if self.rule == Rule::Deduct { -1.0 } else { -result });
                }
            }
            _ => {}
        }
    }
}
