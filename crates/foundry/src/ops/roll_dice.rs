use gamewarden_op::{Budget, Context, Dimension, Effect, Error, Json, Plan, Planned, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{given, send_chat_message::SendChatMessage};
use crate::{
    Table,
    dice::{self, Dice, Roll},
    markup,
    sheet::Rules,
    write::{self, Done, Draft, Prepared, Rehearsable, Write, chat},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Such as 2d20kh + 5, 4d6dl, 3d6x, 8d10cs>=8, {1d8, 1d6}kh or 2d6[fire] + @abilities.str.mod.
    formula: String,
    /// What it is for.
    reason: Option<String>,
    /// The actor or token whose @ data it uses.
    actor_id: Option<String>,
    /// Also post it to the chat, for these readers. That needs leave to write.
    post: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Public,
    Gm,
    Blind,
    #[serde(rename = "self")]
    Own,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    formula: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// Left out of a player's blind roll.
    #[serde(skip_serializing_if = "Json::is_null")]
    total: Json<'static>,
    dice: Vec<Dice>,
}

pub struct RollDice;

impl Planned for RollDice {
    type Input = Rehearsable<Input>;
    type Prepared = Prepared<Output>;
    type Output = Done<Output>;

    const SPEC: Spec = Spec {
        name: "roll_dice",
        title: "Roll dice",
        description: "Roll a formula in Foundry's dice grammar, and give the total and every die. Nobody else sees it unless you post it.",
        effect: Effect::Either,
        reaches: &[Dimension::Actors, Dimension::Scenes],
        command: "roll",
        positional: Some("formula"),
        ..crate::READ
    };

    async fn plan(cx: &Context, Rehearsable { input, dry_run }: Self::Input) -> Result<(Plan, Self::Prepared)> {
        let actor = match given(&input.actor_id) {
            Some(wanted) => Some(Table::read(cx, |view| Ok((view.about().system, view.actor_data(wanted)?))).await?),
            None => None,
        };
        let rules = actor.as_ref().map(|(system, (_, data))| Rules::new(*system, data));
        let rules = rules.as_ref();
        let Some(mode) = input.post else {
            return Ok((Plan::default(), Prepared::without_write(roll(&input, rules)?.0)));
        };
        let speaker = actor.as_ref().map(|(_, (name, _))| name.as_str());
        write::prepare(cx, Self::SPEC.name, dry_run == Some(true), |draft| post(draft, &input, mode, speaker, rules))
            .await
    }

    async fn carry_out(cx: &Context, prepared: Self::Prepared) -> Result<Self::Output> {
        prepared.carry_out(cx).await
    }
}

fn roll(input: &Input, rules: Option<&Rules<'_>>) -> Result<(Output, serde_json::Value)> {
    let Roll { formula, total, dice, stored } =
        dice::roll(&input.formula, &|path| rules?.data(path), &mut dice::random())?;
    let output = Output { formula, reason: given(&input.reason).map(Into::into), total: Json::Number(total), dice };
    if !Budget::new(Budget::TOOL).spend(&output) {
        return Err(Error::invalid("That roll has too many dice to list.").hint("Roll it in parts."));
    }
    Ok((output, stored))
}

/// The preview leaves the result out, so that nobody approves a roll for how it fell.
fn post(
    draft: &mut Draft<'_>,
    input: &Input,
    mode: Mode,
    speaker: Option<&str>,
    rules: Option<&Rules<'_>>,
) -> Result<Output> {
    let (mut output, stored) = roll(input, rules)?;
    let mut readers = match mode {
        Mode::Gm | Mode::Blind => chat::game_masters(draft.view),
        Mode::Public | Mode::Own => Vec::new(),
    };
    if readers.is_empty() && mode != Mode::Public {
        readers.push(draft.view.user());
    }
    let message = json!({
        "style": 0, "flavor": markup::escape(given(&input.reason).unwrap_or_default()), "content": output.total.to_string(),
        "sound": "sounds/dice.wav", "blind": mode == Mode::Blind, "rolls": [stored.to_string()],
    });
    write::input::plain_text("formula", &output.formula)?;
    draft.plan.needs.push(SendChatMessage::SPEC);
    draft.post(message, speaker, &readers, &format!("a roll of {}", output.formula))?;
    if mode == Mode::Blind && !draft.view.is_gm() {
        (output.total, output.dice) = (Json::Null, Vec::new());
        draft.note("Only game masters see how a blind roll fell.");
    }
    Ok(output)
}
