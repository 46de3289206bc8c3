use gamewarden_op::{Code, Context, Dimension, Error, Past, Plan, Planned, Result, Risk, Spec, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{WRITES, import_actors, modify_document, roll_dice::RollDice, send_chat_message::SendChatMessage};
use crate::{
    Table,
    write::{self, Done, Draft, Prepared, Rehearsable, Reversal, Write, combat::Order},
};

const MOST_DIFFERENCES: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// From a write's answer. Left out: your last write that still stands.
    #[schemars(range(min = 1))]
    activity_id: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// The entry that was taken back, and its tool.
    undone: i64,
    tool: String,
}

pub struct Undo;

impl Planned for Undo {
    type Input = Rehearsable<Input>;
    type Prepared = Prepared<Output>;
    type Output = Done<Output>;

    const SPEC: Spec = Spec {
        name: "undo",
        title: "Undo a write",
        description: "Take back a write, whole. Repeat it to go further back. It refuses if someone has since changed the same \
            fields, and says what differs.",
        // The policy that counts is that of the write which it reverses.
        risk: Risk::Harmless,
        capability: "foundry.undo",
        follows: &WRITES,
        command: "undo",
        positional: Some("activityId"),
        ..Spec::WRITE
    };

    async fn plan(cx: &Context, Rehearsable { input, dry_run }: Self::Input) -> Result<(Plan, Self::Prepared)> {
        let history = cx.history.as_ref().ok_or_else(|| Error::failed("There is no log of writes here."))?;
        let address = Table::of(cx)?.address();
        let past = history(input.activity_id).await?;
        let reversal = serde_json::from_str(&past.reversal).ok().filter(|it: &Reversal| it.format == Reversal::FORMAT);
        let reversal = reversal.ok_or_else(|| {
            Error::failed(format!("Entry {} is not a write that this version can undo.", past.id))
                .hint("Upgrade Gamewarden.")
        })?;
        write::prepare(cx, &reversal.tool, dry_run == Some(true), |draft| reverse(draft, address, &past, &reversal))
            .await
    }

    async fn carry_out(cx: &Context, prepared: Self::Prepared) -> Result<Self::Output> {
        prepared.carry_out(cx).await
    }
}

fn reverse(draft: &mut Draft<'_>, address: &str, past: &Past, reversal: &Reversal) -> Result<Output> {
    let (view, id) = (draft.view, past.id);
    let original = WRITES.into_iter().find(|spec| spec.name == reversal.tool);
    // Whispers are closed even to a game master.
    let is_chat = reversal.tool == SendChatMessage::SPEC.name || reversal.tool == RollDice::SPEC.name;
    let may_see = reversal.user == view.user().id() || view.is_gm() && !is_chat;
    if !may_see || reversal.world.0 != address || reversal.world.1 != view.about().id {
        return Err(Error::new(
            Code::NotFound,
            format!("Entry {id} was written in another world, or by another user."),
        )
        .hint("Undo it with the login that made it."));
    }
    let candidates = modify_document::FURTHER.into_iter().chain([import_actors::NEW_ACTOR]).chain(WRITES);
    let further = candidates.filter(|spec| {
        reversal.needs.iter().any(|(name, capability)| name == spec.name && capability == spec.capability)
    });
    draft.plan.needs = further.collect();
    // A write that is only sometimes one has named all that it needs.
    draft.plan.needs.extend(original);
    (draft.plan.targets, draft.plan.subjects, draft.plan.undoes) =
        (reversal.targets.clone(), vec![id.to_string()], Some(id));

    if reversal.targets.iter().any(|it| it.dimension == Dimension::Actors && !view.owns_actor(&it.id)) {
        return Err(Error::denied(format!("Entry {id} changed an actor that this user no longer owns."))
            .hint("A game master can undo it."));
    }

    let (world, output) = (view.unfiltered(), Output { undone: id, tool: past.tool.clone() });
    let steps: Vec<_> = reversal.steps.iter().filter(|step| past.is_complete || !step.never_happened(world)).collect();
    let differences = steps.iter().flat_map(|step| {
        [step.differences(world, past.is_complete), step.side_effects(world, &reversal.steps)].concat()
    });
    let reordered = reversal
        .order
        .iter()
        .filter(|it| past.is_complete && !it.holds(view))
        .map(|it| format!("Combat.{}: the turn order has changed", it.combat));
    let differences: Vec<_> = differences.chain(reordered).take(MOST_DIFFERENCES).collect();
    if !differences.is_empty() {
        let hint = "Nothing was changed. Set the values that you want directly, or undo the later write first.";
        let error = Error::new(
            Code::Conflict,
            format!("Entry {id} ({}) cannot be undone: the world has changed since.", past.tool),
        )
        .hint(hint);
        // The details are from the unfiltered world.
        draft.plan.obstacle = Some(Error { candidates: if view.is_gm() { differences } else { Vec::new() }, ..error });
        return Ok(output);
    }
    steps.iter().rev().for_each(|step| draft.push(step.undo(world)));
    draft.order = reversal.order.clone().map(Order::reversed);
    reversal.changes.iter().for_each(|(of, field, before, after)| draft.change(of, field, after, before));
    draft.plan.preview.push(format!("This takes back entry {id}, {}.", text::clip(&past.tool, 60)));
    if !past.is_complete {
        draft.note("That write did not finish, so only what it had done is taken back.");
    }
    Ok(output)
}
