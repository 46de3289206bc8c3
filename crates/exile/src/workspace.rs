//! Making a project's folder, its repository and its link, or nothing at all.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use gamewarden_op::{Code, Error, Plan, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Settings, disk, install::Install, project::Files};

pub struct Draft {
    name: String,
    folder: PathBuf,
    link: PathBuf,
    files: Files,
}

#[derive(Serialize, JsonSchema)]
pub struct Made {
    created: bool,
    workspace: String,
    project: String,
    source: String,
    source_link: String,
    git_repository: bool,
    committed: bool,
    next_step: String,
}

pub fn root(settings: &Settings) -> Result<PathBuf> {
    let unknown = || Error::new(Code::NotConfigured, "Your user folder is not known.").hint("Set HOME.");
    Ok(Path::new(settings.user_folder.as_ref().ok_or_else(unknown)?).join("ExileApiPlugins"))
}

impl Draft {
    /// The first of `files` is the main source.
    pub fn plan(settings: &Settings, install: &Install, name: &str, files: Files) -> Result<(Plan, Self)> {
        let (root, source) = (root(settings)?, install.plugins("Source"));
        if let Some(taken) = [&root, &source, &install.plugins("Compiled")].iter().find_map(|it| disk::child(it, name))
        {
            return Err(Error::new(Code::Conflict, format!("{} exists, and nothing was changed.", taken.display()))
                .hint(if name == crate::project::COMPANION {
                    "To update it, remove its folder and its link."
                } else {
                    "Choose another name, or move it away."
                }));
        }
        let (folder, link) = (root.join(name), source.join(name));
        let preview = vec![format!("Create {}", folder.display()), format!("Link it as {}", link.display())];
        Ok((
            Plan { subjects: vec![disk::shown(&link)], preview, ..Plan::default() },
            Self { name: name.into(), folder, link, files },
        ))
    }

    pub fn make(self, settings: &Settings) -> Result<Made> {
        let mut made = Vec::new();
        let (git_repository, committed) = self.write(settings, &mut made).map_err(|error| {
            for folder in made.iter().rev() {
                _ = if *folder == self.folder { fs::remove_dir_all(folder) } else { fs::remove_dir(folder) };
            }
            Error::failed(format!(
                "Cannot make {} and its link {}: {error}. Nothing was left behind.",
                self.folder.display(),
                self.link.display()
            ))
            .hint("Check that you can write to both places.")
        })?;
        let git = match (git_repository, committed) {
            (false, _) => " Git did not run, so the folder is no repository yet.",
            (_, false) => " Nothing is committed yet: Git may need user.name and user.email.",
            _ => "",
        };
        Ok(Made {
            created: true,
            project: disk::shown(&self.folder.join(format!("{}.csproj", self.name))),
            source: disk::shown(&self.folder.join(&self.files[0].0)),
            workspace: disk::shown(&self.folder),
            source_link: disk::shown(&self.link),
            git_repository,
            committed,
            next_step: format!(
                "Restart the overlay, which finds new folders only at its start, and enable {} in its menu.{git}",
                self.name
            ),
        })
    }

    fn write(&self, settings: &Settings, made: &mut Vec<PathBuf>) -> io::Result<(bool, bool)> {
        let missing_above =
            |path: &Path| Vec::from_iter(path.ancestors().skip(1).take_while(|it| !it.exists()).map(Path::to_owned));
        for folder in [vec![self.folder.clone()], missing_above(&self.folder), missing_above(&self.link)]
            .concat()
            .into_iter()
            .rev()
        {
            fs::create_dir(&folder)?;
            made.push(folder);
        }
        self.files.iter().try_for_each(|(name, text)| fs::write(self.folder.join(name), text))?;
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.env_clear().envs(settings.git_variables.iter().cloned()).current_dir(&self.folder);
            #[cfg(windows)]
            std::os::windows::process::CommandExt::creation_flags(&mut git, NO_WINDOW);
            // Git would otherwise make an identity up, from the computer's name.
            git.args(["-c", "user.useConfigOnly=true"])
                .args(arguments)
                .stdin(Stdio::null())
                .output()
                .is_ok_and(|it| it.status.success())
        };
        let has_repository = git(&["init", "--initial-branch=main"]);
        // A hook or a signing key could wait for an answer that nobody can give.
        let has_commit = has_repository
            && git(&["add", "."])
            && git(&["commit", "--no-verify", "--no-gpg-sign", "--message=Start the plugin"]);
        link(&self.folder, &self.link).map(|()| (has_repository, has_commit))
    }
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;

// A junction needs no privilege.
#[cfg(windows)]
use junction::create as link;

#[cfg(windows)]
const NO_WINDOW: u32 = 0x0800_0000;
