use std::ops::RangeInclusive;

use gamewarden_op::{Json, Result, text};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    modifier::{Modifier, Outcome, Rule},
    parse::{Expression, Faces, Form, Term},
    refusal,
};

/// With rerolls and explosions.
const MOST_DICE: usize = 1_000;
const MOST_FACES: usize = 1_000_000;
/// Beyond this, JavaScript's numbers are no longer exact.
const LARGEST: f64 = 9_007_199_254_740_991.0;

pub struct Roll {
    /// As it was understood.
    pub formula: String,
    pub total: f64,
    pub dice: Vec<Dice>,
    /// Foundry's serialised `Roll`.
    pub stored: Value,
}

/// The dice of one term, or the members of a pool.
#[derive(Serialize, JsonSchema)]
pub struct Dice {
    pub term: String,
    pub rolls: Vec<Json<'static>>,
    /// What went into the total, when that is not simply the rolls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<Vec<Json<'static>>>,
    pub total: Json<'static>,
}

struct Rolled {
    formula: String,
    total: f64,
    stored: Value,
}

struct Roller<'a> {
    random: &'a mut fastrand::Rng,
    thrown: usize,
    dice: Vec<Dice>,
}

pub fn roll(expression: &Expression, random: &mut fastrand::Rng) -> Result<Roll> {
    let mut roller = Roller { random, thrown: 0, dice: Vec::new() };
    let Rolled { formula, total, stored } = roller.expression(expression)?;
    Ok(Roll { formula, total, stored, dice: roller.dice })
}

