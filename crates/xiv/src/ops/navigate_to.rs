use std::time::Duration;

use gamewarden_op::{Code, Error, Plan, Result, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    instance::{Instance, Progress},
    op::{Said, Staged, given},
    trip::Setback,
    trip::{Destination, Reached, Trip},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Where to.
    destination: Destination,
    /// For object, npc and fishing_spot.
    name: Option<String>,
    /// When to give up.
    #[serde(default = "crate::op::default::<600>")]
    #[schemars(range(min = 10, max = 1_800))]
    timeout_seconds: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    arrived: bool,
    destination: Destination,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Reached>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    job_id: Option<String>,
    steps: Vec<String>,
}

pub struct NavigateTo;

impl Staged for NavigateTo {
    type Input = Input;
    type Order = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "navigate_to",
        title: "Go somewhere",
        description: "Takes the character there with the vnavmesh and Lifestream plugins, which may cost gil for teleports. Without them it asks the player to go, and waits. A long trip becomes a job: follow its jobId with get_job. Not getting there is a result, arrived: false.",
        command: "navigate to",
        capability: crate::TRAVEL,
        amounts_to: "move_character",
        positional: Some("destination"),
        ..crate::ACTION
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        if input.destination.needs_name() != given(&input.name).is_some() {
            return Err(Error::invalid(
                "`name` goes with object, npc and fishing_spot, and with no other destination.",
            ));
        }
        let (state, instance) = (game.state().await?, game.instance().await?);
        let words = format!(
            "{} {}",
            json!(input.destination).as_str().unwrap_or_default().replace('_', " "),
            given(&input.name).unwrap_or_default()
        );
        let mut plan = game.plan(&state, format!("Go to the {}, with teleports if need be", words.trim()));
        // The trip checks each zone that it enters.
        game.choice.expected.lock().shift_remove("territoryId");
        plan.obstacle = instance.trip.borrow().is_some().then(under_way);
        let is_long = state.player.is_some() && trip(game, &input).is_long(&state).await?;
        plan.job_name = is_long.then(|| format!("Go to the {}", text::clip(words.trim(), 60)));
        Ok((plan, input))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Output> {
        let short = |reason: &str, steps| Output {
            arrived: false,
            destination: input.destination,
            at: None,
            reason: Some(reason.into()),
            job_id: None,
            steps,
        };
        if let Some(id) = &game.cx.job {
            let reason = format!("Not there yet: the trip is job {id}. get_job with wait_seconds follows it.");
            return Ok((reason.clone(), Output { job_id: Some(id.clone()), ..short(&reason, Vec::new()) }));
        }
        let (instance, mut trip) = (game.instance().await?, trip(game, &input));
        let _claim = Claim::on(instance)?;
        let mut told = instance.trip.subscribe();
        let outcome = tokio::select! {
            outcome = trip.run() => outcome,
            () = game.cx.cancelled() => Err(Error::new(Code::Cancelled, "The trip was cancelled.").into()),
            () = async { _ = told.wait_for(|it| it.as_ref().is_some_and(|it| it.is_told_to_stop)).await } => Err(Error::failed("stop_navigation has ended the trip.").hint("If it is a job's step, update_job retries it and cancel_job ends the job.").into()),
            () = tokio::time::sleep(Duration::from_secs(input.timeout_seconds as u64)) => Err(Setback::Short(format!("It timed out after {} s.", input.timeout_seconds))),
        };
        trip.tidy(outcome.is_ok()).await?;
        match outcome {
            Ok(at) => Ok((
                format!("Arrived, in {}.", at.zone),
                Output { arrived: true, at: Some(at), reason: None, ..short("", trip.steps) },
            )),
            Err(Setback::Short(reason)) => Ok((format!("Not there. {reason}"), short(&reason, trip.steps))),
            Err(Setback::Error(error)) => Err(error),
        }
    }
}

fn trip<'a>(game: &'a Game<'a>, input: &'a Input) -> Trip<'a> {
    Trip {
        game,
        destination: input.destination,
        name: given(&input.name).unwrap_or_default(),
        steps: Vec::new(),
        has_flagged: false,
    }
}

fn under_way() -> Error {
    Error::new(Code::Conflict, "A trip is already under way.")
        .hint("get_navigation_status shows it, and stop_navigation ends it.")
}

/// A character makes one trip at a time.
struct Claim<'a>(&'a Instance);

impl<'a> Claim<'a> {
    fn on(instance: &'a Instance) -> Result<Self> {
        let is_free = instance.trip.send_if_modified(|trip| {
            let is_free = trip.is_none();
            trip.get_or_insert(Progress { phase: "Starting.".into(), is_told_to_stop: false });
            is_free
        });
        if is_free { Ok(Self(instance)) } else { Err(under_way()) }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.trip.send_replace(None);
    }
}
