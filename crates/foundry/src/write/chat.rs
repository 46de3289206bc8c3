//! A chat message, and who gets it.

use gamewarden_op::Result;
use serde_json::{Value, json};

use super::{Draft, Place, input, new_id};
use crate::{
    view::{Seen, View},
    world::{Kind, Viewer},
};

pub fn game_masters<'w>(view: &View<'w>) -> Vec<Seen<'w>> {
    view.all(Kind::User).filter(|user| Viewer::new(user.id(), user.role()).is_gm).collect()
}

pub fn names(users: &[Seen<'_>]) -> String {
    users.iter().map(|user| user.name()).collect::<Vec<_>>().join(", ")
}

impl Draft<'_> {
    /// Adds what all messages have to `message`. With no readers it is public. Returns its id.
    pub fn post(
        &mut self,
        mut message: Value,
        speaker: Option<&str>,
        readers: &[Seen<'_>],
        gist: &str,
    ) -> Result<String> {
        let (id, author) = (new_id(), self.view.user());
        let alias =
            speaker.map_or_else(|| Ok(author.name().into()), |name| input::name("speaker", name).map(String::from))?;
        let common = json!({
            "_id": id, "author": author.id(), "timestamp": jiff::Timestamp::now().as_millisecond(),
            "speaker": {"scene": null, "actor": null, "token": null, "alias": alias},
            "whisper": readers.iter().map(|user| user.id()).collect::<Vec<_>>(),
        });
        common.as_object().into_iter().flatten().for_each(|(key, value)| message[key] = value.clone());
        self.push(Place::world(Kind::Message).create(vec![message]));
        self.plan.subjects.extend(readers.iter().map(|user| user.uuid()));
        let field =
            if readers.is_empty() { "message to everyone".into() } else { format!("whisper to {}", names(readers)) };
        self.change(&speaker.map_or("Chat".into(), |_| format!("Chat, as {alias}")), &field, (), gist);
        Ok(id)
    }
}
