//! Where other programs keep their files.

use std::{env, path::PathBuf};

use gamewarden_engine::files;

pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|it| !it.is_empty()).map(Into::into)
}

pub fn in_user_folder(path: &str) -> Option<PathBuf> {
    Some(env::home_dir()?.join(path))
}

fn by_system(on_windows: &str, xdg: &str, on_linux: &str) -> Option<PathBuf> {
    match env::consts::OS {
        "windows" => variable(on_windows),
        "macos" => in_user_folder("Library/Application Support"),
        _ => variable(xdg).or_else(|| in_user_folder(on_linux)),
    }
}

pub fn settings() -> Option<PathBuf> {
    by_system("APPDATA", "XDG_CONFIG_HOME", ".config")
}

/// The packaged Claude Desktop sees its own copy of `APPDATA`.
pub fn claude_desktop() -> Option<PathBuf> {
    let packages = variable("LOCALAPPDATA").and_then(|it| it.join("Packages").read_dir().ok());
    let own =
        packages.into_iter().flatten().flatten().filter(|it| it.file_name().to_string_lossy().starts_with("Claude_"));
    own.map(|it| it.path().join("LocalCache/Roaming/Claude"))
        .find(|it| it.is_dir())
        .or_else(|| Some(settings()?.join("Claude")))
}

/// From its own settings. Nothing is probed.
pub fn local_foundry() -> Option<String> {
    let file = by_system("LOCALAPPDATA", "XDG_DATA_HOME", ".local/share")?.join("FoundryVTT/Config/options.json");
    let options: serde_json::Value = serde_json::from_str(&files::read_text(&file).ok()?).ok()?;
    let text = |name: &str| options[name].as_str().unwrap_or_default();
    let scheme = if text("sslCert").is_empty() { "http" } else { "https" };
    Some(format!(
        "{scheme}://localhost:{}/{}",
        options["port"].as_u64().unwrap_or(30_000),
        text("routePrefix").trim_matches('/')
    ))
}

pub fn xiv_launcher() -> Option<PathBuf> {
    [settings().map(|it| it.join("XIVLauncher")), in_user_folder(".xlcore")]
        .into_iter()
        .flatten()
        .find(|it| it.is_dir())
}
