use std::time::Duration;

use gamewarden_op::{Effect, Error, Image, Plan, Result, Spec};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    game::Game,
    op::{Said, Staged, previewing},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Input {
    /// window adds plugins' windows.
    #[serde(default)]
    capture_area: Area,
    /// Also keep it as a file, which is how a terminal gets it.
    #[serde(default)]
    save: bool,
    /// How long that file stays.
    #[serde(default = "crate::op::default::<600>")]
    #[schemars(range(min = 60, max = 86_400))]
    ttl_seconds: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    width: u32,
    height: u32,
    file_size_bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    file_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expiry: Option<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Area {
    #[default]
    Client,
    Window,
}

#[derive(Deserialize)]
struct Picture {
    width: u32,
    height: u32,
    png: String,
}

const SAVE: Spec = Spec { name: "capture_game_screenshot", capability: "screenshot.save", ..crate::UNSAFE };

pub struct CaptureGameScreenshot;

impl Staged for CaptureGameScreenshot {
    type Input = Input;
    type Order = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "capture_game_screenshot",
        title: "Take a screenshot",
        description: "A picture of the game, within 1920 by 1080. It shows the chat and other players' names.",
        command: "game screenshot",
        capability: "screenshot.capture",
        effect: Effect::Either,
        may_need: &[SAVE],
        ..crate::UNSAFE
    };

    async fn plan(_: &Game<'_>, input: Input) -> Result<(Plan, Input)> {
        let plan = previewing(if input.save { "Take a screenshot, and save it" } else { "Take a screenshot" }.into());
        Ok((Plan { needs: Vec::from_iter(input.save.then_some(SAVE)), ..plan }, input))
    }

    async fn run(game: &Game<'_>, input: Input) -> Said<Output> {
        let with_overlay = matches!(input.capture_area, Area::Window);
        let Picture { width, height, png } =
            game.look("screenshot", json!({"withOverlay": with_overlay, "maxWidth": 1920, "maxHeight": 1080})).await?;
        let bytes = data_encoding::BASE64
            .decode(png.as_bytes())
            .map_err(|error| Error::failed(format!("The picture is damaged: {error}.")))?;
        let expiry = input.save.then(|| Timestamp::now() + Duration::from_secs(input.ttl_seconds as u64));
        let path = expiry.map(|expiry| crate::screenshots::save(&game.games().home, &bytes, expiry)).transpose()?;
        game.cx.attach(Image { mime_type: "image/png".into(), data: png });
        let (file_path, expiry) = (path.map(|it| it.display().to_string()), expiry.map(|it| format!("{it:.0}")));
        Ok((
            format!("A picture of {width} by {height}."),
            Output { width, height, file_size_bytes: bytes.len(), file_path, expiry },
        ))
    }
}
