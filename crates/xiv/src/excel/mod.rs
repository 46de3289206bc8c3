//! The game's Excel sheets. Rows that have been read are kept, by game version and language.

mod filter;
mod sheet;

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

pub use filter::{Condition, Filter};
use gamewarden_op::{Code, Dimension, Error, Plan, Result, Target, secret, text};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
pub use sheet::{Field, Sheet};
use tokio::sync::OwnedMutexGuard;

use crate::{
    game::{Game, ask},
    games::not_running,
    instance::Line,
    model::refusal,
};

const EDITION_FILE: &str = "edition.json";
const MOST_IN_MEMORY: usize = 8;
const KEPT_IN_MEMORY: Duration = Duration::from_secs(5 * 60);
const EDITIONS_KEPT: usize = 2;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    None,
    Ja,
    En,
    De,
    Fr,
    Chs,
    Cht,
    Ko,
}

#[derive(Deserialize, JsonSchema)]
pub struct Wanted {
    /// Such as Item or Action.
    sheet: String,
    /// Left out: the game's.
    language: Option<Language>,
}

/// One version of the game's data.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edition {
    pub data_version: String,
    language: String,
    pub sheets: Vec<String>,
}

type Slot = Arc<tokio::sync::Mutex<Option<Sheet>>>;

#[derive(Default)]
pub struct Library {
    folder: Option<PathBuf>,
    /// The one that a game last had.
    edition: Mutex<Option<Arc<Edition>>>,
    sheets: Mutex<HashMap<PathBuf, (Instant, Slot)>>,
}

/// An edition, and the game that can give more of it, if one runs.
pub struct Source {
    pub edition: Arc<Edition>,
    line: Option<Arc<Line>>,
}

/// A sheet's name as the game spells it.
pub struct Located {
    pub source: Source,
    pub name: String,
    pub language: String,
}

impl Library {
    pub fn on_disk(folder: PathBuf) -> Self {
        Self { folder: Some(folder), ..Self::default() }
    }

    pub fn sweep(&self) {
        self.sheets.lock().retain(|_, (used, slot)| used.elapsed() < KEPT_IN_MEMORY || Arc::strong_count(slot) > 1);
    }

    fn last_edition(&self) -> Option<Arc<Edition>> {
        let mut edition = self.edition.lock();
        let stored = || serde_json::from_slice(&fs::read(self.folder.as_ref()?.join(EDITION_FILE)).ok()?).ok();
        *edition = edition.take().or_else(stored);
        edition.clone()
    }

    /// Older editions make room.
    fn adopt(&self, edition: Edition) -> Arc<Edition> {
        let store = |folder: &PathBuf| {
            let own = folder.join(short_digest(&edition.data_version));
            fs::create_dir_all(&own)?;
            fs::write(folder.join(EDITION_FILE), serde_json::to_vec(&edition)?)?;
            let mut others: Vec<_> =
                fs::read_dir(folder)?.flatten().map(|it| it.path()).filter(|it| it.is_dir() && *it != own).collect();
            others.sort_by_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
            others.iter().skip(EDITIONS_KEPT - 1).try_for_each(fs::remove_dir_all)
        };
        if let Some(Err(error)) = self.folder.as_ref().map(store) {
            tracing::warn!("cannot keep the game's sheets: {error}");
        }
        self.edition.lock().insert(Arc::new(edition)).clone()
    }

    fn slot(&self, key: &PathBuf) -> Slot {
        let mut sheets = self.sheets.lock();
        let idle = sheets.iter().filter(|(other, (_, slot))| *other != key && Arc::strong_count(slot) == 1);
        if let Some(oldest) =
            idle.min_by_key(|(_, (used, _))| *used).filter(|_| sheets.len() > MOST_IN_MEMORY).map(|it| it.0.clone())
        {
            sheets.remove(&oldest);
        }
        let (used, slot) = sheets.entry(key.clone()).or_insert_with(|| (Instant::now(), Slot::default()));
        *used = Instant::now();
        slot.clone()
    }
}

pub fn short_digest(text: &str) -> String {
    secret::digest(text)[..12].into()
}

