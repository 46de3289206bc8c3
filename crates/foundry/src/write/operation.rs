//! What all writes have in common: the dry run, the record for undo, the sending, and the shape of the answer.

use std::marker::PhantomData;

use gamewarden_op::{Code, Context, Error, Json, Plan, Planned, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{Change, Draft, Edit, Reversal, Step};
use crate::{Table, session::Pen};

/// Before this, requests had another form.
const FIRST_GENERATION: u32 = 12;

/// A write only says what it would change. It may be drafted more than once.
pub trait Write: 'static {
    type Input: DeserializeOwned + JsonSchema + Send + Sync;
    type Output: Serialize + JsonSchema + Send;

    const SPEC: Spec;

    fn draft(draft: &mut Draft<'_>, input: &Self::Input) -> Result<Self::Output>;
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rehearsable<T> {
    #[serde(flatten)]
    pub input: T,
    /// Only preview.
    pub dry_run: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Done<T> {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
    #[serde(flatten)]
    pub output: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    activity_id: Option<i64>,
}

/// The output of a write whose changes say it all.
#[derive(Serialize, JsonSchema)]
pub struct Nothing {}

pub struct Prepared<T> {
    done: Done<T>,
    /// None in a dry run, and when there is nothing to change.
    work: Option<(Pen, Vec<Edit>, Reversal)>,
}

/// `tool` is the write whose policy an undo of this one must pass.
pub async fn prepare<T>(
    cx: &Context,
    tool: &str,
    dry_run: bool,
    work_out: impl Fn(&mut Draft<'_>) -> Result<T>,
) -> Result<(Plan, Prepared<T>)> {
    let table = Table::of(cx)?;
    let (pen, (mut plan, done, edits, reversal)) = Table::draft(cx, |view| {
        if (1..FIRST_GENERATION).contains(&view.about().generation) {
            return Err(
                Error::failed(format!("Writes need Foundry {FIRST_GENERATION} or later.")).hint("Update Foundry.")
            );
        }
        let mut draft = Draft::new(view, &cx.limits);
        let output = work_out(&mut draft)?;
        let Draft { mut plan, edits, changes, mut notes, asides, order, .. } = draft;
        let steps = edits.iter().map(|edit| Step::of(edit, view.unfiltered())).collect::<Option<Vec<_>>>();
        let steps = steps.ok_or_else(|| {
            Error::new(Code::NotFound, "A document is missing, or an id is already in use.").hint("Read it again.")
        })?;
        if steps.iter().zip(&edits).all(|(step, edit)| step.is_idle(edit)) {
            notes.push("Nothing changes, so nothing was written.".into());
        }
        plan.preview.extend(asides.into_iter().chain(notes.iter().cloned()));
        let kept = |value: &Json<'_>| {
            if let Json::Text(words) = value { json!(table.settings.without_secrets(words)) } else { json!(value) }
        };
        let reversal = Reversal {
            format: Reversal::FORMAT,
            world: (table.address().into(), view.about().id.clone()),
            user: view.user().id().into(),
            tool: tool.into(),
            needs: plan.needs.iter().map(|need| (need.name.into(), need.capability.into())).collect(),
            targets: plan.targets.clone(),
            changes: changes
                .iter()
                .map(|it| (it.of.clone(), it.field.clone(), kept(&it.before), kept(&it.after)))
                .collect(),
            order,
            steps,
        };
        Ok((plan, Done { dry_run, output, changes, notes, activity_id: None }, edits, reversal))
    })
    .await?;
    let has_work = !dry_run && reversal.steps.iter().zip(&edits).any(|(step, edit)| !step.is_idle(edit));
    plan.is_dry_run = dry_run || !has_work && plan.undoes.is_none();
    plan.reversal = serde_json::to_string(&reversal).ok().filter(|_| has_work);
    Ok((plan, Prepared { done, work: has_work.then_some((pen, edits, reversal)) }))
}

impl<T> Prepared<T> {
    /// For an operation that only sometimes writes.
    pub fn without_write(output: T) -> Self {
        Self {
            done: Done { dry_run: false, output, changes: Vec::new(), notes: Vec::new(), activity_id: None },
            work: None,
        }
    }

    pub async fn carry_out(self, cx: &Context) -> Result<Done<T>> {
        let Some((mut pen, edits, mut reversal)) = self.work else { return Ok(self.done) };
        let (mut made, mut outcome) = (0, Ok(()));
        for (at, (edit, step)) in
            edits.iter().zip(&mut reversal.steps).enumerate().filter(|(_, (edit, step))| !step.is_idle(edit))
        {
            outcome = pen.send(edit, step).await;
            if outcome.as_ref().is_err_and(|error| error.code != Code::OutcomeUnknown) {
                break;
            }
            made = at + 1;
            if outcome.is_err() {
                break;
            }
        }
        if outcome.is_err() {
            reversal.steps.truncate(made);
        }
        *cx.reversal.lock() = serde_json::to_string(&reversal).ok().filter(|_| made > 0);
        match outcome {
            Ok(()) => Ok(Done { activity_id: cx.entry, ..self.done }),
            Err(error) if made == 0 || error.code == Code::OutcomeUnknown => Err(error),
            Err(error) => {
                Err(Error::failed(format!("Only {made} of {} changes were made. {}", edits.len(), error.message))
                    .hint("undo takes those back."))
            }
        }
    }
}

pub struct Writing<W>(PhantomData<W>);

impl<W: Write> Planned for Writing<W> {
    type Input = Rehearsable<W::Input>;
    type Prepared = Prepared<W::Output>;
    type Output = Done<W::Output>;

    const SPEC: Spec = W::SPEC;

    async fn plan(cx: &Context, Rehearsable { input, dry_run }: Self::Input) -> Result<(Plan, Self::Prepared)> {
        prepare(cx, W::SPEC.name, dry_run == Some(true), |draft| W::draft(draft, &input)).await
    }

    async fn carry_out(cx: &Context, prepared: Self::Prepared) -> Result<Self::Output> {
        prepared.carry_out(cx).await
    }
}