impl Roller<'_> {
    fn expression(&mut self, expression: &Expression) -> Result<Rolled> {
        let Rolled { mut formula, total: mut product, stored } = self.term(&expression.first)?;
        let (mut terms, mut sum) = (vec![stored], 0.0);
        for (operator, term) in &expression.rest {
            let Rolled { formula: own, total, stored } = self.term(term)?;
            (sum, product) = match operator {
                '+' => (sum + product, total),
                '-' => (sum + product, -total),
                '*' => (sum, product * total),
                _ if total == 0.0 => {
                    return Err(refusal(term.position, "it divides by zero").hint("Change the divisor."));
                }
                '/' => (sum, product / total),
                _ => (sum, product % total),
            };
            in_range(term, sum + product)?;
            formula += &format!(" {operator} {own}");
            terms.extend([
                json!({"class": "OperatorTerm", "options": {}, "evaluated": true, "operator": operator}),
                stored,
            ]);
        }
        let total = sum + product;
        let mut stored = json!({"class": "Roll", "options": {}, "dice": [], "formula": formula, "total": Json::Number(total), "evaluated": true});
        stored["terms"] = terms.into();
        Ok(Rolled { formula, total, stored })
    }

    fn term(&mut self, term: &Term) -> Result<Rolled> {
        let label = term.label.iter().map(|label| format!("[{label}]")).collect::<String>();
        let Rolled { formula, total, mut stored } = match &term.form {
            &Form::Number(total) => Rolled {
                formula: total.to_string(),
                total,
                stored: json!({"class": "NumericTerm", "number": Json::Number(total)}),
            },
            Form::Group(inner) => {
                let Rolled { formula, total, stored } = self.expression(inner)?;
                Rolled {
                    formula: format!("({formula})"),
                    total,
                    stored: json!({"class": "ParentheticalTerm", "term": formula, "roll": stored}),
                }
            }
            Form::Function(name, arguments) => {
                let (formulas, totals, rolls) = self.each(arguments)?;
                let total = function(name, &totals).ok_or_else(|| {
                    refusal(term.position, format_args!("no function {} takes {} of them", text::quote(name), totals.len()))
                        .hint("floor, ceil, round, trunc, abs, sign and sqrt take one number, pow two, clamp three, and min and max any.")
                })?;
                let stored = json!({"class": "FunctionTerm", "fn": name, "terms": formulas, "rolls": rolls, "result": Json::Number(total)});
                Rolled { formula: format!("{name}({})", formulas.join(", ")), total, stored }
            }
            Form::Pool(members, modifiers) => {
                let (formulas, totals, rolls) = self.each(members)?;
                let takes =
                    |rule| matches!(rule, Rule::Keep { .. } | Rule::Drop { .. } | Rule::Successes | Rule::Failures);
                allow(modifiers, "a pool", takes)?;
                let stored = json!({"class": "PoolTerm", "terms": formulas, "rolls": rolls});
                let pool = Rolled { formula: format!("{{{}}}", formulas.join(", ")), total: 0.0, stored };
                self.modified(pool, totals.into_iter().map(Outcome::new).collect(), 0..=0, modifiers, &label)?
            }
            Form::Dice(count, faces, modifiers) => self.dice(count, faces, modifiers, &label)?,
        };
        (stored["options"], stored["evaluated"]) =
            (term.label.iter().map(|label| ("flavor", label.as_str())).collect(), true.into());
        Ok(Rolled { formula: formula + &label, total: in_range(term, total)?, stored })
    }

    fn each(&mut self, expressions: &[Expression]) -> Result<(Vec<String>, Vec<f64>, Vec<Value>)> {
        expressions.iter().map(|it| self.expression(it).map(|it| (it.formula, it.total, it.stored))).collect()
    }

    fn whole(&mut self, term: &Term, noun: &str, range: RangeInclusive<usize>) -> Result<(String, i32)> {
        let (Rolled { formula, total, .. }, (least, most)) = (self.term(term)?, range.into_inner());
        if total.fract() != 0.0 || total < least as f64 || total > most as f64 {
            return Err(refusal(term.position, format_args!("the number of {noun} is {total}"))
                .hint(format!("It must be a whole number from {least} to {most}.")));
        }
        Ok((formula, total as i32))
    }

    fn dice(&mut self, count: &Term, faces: &Faces, modifiers: &[Modifier], label: &str) -> Result<Rolled> {
        let (count_text, number) = self.whole(count, "dice", 0..=MOST_DICE)?;
        let (class, faces_text, range) = match faces {
            Faces::Numbered(term) => {
                allow(modifiers, "a numbered die", |rule| rule != Rule::Call)?;
                self.whole(term, "faces", 1..=MOST_FACES).map(|(text, faces)| ("Die", text, 1..=faces))?
            }
            Faces::Fate => {
                let takes = |rule| matches!(rule, Rule::Reroll { .. } | Rule::Keep { .. } | Rule::Drop { .. });
                allow(modifiers, "a Fate die", takes).map(|()| ("FateDie", "f".into(), -1..=1))?
            }
            Faces::Coin => {
                allow(modifiers, "a coin", |rule| rule == Rule::Call).map(|()| ("Coin", "c".into(), 0..=1))?
            }
        };
        let outcomes = (0..number).map(|_| self.throw(&range, count.position)).collect::<Result<_>>()?;
        let stored = json!({"class": class, "number": number, "faces": range.end() - range.start() + 1});
        self.modified(
            Rolled { formula: format!("{count_text}d{faces_text}"), total: 0.0, stored },
            outcomes,
            range,
            modifiers,
            label,
        )
    }

    fn throw(&mut self, faces: &RangeInclusive<i32>, position: usize) -> Result<Outcome> {
        self.thrown += 1;
        if self.thrown > MOST_DICE {
            return Err(
                refusal(position, format_args!("the roll takes over {MOST_DICE} dice")).hint("Roll fewer at a time.")
            );
        }
        Ok(Outcome::new(self.random.i32(faces.clone()).into()))
    }

    fn modified(
        &mut self,
        mut rolled: Rolled,
        mut outcomes: Vec<Outcome>,
        faces: RangeInclusive<i32>,
        modifiers: &[Modifier],
        label: &str,
    ) -> Result<Rolled> {
        for modifier in modifiers {
            modifier.apply(&mut outcomes, &faces, &mut || self.throw(&faces, modifier.position))?;
            rolled.formula += &modifier.text;
        }
        let sum = outcomes.iter().filter_map(Outcome::value).fold(0.0, |a, b| a + b);
        rolled.total = modifiers.iter().rev().find_map(|it| it.margin(sum)).unwrap_or(sum);
        let rolls: Vec<_> = outcomes.iter().map(|it| Json::Number(it.result)).collect();
        let counted =
            Some(outcomes.iter().filter_map(Outcome::value).map(Json::Number).collect()).filter(|it| *it != rolls);
        self.dice.push(Dice {
            term: format!("{}{label}", rolled.formula),
            rolls,
            counted,
            total: Json::Number(rolled.total),
        });
        rolled.stored["modifiers"] = modifiers.iter().map(|it| it.text.as_str()).collect();
        rolled.stored["results"] = json!(outcomes);
        Ok(rolled)
    }
}

fn allow(modifiers: &[Modifier], noun: &str, takes: impl Fn(Rule) -> bool) -> Result<()> {
    let stray = modifiers.iter().find(|it| !takes(it.rule));
    stray.map_or(Ok(()), |it| Err(it.refusal(&format!("does not apply to {noun}")).hint("Remove it.")))
}

fn in_range(term: &Term, number: f64) -> Result<f64> {
    let error = || refusal(term.position, "the result is too large, or not a number").hint("Use smaller numbers.");
    Some(number).filter(|it| it.abs() <= LARGEST).ok_or_else(error)
}

fn function(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("floor", [only]) => only.floor(),
        ("ceil", [only]) => only.ceil(),
        // As in JavaScript, a half goes up.
        ("round", [only]) => (only + 0.5).floor(),
        ("trunc", [only]) => only.trunc(),
        ("abs", [only]) => only.abs(),
        ("sign", [only]) => f64::from(*only > 0.0) - f64::from(*only < 0.0),
        ("sqrt", [only]) => only.sqrt(),
        ("pow", [base, power]) => base.powf(*power),
        ("clamp", [number, least, most]) => number.max(*least).min(*most),
        ("min", _) => arguments.iter().copied().reduce(f64::min)?,
        ("max", _) => arguments.iter().copied().reduce(f64::max)?,
        _ => return None,
    })
}
