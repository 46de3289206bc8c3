use gamewarden_op::{Amount, Budget, Context, Json, Operation, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{default_limit, given, is_false, utc};
use crate::{
    Table,
    sheet::join,
    view::{Prose, Seen, View},
    world::{Kind, Uuid},
};

/// An item's card repeats its whole description.
const LONGEST_TEXT: usize = 600;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The most messages to return.
    #[serde(default = "default_limit::<20>")]
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
    /// The last answer's nextCursor, for the messages before those.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// Oldest first.
    messages: Vec<Message>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: String,
    time: String,
    pub speaker: String,
    /// The user who sent it, when they spoke as someone else.
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whisper_to: Option<Box<str>>,
    #[serde(skip_serializing_if = "is_false")]
    blind: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolls: Option<Box<str>>,
    pub text: String,
}

pub struct GetChatMessages;

impl Operation for GetChatMessages {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_chat_messages",
        title: "Read the chat",
        description: "The latest chat messages and rolls, oldest first. A long message ends in …; get_document has the whole.",
        command: "chat",
        ..crate::LIST
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        // The cursor is a message's place in time, so new messages do not shift the pages.
        let before = given(&input.cursor).map(|cursor| -> Result<_> {
            let (time, id) = cursor.split_once('.').ok_or_else(Window::bad_cursor)?;
            Ok((time.parse::<i64>().map_err(|_| Window::bad_cursor())?, id))
        });
        let before = before.transpose()?;
        Table::read(cx, |view| {
            fn place(message: Seen<'_>) -> (i64, &str) {
                (message.timestamp(), message.id())
            }
            let mut earlier: Vec<_> = view.all(Kind::Message).collect();
            let total = earlier.len();
            earlier.retain(|message| before.is_none_or(|before| place(*message) < before));
            let split = earlier.len().saturating_sub(input.limit);
            if split > 0 {
                earlier.select_nth_unstable_by_key(split, |message| place(*message));
            }
            earlier[split..].sort_unstable_by_key(|message| place(*message));

            let mut prose = Prose::new(view);
            let newest_first = earlier[split..].iter().rev().map(|message| describe(view, &mut prose, *message));
            let mut messages = Budget::new(Budget::TOOL).take(newest_first);
            messages.reverse();
            let left_out = earlier.len() - messages.len();
            let oldest = earlier.get(left_out).filter(|_| left_out > 0).map(|message| place(*message));
            Ok(Output { messages, total, next_cursor: oldest.map(|(time, id)| format!("{time}.{id}")) })
        })
        .await
    }
}

pub fn describe(view: &View<'_>, prose: &mut Prose<'_, '_>, message: Seen<'_>) -> Message {
    let json = view.open(message).unwrap_or_default();
    let user_name = |id: &str| view.get(Kind::User, id).map_or("unknown".into(), |user| user.name().to_string());
    let author = user_name(json.text("author"));
    let speaker = json.first_text(&["speaker.alias"]).unwrap_or(&author).to_owned();
    let roll = |stored: &Json<'_>| {
        let roll = Json::parse(stored.as_text()).map_or_else(|_| stored.clone().into_owned(), Json::into_owned);
        format!("{} = {}", text::clip(roll.text("formula"), 100), Amount(roll.number("total")))
    };
    let uuid = Uuid::world(Kind::Message, message.id());
    let mut parts = ["flavor", "content"].map(|field| prose.plain(json.text(field), &uuid)).to_vec();
    // The content of a plain roll is its total.
    parts.retain(|part| !part.is_empty() && (json.list("rolls").is_empty() || part.parse::<f64>().is_err()));
    Message {
        id: message.id().into(),
        time: utc(message.timestamp()),
        user: (author != speaker).then_some(author),
        speaker,
        whisper_to: join(json.list("whisper").iter().map(|id| user_name(id.as_text()))),
        blind: json.is_true("blind"),
        rolls: join(json.list("rolls").iter().map(roll)),
        text: if json.is_null() { "(unreadable)".into() } else { text::clip(&parts.join(": "), LONGEST_TEXT).into() },
    }
}
