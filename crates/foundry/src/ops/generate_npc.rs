use gamewarden_op::{Context, Effect, Error, Plan, Planned, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{default_limit, given, import_actors::add_actor};
use crate::{
    Table,
    generate::{self, npc::Npc},
    markup,
    sheet::System,
    view::View,
    world::Uuid,
    write::{self, Done, Draft, Prepared, Rehearsable},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// As of a player's character.
    #[serde(default = "default_limit::<1>")]
    #[schemars(range(min = 1, max = 20))]
    level: usize,
    /// Such as dwarf. Left out: any.
    race: Option<String>,
    /// A class or trade, such as wizard or guard.
    class: Option<String>,
    /// The same seed gives the same answer.
    seed: Option<String>,
    /// Also add them to the world as an actor. That needs a seed, and leave to write.
    save: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    npc: Npc,
    seed: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_id: Option<String>,
}

pub struct GenerateNpc;

impl Planned for GenerateNpc {
    type Input = Rehearsable<Input>;
    type Prepared = Prepared<Output>;
    type Output = Done<Output>;

    const SPEC: Spec = Spec {
        name: "generate_npc",
        title: "Make up a character",
        description: "A name, look, motive and secret, with a fitting stat block from the compendiums.",
        effect: Effect::Either,
        command: "npc",
        ..crate::READ
    };

    async fn plan(cx: &Context, Rehearsable { input, dry_run }: Self::Input) -> Result<(Plan, Self::Prepared)> {
        let seed = generate::seed(given(&input.seed));
        let make = |view: &View<'_>| {
            let npc = generate::npc::generate(view, &seed, input.level as u8, given(&input.race), given(&input.class))?;
            Ok(Output { npc, seed: seed.clone(), actor_id: None })
        };
        if input.save != Some(true) {
            return Ok((Plan::default(), Prepared::without_write(Table::read(cx, make).await?)));
        }
        generate::require_seed(given(&input.seed))?;
        write::prepare(cx, Self::SPEC.name, dry_run == Some(true), |draft| save(draft, make(draft.view)?)).await
    }

    async fn carry_out(cx: &Context, prepared: Self::Prepared) -> Result<Self::Output> {
        prepared.carry_out(cx).await
    }
}

fn save(draft: &mut Draft<'_>, output: Output) -> Result<Output> {
    draft.require_gm("add an actor")?;
    let Npc { name, race, look, motive, secret, stat_block, .. } = &output.npc;
    let uuid = stat_block.uuid.as_deref().and_then(Uuid::parse).ok_or_else(|| {
        Error::invalid("No compendium has a stat block to make this actor from.")
            .hint("Keep them in a journal, with create_journal_entry.")
    })?;
    let mut actor = draft.copy(&uuid)?;
    let hidden = format!(
        "<section class=\"secret\" id=\"secret-{}\"><p>Motive: {motive}.</p><p>Secret: {secret}.</p></section>",
        write::new_id()
    );
    let place = if draft.view.about().system == System::Pf2e {
        "system.details.publicNotes"
    } else {
        "system.details.biography.value"
    };
    actor.set(place, format!("<p>{}. {look}.</p>{hidden}", markup::escape(race)).into());
    for path in ["name", "prototypeToken.name"] {
        actor.set(path, name.clone().into());
    }
    actor.set("prototypeToken.actorLink", gamewarden_op::Json::Bool(true));
    add_actor(draft, &actor)?;
    Ok(Output { actor_id: Some(actor.text("_id").into()), ..output })
}
