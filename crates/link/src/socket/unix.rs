use std::{
    fs, io,
    os::unix::fs::{FileTypeExt, PermissionsExt},
    path::{Path, PathBuf},
};

use tokio::net::{UnixListener, UnixStream};

use crate::{Home, home::create_private_folder};

/// A socket's path must fit `sun_path`, which has 104 bytes on macOS.
const LONGEST_PATH: usize = 100;

pub struct Listener {
    listener: UnixListener,
    name: String,
    /// A folder made for this socket alone.
    scratch: Option<PathBuf>,
}

impl Listener {
    /// What `--pipe NAME` means: a path, which starts in the home folder unless it is absolute.
    pub fn resolve(home: &Home, name: &str) -> String {
        home.file(name).to_string_lossy().into_owned()
    }

    pub fn bind(home: &Home, name: Option<&str>) -> io::Result<Self> {
        let mut path = home.file(name.unwrap_or("hub.sock"));
        let mut scratch = None;
        if name.is_none() && path.to_str().is_none_or(|path| path.len() > LONGEST_PATH) {
            let folder = Path::new("/tmp").join(super::random_name());
            create_private_folder(&folder)?;
            path = folder.join("hub.sock");
            scratch = Some(folder);
        }
        let is_socket = fs::symlink_metadata(&path).is_ok_and(|found| found.file_type().is_socket());
        if is_socket && std::os::unix::net::UnixStream::connect(&path).is_err() {
            fs::remove_file(&path)?;
        }
        let listener = UnixListener::bind(&path)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
        Ok(Self { listener, name: path.to_string_lossy().into_owned(), scratch })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub async fn accept(&self) -> io::Result<UnixStream> {
        same_user(self.listener.accept().await?.0)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.name);
        self.scratch.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

pub async fn connect(name: &str) -> io::Result<UnixStream> {
    same_user(UnixStream::connect(name).await?)
}

fn same_user(stream: UnixStream) -> io::Result<UnixStream> {
    if stream.peer_cred()?.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end belongs to another user"));
    }
    Ok(stream)
}
