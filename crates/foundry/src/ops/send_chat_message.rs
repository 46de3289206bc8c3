use gamewarden_op::{Error, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::given;
use crate::{
    markup,
    world::Kind,
    write::{Draft, Write, chat},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Plain text.
    #[schemars(length(max = 10_000))]
    content: String,
    /// Users' ids or whole names, or "gm" for all game masters. Left out: everyone reads it.
    whisper: Option<Vec<String>>,
    /// The name to speak under, such as an NPC's.
    speaker: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    message_id: String,
}

pub struct SendChatMessage;

impl Write for SendChatMessage {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "send_chat_message",
        title: "Send a chat message",
        description: "Say something in the chat, to everyone or as a whisper.",
        capability: "foundry.write.chat",
        command: "say",
        positional: Some("content"),
        ..Spec::WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        const IN_CHARACTER: u8 = 2;
        const OUT_OF_CHARACTER: u8 = 1;
        let (view, speaker, mut readers) = (draft.view, given(&input.speaker), Vec::new());
        if input.content.trim().is_empty() {
            return Err(Error::invalid("`content` is empty.").hint("Give some text."));
        }
        for wanted in input.whisper.iter().flatten() {
            // As in Foundry's own /w, the word beats a user of that name.
            let game_masters = Some(chat::game_masters(view))
                .filter(|all| !all.is_empty() && wanted.trim().eq_ignore_ascii_case("gm"));
            readers
                .extend(game_masters.map_or_else(|| view.find_exactly(Kind::User, wanted).map(|user| vec![user]), Ok)?);
        }
        readers.sort_by_key(|user| user.id());
        readers.dedup_by_key(|user| user.id());
        let style = if speaker.is_some() { IN_CHARACTER } else { OUT_OF_CHARACTER };
        let message = json!({"content": markup::escape(&input.content), "style": style, "blind": false});
        draft.post(message, speaker, &readers, input.content.trim()).map(|message_id| Output { message_id })
    }
}
