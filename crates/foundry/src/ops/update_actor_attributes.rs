use gamewarden_op::{Json, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    sheet::System,
    write::{Draft, Write, attributes},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// An actor's id or whole name, or a token's id to change it alone.
    actor_id: String,
    /// Dotted paths below `system`, each with its new number, text or boolean: {"attributes.hp.value": 5, "currency.gp": 12}.
    #[schemars(with = "std::collections::BTreeMap<String, Value>")]
    patch: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    uuid: String,
}

pub struct UpdateActorAttributes;

impl Write for UpdateActorAttributes {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "update_actor_attributes",
        title: "Change an actor's values",
        description: "Set stored values of an actor or token, such as attributes.hp.value, attributes.hp.temp, \
            currency.gp or spells.spell1.value. Values are absolute. Each path must exist, keep its type and stay in bounds.",
        command: "update-actor",
        positional: Some("actorId"),
        ..super::ACTOR_WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        let (subject, system) = (draft.actor(&input.actor_id)?, draft.view.about().system);
        let changes = attributes::check(system, &subject, &input.patch)?;
        draft.set_system(
            &subject,
            changes
                .iter()
                .filter(|it| it.before != it.after)
                .map(|change| (change.path.clone(), json!(change.after)))
                .collect(),
        );
        for change in &changes {
            draft.change(&subject.name, change.label(), &change.before, &change.after);
            if let (System::Dnd5e { .. }, "attributes.exhaustion", Json::Number(level)) =
                (system, &*change.path, &change.after)
            {
                draft.match_exhaustion(&subject, *level as u32)?;
            }
        }
        Ok(Output { uuid: subject.uuid.to_string() })
    }
}
