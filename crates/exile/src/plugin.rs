//! A folder under `Plugins/Source`.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use gamewarden_op::{Code, Error, Result, text};
use walkdir::WalkDir;

use crate::{
    disk::{self, Stamp},
    install::Install,
    log::Log,
};

pub struct Plugin {
    pub name: String,
    /// Where a link leads.
    pub folder: PathBuf,
    /// The one that the loader takes.
    pub project: Option<PathBuf>,
    /// Code and projects.
    pub sources: Vec<PathBuf>,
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
        Ok(Self { name: name.clone(), folder, project, sources })
    }

    pub fn project_name(&self) -> String {
        self.project
            .as_ref()
            .and_then(|it| it.file_stem())
            .map_or_else(|| self.name.clone(), |it| it.to_string_lossy().into())
    }

    /// What the log may call it: its folder, its project, or the namespace that follows from that.
    pub fn log_names(&self) -> Vec<String> {
        let mut names = vec![self.name.clone(), self.project_name(), self.project_name().replace(['.', '-'], "_")];
        names.dedup();
        names
    }

    pub fn errors_file(&self) -> PathBuf {
        disk::child(&self.folder, "Errors.txt").unwrap_or_else(|| self.folder.join("Errors.txt"))
    }

    pub fn last_edit(&self) -> Option<SystemTime> {
        self.sources.iter().filter_map(|it| Some(Stamp::of(it)?.modified)).max()
    }

    pub fn last_good_build(&self, install: &Install, log: &Log) -> Option<SystemTime> {
        let built = Stamp::of(&install.plugins("Temp").join(&self.name).join(format!("{}.dll", self.project_name())));
        let success = format!("Plugins from directory {} compiled and loaded", self.name);
        log.last(&success).and_then(|it| it.time()).max(built.map(|it| it.modified))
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
