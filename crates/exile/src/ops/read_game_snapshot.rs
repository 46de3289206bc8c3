use gamewarden_op::{Result, Spec};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Bench,
    bench::Look,
    capture::{Capture, Part},
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as Player.
    #[serde(default)]
    section: String,
    /// The most to return. An answer has a lower limit of its own.
    #[serde(default = "super::default::<60000>")]
    #[schemars(range(min = 1000, max = 500000))]
    max_characters: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

pub struct ReadGameSnapshot;

impl Look for ReadGameSnapshot {
    type Input = Input;
    type Output = Part;

    const SPEC: Spec = Spec {
        name: "read_game_snapshot",
        title: "Read the game snapshot",
        description: "The last snapshot that the user captured, or one section. What does not fit is marked _omitted: read it by its path.",
        command: "snapshot read",
        positional: Some("section"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Part> {
        Capture::open(bench)?.part(&input.section, input.max_characters, input.cursor.as_deref())
    }
}
