//! What a connected provider can ask of the hub.

use std::{collections::HashMap, sync::Arc, time::Duration};

use gamewarden_op::{
    Code, Error, Peer, Result,
    provider::{Approval, Hello, Registration, VERSION},
    secret, text,
};
use parking_lot::Mutex;
use tokio::{sync::oneshot, time::Instant};

use super::{
    Capability, Card, READ, Record, Roster, Standing,
    invoke::{Note, Running},
    record::FORMAT,
    registration,
};
use crate::{Engine, policy::Mode};

const SHORTEST_KEY: usize = 32;
const MOST_CONNECTED: usize = 128;
/// Of those that no person has decided on.
const MOST_STRANGERS: usize = 32;
const REQUESTS_PER_SECOND: u32 = 1_000;
const CHANGES_PER_SECOND: u32 = 10;

pub struct Line {
    pub provider: String,
    pub instance: Option<String>,
    pub peer: Arc<dyn Peer>,
    /// By the id of the hub's request.
    pub calls: Mutex<HashMap<u64, Running>>,
    key_digest: String,
}

#[derive(Default)]
pub struct Meter(Option<(Instant, u32)>);

impl Meter {
    fn count(&mut self, most: u32, what: &str) -> Result<()> {
        self.0.take_if(|(since, _)| since.elapsed() >= Duration::from_secs(1));
        let (_, count) = self.0.get_or_insert_with(|| (Instant::now(), 0));
        *count += 1;
        let refusal =
            || Error::denied(format!("A provider may make {most} {what} a second.")).hint("Try again in 1 s.");
        (*count <= most).then_some(()).ok_or_else(refusal)
    }
}

/// One provider's connection. Its tools can be called from its first registration until this is dropped.
pub struct Session {
    pub name: String,
    engine: Arc<Engine>,
    line: Arc<Line>,
    requests: Mutex<Meter>,
}

impl Session {
    pub fn open(
        engine: &Arc<Engine>,
        Hello { protocol, name, key, instance }: Hello,
        peer: Arc<dyn Peer>,
    ) -> Result<Self> {
        if protocol != VERSION {
            return Err(Error::invalid(format!(
                "This hub speaks version {VERSION} of the provider protocol, not {protocol}."
            ))
            .hint("Upgrade the older of the two."));
        }
        if !super::is_provider_name(&name)
            || name == "gamewarden"
            || engine.catalogue.toolsets().iter().any(|it| it.name == name)
        {
            return Err(Error::invalid(format!("{} cannot be a provider's name.", text::quote(&name)))
                .hint("Use 2 to 64 of a-z, 0-9, _ and -, starting with a letter, and no name of Gamewarden's own."));
        }
        if key.len() < SHORTEST_KEY {
            return Err(Error::invalid(format!("`key` must be at least {SHORTEST_KEY} random characters."))
                .hint("Make one at the first start, and keep it."));
        }
        let line = Arc::new(Line {
            provider: name.clone(),
            instance,
            peer,
            calls: Mutex::default(),
            key_digest: secret::digest(&key),
        });
        let session = Self { name, engine: engine.clone(), line, requests: Mutex::default() };
        session.own_record(&engine.policy.providers.current())?;
        Ok(session)
    }

    pub fn instance(&self) -> Option<&str> {
        self.line.instance.as_deref()
    }

    /// Counts a request, and refuses it in a flood.
    pub fn count(&self) -> Result<()> {
        self.requests.lock().count(REQUESTS_PER_SECOND, "requests")
    }

