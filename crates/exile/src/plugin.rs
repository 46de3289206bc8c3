//! A folder under `Plugins/Source`.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use gamewarden_op::{Code, Error, Result, text};
use walkdir::WalkDir;

use crate::{
    disk::{self, Stamp},
    install::Install,
    log::Log,
};

/// What one build writes and logs is no further apart.
pub const SAME_BUILD: Duration = Duration::from_secs(3);

pub struct Plugin {
    pub name: String,
    /// Where a link leads.
    pub folder: PathBuf,
    /// The one that the loader takes.
    pub project: Option<PathBuf>,
    /// Code and projects.
    pub sources: Vec<PathBuf>,
    log_names: Vec<String>,
    /// Those of other plugins that start with its own.
    longer_names: Vec<String>,
}

/// The loader passes over such a project without a word in `Errors.txt`.
pub fn is_skipped(project_name: &str) -> bool {
    ["test", "_tmp"].iter().any(|it| project_name.to_lowercase().contains(it))
}

/// What people wrote below `folder`, with a folder's own files first. No link inside it is followed.
pub fn files(folder: &Path, extensions: &'static [&str]) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(folder).sort_by_key(|it| (it.file_type().is_dir(), it.file_name().to_owned()));
    let is_written = |it: &walkdir::DirEntry| {
        it.depth() == 0
            || !["bin", "obj", ".git", ".vs", ".idea"].iter().any(|name| it.file_name().eq_ignore_ascii_case(name))
    };
    let found = walk.into_iter().filter_entry(is_written).flatten();
    found.filter(|it| it.file_type().is_file() && disk::has_extension(it.path(), extensions)).map(|it| it.into_path())
}

impl Plugin {
    pub fn all(install: &Install) -> Vec<PathBuf> {
        disk::children(&install.plugins("Source")).into_iter().filter(|it| it.is_dir() || it.is_symlink()).collect()
    }

    pub fn find(install: &Install, wanted: &str) -> Result<Self> {
        let names: Vec<_> = Self::all(install).iter().map(|it| disk::name_of(it)).collect();
        let exact = names.iter().find(|it| *it == wanted);
        let Some(name) = exact.or_else(|| names.iter().find(|it| it.to_lowercase() == wanted.trim().to_lowercase()))
        else {
            let hint = text::nearest(wanted, names.iter().map(String::as_str))
                .map_or_else(|| "discover_environment lists the plugins.".into(), |it| format!("Did you mean {it}?"));
            return Err(
                Error::new(Code::NotFound, format!("Plugins/Source has no {}.", text::quote(wanted))).hint(hint)
            );
        };
        let link = install.plugins("Source").join(name);
        let folder = dunce::canonicalize(&link).map_err(|error| {
            disk::unreadable(&link, error).hint("If it is a link, its folder has moved: make it again.")
        })?;
        let sources: Vec<_> = files(&folder, &["cs", "csproj", "props", "targets"]).collect();
        let project =
            sources.iter().find(|it| disk::has_extension(it, &["csproj"]) && !is_skipped(&disk::name_of(it))).cloned();
        let longer_names = names.iter().filter(|it| it.starts_with(&format!("{name}."))).cloned().collect();
        let mut plugin = Self { name: name.clone(), folder, project, sources, log_names: Vec::new(), longer_names };
        plugin.log_names = vec![name.clone(), plugin.project_name(), plugin.project_name().replace(['.', '-'], "_")];
        plugin.log_names.dedup();
        Ok(plugin)
    }

    pub fn project_name(&self) -> String {
        self.project
            .as_ref()
            .and_then(|it| it.file_stem())
            .map_or_else(|| self.name.clone(), |it| it.to_string_lossy().into())
    }

    /// By its folder, its project or its namespace, and not as a part of another name.
    pub fn is_named_in(&self, message: &str) -> bool {
        let is_word = |it: char| it.is_alphanumeric() || "_-".contains(it);
        self.log_names.iter().any(|name| {
            message.match_indices(name).any(|(at, _)| {
                let is_whole = !message[..at].ends_with(|it| is_word(it) || it == '.')
                    && !message[at + name.len()..].starts_with(is_word);
                is_whole && !self.longer_names.iter().any(|other| message[at..].starts_with(other))
            })
        })
    }

    pub fn errors_file(&self) -> PathBuf {
        disk::child(&self.folder, "Errors.txt").unwrap_or_else(|| self.folder.join("Errors.txt"))
    }

    pub fn last_edit(&self) -> Option<SystemTime> {
        self.sources.iter().filter_map(|it| Some(Stamp::of(it)?.modified)).max()
    }

    pub fn last_good_build(&self, install: &Install, log: &Log) -> Option<SystemTime> {
        let mut dlls = disk::children(&install.plugins("Temp").join(&self.name));
        dlls.retain(|it| disk::has_extension(it, &["dll"]));
        // As the loader chooses. The others are dependencies, which a failed build may have written.
        let named =
            |start: &str| dlls.iter().find(|it| disk::name_of(it).to_lowercase().starts_with(&start.to_lowercase()));
        let own = named(&format!("{}.dll", self.project_name()))
            .or_else(|| named(&self.name))
            .or(dlls.first().filter(|_| dlls.len() == 1));
        let success = format!("Plugins from directory {} compiled and loaded", self.name);
        log.last(&success).and_then(|it| it.time()).max(own.and_then(|it| Some(Stamp::of(it)?.modified)))
    }

    /// When the log last told of a failure that no good build has followed. The loader reports success even after a failed load.
    pub fn logged_failure(&self, log: &Log, built: Option<SystemTime>) -> Option<SystemTime> {
        let build = log
            .last(&format!("Compilation of {} failed", self.name))
            .and_then(|it| it.time())
            .filter(|it| Some(*it) > built);
        let loads = ["Error when load plugin", "Not found setting class"].into_iter().flat_map(|words| log.all(words));
        let load = loads.filter(|it| self.is_named_in(it.message)).filter_map(|it| it.time()).max();
        build.max(load.filter(|it| Some(*it + SAME_BUILD) > built))
    }

    /// The file of this plugin that a compiler on any machine has named.
    pub fn source_named(&self, path: &str) -> Option<PathBuf> {
        let parts: Vec<_> = path.split(['/', '\\']).collect();
        let is_top =
            |part: &str| [&self.name, &disk::name_of(&self.folder)].iter().any(|it| it.eq_ignore_ascii_case(part));
        let below_top = (1..parts.len()).filter(|at| is_top(parts[at - 1])).take(4);
        below_top.chain((!path.contains(':')).then_some(0)).find_map(|at| {
            let file = parts[at..].iter().try_fold(self.folder.clone(), |folder, part| disk::child(&folder, part))?;
            disk::within(&self.folder, &file).filter(|it| self.sources.contains(it))
        })
    }
}
