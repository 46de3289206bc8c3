//! A provider as a person reviews it, and as it reads its own status.

use gamewarden_op::{Error, secret};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CAPABILITIES, Record, Standing, TOOLSET, roster::Known};
use crate::{
    Engine, Scope, jobs,
    policy::{Mode, Policy},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub name: String,
    pub state: Standing,
    pub connected: bool,
    pub description: String,
    pub version: String,
    pub game: Option<String>,
    pub suspension: Option<String>,
    /// Since a person last decided.
    pub changes: Vec<String>,
    pub fingerprint: String,
    pub tools: Vec<ToolCard>,
    pub capabilities: Vec<CapabilityCard>,
    pub uses: Vec<Use>,
    /// The one that its jobs borrow.
    pub login: Option<String>,
    /// The tools and callers in the log that are its own.
    pub logged_as: Vec<String>,
}

/// Modes are those that hold once the provider is enabled.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCard {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    pub capabilities: Vec<String>,
    pub mode: Mode,
    /// Its name in the policy, and the mode that is set there.
    pub rule: String,
    pub own_mode: Option<Mode>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CapabilityCard {
    pub id: String,
    pub title: String,
    pub risk: Value,
    pub mode: Mode,
    pub rule: String,
    pub own_mode: Option<Mode>,
}

#[derive(Serialize, Deserialize)]
pub struct Use {
    pub tool: String,
    /// `ok`, `missing`, `not_enabled`, `not_running` or `denied`.
    pub state: String,
    pub problem: Option<String>,
}

pub fn fingerprint(record: &Record) -> String {
    secret::digest(&json!([record.key_digest, record.registration]).to_string())[..16].into()
}

impl Record {
    /// That of its jobs.
    pub fn scope(&self) -> Scope {
        let mut scope = Scope { provider: Some(self.name.clone()), ..self.loan.scope.clone() };
        scope.toolsets.extend([jobs::TOOLSET, TOOLSET].map(Into::into));
        scope
    }
}

impl Engine {
    /// Those that need review come first. Each error is a record that cannot be read.
    pub fn provider_cards(&self) -> (Vec<Card>, Vec<Error>) {
        let policy = self.policy.current();
        let mut cards: Vec<_> = policy.providers.all().map(|known| self.card(&policy, known)).collect();
        cards.sort_by_key(|card| !card.state.needs_review());
        (cards, policy.providers.damaged.values().cloned().collect())
    }

    /// Changes whenever a card may have.
    pub fn providers_version(&self) -> String {
        let policy = self.policy.current();
        let lines = policy.providers.all().map(|it| self.providers.is_running(&it.record.name));
        format!("{} {:?}", policy.providers.revision, Vec::from_iter(lines))
    }

    pub(super) fn card(&self, policy: &Policy, Known { record, standing, tools, .. }: &Known) -> Card {
        let (name, registration) = (&record.name, &record.registration);
        let tool = |tool: &super::Provided| ToolCard {
            name: tool.name().into(),
            description: tool.offer.description.clone(),
            input_schema: tool.offer.input_schema.clone(),
            capabilities: tool.offer.capabilities.clone(),
            mode: tool.specs().map(|spec| policy.plain_mode(&spec)).min().unwrap_or(Mode::Deny),
            rule: tool.spec().rule_name().into(),
            own_mode: policy.own_mode(tool.spec().rule_name()),
        };
        let used = registration.uses.iter().filter_map(|it| self.catalogue.tool(policy, it).ok());
        let mut needed: Vec<_> = used.flat_map(|it| policy.needed_by_provider(&it.spec())).collect();
        needed.extend(tools.iter().flat_map(|it| &it.capabilities).map(|(it, _)| *it));
        let capabilities =
            CAPABILITIES.iter().filter(|it| needed.iter().any(|own| own.id == it.id)).map(|it| CapabilityCard {
                id: it.id.into(),
                title: it.title.into(),
                risk: json!(it.risk),
                mode: policy.capability_mode(name, it),
                rule: it.rule_name(name),
                own_mode: policy.own_mode(&it.rule_name(name)),
            });
        Card {
            name: name.clone(),
            state: *standing,
            connected: self.providers.is_running(name),
            description: registration.description.clone(),
            version: registration.version.clone(),
            game: registration.game.clone(),
            suspension: record.suspension.clone(),
            changes: record.changes(),
            fingerprint: fingerprint(record),
            tools: tools.iter().map(|it| tool(it)).collect(),
            capabilities: capabilities.collect(),
            uses: registration.uses.iter().map(|tool| self.use_of(policy, record, *standing, tool)).collect(),
            login: record.loan.login.clone(),
            logged_as: tools
                .iter()
                .map(|it| it.name().into())
                .chain([record.caller_name(), format!("{TOOLSET}.{name}")])
                .collect(),
        }
    }

    fn use_of(&self, policy: &Policy, record: &Record, standing: Standing, name: &str) -> Use {
        let check = || {
            let tool = self.catalogue.tool(policy, name).map_err(|error| ("missing", error))?;
            let spec = tool.spec();
            if let Some(other) = spec.provider() {
                policy.providers.enabled(other).map_err(|error| ("not_enabled", error))?;
                self.providers
                    .is_running(other)
                    .then_some(())
                    .ok_or_else(|| ("not_running", super::invoke::not_running(other)))?;
            }
            // Until it is enabled it has borrowed no game, and only the tool's own rules can be told.
            let unborrowed = || Scope { toolsets: vec![tool.toolset().into()], ..Scope::default() };
            let scope = if standing == Standing::Enabled { record.scope() } else { unborrowed() };
            if !scope.toolsets.iter().any(|it| it == tool.toolset()) {
                let error = Error::denied(format!("It was enabled where {} is not configured.", tool.toolset()));
                return Err(("missing", error.hint("Enable it again from where it is.")));
            }
            policy.decide(&scope, tool.toolset(), &spec).map_err(|error| ("denied", error))
        };
        let (state, error) = check().map_or_else(|(state, error)| (state, Some(error)), |_| ("ok", None));
        let problem = error.map(|it| format!("{} {}", it.message, it.hint.unwrap_or_default()));
        Use { tool: name.into(), state: state.into(), problem }
    }
}
