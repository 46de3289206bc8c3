//! The legs of a trip. Each is made with its helper plugin, or else by asking the player.

use std::time::Duration;

use gamewarden_op::{Code, Dimension, Error, Result};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{Destination, Leg, Property, Reached, Setback, Spot, Trip};
use crate::{
    helpers::{LIFESTREAM, VNAVMESH, floor_under, is_walking},
    ipc::{Kind, argument},
    map::Flag,
    model::{Aetheryte, Position, State},
};

pub const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
pub const ALREADY_THERE: f64 = 3.0;
const WALKED_THERE: f64 = 4.5;
const CAME_THERE: f64 = 3.5;
/// A fishing spot is the middle of some water, and the character stays ashore.
const NEAR_WATER: f64 = 30.0;
/// Within Lifestream's 11 yalms.
const AETHERNET_RANGE: f64 = 10.0;
const MESH_PATIENCE: Duration = Duration::from_secs(90);
/// Both of vnavmesh's gates can say "still" for a frame in mid-walk.
const STILL_WALK: Duration = Duration::from_millis(500);
const STILL_TRAVEL: Duration = Duration::from_secs(2);
const TRAVEL_STARTS: Duration = Duration::from_millis(1500);

fn short<T>(why: impl Into<String>) -> Leg<T> {
    Err(Setback::Short(why.into()))
}

fn check_out_of_duty(state: &State) -> Leg<()> {
    if state.is_in_duty() { short("The character is in a duty.") } else { Ok(()) }
}

fn check_idle(state: &State) -> Leg<()> {
    let flag = state.conditions.iter().find(|flag| *flag == "InCombat" || flag.starts_with("Occupied"));
    flag.map_or(Ok(()), |flag| short(format!("The character is busy: {flag}.")))
}

impl Spot {
    fn distance(&self, state: &State) -> Option<f64> {
        let here = state.player.as_ref().filter(|_| state.territory.id == self.territory.id)?.position;
        Some(if self.has_height { here.distance(self.position) } else { here.ground_distance(self.position) })
    }

    fn is_within(&self, state: &State, yalms: f64) -> bool {
        self.distance(state).is_some_and(|it| it <= if self.has_height { yalms } else { NEAR_WATER })
    }
}

