//! Finds the world that a path means.

use std::path::{Path, PathBuf};

use gamewarden_op::{Code, Error, Result};

pub const MANIFEST: &str = "world.json";

/// A world's folder or manifest, or a folder above the only world.
pub fn world_folder(given: &Path) -> Result<PathBuf> {
    let wrong =
        |why: String, hint: &str| Error::new(Code::InvalidConfig, format!("{} {why}", given.display())).hint(hint);
    let hint = "Give a world's folder, which has a world.json: Data/worlds/<id> in Foundry's user data.";
    let given = given.canonicalize().map_err(|error| wrong(format!("cannot be opened: {error}."), hint))?;
    let is_world = |folder: &PathBuf| folder.join(MANIFEST).is_file();
    let own = given
        .ancestors()
        .take(if given.is_file() || given.ends_with("data") { 2 } else { 1 })
        .map(PathBuf::from)
        .find(is_world);
    let below = ["Data/worlds", "worlds", ""]
        .into_iter()
        .flat_map(|path| given.join(path).read_dir().into_iter().flatten().flatten());
    let mut worlds: Vec<_> = own.map_or_else(|| below.map(|it| it.path()).filter(is_world).collect(), |own| vec![own]);
    worlds.sort();
    match &worlds[..] {
        [only] => Ok(only.clone()),
        [] => Err(wrong("holds no world.".into(), hint)),
        _ => Err(Error {
            candidates: worlds.iter().take(30).map(|it| it.display().to_string()).collect(),
            ..wrong(format!("holds {} worlds:", worlds.len()), "Give the folder of the one you mean.")
        }),
    }
}
