//! Saved screenshots. Each one's name starts with the time at which it expires.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gamewarden_op::{Error, Result, secret};
use jiff::Timestamp;

const FOLDER: &str = "screenshots";
const MOST_KEPT: usize = 200;

pub fn save(home: &Path, png: &[u8], expiry: Timestamp) -> Result<PathBuf> {
    let folder = home.join(FOLDER);
    sweep(home);
    if fs::read_dir(&folder).is_ok_and(|files| files.count() >= MOST_KEPT) {
        return Err(Error::failed(format!("{MOST_KEPT} screenshots are already in {}.", folder.display()))
            .hint("Move some, or let them expire."));
    }
    let path = folder.join(format!("until-{}-{}.png", expiry.as_second(), secret::random::<4>()));
    fs::create_dir_all(&folder).and_then(|()| fs::write(&path, png)).map_err(|error| {
        Error::failed(format!("Cannot write {}: {error}.", path.display())).hint("Check that the disk has room.")
    })?;
    Ok(path)
}

pub fn sweep(home: &Path) {
    for file in fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten() {
        let expiry = file
            .file_name()
            .to_str()
            .and_then(|name| name.strip_prefix("until-")?.split('-').next()?.parse::<i64>().ok());
        if expiry.is_some_and(|second| second <= Timestamp::now().as_second()) {
            _ = fs::remove_file(file.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ours_expire() {
        let home = tempfile::tempdir().unwrap();
        let [kept, expired] =
            [Timestamp::MAX, Timestamp::UNIX_EPOCH].map(|expiry| save(home.path(), b"png", expiry).unwrap());
        let renamed = kept.with_file_name("1-mine.png");
        fs::write(&renamed, "").unwrap();
        sweep(home.path());
        assert_eq!([kept, expired, renamed].map(|path| path.exists()), [true, false, true]);
    }
}
