//! An overlay's folder, and what a project takes from it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use gamewarden_op::{Code, Error, Result};
use serde_json::Value;

use crate::{api, disk};

pub struct Flavour {
    pub title: &'static str,
    /// Its assembly and its namespace.
    pub core: &'static str,
    pub offsets: &'static str,
    /// The MSBuild property that its loader sets to the root.
    pub root_property: &'static str,
    usual_framework: &'static str,
    /// With the versions of its own template.
    pub packages: &'static [(&'static str, &'static str)],
}

const PACKAGES: [(&str, &str); 3] =
    [("ImGui.NET", "1.90.0.1"), ("Newtonsoft.Json", "13.0.3"), ("SharpDX.Mathematics", "4.2.0")];

static FLAVOURS: [Flavour; 2] = [
    Flavour {
        title: "ExileAPI",
        core: "ExileCore",
        offsets: "GameOffsets",
        root_property: "exapiPackage",
        usual_framework: "net10.0",
        packages: &PACKAGES,
    },
    Flavour {
        title: "ExileCore2",
        core: "ExileCore2",
        offsets: "GameOffsets2",
        root_property: "exilecore2Package",
        usual_framework: "net8.0",
        packages: PACKAGES.split_at(2).0,
    },
];

pub struct Install {
    pub root: PathBuf,
    pub flavour: &'static Flavour,
}

impl Install {
    pub fn find(root: Option<&str>, user_folder: Option<&str>) -> Result<Self> {
        const HINT: &str = "Set EXILEAPI_ROOT to the folder that holds Loader.exe.";
        if let Some(root) = root {
            let why = if Path::new(root).is_dir() {
                "lacks ExileCore.dll or GameOffsets.dll, and their ExileCore2 counterparts"
            } else {
                "is not a folder"
            };
            return Self::at(root.into()).ok_or_else(|| {
                Error::new(Code::InvalidConfig, format!("The overlay's root, {root}, {why}.")).hint(HINT)
            });
        }
        let mut found = Self::all_in(user_folder);
        if found.len() > 1 {
            let candidates = found.iter().map(|it| disk::shown(&it.root)).collect();
            return Err(Error {
                candidates,
                ..Error::new(Code::Ambiguous, "Your user folder has several overlays.").hint(HINT)
            });
        }
        found.pop().ok_or_else(|| {
            Error::new(Code::NotConfigured, "No ExileAPI or ExileCore2 is in your user folder.").hint(HINT)
        })
    }

    pub fn all_in(folder: Option<&str>) -> Vec<Self> {
        folder.into_iter().flat_map(|it| disk::children(it.as_ref())).filter_map(Self::at).collect()
    }

    fn at(root: PathBuf) -> Option<Self> {
        let has = |assembly: &str| root.join(format!("{assembly}.dll")).is_file();
        Some(Self { flavour: FLAVOURS.iter().find(|it| has(it.core) && has(it.offsets))?, root })
    }

    pub fn dll(&self, assembly: &str) -> PathBuf {
        self.root.join(format!("{assembly}.dll"))
    }

    /// `Source`, `Compiled` or `Temp`.
    pub fn plugins(&self, kind: &str) -> PathBuf {
        self.root.join("Plugins").join(kind)
    }

    pub fn references(&self) -> [&'static str; 3] {
        [self.flavour.core, self.flavour.offsets, "ItemFilterLibrary"]
    }

    /// Such as `net8.0`, where the install tells.
    pub fn framework(&self) -> Option<String> {
        let stated = self.manifest("runtimeconfig")["runtimeOptions"]["tfm"].as_str().map(String::from);
        let stated = stated.filter(|it| it.strip_prefix("net").is_some_and(is_version));
        stated.or_else(|| Some(format!("net{}.0", api::runtime_of(&self.dll(self.flavour.core))?)))
    }

    pub fn framework_or_usual(&self) -> String {
        self.framework().unwrap_or_else(|| self.flavour.usual_framework.into())
    }

    /// Those that the install tells.
    pub fn package_versions(&self) -> BTreeMap<String, String> {
        let deps = self.manifest("deps");
        let libraries = deps["libraries"].as_object().into_iter().flat_map(|it| it.keys());
        let wanted = |(name, version): &(&str, &str)| {
            is_version(version) && self.flavour.packages.iter().any(|it| it.0 == *name)
        };
        libraries
            .filter_map(|it| it.split_once('/'))
            .filter(wanted)
            .map(|(name, version)| (name.into(), version.into()))
            .collect()
    }

    /// One of the overlay's own switches, each of which starts off.
    pub fn is_on(&self, switch: &str) -> bool {
        fn find(value: &Value, switch: &str) -> Option<bool> {
            let own = value[switch].as_bool().or(value[switch]["Value"].as_bool());
            own.or_else(|| value.as_object()?.values().find_map(|inner| find(inner, switch)))
        }
        disk::read_json(&self.root.join("config/settings.json")).ok().and_then(|it| find(&it, switch)).unwrap_or(false)
    }

    /// A path as the overlay wrote it, which under Wine is not ours.
    pub fn local(&self, path: &str) -> Option<PathBuf> {
        if cfg!(windows) || path.starts_with('/') {
            return Some(path.into());
        }
        let (drive, rest) = path.split_once(':')?;
        let top = match drive {
            "Z" | "z" => Path::new("/"),
            "C" | "c" => self.root.ancestors().find(|it| it.ends_with("drive_c"))?,
            _ => return None,
        };
        Some(top.join(rest.replace('\\', "/").trim_start_matches('/')))
    }

    fn manifest(&self, kind: &str) -> Value {
        disk::read_json(&self.root.join(format!("{}.{kind}.json", self.flavour.core))).unwrap_or_default()
    }
}

/// It goes into a project file as it is.
fn is_version(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || ".-".contains(it))
}
