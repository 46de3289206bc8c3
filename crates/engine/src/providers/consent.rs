//! The person's side of providers. None of this is an operation, so no assistant and no provider can call it.

use gamewarden_op::{Code, Error, Result, text};
use serde::{Deserialize, Serialize};

use super::{Loan, Record, invoke::Note, record, registration, view::fingerprint};
use crate::{
    Engine,
    activity::{Decision, Entry},
    policy::Edit,
};

#[derive(Serialize, Deserialize)]
pub struct Ruling {
    pub name: String,
    #[serde(flatten)]
    pub verb: Verb,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Verb {
    /// With the fingerprint of what the person has reviewed.
    Enable {
        fingerprint: String,
    },
    Disable,
    Suspend {
        reason: String,
    },
    Lift,
    /// Frees its name, and takes back all that it was allowed.
    Forget,
}

impl Engine {
    /// `loan` is how the provider's jobs reach games if it is enabled. `place` is where the person ruled, for the log.
    pub async fn rule_on_provider(&self, Ruling { name, verb }: Ruling, loan: Loan, place: &str) -> Result<()> {
        let name = name.trim().to_lowercase();
        let (decision, done) = match &verb {
            Verb::Enable { .. } => (Decision::Approved, "Enabled"),
            Verb::Disable => (Decision::Declined, "Kept disabled"),
            Verb::Suspend { .. } => (Decision::Withdrawn, "Suspended"),
            Verb::Lift => (Decision::Approved, "Its suspension was lifted"),
            Verb::Forget => (Decision::Withdrawn, "Forgotten"),
        };
        let lines = self.providers.lines_of(&name);
        let forgotten = self.apply(&name, verb, loan)?;
        self.note_on_provider(&name, decision, &format!("{done} in {place}."));
        self.end_grants_of_provider(&name, "A person has ruled on its provider.");
        for line in lines.iter().filter(|_| decision != Decision::Approved) {
            line.calls.lock().values().for_each(|call| _ = call.notes.try_send(Note::Stop));
            forgotten.iter().for_each(|_| line.peer.hang_up());
        }
        match forgotten {
            Some(record) => self.cancel_jobs_of(&record.caller_name(), "Its provider was forgotten.").await,
            None => Ok(()),
        }
    }

    /// Returns the record if it is now gone.
    fn apply(&self, name: &str, verb: Verb, loan: Loan) -> Result<Option<Record>> {
        let _editing = self.providers.editing.lock();
        let (shelf, roster) = (&self.policy.providers, self.policy.providers.current());
        let found = roster.find(name).map(|known| known.record.clone());
        if matches!(verb, Verb::Forget) && (found.is_ok() || roster.damaged.contains_key(name)) {
            for rule in self.policy.current().allows_for_provider(name) {
                self.policy
                    .edit(&Edit::Rule { name: rule, settings: [("mode".into(), ().into())].into_iter().collect() })?;
            }
            shelf.remove(name)?;
            self.providers.lines.send_modify(|lines| lines.retain(|it| it.provider != name));
            return Ok(found.ok());
        }
        let mut record = found?;
        let decided = |is_enabled| Some(record::Decision { is_enabled, reviewed: record.registration.clone() });
        match verb {
            Verb::Enable { fingerprint: reviewed } if !reviewed.trim().eq_ignore_ascii_case(&fingerprint(&record)) => {
                return Err(Error::new(Code::Conflict, format!("What {name} offers now is not what you reviewed."))
                    .hint("Review it again."));
            }
            Verb::Enable { .. } if record.suspension.is_some() => {
                return Err(record::not_enabled(name, record.standing()));
            }
            Verb::Enable { .. } => {
                registration::check_names_are_free(name, &record.registration, &roster)?;
                (record.decision, record.loan) = (decided(true), loan);
            }
            Verb::Disable | Verb::Forget => (record.decision, record.loan) = (decided(false), Loan::default()),
            Verb::Suspend { reason } => record.suspension = Some(text::one_line(&text::clip(&reason, 1_000))),
            Verb::Lift => record.suspension = None,
        }
        shelf.store(&record).map(|()| None)
    }

    pub(super) fn note_on_provider(&self, name: &str, decision: Decision, note: &str) {
        self.activity.record(Entry::of_ruling(format!("{}.{name}", super::TOOLSET), decision, note));
    }
}
