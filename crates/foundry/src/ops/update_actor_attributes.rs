use gamewarden_op::{Context, Dimension, Plan, Planned, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    Table,
    session::Pen,
    write::{
        Edit,
        attributes::{self, Change},
    },
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// An actor's id or whole name. A token's id changes that token alone.
    actor_id: String,
    /// Dotted paths below `system`, each with its new number, text or boolean: {"attributes.hp.value": 5, "currency.gp": 12}.
    #[schemars(with = "std::collections::BTreeMap<String, Value>")]
    patch: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    name: String,
    uuid: String,
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub struct UpdateActorAttributes;

impl Planned for UpdateActorAttributes {
    type Input = Input;
    type Prepared = (Pen, Edit, Output);
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "update_actor_attributes",
        title: "Change an actor's values",
        description: "Set stored values of an actor or token, such as attributes.hp.value, attributes.hp.temp, \
            currency.gp or spells.spell1.value. Values are absolute. Each path must exist, keep its type and stay in bounds.",
        capability: "foundry.write.actor",
        reaches: &[Dimension::Actors, Dimension::Scenes],
        command: "update-actor",
        positional: Some("actorId"),
        ..Spec::WRITE
    };

    async fn plan(cx: &Context, input: Input) -> Result<(Plan, Self::Prepared)> {
        let (pen, (plan, edit, output)) = Table::draft(cx, |view| {
            let subject = view.subject(&input.actor_id, &cx.limits)?;
            let changes = attributes::check(view.about().system, &subject, &input.patch)?;
            let fields = changes.iter().map(|change| (format!("system.{}", change.path), json!(change.after)));
            let edit = Edit::of_actor(&subject, fields.collect());
            let note = (subject.heirs > 0).then(|| {
                format!(
                    "This is the shared actor behind {} unlinked tokens of the active scene, not one of them.",
                    subject.heirs
                )
            });
            let lines = changes.iter().map(|change| format!("{}: {}", subject.name, change.describe()));
            let uuid = subject.uuid.to_string();
            let plan = Plan {
                preview: lines.chain(subject.whereabouts.clone()).chain(note.clone()).collect(),
                targets: subject.targets,
                subjects: vec![uuid.clone()],
            };
            Ok((plan, edit, Output { name: subject.name, uuid, changes, note }))
        })
        .await?;
        Ok((plan, (pen, edit, output)))
    }

    async fn carry_out(_: &Context, (pen, edit, output): Self::Prepared) -> Result<Output> {
        pen.send(&edit).await.map(|()| output)
    }
}
