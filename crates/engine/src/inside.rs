use crate::Seat;

/// What the engine's own tools have in place of a game.
pub struct Inside {
    pub seat: Seat,
    pub client: Option<String>,
    pub can_elicit: bool,
}
