//! Small files in the home folder.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// No real settings file comes near this.
const LARGEST_FILE: u64 = 1 << 20;

/// A file as people save it, or nothing where there is none.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = match fs::metadata(path) {
        Ok(found) if found.len() > LARGEST_FILE => Err(io::Error::other("it is over 1 MiB")),
        Ok(_) => fs::read(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(Vec::new()),
        Err(error) => Err(error),
    }?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') { Err(io::Error::other("its text is not UTF-8")) } else { Ok(text.into()) }
}

/// Replaces a file in one step, with one that only its owner can read. A link keeps pointing at it.
pub fn replace(path: &Path, content: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_data()?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