impl Source {
    pub async fn find(game: &Game<'_>) -> Result<Self> {
        let library = &game.games().library;
        let mut clients = game.aim.reachable(game.choice.wanted.as_deref(), false).await;
        clients.retain(|it| it.is_connected());
        let lines: Vec<_> = clients.iter().map(|it| it.line()).collect();
        let data_of = |line: &Arc<Line>| (line.hello.data_version.clone(), line.hello.language.clone());
        let line = match &lines[..] {
            [] if game.choice.wanted.is_none() || game.games().present().is_empty() => {
                let edition = library.last_edition().ok_or_else(not_running)?;
                game.cx.mark_stale("The game is closed, so this is from the rows that were kept of its last version.");
                return Ok(Self { edition, line: None });
            }
            [first, others @ ..] if others.iter().all(|it| data_of(it) == data_of(first)) => first.clone(),
            _ => game.line().await?,
        };
        let (data_version, language) = data_of(&line);
        let edition =
            match library.last_edition().filter(|it| (&it.data_version, &it.language) == (&data_version, &language)) {
                Some(known) => known,
                None => {
                    let mut sheets: Vec<String> =
                        ask(&line, "sheets", &Value::Null).await.map_err(|_| not_running())??;
                    sheets.sort();
                    library.adopt(Edition { data_version, language, sheets })
                }
            };
        Ok(Self { edition, line: Some(line) })
    }
}

impl Wanted {
    pub async fn locate(self, game: &Game<'_>) -> Result<(Plan, Located)> {
        let source = Source::find(game).await?;
        let sheets = || source.edition.sheets.iter().map(String::as_str);
        let name: String =
            sheets().find(|it| it.eq_ignore_ascii_case(self.sheet.trim())).map(Into::into).ok_or_else(|| {
                let hint = text::nearest(&self.sheet, sheets()).map(|nearest| format!("Did you mean {nearest}?"));
                refusal(Code::NotFound, "invalid_sheet", format!("There is no sheet {}", text::quote(&self.sheet)))
                    .hint(hint.unwrap_or("game_data_list_sheets finds them.".into()))
            })?;
        let language = json!(self.language).as_str().unwrap_or(&source.edition.language).into();
        let plan = Plan { targets: vec![Target::new(Dimension::Sheets, &name, &name)], ..Plan::default() };
        Ok((plan, Located { source, name, language }))
    }
}

/// A sheet that one call has to itself.
pub struct Open(OwnedMutexGuard<Option<Sheet>>);

impl Open {
    /// Off the connection's task, since a large sheet takes a while.
    pub async fn with<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&mut Sheet) -> T + Send + 'static,
    ) -> Result<(Self, T)> {
        let working = tokio::task::spawn_blocking(move || {
            let outcome = work(self.0.as_mut().expect("it is open"));
            (self, outcome)
        });
        working.await.map_err(|error| Error::failed(format!("The sheet could not be read: {error}.")))
    }
}

impl std::ops::Deref for Open {
    type Target = Sheet;

    fn deref(&self) -> &Sheet {
        self.0.as_ref().expect("it is open")
    }
}

impl Located {
    pub fn has_game(&self) -> bool {
        self.source.line.is_some()
    }

    pub async fn open(&self, game: &Game<'_>) -> Result<Open> {
        let library = &game.games().library;
        let key = PathBuf::from(short_digest(&self.source.edition.data_version))
            .join(short_digest(&format!("{} {}", self.language, self.name)));
        let (mut held, path) = (library.slot(&key).lock_owned().await, library.folder.as_ref().map(|it| it.join(key)));
        if let (None, Some(path)) = (&*held, path.clone()) {
            *held = tokio::task::spawn_blocking(move || Sheet::load(path)).await.ok().flatten();
        }
        if held.is_none() {
            *held = Some(Sheet::create(self.fetch("sheet", json!({})).await?, path));
        }
        Ok(Open(held))
    }

    /// The plugin gives at most 10,000 rows, or what it reads in 500 ms.
    pub async fn rows_from(&self, index: usize) -> Result<Vec<Box<RawValue>>> {
        self.fetch("rows", json!({"from": index})).await
    }

    /// Several, where the sheet has subrows.
    pub async fn row(&self, id: u32) -> Result<Vec<Box<RawValue>>> {
        self.fetch("row", json!({"rowId": id})).await
    }

    async fn fetch<T: DeserializeOwned>(&self, primitive: &str, mut params: Value) -> Result<T> {
        let unread = || {
            refusal(Code::Unreachable, "sheet_unavailable", format!("That part of {} has not been read yet", self.name))
                .hint("Start the game, and ask again.")
        };
        (params["sheet"], params["language"]) = (json!(self.name), json!(self.language));
        ask(self.source.line.as_ref().ok_or_else(unread)?, primitive, &params).await.map_err(|_| unread())?
    }
}
