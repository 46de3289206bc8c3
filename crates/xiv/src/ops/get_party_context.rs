use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    game::Game,
    id::Id,
    model::Position,
    op::{Look, Said},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Party {
    party_id: Id,
    is_alliance: bool,
    members: Vec<Member>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Member {
    index: u32,
    is_leader: bool,
    content_id: Id,
    object_id: Id,
    name: String,
    world_id: u32,
    class_job_id: u32,
    level: u32,
    current_hp: u32,
    max_hp: u32,
    current_mp: u32,
    max_mp: u32,
    #[serde(flatten)]
    position: Position,
}

pub struct GetPartyContext;

impl Look for GetPartyContext {
    type Input = NoInput;
    type Output = Party;

    const SPEC: Spec = Spec {
        name: "get_party_context",
        title: "Show the party",
        description: "The party's members with their jobs, HP, MP and positions. It is empty when the character is alone.",
        command: "party context",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Party> {
        let (state, party): (_, Party) = game.state_and("party", Value::Null).await?;
        state.player()?;
        Ok((format!("Party members: {}.", party.members.len()), party))
    }
}
