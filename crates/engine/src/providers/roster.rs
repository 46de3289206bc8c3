//! Every provider that is known, connected or not. Each has a file, so that a client can list and follow tools with no hub.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use gamewarden_op::{Code, Error, Result, provider::Offer, text};
use parking_lot::Mutex;

use super::{
    Provided, Record, Standing,
    record::{FORMAT, not_enabled},
};
use crate::files;

/// A bare name could be one that Windows keeps for a device.
const FILE_PREFIX: &str = "provider-";

#[derive(Debug)]
pub struct Known {
    pub record: Record,
    pub standing: Standing,
    pub tools: Vec<Arc<Provided>>,
    text: String,
}

#[derive(Debug, Default)]
pub struct Roster {
    pub(super) revision: u64,
    known: BTreeMap<String, Arc<Known>>,
    /// Those whose files cannot be read. Their names stay taken, and nothing of theirs runs.
    pub(super) damaged: BTreeMap<String, Error>,
    tools: HashMap<String, Arc<Provided>>,
}

impl Roster {
    pub fn all(&self) -> impl Iterator<Item = &Known> + Clone {
        self.known.values().map(Arc::as_ref)
    }

    pub fn find(&self, name: &str) -> Result<&Known> {
        if let Some(damage) = self.damaged.get(name) {
            return Err(damage.clone());
        }
        self.known.get(name).map(Arc::as_ref).ok_or_else(|| {
            let error = Error::new(Code::NotFound, format!("No provider is named {}.", text::quote(name)));
            match text::nearest(name, self.known.keys().map(String::as_str)) {
                Some(nearest) => error.hint(format!("Did you mean {nearest}?")),
                None => error.hint("`gamewarden providers` lists those that have registered."),
            }
        })
    }

    pub fn enabled(&self, name: &str) -> Result<&Known> {
        let known = self.find(name)?;
        if known.standing == Standing::Enabled { Ok(known) } else { Err(not_enabled(name, known.standing)) }
    }

    /// Of several with one name, that of the provider that a person has enabled.
    pub fn tool(&self, name: &str) -> Option<&Arc<Provided>> {
        self.tools.get(name)
    }

    pub fn tools(&self) -> impl Iterator<Item = &Arc<Provided>> + Clone {
        self.all().flat_map(|it| &it.tools).filter(|it| self.tool(it.name()).is_some_and(|own| Arc::ptr_eq(own, it)))
    }

    fn load(folder: &Path, earlier: &Self) -> Self {
        let mut roster = Self { revision: earlier.revision + 1, ..Self::default() };
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = path.file_name().and_then(|it| it.to_str()?.strip_prefix(FILE_PREFIX)?.strip_suffix(".json"));
            let Some(name) = name.filter(|name| super::is_provider_name(name)) else { continue };
            match read(&path, name, earlier.known.get(name)) {
                Ok(known) => _ = roster.known.insert(name.into(), known),
                Err(cause) => {
                    let damage = Error::new(Code::InvalidConfig, format!("Cannot read {}: {cause}.", path.display()));
                    let hint =
                        format!("`gamewarden providers forget {name}` removes it, so that it can register anew.");
                    roster.damaged.insert(name.into(), damage.hint(hint));
                }
            }
        }
        let mut in_order = Vec::from_iter(roster.known.values());
        in_order.sort_by_key(|it| it.record.is_switched_on());
        roster.tools = in_order.iter().flat_map(|it| &it.tools).map(|it| (it.name().into(), it.clone())).collect();
        roster
    }
}

fn read(path: &Path, name: &str, earlier: Option<&Arc<Known>>) -> io::Result<Arc<Known>> {
    let text = files::read_text(path)?;
    if let Some(same) = earlier.filter(|it| it.text == text) {
        return Ok(same.clone());
    }
    let record: Record = serde_json::from_str(&text)?;
    if record.format != FORMAT || record.name != name {
        return Err(io::Error::other("it is another provider's, or from a newer Gamewarden"));
    }
    // A tool that is as it was stays the same tool, so that the calls which wait for approval still stand.
    let tool = |offer: &Offer| match earlier.iter().flat_map(|it| &it.tools).find(|it| it.offer == *offer) {
        Some(same) => Ok(same.clone()),
        None => Provided::new(name, offer).map(Arc::new).map_err(|error| io::Error::other(error.message)),
    };
    let tools = record.registration.tools.iter().map(tool).collect::<io::Result<_>>()?;
    Ok(Arc::new(Known { standing: record.standing(), record, tools, text }))
}

/// The folder of records, and what it held when it was last read. Only the hub writes there.
pub struct Shelf {
    folder: PathBuf,
    read: Mutex<(Option<SystemTime>, Arc<Roster>)>,
}

impl Shelf {
    pub fn new(home: &Path) -> Self {
        let shelf = Self { folder: home.join("providers"), read: Mutex::default() };
        shelf.follow();
        shelf
    }

    pub fn current(&self) -> Arc<Roster> {
        self.read.lock().1.clone()
    }

    /// Reads the folder again if another process has changed it.
    pub fn follow(&self) {
        let seen = self.read.lock().0;
        if self.stamp() != seen {
            self.reload();
        }
    }

    pub fn store(&self, record: &Record) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.folder)?;
            files::replace(&self.path(&record.name), &serde_json::to_string(record)?)
        };
        self.changed(write())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.changed(fs::remove_file(self.path(name)))
    }

    fn changed(&self, outcome: io::Result<()>) -> Result<()> {
        self.reload();
        outcome.map_err(|error| {
            Error::failed(format!("Cannot write in {}: {error}.", self.folder.display()))
                .hint("Check the folder's permissions, and that the disk has room.")
        })
    }

    fn reload(&self) {
        let mut read = self.read.lock();
        *read = (self.stamp(), Arc::new(Roster::load(&self.folder, &read.1)));
    }

    fn stamp(&self) -> Option<SystemTime> {
        fs::metadata(&self.folder).and_then(|found| found.modified()).ok()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{FILE_PREFIX}{name}.json"))
    }
}
