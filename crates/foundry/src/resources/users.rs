use gamewarden_op::{Context, NoInput, Operation, Result, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Dated, WithId, dated, first};
use crate::{Table, world::Kind};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    users: Vec<WithId<User>>,
    active_users: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct User {
    name: String,
    role: u8,
    color: String,
    character: Option<String>,
}

pub struct Users;

impl Operation for Users {
    type Input = NoInput;
    type Output = Dated<Output>;

    const SPEC: Spec = Spec {
        name: "foundry://users",
        title: "Users",
        description: "The users with their roles, and the ids of those online.",
        ..crate::READ
    };

    async fn run(cx: &Context, _: NoInput) -> Result<Self::Output> {
        Table::read(cx, |view| {
            let (users, _) = first(cx, view, Kind::User, usize::MAX, |user| {
                let json = view.open(user).unwrap_or_default();
                User {
                    name: user.name().into(),
                    role: user.role(),
                    color: json.text("color").into(),
                    character: json.first_text(&["character"]).map(Into::into),
                }
            });
            let online = view.all(Kind::User).filter(|user| view.is_online(user.id()));
            Ok(dated(Output { users, active_users: online.map(|user| user.id().into()).collect() }))
        })
        .await
    }
}
