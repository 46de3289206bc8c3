use gamewarden_op::{Amount, Budget, Code, Context, Error, Json, Operation, Result, Spec, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{given, is_false};
use crate::{
    Table,
    sheet::{Gauge, Sheet},
    view::{Seen, Token, View},
    world::Kind,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A scene's id or name. Left out: the active scene.
    scene_id: Option<String>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub id: String,
    name: String,
    active: bool,
    /// In pixels, without the padding.
    width: Amount,
    height: Amount,
    padding: Amount,
    grid: Grid,
    darkness: Amount,
    token_count: usize,
    tokens: Vec<TokenRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Grid {
    r#type: &'static str,
    size: Amount,
    distance: Amount,
    units: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TokenRow {
    id: String,
    name: String,
    x: Amount,
    y: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    elevation: Option<Amount>,
    /// Its width in grid cells, when that is not 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    disposition: Option<&'static str>,
    #[serde(skip_serializing_if = "is_false")]
    hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    linked: Option<bool>,
    #[serde(flatten)]
    state: State,
}

/// How a token or combatant is doing, as far as the viewer may know.
#[derive(Default, Serialize, JsonSchema)]
pub struct State {
    #[serde(skip_serializing_if = "Option::is_none")]
    hp: Option<Gauge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ac: Option<Amount>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<String>,
}

impl State {
    pub fn of(sheet: Option<&Sheet>) -> Self {
        sheet.map_or_else(Self::default, |Sheet { block, .. }| Self {
            hp: Some(block.hp).filter(Gauge::is_known),
            ac: Some(block.ac).filter(|ac| *ac != Amount::UNKNOWN),
            conditions: block.conditions.clone(),
        })
    }
}

pub struct GetSceneInfo;

impl Operation for GetSceneInfo {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_scene_info",
        title: "Show a scene",
        description: "A scene's size and grid, and its tokens with their ids, positions, HP and conditions. \
            x and y are a token's top-left corner in pixels.",
        command: "scene",
        positional: Some("sceneId"),
        ..crate::READ
    };

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let window = Window::from_cursor(given(&input.cursor))?;
        Table::read(cx, |view| {
            let scene = match given(&input.scene_id) {
                Some(wanted) => view.find(Kind::Scene, wanted)?,
                None => view.active_scene().ok_or_else(|| {
                    Error::new(Code::NotFound, "No scene is active.").hint("Name one: search_world finds scenes.")
                })?,
            };
            describe(view, scene, window)
        })
        .await
    }
}

pub fn describe(view: &View<'_>, scene: Seen<'_>, window: Window) -> Result<Output> {
    view.with_tokens(scene, |json, tokens| {
        let amount = |path| Amount(json.number(path));
        let rows = window.rows(tokens, &mut Budget::new(Budget::TOOL), |token| row(view, token));
        let grid_type = match json.number("grid.type") {
            Some(0.0) => "none",
            Some(1.0) => "square",
            Some(2.0..=5.0) => "hex",
            _ => "unknown",
        };
        Output {
            id: scene.id().into(),
            name: json.text("name").into(),
            active: scene.is_active(),
            width: amount("width"),
            height: amount("height"),
            padding: amount("padding"),
            grid: Grid {
                r#type: grid_type,
                size: amount("grid.size"),
                distance: amount("grid.distance"),
                units: json.text("grid.units").into(),
            },
            darkness: Amount(json.first_number(&["environment.darknessLevel", "darkness"])),
            token_count: tokens.len(),
            next_cursor: window.next_cursor(rows.len(), tokens.len()),
            tokens: rows,
        }
    })
}

fn row(view: &View<'_>, token: &Token<'_>) -> TokenRow {
    let json: Json<'_> = token.outline();
    let unusual = |key, usual: f64| json.number(key).filter(|value| *value != usual).map(Amount::of);
    TokenRow {
        id: token.id().into(),
        name: token.name().into(),
        x: Amount(json.number("x")),
        y: Amount(json.number("y")),
        elevation: unusual("elevation", 0.0),
        cells: unusual("width", 1.0),
        disposition: json
            .number("disposition")
            .and_then(|it| ["secret", "hostile", "neutral", "friendly"].get((it + 2.0) as usize).copied()),
        hidden: json.is_true("hidden"),
        actor_id: token.actor_id().map(Into::into),
        linked: token.actor_id().map(|_| json.is_true("actorLink")),
        state: State::of(view.token_sheet(token).ok().flatten().as_deref()),
    }
}
