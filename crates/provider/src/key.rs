//! The key that proves a provider's name.

use std::{
    fs,
    io::{self, Write},
};

use gamewarden_link::Home;
use gamewarden_op::{Result, secret};

/// Made at the first start, in a file that only the user can read.
pub fn load(home: &Home, name: &str) -> Result<String> {
    home.create()?;
    let path = home.file(&format!("provider-{}.key", name.replace(['/', '\\'], "_")));
    let read = || -> io::Result<String> {
        if !path.exists() {
            let mut draft = tempfile::NamedTempFile::new_in(home.path())?;
            draft.write_all(secret::random::<32>().as_bytes())?;
            draft.as_file().sync_data()?;
            // Of two that start at once, the first one's key counts.
            _ = draft.persist_noclobber(&path);
        }
        Ok(fs::read_to_string(&path)?.trim().into())
    };
    read().map_err(|error| home.unusable(&error))
}