    fn own_record<'a>(&self, roster: &'a Roster) -> Result<Option<&'a Record>> {
        match roster.find(&self.name) {
            Ok(known) if secret::matches(&known.record.key_digest, &self.line.key_digest) => Ok(Some(&known.record)),
            Ok(_) => Err(Error::denied(format!("Another program holds the name {}.", self.name)).hint(format!(
                "Choose another name. If the key was lost, a person can run `gamewarden providers forget {}`.",
                self.name
            ))),
            Err(error) if error.code == Code::NotFound => Ok(None),
            Err(damage) => Err(damage),
        }
    }

    fn is_current(&self) -> bool {
        self.engine.providers.lines.borrow().iter().any(|line| Arc::ptr_eq(line, &self.line))
    }

    pub fn check_registered(&self) -> Result<()> {
        let refusal = || Error::invalid("This connection has not registered.");
        self.is_current().then_some(()).ok_or_else(|| refusal().hint("Send provider.register."))
    }

    /// Takes the registration as JSON. Says whether it has just come to need a person's review.
    pub fn register(&self, json: &str) -> Result<bool> {
        let (providers, shelf) = (&self.engine.providers, &self.engine.policy.providers);
        providers.editing.lock().entry(self.name.clone()).or_default().count(CHANGES_PER_SECOND, "registrations")?;
        if json.len() > 4 * registration::LARGEST {
            return Err(registration::too_large());
        }
        let given: Registration = serde_json::from_str(json).map_err(|error| {
            Error::invalid(format!("The registration is malformed: {}.", text::clip(&error.to_string(), 300)))
        })?;
        let registration = registration::check(given, self.engine.catalogue)?;

        let _editing = providers.editing.lock();
        let roster = shelf.current();
        let earlier = self.own_record(&roster)?;
        let is_rival = |other: &Arc<Line>| {
            other.instance.as_ref().zip(self.instance()).is_none_or(|(theirs, ours)| theirs == ours)
        };
        if !self.is_current() && providers.lines_of(&self.name).iter().any(is_rival) {
            return Err(Error::new(Code::Conflict, format!("{} is already connected.", self.name))
                .hint("End its other process."));
        }
        if !self.is_current() && providers.connected() >= MOST_CONNECTED {
            return Err(Error::denied(format!("{MOST_CONNECTED} providers are already connected.")).hint("End some."));
        }
        let mut is_news = false;
        if earlier.is_none_or(|it| it.registration != registration) {
            registration::check_names_are_free(&self.name, &registration, &roster)?;
            let mut record = earlier.cloned().map_or_else(|| self.newcomer(&roster), Ok)?;
            record.registration = registration;
            shelf.store(&record)?;
            is_news = record.standing().needs_review() && earlier.is_none_or(|it| !it.standing().needs_review());
        }
        if !self.is_current() {
            providers.lines.send_modify(|lines| lines.push(self.line.clone()));
        }
        self.engine.changes.send_replace(());
        Ok(is_news)
    }

    fn newcomer(&self, roster: &Roster) -> Result<Record> {
        let mut strangers =
            roster.all().filter(|it| it.record.decision.is_none() && it.standing == Standing::Undecided);
        if strangers.clone().count() >= MOST_STRANGERS {
            let gone = strangers.find(|it| !self.engine.providers.is_running(&it.record.name)).ok_or_else(|| {
                Error::denied(format!("{MOST_STRANGERS} providers already wait for consent."))
                    .hint("A person can decide on them in `gamewarden dashboard`.")
            })?;
            self.engine.policy.providers.remove(&gone.record.name)?;
        }
        Ok(Record {
            format: FORMAT,
            name: self.name.clone(),
            key_digest: self.line.key_digest.clone(),
            ..Record::default()
        })
    }

    pub fn status(&self) -> Result<Card> {
        self.check_registered()?;
        let policy = self.engine.policy.current();
        Ok(Card { login: None, ..self.engine.card(&policy, policy.providers.find(&self.name)?) })
    }

    pub fn permission(&self, capability: &str) -> Result<Mode> {
        self.check_registered()?;
        let (policy, capability) = (self.engine.policy.current(), Capability::find(capability)?);
        Ok(policy.providers.enabled(&self.name).map_or(Mode::Deny, |_| policy.capability_mode(&self.name, capability)))
    }

    /// Returns once a person has answered, or at once where policy asks nobody. An error is a no.
    pub async fn approve(&self, Approval { id, capability, summary }: Approval) -> Result<()> {
        let over = || {
            Error::new(Code::NotFound, format!("Call {id} is not under way.")).hint("Ask during a call, with its id.")
        };
        let (tool, notes) =
            self.line.calls.lock().get(&id).map(|it| (it.tool.clone(), it.notes.clone())).ok_or_else(over)?;
        let capability = Capability::find(&capability)?;
        if summary.trim().is_empty() {
            return Err(Error::invalid("`summary` is empty.").hint("Say in one line what is about to happen."));
        }
        if capability.id == READ || tool.capabilities.iter().all(|(declared, _)| declared.id != capability.id) {
            let note = format!(
                "{} asked approval for {}, which is not among the actions that it declares.",
                tool.name(),
                capability.id
            );
            self.engine.note_on_provider(&self.name, crate::activity::Decision::Denied, &note);
            return Err(Error::denied(note));
        }
        let (answer, answered) = oneshot::channel();
        notes.try_send(Note::Ask { summary: text::clip(&summary, 300).into(), answer }).map_err(|_| over())?;
        answered.await.map_err(|_| over())?
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_current() {
            self.engine.providers.lines.send_modify(|lines| lines.retain(|it| !Arc::ptr_eq(it, &self.line)));
            self.engine.end_grants_of_provider(&self.name, "Its provider has gone.");
        }
    }
}
