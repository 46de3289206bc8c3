//! The documents that would be left pointing at nothing if one were deleted.

use gamewarden_op::Json;

use super::Place;
use crate::world::{Kind, World};

/// Their UUIDs.
pub fn dependents(world: &World, place: &Place, id: &str) -> Vec<String> {
    let among = |kind: Kind, find: &dyn Fn(&Json<'_>) -> Vec<String>| -> Vec<String> {
        let sources = world
            .of(kind)
            .iter()
            .map(|doc| (doc.uuid(), doc.source()))
            .filter(|(_, source)| source.text().contains(id));
        sources
            .flat_map(|(uuid, source)| {
                find(&source.read().unwrap_or_default()).into_iter().map(move |step| format!("{uuid}{step}"))
            })
            .collect()
    };
    let children = |list: &[Json<'_>], document_type: &str, points_here: &dyn Fn(&Json<'_>) -> bool| -> Vec<String> {
        list.iter().filter(|it| points_here(it)).map(|it| format!(".{document_type}.{}", it.text("_id"))).collect()
    };
    let itself = |does: bool| Vec::from_iter(does.then(String::new));
    let is_inside = |item: &Json<'_>| [item.text("system.container"), item.text("system.containerId")].contains(&id);
    match (place.document_type.as_str(), place.parent.as_deref()) {
        ("Folder", None) => Kind::all()
            .flat_map(|kind| world.of(kind).iter())
            .filter(|doc| doc.folder == id)
            .map(|doc| doc.uuid())
            .collect(),
        ("Actor", None) => {
            among(Kind::Scene, &|scene| children(scene.list("tokens"), "Token", &|it| it.text("actorId") == id))
        }
        ("Scene", None) => among(Kind::Combat, &|combat| itself(combat.text("scene") == id)),
        ("Token", Some(scene)) => among(Kind::Combat, &|combat| {
            let is_here = |it: &Json<'_>| scene.ends_with(it.first_text(&["sceneId"]).unwrap_or(combat.text("scene")));
            children(combat.list("combatants"), "Combatant", &|it| it.text("tokenId") == id && is_here(it))
        }),
        ("Item", Some(holder)) => {
            let inside = world.with_stored(holder, |actor| children(actor.list("items"), "Item", &is_inside));
            inside.into_iter().flatten().map(|step| format!("{holder}{step}")).collect()
        }
        _ => Vec::new(),
    }
}
