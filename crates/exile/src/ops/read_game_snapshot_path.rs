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
    /// Such as Player.Buffs[0].Name.
    path: String,
    /// The most to return. An answer has a lower limit of its own.
    #[serde(default = "super::default::<60000>")]
    #[schemars(range(min = 1000, max = 500000))]
    max_characters: usize,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

pub struct ReadGameSnapshotPath;

impl Look for ReadGameSnapshotPath {
    type Input = Input;
    type Output = Part;

    const SPEC: Spec = Spec {
        name: "read_game_snapshot_path",
        title: "Read a part of the game snapshot",
        description: "One value of the last game snapshot.",
        command: "snapshot path",
        positional: Some("path"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Part> {
        Capture::open(bench)?.part(&input.path, input.max_characters, input.cursor.as_deref())
    }
}
