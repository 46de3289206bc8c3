//! Foundry's log files: JSON lines in `debug.<date>.log`, with the errors again in `error.<date>.log`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gamewarden_op::{Code, Error, Json, Result, Tails};
use jiff::tz::TimeZone;

use super::Entry;

/// Of each of the two series, from its end.
const MOST_BYTES: u64 = 2 << 20;

/// The entries, and what was left out.
pub fn read(folder: &Path) -> Result<(Vec<Entry>, Option<String>)> {
    let unusable = |why: &dyn std::fmt::Display| {
        Error::new(Code::InvalidConfig, format!("Cannot read Foundry's logs in {}: {why}.", folder.display()))
            .hint("Set FOUNDRY_LOG_DIR to the Logs folder in Foundry's user data.")
    };
    let folder = Some(folder.join("Logs")).filter(|inner| inner.is_dir()).unwrap_or(folder.into());
    let mut files: Vec<_> = fs::read_dir(&folder)
        .map_err(|error| unusable(&error))?
        .flatten()
        .map(|it| it.path())
        .filter(|it| it.is_file())
        .collect();
    files.sort_by_cached_key(|path| {
        std::cmp::Reverse((path.metadata().and_then(|it| it.modified()).ok(), path.clone()))
    });
    let series = |start: &str| -> Vec<&PathBuf> {
        let is_its = |name: String| name.starts_with(start) && name.ends_with(".log");
        files
            .iter()
            .filter(|path| path.file_name().is_some_and(|name| is_its(name.to_string_lossy().to_lowercase())))
            .collect()
    };
    if series("debug").is_empty() && series("error").is_empty() {
        return Err(unusable(&"it has no debug or error log"));
    }
    // The server writes its own local time, and its folder is most likely on this machine.
    let (zone, mut unreadable, mut is_cut) = (TimeZone::system(), 0, false);
    let mut entries_of = |start: &str| {
        let tails = Tails::read(series(start), MOST_BYTES).map_err(|error| unusable(&error))?;
        is_cut |= tails.is_cut;
        let lines = tails.text.lines().filter(|line| !line.trim().is_empty());
        let entries = lines
            .map(|line| Entry::read(&Json::parse(line).ok()?, &zone))
            .inspect(|it| unreadable += usize::from(it.is_none()));
        Ok::<Vec<_>, Error>(entries.flatten().collect())
    };
    let (mut entries, errors) = (entries_of("debug")?, entries_of("error")?);
    if entries.is_empty() && errors.is_empty() && unreadable > 0 {
        return Err(unusable(&"no line is one of Foundry's JSON entries"));
    }
    let mut in_both = foldhash::HashMap::<&Entry, usize>::default();
    entries
        .iter()
        .filter(|it| it.level != super::Level::Info)
        .for_each(|entry| *in_both.entry(entry).or_default() += 1);
    let is_known = |count: &mut usize| std::mem::replace(count, count.saturating_sub(1)) > 0;
    let new: Vec<_> = errors.iter().filter(|entry| !is_known(in_both.entry(entry).or_default())).cloned().collect();
    entries.extend(new);
    let cut = is_cut.then(|| format!("Only the last {} MiB of each log were read.", MOST_BYTES >> 20));
    let omissions: Vec<_> = cut
        .into_iter()
        .chain((unreadable > 0).then(|| format!("Lines that are no log entry: {unreadable}.")))
        .collect();
    Ok((entries, Some(omissions.join(" ")).filter(|it| !it.is_empty())))
}
