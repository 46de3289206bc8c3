use std::time::Duration;

use gamewarden_op::{Amount, Context, Error, Operation, Result, Spec, text};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

const LONGEST: Duration = Duration::from_secs(604_800);
const LONGEST_CALL: Duration = Duration::from_secs(40);
/// A timer stands still while the machine sleeps, so a wait for a time looks at the clock this often.
const BETWEEN_LOOKS: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// How long.
    #[schemars(range(min = 0, max = 604_800))]
    seconds: Option<f64>,
    /// Or until when, in UTC: 2027-01-31T18:00.
    until: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    waited: Amount,
}

pub struct Wait;

impl Operation for Wait {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: super::WAIT,
        title: "Wait",
        description: "Up to a week as a job's step, or else 40 s.",
        command: "wait",
        positional: Some("seconds"),
        ..super::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let until = input.until.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(moment).transpose()?;
        let left = |until: Timestamp| Duration::try_from(until.duration_since(Timestamp::now())).unwrap_or_default();
        let length = match (input.seconds, until) {
            (Some(seconds), None) => Duration::from_secs_f64(seconds),
            (None, Some(until)) => left(until),
            _ => return Err(Error::invalid("Give either `seconds` or `until`.")),
        };
        if length > LONGEST {
            return Err(Error::invalid("`until` is over a week away.").hint("Check the date."));
        }
        if length > LONGEST_CALL && !cx.is_step {
            return Err(Error::invalid("A direct call waits at most 40 s.").hint("Make it a step of start_job."));
        }
        let started = Instant::now();
        match until {
            Some(until) => {
                while !left(until).is_zero() {
                    sleep(left(until).min(BETWEEN_LOOKS)).await;
                }
            }
            None if length.is_zero() => {}
            None => sleep(length).await,
        }
        Ok(Output { waited: Amount::of((started.elapsed().as_secs_f64() * 10.0).round() / 10.0) })
    }
}

fn moment(text: &str) -> Result<Timestamp> {
    text.parse().or_else(|_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?)).map_err(|_| {
        Error::invalid(format!("{} is not a date and time.", text::quote(text)))
            .hint("Write it like 2027-01-31T18:00:00Z.")
    })
}
