//! Desktop notifications, through the system's own program. No caller's or game's text is in them, beyond checked names.

use std::{
    collections::BTreeMap,
    process::{Command, Stdio},
};

use serde::{Deserialize, Serialize};

const VARIABLES: [&str; 6] =
    ["PATH", "HOME", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"];
const HEADLINE: &str = "Gamewarden needs your approval";

/// The variables that lead to a client's desktop. The hub has none of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Desktop(BTreeMap<String, String>);

impl Desktop {
    pub fn of_this_process() -> Self {
        Self(VARIABLES.iter().filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?))).collect())
    }

    pub fn alert(&self, title: &str) {
        self.notify(&format!("{title}. Run `gamewarden dashboard` or `gamewarden approvals` to answer."));
    }

    pub fn announce_provider(&self, name: &str) {
        self.notify(&format!(
            "The provider {name} offers tools. Run `gamewarden dashboard` or `gamewarden providers` to review it."
        ));
    }

    fn notify(&self, text: &str) {
        let mut command = notifier(text);
        command.envs(&self.0).stdin(Stdio::null()).stdout(Stdio::null());
        std::thread::spawn(move || match command.status() {
            Ok(status) if status.success() => {}
            outcome => tracing::warn!("no desktop notification: {:?} gave {outcome:?}", command.get_program()),
        });
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
fn notifier(text: &str) -> Command {
    let mut command = Command::new("notify-send");
    // MCP clients pass on few variables, and the session's bus is found through this one.
    command.env("XDG_RUNTIME_DIR", format!("/run/user/{}", rustix::process::geteuid().as_raw()));
    command.args(["--app-name=Gamewarden", "--", HEADLINE, text]);
    command
}

#[cfg(target_os = "macos")]
fn notifier(text: &str) -> Command {
    let script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
    let mut command = Command::new("/usr/bin/osascript");
    command.args(["-e", script, HEADLINE, text]);
    command
}

#[cfg(windows)]
fn notifier(text: &str) -> Command {
    use std::os::windows::process::CommandExt;

    const NO_WINDOW: u32 = 0x0800_0000;
    const SCRIPT: &str = r"
        $manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];
        $toast = $manager::GetTemplateContent('ToastText02');
        $lines = $toast.GetElementsByTagName('text');
        $lines.Item(0).InnerText = $env:HEADLINE;
        $lines.Item(1).InnerText = $env:TEXT;
        $app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe';
        $manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($toast))";
    let root = std::path::PathBuf::from(std::env::var_os("SystemRoot").unwrap_or_default());
    let mut command = Command::new(root.join(r"System32\WindowsPowerShell\v1.0\powershell.exe"));
    command.args(["-NoProfile", "-NonInteractive", "-Command", SCRIPT]).creation_flags(NO_WINDOW);
    command.env("HEADLINE", HEADLINE).env("TEXT", text);
    command
}
