//! How a client finds the hub, and how there comes to be only one.

use std::{
    fs::{self, File, TryLockError},
    io,
    time::{Duration, Instant},
};

use gamewarden_op::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Home;

const ADDRESS_FILE: &str = "hub.json";
const HUB_LOCK: &str = "hub.lock";
const START_LOCK: &str = "start.lock";
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// The content of `hub.json`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub pid: u32,
    pub socket: String,
    pub version: String,
    /// When the hub's binary was written, in seconds since 1970. It orders builds of one version.
    pub built: u64,
    #[serde(default)]
    pub loopback: Option<crate::Door>,
}

impl Address {
    /// Where the hub is, if one runs. The file that a killed hub left behind does not count.
    pub fn find(home: &Home) -> Option<Self> {
        let address = serde_json::from_slice(&fs::read(home.file(ADDRESS_FILE)).ok()?).ok()?;
        HubLock::is_held(home).then_some(address)
    }
}

/// Held by the hub for as long as it lives. The system releases it when the hub is killed.
pub struct HubLock {
    home: Home,
    file: same_file::Handle,
}

impl HubLock {
    pub async fn acquire(home: &Home) -> Result<Self> {
        let file = lock(home, HUB_LOCK, "Another hub is running and does not answer.").await?;
        _ = fs::remove_file(home.file(ADDRESS_FILE));
        Ok(Self {
            home: home.clone(),
            file: same_file::Handle::from_file(file).map_err(|error| home.unusable(&error))?,
        })
    }

    pub fn is_held(home: &Home) -> bool {
        File::open(home.file(HUB_LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn publish(&self, address: &Address) -> Result<()> {
        let write = || -> io::Result<()> {
            // It holds a token, and a temporary file is its owner's alone.
            let mut draft = tempfile::NamedTempFile::new_in(self.home.path())?;
            io::Write::write_all(&mut draft, &serde_json::to_vec(address)?)?;
            draft.persist(self.home.file(ADDRESS_FILE)).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| self.home.unusable(&error))
    }

    /// False once the home folder has been removed, after which another hub may have made it anew.
    pub fn is_in_place(&self) -> bool {
        same_file::Handle::from_path(self.home.file(HUB_LOCK)).is_ok_and(|found| found == self.file)
    }

    /// Writes the address again if the file has been removed, damaged, or restored from a backup.
    pub fn keep_published(&self, address: &Address) {
        if self.is_in_place() && Address::find(&self.home).is_none_or(|found| found != *address) {
            _ = self.publish(address);
        }
    }

    pub fn withdraw(&self) {
        if self.is_in_place() {
            _ = fs::remove_file(self.home.file(ADDRESS_FILE));
        }
    }
}

/// Held by a client while it starts a hub, so that many first calls start one.
pub struct StartLock {
    _file: File,
}

impl StartLock {
    pub async fn acquire(home: &Home) -> Result<Self> {
        Ok(Self { _file: lock(home, START_LOCK, "Another command is stuck starting the hub.").await? })
    }
}

async fn lock(home: &Home, name: &str, stuck: &str) -> Result<File> {
    home.create()?;
    let file = File::options().create(true).truncate(false).write(true).open(home.file(name));
    let file = file.map_err(|error| home.unusable(&error))?;
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(home.unusable(&error)),
            Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                return Err(Error::failed(stuck).hint("End the `gamewarden` processes, then try again."));
            }
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(2)).await,
        }
    }
}
