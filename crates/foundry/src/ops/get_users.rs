use gamewarden_op::{Budget, Context, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::{Table, view::Seen, world::Kind};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    users: Vec<User>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct User {
    id: String,
    name: String,
    role: &'static str,
    online: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    character: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    character_id: Option<String>,
}

pub struct GetUsers;

impl Operation for GetUsers {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_users",
        title: "List the users",
        description: "The world's users with their roles and characters, and who is online now. This server's own login counts as online.",
        command: "users",
        ..crate::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let window = Window::from_cursor(given(&input.cursor))?;
        Table::read(cx, |view| {
            let users = window.rows(view.all(Kind::User), &mut Budget::new(Budget::TOOL), |user| {
                let character = view.open(user).ok().and_then(|json| view.get(Kind::Actor, json.text("character")));
                User {
                    id: user.id().into(),
                    name: user.name().into(),
                    role: role_name(user),
                    online: view.is_online(user.id()),
                    character: character.map(|actor| actor.name().into()),
                    character_id: character.map(|actor| actor.id().into()),
                }
            });
            Ok(Output { next_cursor: window.next_cursor(users.len(), view.all(Kind::User).count()), users })
        })
        .await
    }
}

pub fn role_name(user: Seen<'_>) -> &'static str {
    ["none", "player", "trusted", "assistant", "gamemaster"].get(usize::from(user.role())).unwrap_or(&"unknown")
}
