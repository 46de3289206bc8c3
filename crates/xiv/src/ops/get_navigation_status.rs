use gamewarden_op::{NoInput, Spec};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    game::Game,
    helpers::{LIFESTREAM, VNAVMESH},
    op::{Look, Said},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    walking: bool,
    travel: bool,
    plugins: Helpers,
    navigation: String,
    preferred_bell_location: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Helpers {
    vnavmesh: bool,
    lifestream: bool,
}

pub struct GetNavigationStatus;

impl Look for GetNavigationStatus {
    type Input = NoInput;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_navigation_status",
        title: "Show the trip",
        description: "Whether the character is walking or travelling, how far navigate_to is, and which helper plugins are loaded.",
        command: "navigate status",
        ..crate::READ
    };

    async fn look(game: &Game<'_>, _: NoInput) -> Said<Output> {
        let instance = game.instance().await?;
        let (walking, vnavmesh, lifestream) =
            tokio::try_join!(crate::helpers::is_walking(game), VNAVMESH.probe(game), LIFESTREAM.probe(game))?;
        let navigation = instance.trip.borrow().as_ref().map_or("idle".into(), |it| it.phase.clone());
        let plugins = Helpers { vnavmesh: vnavmesh.is_some(), lifestream: lifestream.is_some() };
        let preferred_bell_location = instance.status.lock().bell_location.clone();
        Ok((
            format!("Navigation: {navigation}"),
            Output { walking, travel: lifestream == Some(true), plugins, navigation, preferred_bell_location },
        ))
    }
}
