//! What each of the server's events means for our copy.

use gamewarden_op::{Code, Error, Json, Result};

use crate::{
    net::Payload,
    world::{Happening, Resync, Uuid, World},
};

/// Applies one event through `edit`, which is called only for events that change the world.
pub fn interpret(
    event: &Payload,
    edit: impl FnOnce(&dyn Fn(&mut World) -> Vec<Resync>) -> Option<Vec<Resync>>,
) -> Result<Vec<Resync>> {
    let Ok(json) = event.json() else {
        // Only a change that we could not read leaves the copy in doubt.
        let was_change = (*event.text).as_ref()[event.start..].starts_with("[\"modifyDocument");
        return Ok(Vec::from_iter(was_change.then_some(Resync::World)));
    };
    let argument = |n: usize| json.items().get(n).unwrap_or(&Json::Null);
    let resyncs = match argument(0).as_text() {
        "modifyDocument" | "modifyDocumentBatch" => edit(&|world| apply(world, argument(1))),
        // The ack of a write of our own.
        _ if argument(0).is_object() => edit(&|world| apply(world, argument(0))),
        "userActivity" => edit(&|world| {
            world.set_presence(argument(1).as_text(), !argument(2).is_false("active"));
            Vec::new()
        }),
        "pause" => edit(&|world| {
            world.paused = *argument(1) == Json::Bool(true);
            world.happenings.push(Happening::Pause(world.paused));
            Vec::new()
        }),
        // An open editor saved, and no change is broadcast for it.
        "pm.autosave" => match argument(1).as_text().split('#').next().and_then(Uuid::parse) {
            Some(Uuid { pack: None, kind: Some(kind), id, .. }) => Some(vec![Resync::Document(kind, id)]),
            Some(Uuid { pack: Some(pack), .. }) => edit(&|world| world.forget_pack(pack.clone(), std::iter::empty())),
            _ => None,
        },
        "manageCompendium" | "reload" => Some(vec![Resync::World]),
        "shutdown" => return Err(Error::new(Code::Unreachable, "The world was shut down.").hint("Launch it again.")),
        _ => None,
    };
    Ok(resyncs.unwrap_or_default())
}

/// One reply, or those of a v14 batch.
pub fn replies<'j, 'a>(message: &'j Json<'a>) -> &'j [Json<'a>] {
    if let Json::List(batch) = message.get("results") { batch } else { std::slice::from_ref(message) }
}

fn apply(world: &mut World, message: &Json<'_>) -> Vec<Resync> {
    replies(message).iter().flat_map(|reply| world.apply(reply)).collect()
}
