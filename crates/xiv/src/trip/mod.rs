//! `navigate_to`'s state machine: which legs lead to each destination.

mod legs;

use gamewarden_op::{Code, Error, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    model::{Object, Position, Ref, State, fold, has_part},
};

const NEARBY: f64 = 120.0;
const SHORT_WALK: f64 = 60.0;
const INN: u32 = 2;

/// Rows of the EObjName sheet, whose namesakes are the same thing in any language.
const BELL: u32 = 2_000_401;
const CHEST: u32 = 2_000_470;
const VOYAGE_PANEL: u32 = 2_011_587;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    SummoningBell,
    CompanyChest,
    Workshop,
    Inn,
    Home,
    FcHouse,
    Apartment,
    Object,
    Npc,
    FishingSpot,
}

#[derive(Clone, Copy, PartialEq)]
enum Property {
    /// Whichever the player has set in Lifestream.
    Preferred,
    Inn,
    Home,
    Company,
    Workshop,
    Apartment,
}

impl Property {
    fn words(self) -> &'static str {
        [
            "your preferred home",
            "an inn room",
            "your house",
            "your company's house",
            "your company's workshop",
            "your apartment",
        ][self as usize]
    }

    fn holds(self, state: &State) -> bool {
        let house = state.house.as_deref();
        match self {
            Self::Preferred => false,
            Self::Inn => state.territory.intended_use == INN,
            Self::Home => house == Some("home"),
            Self::Company => house == Some("fc"),
            Self::Workshop => house == Some("workshop"),
            Self::Apartment => house == Some("apartment"),
        }
    }
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spot {
    name: String,
    territory: Ref,
    map_id: u32,
    position: Position,
    has_height: bool,
    /// The one that serves its zone, and an aethernet stop there.
    aetheryte_id: Option<u32>,
    shard: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reached {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<f64>,
    pub zone: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

pub enum Setback {
    /// The trip has ended elsewhere, which is a result.
    Short(String),
    Error(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type Leg<T> = Result<T, Setback>;

pub struct Trip<'a> {
    pub game: &'a Game<'a>,
    pub destination: Destination,
    pub name: &'a str,
    pub steps: Vec<String>,
    /// So that only a flag of ours is taken away.
    pub has_flagged: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Kin {
    name: String,
    data_ids: Vec<u32>,
}

impl Destination {
    pub fn needs_name(self) -> bool {
        matches!(self, Self::Object | Self::Npc | Self::FishingSpot)
    }

    fn property(self) -> Option<Property> {
        match self {
            Self::Inn => Some(Property::Inn),
            Self::Home => Some(Property::Home),
            Self::FcHouse => Some(Property::Company),
            Self::Apartment => Some(Property::Apartment),
            _ => None,
        }
    }
}

impl Trip<'_> {
    /// Whether it may take more than a short walk.
    pub async fn is_long(&self, state: &State) -> Result<bool> {
        if let Some(property) = self.destination.property() {
            return Ok(!property.holds(state));
        }
        let Some(spot) = self.nearby().await? else { return Ok(self.destination != Destination::Object) };
        let distance = state.player()?.position.distance(spot.position);
        Ok(distance > SHORT_WALK
            || distance > legs::ALREADY_THERE && crate::helpers::VNAVMESH.probe(self.game).await? != Some(true))
    }

    pub async fn run(&mut self) -> Leg<Reached> {
        if let Some(property) = self.destination.property() {
            let zone = self.enter(property).await?.territory.name;
            return Ok(Reached { name: None, distance: None, zone, next: None });
        }
        if let Some(spot) = self.nearby().await? {
            return self.approach(spot).await;
        }
        let places = match self.destination {
            Destination::SummoningBell => self.bell_places().await?,
            Destination::CompanyChest => vec![Property::Company, Property::Workshop],
            Destination::Workshop => vec![Property::Workshop],
            Destination::Object => {
                return Err(Setback::Short(format!("Nothing around is named {}.", text::quote(self.name))));
            }
            _ => return self.seek().await,
        };
        let mut why = String::new();
        for place in places {
            why = match self.enter(place).await {
                Ok(_) if let Some(spot) = self.appearing().await? => return self.approach(spot).await,
                Ok(_) => format!("There is none in {}.", place.words()),
                Err(Setback::Short(why)) => why,
                Err(error) => return Err(error),
            };
            self.step(why.clone()).await?;
        }
        Err(Setback::Short(why))
    }

    async fn bell_places(&self) -> Result<Vec<Property>> {
        let has_lifestream = crate::helpers::LIFESTREAM.probe(self.game).await?.is_some();
        let preferred = match self.game.instance().await?.status.lock().bell_location.as_str() {
            "lifestream" if has_lifestream => Property::Preferred,
            "fc" => Property::Company,
            "home" => Property::Home,
            "apartment" => Property::Apartment,
            _ => return Ok(vec![Property::Inn]),
        };
        Ok(vec![preferred, Property::Inn])
    }

    /// Someone or something in the game's data, in whichever zone.
    async fn seek(&mut self) -> Leg<Reached> {
        let (state, mut spots): (_, Vec<Spot>) =
            self.game.state_and("findPlaces", json!({"kind": self.destination, "text": self.name})).await?;
        if spots.iter().any(|it| fold(&it.name) == fold(self.name)) {
            spots.retain(|it| fold(&it.name) == fold(self.name));
        }
        let mut names: Vec<_> = spots.iter().map(|it| it.name.clone()).collect();
        names.sort();
        names.dedup();
        if names.len() != 1 {
            let (code, what) =
                if names.is_empty() { (Code::NotFound, "no") } else { (Code::Ambiguous, "more than one") };
            let error = Error::new(code, format!("The game's data places {what} {}.", text::quote(self.name)));
            return Err(Error {
                candidates: names.into_iter().take(20).collect(),
                ..error.hint("Give a whole name, in the game's language.")
            }
            .into());
        }
        let here = state.player()?.position;
        spots.sort_by_key(|it| {
            (it.territory.id != state.territory.id, it.territory.id, here.ground_distance(it.position) as u32)
        });
        let spot = spots.swap_remove(0);
        self.travel(&spot).await?;
        self.approach(spot).await
    }

    /// A room's objects come a moment after the room.
    async fn appearing(&self) -> Result<Option<Spot>> {
        for _ in 0..8 {
            if let Some(spot) = self.nearby().await? {
                return Ok(Some(spot));
            }
            tokio::time::sleep(legs::BETWEEN_LOOKS).await;
        }
        Ok(None)
    }

    /// The nearest match that can be targeted. A whole name comes before a part of one.
    async fn nearby(&self) -> Result<Option<Spot>> {
        let kin: Option<Kin> = match self.destination {
            Destination::SummoningBell => self.game.look("objectsLike", json!({"id": BELL})).await?,
            Destination::CompanyChest => self.game.look("objectsLike", json!({"id": CHEST})).await?,
            Destination::Workshop => self.game.look("objectsLike", json!({"id": VOYAGE_PANEL})).await?,
            Destination::Object | Destination::Npc => None,
            _ => return Ok(None),
        };
        let (state, objects) = self.game.surroundings().await?;
        let Some(player) = &state.player else { return Ok(None) };
        let distance = |it: &Object| player.position.distance(it.position);
        let fits = |it: &Object| match &kin {
            Some(kin) => {
                distance(it) <= NEARBY
                    && (kin.data_ids.contains(&it.data_id)
                        || fold(&it.name) == fold(&kin.name) && it.object_kind.contains("Housing"))
            }
            None if self.destination == Destination::Npc => {
                it.object_kind == "EventNpc" && fold(&it.name) == fold(self.name)
            }
            None => has_part(&it.name, Some(self.name)),
        };
        let found = objects.into_iter().filter(|it| it.is_targetable && !it.is_player() && fits(it));
        Ok(found.min_by_key(|it| (fold(&it.name) != fold(self.name), (distance(it) * 10.0) as u32)).map(|it| Spot {
            name: it.name,
            territory: Ref { id: state.territory.id, name: state.territory.name },
            map_id: state.map_id,
            position: it.position,
            has_height: true,
            aetheryte_id: None,
            shard: None,
        }))
    }
}
