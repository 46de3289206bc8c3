//! The tools for jobs, one in each file.

mod cancel_job;
mod get_job;
mod list_jobs;
mod pause_job;
mod resume_job;
mod start_job;
mod update_job;
mod wait;

use std::time::Duration;

use gamewarden_op::{Definition, Effect, Spec, Toolset, text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Who, view::Summary};
use crate::inside::Inside;

pub const TOOLSET: &str = "jobs";
pub const WAIT: &str = "wait";

const SIGNING_IN: Duration = Duration::from_secs(3);

const READ: Spec = Spec { capability: "jobs.read", ..Spec::READ };
const CONTROL: Spec =
    Spec { capability: "jobs.control", effect: Effect::Indirect, positional: Some("id"), ..Spec::READ };

pub const START: Spec = <start_job::StartJob as gamewarden_op::Operation>::SPEC;

pub fn toolset() -> Toolset {
    Toolset {
        name: TOOLSET,
        about: "Long work, as steps that can be watched, paused and repaired",
        instructions: "Jobs: for work that takes long or has many steps, use start_job, and follow it with get_job's wait_seconds.",
        prompts: &[],
        definitions: vec![
            Definition::of::<start_job::StartJob>(),
            Definition::of::<list_jobs::ListJobs>(),
            Definition::of::<get_job::GetJob>(),
            Definition::of::<update_job::UpdateJob>(),
            Definition::of::<pause_job::PauseJob>(),
            Definition::of::<resume_job::ResumeJob>(),
            Definition::of::<cancel_job::CancelJob>(),
            Definition::of::<wait::Wait>(),
        ],
    }
}

impl Inside {
    async fn who(&self) -> Who<'_> {
        if self.seat.caller.oversees_jobs { Who::Caller(&self.seat.caller, true) } else { self.signed_in().await }
    }

    /// Also for a terminal, whose login may be the one that a job needs.
    async fn signed_in(&self) -> Who<'_> {
        Who::Caller(&self.seat.caller, tokio::time::timeout(SIGNING_IN, (self.seat.caller.vouch)()).await == Ok(true))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Named {
    /// Its id or name.
    id: String,
}

fn headline(job: &Summary) -> String {
    let reason = job.reason.as_deref().map(|it| format!(" {}", text::one_line(it))).unwrap_or_default();
    format!("Job {} {}: {}, {} steps.{reason}", job.id, text::quote(&job.name), job.state.word(), job.progress)
}
