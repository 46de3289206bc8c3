//! One tool of a provider, as the pipeline meets it.

use std::sync::{Arc, OnceLock};

use gamewarden_op::{Arguments, Descriptor, Effect, Error, Listing, Result, provider::Offer, text};
use jsonschema::Validator;
use serde_json::{Value, json};

use super::{Capability, READ, registration::check_tool_name, schema};

#[derive(Debug)]
pub struct Provided {
    pub provider: String,
    pub(super) offer: Offer,
    /// The riskiest first, each with its name in the policy.
    pub capabilities: Vec<(&'static Capability, String)>,
    rule_name: String,
    title: String,
    description: String,
    /// Compiled at the first call, which only the hub makes.
    validator: OnceLock<Result<Validator>>,
}

impl Provided {
    pub(super) fn new(provider: &str, offer: &Offer) -> Result<Self> {
        check_tool_name(&offer.name)?;
        let mut declared: Vec<_> = offer.capabilities.iter().map(|id| Capability::find(id)).collect::<Result<_>>()?;
        declared.sort_by_key(|it| std::cmp::Reverse(it.risk));
        if declared.is_empty() {
            return Err(Error::invalid("A tool has no capability."));
        }
        Ok(Self {
            provider: provider.into(),
            capabilities: declared.into_iter().map(|it| (it, it.rule_name(provider))).collect(),
            rule_name: format!("{provider}.{}", offer.name),
            title: format!("{}, from {provider}", offer.name),
            description: format!("[From the provider {provider}, in its own words] {}", offer.description),
            offer: offer.clone(),
            validator: OnceLock::new(),
        })
    }

    pub fn name(&self) -> &str {
        &self.offer.name
    }

    pub fn spec(&self) -> Descriptor<'_> {
        self.spec_under(&self.capabilities[0])
    }

    /// One for each of its capabilities. The policy for all of them holds.
    pub fn specs(&self) -> impl Iterator<Item = Descriptor<'_>> + Clone {
        self.capabilities.iter().map(|it| self.spec_under(it))
    }

    fn spec_under<'a>(&'a self, (capability, rule_name): &'a (&Capability, String)) -> Descriptor<'a> {
        Descriptor {
            name: self.name(),
            title: &self.title,
            description: &self.description,
            effect: if capability.id == READ { Effect::Read } else { Effect::Write },
            risk: capability.policy_risk(),
            capability: rule_name,
            provided_as: Some(&self.rule_name),
            ..Descriptor::READ
        }
    }

    pub fn listing(&self) -> Listing {
        let input = self.offer.input_schema.as_object().cloned().unwrap_or_default();
        Listing::new(&self.spec(), Arc::new(input), Arguments::from_iter([("type".into(), json!("object"))]))
    }

    pub fn validate(&self, arguments: Arguments) -> Result<Arguments> {
        let validator = self.validator.get_or_init(|| schema::compile(&self.offer.input_schema));
        let validator = validator.as_ref().map_err(Clone::clone)?;
        let mut given = Value::Object(arguments);
        // Models often send null for "not given". Where the schema takes null, it is meant.
        if !validator.is_valid(&given) {
            given.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
            if let Err(error) = validator.validate(&given) {
                let place = error.instance_path().to_string();
                let subject = if place.is_empty() { "the arguments".into() } else { format!("`{}`", &place[1..]) };
                let fault = text::one_line(&text::clip(&error.masked_with(&subject).to_string(), 400));
                return Err(Error::invalid(format!("The arguments do not fit {}'s schema: {fault}.", self.name()))
                    .hint("list_provider_tools shows the schema."));
            }
        }
        Ok(given.as_object_mut().map(std::mem::take).unwrap_or_default())
    }
}
