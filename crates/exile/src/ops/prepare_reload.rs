use gamewarden_op::{Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bench, bench::Look, disk, install::Install, log::Log, plugin::Plugin};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A folder under Plugins/Source.
    plugin_name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// fix, start, restart or reload.
    action: &'static str,
    next_step: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    errors_file: String,
}

pub struct PrepareReload;

impl Look for PrepareReload {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "prepare_reload",
        title: "Check a plugin before a build",
        description: "Checks what would keep the overlay from building a plugin, and says whether Build/Reload is enough or a restart is needed.",
        command: "prepare-reload",
        positional: Some("plugin_name"),
        ..crate::READ
    };

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let install = bench.install()?;
        let plugin = Plugin::find(&install, &input.plugin_name)?;
        let problems = problems(&install, &plugin);
        let (action, next_step) = if problems.is_empty() {
            action(&install, &plugin, &Log::read(&install)?)
        } else {
            ("fix", "Fix the problems: as it is, the overlay will not build this plugin.")
        };
        Ok(Output {
            action,
            next_step,
            problems,
            warnings: warnings(&install, &plugin),
            project: plugin.project.as_deref().map(disk::shown),
            errors_file: disk::shown(&plugin.errors_file()),
        })
    }
}

fn problems(install: &Install, plugin: &Plugin) -> Vec<String> {
    let has_projects = plugin.sources.iter().any(|it| disk::has_extension(it, &["csproj"]));
    let compiled = disk::child(&install.plugins("Compiled"), &plugin.name);
    let is_shipped = compiled.is_some_and(|it| {
        walkdir::WalkDir::new(it).into_iter().flatten().any(|it| disk::has_extension(it.path(), &["dll"]))
    });
    let traps = [
        (
            disk::child(&install.root, "disable_plugin_compilation.txt").is_some(),
            "disable_plugin_compilation.txt in the overlay's folder switches its compiler off. Remove it, and restart.",
        ),
        (!has_projects, "It has no .csproj file."),
        (
            has_projects && plugin.project.is_none(),
            "The loader skips a project with \"test\" or \"_tmp\" in its file name, and writes no Errors.txt. Rename the .csproj.",
        ),
        (is_hidden(&install.plugins("Source").join(&plugin.name)), "The loader skips a hidden folder."),
        (
            is_shipped && !install.is_on("PreferSourcePlugins"),
            "A plugin of the same name in Plugins/Compiled wins. Remove it or turn on PreferSourcePlugins, and restart.",
        ),
    ];
    traps.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect()
}

fn warnings(install: &Install, plugin: &Plugin) -> Vec<String> {
    let Some(project) = &plugin.project else { return Vec::new() };
    let text = disk::read_text(project, 1 << 20).unwrap_or_default();
    let is_project = |it: &&std::path::PathBuf| disk::has_extension(it, &["csproj"]);
    let target = text.split_once("<TargetFramework>").and_then(|it| it.1.split(['<', '-']).next()).map(str::trim);
    let is_rewritten =
        target.zip(install.framework()).is_some_and(|(own, host)| own != host && !own.starts_with("net4"));
    let is_below =
        |other: &std::path::PathBuf| other != project && project.parent().is_some_and(|it| other.starts_with(it));
    let traps = [
        (
            plugin
                .sources
                .iter()
                .filter(is_project)
                .filter(|it| !crate::plugin::is_skipped(&disk::name_of(it)))
                .count()
                > 1,
            "It has several projects, and the loader builds only the first that it finds.",
        ),
        (
            plugin.sources.iter().filter(is_project).any(is_below) && !text.contains("Compile Remove"),
            "Another project's sources lie below it, and are compiled too unless a Compile Remove item excludes them.",
        ),
        (is_rewritten, "The loader will rewrite the project's TargetFramework to its own."),
        (
            install.plugins("Source").join(&plugin.name).is_symlink()
                && (text.contains("..\\") || text.contains("../")),
            "The build goes through the link, so .. in the project is relative to Plugins/Source.",
        ),
    ];
    traps.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect()
}

fn action(install: &Install, plugin: &Plugin, log: &Log) -> (&'static str, &'static str) {
    let last = |event: &str| {
        ["hud", "ExileCore2"].iter().filter_map(|it| Some(log.last(&format!("{event} {it} at"))?.at)).max()
    };
    let (started, closed) = (last("Start"), last("Close"));
    if log.is_empty() || closed > started {
        return ("start", "The log shows no running overlay. Start it, which builds the plugin.");
    }
    let says =
        |words: &str| log.all(words).take_while(|it| Some(it.at) > started).any(|it| plugin.is_named_in(it.message));
    // With the start out of sight, only an earlier build shows that the overlay knows the folder.
    let was_built = started.is_none() && install.plugins("Temp").join(&plugin.name).exists();
    let name = &plugin.name;
    let is_loaded =
        was_built || says(&format!("directory {name} compiled and loaded")) || says("Skipping compilation of");
    let is_known = is_loaded || says(&format!("Compilation of {name} failed")) || says("CompilePlugin failed");
    if !is_known || says(&format!("Plugin {name} will not be compiled")) {
        ("restart", "Restart the overlay: it finds a new folder or project only at its start.")
    } else if is_loaded && !install.is_on("AvoidLockingDllFiles") {
        (
            "restart",
            "Restart the overlay: it has locked the plugin's DLL, so a reload would fail. Turn on AvoidLockingDllFiles in its settings first, and later reloads will work.",
        )
    } else {
        ("reload", "Press the plugin's Build/Reload button in the overlay's menu.")
    }
}

fn is_hidden(folder: &std::path::Path) -> bool {
    #[cfg(windows)]
    return folder.symlink_metadata().is_ok_and(|it| std::os::windows::fs::MetadataExt::file_attributes(&it) & 2 != 0);
    // As Wine shows it.
    #[cfg(unix)]
    disk::name_of(folder).starts_with('.')
}
