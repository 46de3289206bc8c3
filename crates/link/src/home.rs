use std::{
    fs, io,
    path::{Path, PathBuf},
};

use gamewarden_op::{Code, Error, Result};

/// The folder that holds a user's configuration and the hub's state.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `GAMEWARDEN_HOME`, or `~/.gamewarden`. MCP clients pass on few other variables.
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("GAMEWARDEN_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(|| Some(std::env::home_dir()?.join(".gamewarden")));
        path.and_then(|path| std::path::absolute(path).ok()).map(Self).ok_or_else(|| {
            Error::new(Code::InvalidConfig, "This user has no home folder.").hint("Set GAMEWARDEN_HOME to a folder.")
        })
    }

    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn create(&self) -> Result<()> {
        create_private_folder(&self.0).map_err(|error| self.unusable(&error))
    }

    pub fn unusable(&self, error: &io::Error) -> Error {
        Error::failed(format!("Cannot use {}: {error}.", self.0.display())).hint(match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Make room on that disk.",
            _ => "Make it a writable folder of your own, or set GAMEWARDEN_HOME to one.",
        })
    }
}

#[cfg(unix)]
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let found = fs::metadata(path)?;
    // A sticky folder, such as /tmp, is everyone's: locking the others out would break them.
    if found.uid() != rustix::process::geteuid().as_raw() || found.mode() & 0o1000 != 0 {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is not this user's own folder"));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// A folder in the user's profile inherits the profile's owner-only access.
#[cfg(windows)]
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}
