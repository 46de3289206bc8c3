//! The files of a new project, and the names that it can have.

use gamewarden_op::{Error, Result, text};

use crate::{disk, install::Install, plugin};

pub const COMPANION: &str = "GamewardenCompanion";

pub type Files = Vec<(String, String)>;

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal default \
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int \
    interface internal is lock long namespace new null object operator out override params private protected public \
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof \
    uint ulong unchecked unsafe ushort using virtual void volatile while";

pub fn check_name(install: &Install, name: &str) -> Result<()> {
    let stem = name.split('.').next().unwrap_or_default().to_uppercase();
    let why = if !name.starts_with(|it: char| it.is_ascii_alphabetic())
        || name.len() > 64
        || !name.chars().all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it))
    {
        "a name is up to 64 of A-Z, a-z, 0-9, _, . and -, and starts with a letter"
    } else if plugin::is_skipped(name) {
        "the loader skips a project that has \"test\" or \"_tmp\" anywhere in its name"
    } else if name.ends_with('.')
        || matches!(
            stem.as_bytes(),
            b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
        )
    {
        "Windows allows no such folder"
    } else if KEYWORDS.split(' ').any(|it| it == name) {
        "it is a keyword of C#"
    // "I" would make a class named ISettings.
    } else if matches!(stem.as_str(), "SYSTEM" | "MICROSOFT")
        || name == "I"
        || disk::child(&install.root, &format!("{name}.dll")).is_some()
    {
        "it would clash with a name in .NET or in the overlay"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("A plugin cannot be named {}: {why}.", text::quote(name))).hint("Choose another name."))
}

pub fn scaffold(install: &Install, name: &str, description: &str) -> Files {
    let code = include_str!("template/Plugin.cs.txt")
        .replace("ExileCore", install.flavour.core)
        .replace("{Id}", &name.replace(['.', '-'], "_"));
    let readme = format!("# {name}\n\n{}", description.trim());
    with_project(
        install,
        name,
        vec![(format!("{name}.cs"), code), ("README.md".into(), format!("{}\n", readme.trim_end()))],
    )
}

pub fn companion(install: &Install) -> Files {
    let sources = [
        ("Companion.cs", include_str!("../../../plugins/ExileCompanion/Companion.cs")),
        ("Reports.cs", include_str!("../../../plugins/ExileCompanion/Reports.cs")),
        ("SnapshotWriter.cs", include_str!("../../../plugins/ExileCompanion/SnapshotWriter.cs")),
    ];
    let files = sources
        .map(|(name, code)| (name.into(), code.replace("using ExileCore", &format!("using {}", install.flavour.core))));
    with_project(install, COMPANION, files.into())
}

fn with_project(install: &Install, name: &str, mut files: Files) -> Files {
    let (flavour, versions) = (install.flavour, install.package_versions());
    let property = flavour.root_property;
    let reference = |dll: &str| {
        format!("    <Reference Include=\"{dll}\" HintPath=\"$({property})\\{dll}.dll\" Private=\"False\" />")
    };
    let package =
        |name: &str, version: &str| format!("    <PackageReference Include=\"{name}\" Version=\"{version}\" />");
    let packages = flavour.packages.iter().map(|(name, usual)| match versions.get(*name) {
        Some(version) => package(name, version),
        None if install.dll(name).is_file() => reference(name),
        None => package(name, usual),
    });
    let items: Vec<_> = [flavour.core, flavour.offsets].map(reference).into_iter().chain(packages).collect();
    let project = include_str!("template/Project.xml")
        .replace("{Framework}", &install.framework_or_usual())
        .replace("{Items}", &items.join("\n"));
    // MSBuild's escapes serve for XML's special characters too.
    let escape = |it: char| {
        if "%$@';?*<>&\"".contains(it) || it.is_ascii_control() { format!("%{:02X}", it as u8) } else { it.into() }
    };
    let root: String = disk::shown(&install.root).chars().map(escape).collect();
    let local = include_str!("template/Local.xml").replace("{Property}", property).replace("{Root}", &root);
    files.push((format!("{name}.csproj"), project));
    files.push(("Directory.Build.props".into(), local));
    files.push((".gitignore".into(), "bin/\nobj/\n.vs/\n.idea/\n*.user\nErrors.txt\nDirectory.Build.props\n".into()));
    files
}
