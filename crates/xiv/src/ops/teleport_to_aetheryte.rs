use std::time::Duration;

use gamewarden_op::{Code, Dimension, Error, Plan, Result, Spec, Target, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    game::Game,
    helpers::LIFESTREAM,
    ipc,
    model::{Aetheryte, fold, refusal},
    op::{Said, Staged},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// An aetheryte's or a zone's name.
    query: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    aetheryte_id: Option<u32>,
    aetheryte_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    territory_name: Option<String>,
}

pub enum Way {
    Teleport(Aetheryte),
    Aethernet(String),
}

pub struct TeleportToAetheryte;

impl Staged for TeleportToAetheryte {
    type Input = Input;
    type Order = Way;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "teleport_to_aetheryte",
        title: "Teleport",
        description: "Casts Teleport to an attuned aetheryte, which costs gil. Any other name goes to the Lifestream plugin as an aethernet stop.",
        command: "teleport to aetheryte",
        capability: crate::TRAVEL,
        amounts_to: "move_character",
        positional: Some("query"),
        ..crate::ACTION
    };

    async fn plan(game: &Game<'_>, input: Input) -> Result<(Plan, Way)> {
        let (state, attuned) = game.state_and("aetherytes", Value::Null).await?;
        state.player()?;
        if let Some(aetheryte) = choose(attuned, &input.query)? {
            let Aetheryte { name, territory, cost, .. } = &aetheryte;
            let mut plan = game.plan(&state, format!("Teleport to {name} in {}, for {cost} gil", territory.name));
            plan.targets.push(Target::new(Dimension::Territories, territory.id, &territory.name));
            return Ok((plan, Way::Teleport(aetheryte)));
        }
        let mut plan =
            game.plan(&state, format!("Take the aethernet to {}, with Lifestream", text::quote(input.query.trim())));
        let unknown = format!("No attuned aetheryte matches {}", text::quote(&input.query));
        plan.obstacle = match LIFESTREAM.probe(game).await? {
            // Where the aethernet leads is not known beforehand.
            _ if game.cx.limits.restricts(Dimension::Territories) => {
                Some(Error::denied(format!("{unknown}, and the policy's territories rule out the aethernet.")))
            }
            None => Some(
                refusal(Code::NotFound, "destination_not_found", unknown)
                    .hint("An aethernet stop needs the Lifestream plugin, which is not loaded."),
            ),
            Some(true) => Some(
                refusal(Code::Conflict, "lifestream_busy", "Lifestream is on another trip").hint("Wait for its end."),
            ),
            Some(false) => None,
        };
        Ok((plan, Way::Aethernet(input.query.trim().into())))
    }

    async fn run(game: &Game<'_>, way: Way) -> Said<Output> {
        let output = match way {
            Way::Teleport(Aetheryte { id, sub_index, name, territory, .. }) => {
                if !game.act::<bool>("teleport", json!({"id": id, "subIndex": sub_index})).await? {
                    return Err(refusal(Code::Failed, "teleport_rejected", "The game refused the teleport")
                        .hint("Stand still, out of combat, with enough gil."));
                }
                Output { aetheryte_id: Some(id), aetheryte_name: name, territory_name: Some(territory.name) }
            }
            Way::Aethernet(stop) => {
                take_aethernet(game, &stop).await?;
                Output { aetheryte_id: None, aetheryte_name: stop, territory_name: None }
            }
        };
        Ok((format!("Leaving for {}.", output.aetheryte_name), output))
    }
}

/// Lifestream accepts any name, so only the character's leaving shows that it knew this one.
async fn take_aethernet(game: &Game<'_>, stop: &str) -> Result<()> {
    let before = game.state().await?;
    let (start, started) = (before.player()?.position, Instant::now());
    let mut is_trying =
        LIFESTREAM.order::<bool>(game, "AethernetTeleport", [ipc::argument(ipc::Kind::String, stop)]).await?;
    while is_trying {
        sleep(Duration::from_millis(200)).await;
        is_trying = started.elapsed() < Duration::from_secs(2) || LIFESTREAM.probe(game).await? == Some(true);
        let now = game.state().await?;
        let is_gone = now.player.as_ref().is_none_or(|it| it.position.distance(start) > 30.0);
        if is_gone
            || now.territory.id != before.territory.id
            || now.conditions.iter().any(|it| it.starts_with("BetweenAreas"))
        {
            return Ok(());
        }
        if started.elapsed() > Duration::from_secs(30) {
            return Err(Error::new(Code::OutcomeUnknown, "Lifestream is still trying.")
                .hint("get_navigation_status follows it."));
        }
    }
    let message = format!("No attuned aetheryte matches {}, and Lifestream did not leave for it", text::quote(stop));
    Err(refusal(Code::Failed, "lifestream_rejected", message).hint("For the aethernet, stand at one of its shards."))
}

/// By its name, its zone's, both, or its id. Whole names come before parts, and among equals nothing is guessed.
fn choose(mut attuned: Vec<Aetheryte>, query: &str) -> Result<Option<Aetheryte>> {
    let bare = |name: &str| fold(name).replace(|it: char| !it.is_alphanumeric(), "");
    let wanted = Some(bare(query))
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Error::invalid("`query` has no letter or digit."))?;
    let code = |it: &Aetheryte| format!("{}x{}", it.id, it.sub_index);
    let rank = |it: &Aetheryte| {
        let (name, zone) = (bare(&it.name), bare(&it.territory.name));
        let both = [format!("{name}{zone}"), format!("{zone}{name}")];
        let tests = [
            name == wanted || code(it) == wanted,
            zone == wanted || both.contains(&wanted),
            name.contains(&wanted),
            both.iter().any(|it| it.contains(&wanted)),
        ];
        tests.into_iter().position(|holds| holds)
    };
    let best = attuned.iter().filter_map(rank).min();
    attuned.retain(|it| best.is_some() && rank(it) == best);
    if attuned.len() > 1 {
        let candidates =
            attuned.iter().take(20).map(|it| format!("{}, {} ({})", it.name, it.territory.name, code(it))).collect();
        let error = Error::new(Code::Ambiguous, format!("Several aetherytes match {}.", text::quote(query)));
        return Err(Error { candidates, ..error.hint("Give a whole name, or the code in brackets.") });
    }
    Ok(attuned.pop())
}