impl Trip<'_> {
    pub(super) async fn step(&mut self, sentence: String) -> Result<()> {
        self.game.cx.progress(&sentence);
        self.game
            .instance()
            .await?
            .trip
            .send_modify(|trip| trip.iter_mut().for_each(|it| it.phase.clone_from(&sentence)));
        self.steps.push(sentence);
        Ok(())
    }

    /// The game's state, unless the trip cannot go on.
    async fn look(&self) -> Leg<State> {
        let (state, status) = (self.game.state().await?, self.game.instance().await?.status.lock().clone());
        if status.stopped {
            return Err(Error::denied("The player has pressed Stop in the game (stopped).")
                .hint("Only they can release it.")
                .into());
        }
        if status.character.is_none() { short("The character has logged out.") } else { Ok(state) }
    }

    async fn until(&self, holds: impl Fn(&State) -> bool) -> Leg<State> {
        loop {
            match self.look().await? {
                state if state.player.is_some() && holds(&state) => return Ok(state),
                _ => sleep(BETWEEN_LOOKS).await,
            }
        }
    }

    /// Until nothing has walked, or else travelled, for a while.
    async fn until_still(&self, is_travel: bool) -> Leg<State> {
        let mut since = Instant::now();
        loop {
            sleep(BETWEEN_LOOKS).await;
            let state = self.look().await?;
            let is_underway = |flag: &String| flag.starts_with("BetweenAreas") || flag.starts_with("Casting");
            let is_busy = match is_travel {
                true => state.conditions.iter().any(is_underway) || LIFESTREAM.probe(self.game).await? == Some(true),
                false => is_walking(self.game).await?,
            };
            if is_busy || state.player.is_none() {
                since = Instant::now();
            } else if since.elapsed() >= if is_travel { STILL_TRAVEL } else { STILL_WALK } {
                return Ok(state);
            }
        }
    }

    async fn ask_player(&mut self, request: String, flag: Option<&Spot>) -> Result<()> {
        if let Some(spot) = flag {
            self.has_flagged = true;
            Flag { territory_id: spot.territory.id, map_id: spot.map_id, position: spot.position }
                .set(self.game, true, Some(&spot.name))
                .await?;
        }
        self.game.act::<()>("tell", json!({"text": format!("Please go to {request}.")})).await?;
        self.step(format!("Asked the player to go to {request}.")).await
    }

    pub(super) async fn approach(&mut self, spot: Spot) -> Leg<Reached> {
        let mut state = self.look().await?;
        if !spot.is_within(&state, ALREADY_THERE) {
            if self.destination != Destination::Object {
                check_out_of_duty(&state)?;
            }
            state = match VNAVMESH.probe(self.game).await? {
                Some(_) => {
                    check_idle(&state)?;
                    self.walk(&spot).await?
                }
                None => {
                    self.ask_player(format!("{}, flagged on the map", spot.name), Some(&spot)).await?;
                    self.until(|state| spot.is_within(state, CAME_THERE)).await?
                }
            };
        }
        let next = spot.has_height.then_some("target_object and interact_with_target use it.");
        Ok(Reached { distance: spot.distance(&state), name: Some(spot.name), zone: state.territory.name, next })
    }

    async fn walk(&mut self, spot: &Spot) -> Leg<State> {
        let started = Instant::now();
        while VNAVMESH.probe(self.game).await? != Some(true) {
            if started.elapsed() > MESH_PATIENCE {
                return short("vnavmesh has not built a mesh of this zone.");
            }
            sleep(BETWEEN_LOOKS).await;
            self.look().await?;
        }
        let goal = match spot.has_height {
            true => Some(spot.position),
            false => floor_under(self.game, Position { y: 1024.0, ..spot.position }, NEAR_WATER).await?,
        };
        let Some(goal) = goal else { return short(format!("vnavmesh finds no ground at {}.", spot.name)) };
        self.step(format!("Walking to {}.", spot.name)).await?;
        let route = [argument("vector3", goal), argument(Kind::Bool, false), argument(Kind::Float, 2.5)];
        if !VNAVMESH.order::<bool>(self.game, "SimpleMove.PathfindAndMoveCloseTo", route).await? {
            return short("vnavmesh is busy with another walk.");
        }
        // A path can end short of its goal, so only the distance counts.
        match self.until_still(false).await? {
            state if spot.is_within(&state, WALKED_THERE) => Ok(state),
            _ if VNAVMESH.probe(self.game).await?.is_none() => short("vnavmesh has been switched off."),
            state => short(spot.distance(&state).map_or("The character has left the zone.".into(), |left| {
                format!("The path is blocked, {left} yalms short.")
            })),
        }
    }

    /// Whether the helpers may take the character elsewhere.
    fn check_free(&self, state: &State, zone: Option<&crate::model::Ref>) -> Leg<()> {
        let limits = &self.game.cx.limits;
        if !zone.map_or(!limits.restricts(Dimension::Territories), |it| {
            limits.admits(Dimension::Territories, &it.id.to_string(), &it.name)
        }) {
            return Err(Error::denied("The policy's territories rule out this trip.").into());
        }
        check_idle(state)
    }

    pub(super) async fn enter(&mut self, property: Property) -> Leg<State> {
        let state = self.look().await?;
        if property.holds(&state) {
            return Ok(state);
        }
        check_out_of_duty(&state)?;
        let Some(is_busy) = LIFESTREAM.probe(self.game).await? else {
            self.ask_player(property.words().into(), None).await?;
            return self.until(|state| property.holds(state)).await;
        };
        self.check_free(&state, None)?;
        // Lifestream's PropertyType and HouseEnterMode, and its gate that says whether the character has one.
        let (kind, entry, ownership) = match property {
            Property::Preferred | Property::Inn => (0, None, None),
            Property::Home => (1, Some(2), Some("HasPrivateHouse")),
            Property::Company => (2, Some(2), Some("HasFreeCompanyHouse")),
            Property::Workshop => (2, Some(3), Some("HasFreeCompanyHouse")),
            Property::Apartment => (3, Some(2), Some("HasApartment")),
        };
        if is_busy {
            return short("Lifestream is busy with another trip.");
        }
        if let Some(gate) = ownership
            && LIFESTREAM.ask::<Option<bool>>(self.game, gate, []).await? == Some(false)
        {
            return short(format!("The character does not own {}.", property.words().replace("your", "a")));
        }
        self.step(format!("Travelling to {} with Lifestream.", property.words())).await?;
        match property {
            Property::Inn => {
                LIFESTREAM.order::<Value>(self.game, "EnqueueInnShortcut", [argument(Kind::Int, ())]).await?
            }
            _ => {
                LIFESTREAM
                    .order(
                        self.game,
                        "EnqueuePropertyShortcut",
                        [argument(Kind::Int, kind), argument(Kind::Int, entry)],
                    )
                    .await?
            }
        };
        sleep(TRAVEL_STARTS).await;
        match self.until_still(true).await? {
            state if property == Property::Preferred || property.holds(&state) => Ok(state),
            state => short(format!("Lifestream has stopped in {}, not in {}.", state.territory.name, property.words())),
        }
    }

    /// Into the spot's zone.
    pub(super) async fn travel(&mut self, spot: &Spot) -> Leg<()> {
        let (state, is_there) = (self.look().await?, |state: &State| state.territory.id == spot.territory.id);
        if is_there(&state) {
            return Ok(());
        }
        check_out_of_duty(&state)?;
        let attuned: Vec<Aetheryte> = self.game.look("aetherytes", Value::Null).await?;
        let direct = attuned.iter().find(|it| it.territory.id == spot.territory.id);
        let aetheryte = direct.or_else(|| attuned.iter().find(|it| Some(it.id) == spot.aetheryte_id));
        let shard = spot.shard.as_ref().filter(|_| direct.is_none());
        let has_helpers = VNAVMESH.probe(self.game).await?.is_some()
            && (direct.is_some() || shard.is_some() && LIFESTREAM.probe(self.game).await?.is_some());
        let Some(aetheryte) = aetheryte.filter(|_| has_helpers) else {
            let way: String = aetheryte
                .map(|it| &it.name)
                .into_iter()
                .chain(shard)
                .map(|name| format!(", by way of {name}"))
                .collect();
            self.ask_player(format!("{}{way}", spot.territory.name), Some(spot)).await?;
            return self.until(is_there).await.map(drop);
        };
        [&aetheryte.territory, &spot.territory].into_iter().try_for_each(|zone| self.check_free(&state, Some(zone)))?;
        self.step(format!("Teleporting to {}, for {} gil.", aetheryte.name, aetheryte.cost)).await?;
        let mut has_left =
            self.game.act("teleport", json!({"id": aetheryte.id, "subIndex": aetheryte.sub_index})).await?;
        if let (Some(shard), true) = (shard, has_left) {
            self.until_still(true).await?;
            self.near_crystal(spot).await?;
            self.step(format!("Taking the aethernet to {shard}.")).await?;
            has_left = LIFESTREAM.order(self.game, "AethernetTeleport", [argument(Kind::String, shard)]).await?;
        }
        if has_left && is_there(&self.until_still(true).await?) {
            Ok(())
        } else {
            short("The teleport was refused or interrupted.")
        }
    }

    /// Lifestream takes the aethernet only from beside a crystal, and a teleport can end further away.
    async fn near_crystal(&mut self, bound_for: &Spot) -> Leg<()> {
        let (state, objects) = self.game.surroundings().await?;
        let here = state.player()?.position;
        let crystals = objects.into_iter().filter(|it| it.object_kind == "Aetheryte");
        let nearest = crystals.min_by_key(|it| here.ground_distance(it.position) as u32);
        let Some(crystal) = nearest.filter(|it| here.ground_distance(it.position) > AETHERNET_RANGE) else {
            return Ok(());
        };
        let territory = crate::model::Ref { id: state.territory.id, name: state.territory.name };
        let spot =
            Spot { name: crystal.name, territory, position: crystal.position, has_height: true, ..bound_for.clone() };
        // The crystal is wide, so a walk to its middle ends short.
        if let Err(Setback::Error(error)) = self.walk(&spot).await { Err(error.into()) } else { Ok(()) }
    }

    /// Stops both helpers unless they have arrived, and takes our flag away.
    pub async fn tidy(&self, has_arrived: bool) -> Result<()> {
        if !has_arrived && !self.steps.is_empty() {
            self.game.look::<()>("halt", Value::Null).await.map_err(|error| {
                Error::new(Code::OutcomeUnknown, format!("The walk could not be stopped. {}", error.message))
            })?;
        }
        if self.has_flagged {
            _ = self.game.look::<()>("clearFlag", Value::Null).await;
        }
        Ok(())
    }
}
