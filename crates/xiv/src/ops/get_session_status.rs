use gamewarden_op::{Code, NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Health,
    game::Game,
    helpers::{LIFESTREAM, VNAVMESH},
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// Unknown, Starting, Ready or Degraded.
    state: &'static str,
    readers: Vec<Reader>,
    instances: Vec<Health>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Reader {
    reader_key: &'static str,
    is_ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
}

pub struct GetSessionStatus;

impl Look for GetSessionStatus {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_session_status",
        title: "Check the connection",
        description: "Whether the game is attached and a character is logged in, which helper plugins are there, and every game client.",
        command: "session status",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let instances =
            game.aim.reachable(game.choice.wanted.as_deref(), false).await.iter().map(|it| it.health()).collect();
        let reader = |reader_key, is_ready, lack: &str| Reader {
            reader_key,
            is_ready,
            detail: (!is_ready).then(|| lack.into()),
        };
        let looking = async {
            game.instance().await?;
            tokio::try_join!(game.state(), VNAVMESH.probe(game), LIFESTREAM.probe(game))
        };
        let (state, vnavmesh, lifestream) = match looking.await {
            Ok(found) => found,
            Err(error) => {
                let state =
                    if matches!(error.code, Code::Unreachable | Code::Ambiguous) { "Unknown" } else { "Degraded" };
                let why = format!("{} {}", error.message, error.hint.unwrap_or_default());
                return Ok((
                    why.clone(),
                    Output { state, readers: vec![reader("plugin", error.code == Code::Ambiguous, &why)], instances },
                ));
            }
        };
        let is_stopped = game.instance().await?.status.lock().stopped;
        let readers = vec![
            reader("plugin", true, ""),
            reader("player", state.player.is_some(), "No character is in the world."),
            reader("actions", !is_stopped, "The player has pressed Stop in /gamewarden."),
            reader(
                "vnavmesh",
                vnavmesh == Some(true),
                if vnavmesh.is_some() { "It has no mesh yet." } else { "Not loaded: no walking." },
            ),
            reader("lifestream", lifestream.is_some(), "Not loaded: no aethernet."),
        ];
        let (state, summary) = match &state.player {
            Some(player) if is_stopped => ("Degraded", format!("{} has stopped all actions.", player.name)),
            Some(player) => ("Ready", format!("Ready, as {}.", player.name)),
            None => ("Starting", "The game runs, with no character in the world.".into()),
        };
        Ok((summary, Output { state, readers, instances }))
    }
}
