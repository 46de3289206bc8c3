//! The manifests of a world, its system and the installed modules.

use std::path::{Component, Path};

use serde_json::{Value, json};

use super::{Damage, layout::MANIFEST};

/// What a server says of them in its download, and under `omissions` what could not be read.
pub fn describe(folder: &Path) -> Result<Value, Damage> {
    let world = manifest(&folder.join(MANIFEST))?;
    let (data, system_id) = (folder.ancestors().nth(2).unwrap_or(folder), world["system"].as_str().unwrap_or_default());
    let (mut packs, mut modules, mut omissions) =
        (packs_of(&world, folder, "world", system_id), Vec::new(), Vec::new());
    let mut read = |folder: &Path, package_type: &str| {
        let found =
            manifest(&folder.join(format!("{package_type}.json"))).map_err(|Damage(why)| omissions.push(why)).ok()?;
        packs.extend(packs_of(&found, folder, package_type, system_id));
        Some(found)
    };
    let system = read(&data.join("systems").join(system_id), "system");
    let mut installed: Vec<_> =
        data.join("modules").read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    installed.sort();
    modules.extend(
        installed.iter().filter(|it| it.join("module.json").exists()).filter_map(|folder| read(folder, "module")),
    );
    Ok(json!({"world": world, "system": system, "modules": modules, "packs": packs, "omissions": omissions}))
}

fn manifest(path: &Path) -> Result<Value, Damage> {
    let bytes = std::fs::read(path).map_err(|error| Damage::new(path, error))?;
    let mut fields: serde_json::Map<_, _> =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| Damage::new(path, error))?;
    // Its name until Foundry 10.
    let name = fields.get("name").cloned().unwrap_or_default();
    fields.entry("id").or_insert(name);
    Ok(fields.into())
}

fn packs_of(manifest: &Value, folder: &Path, package_type: &str, system_id: &str) -> Vec<Value> {
    let package = if package_type == "world" { "world" } else { manifest["id"].as_str().unwrap_or_default() };
    let describe = |pack: &Value| {
        let name = pack["name"]
            .as_str()
            .filter(|_| pack["system"].as_str().is_none_or(|own| own.is_empty() || own == system_id))?;
        let path = pack["path"].as_str().map_or(format!("packs/{name}"), Into::into);
        // A manifest leads nowhere outside its own package.
        let inside =
            Path::new(path.trim_end_matches(".db")).components().filter(|part| matches!(part, Component::Normal(_)));
        let mut pack = pack.clone();
        pack["path"] = inside.fold(folder.to_owned(), |path, part| path.join(part)).to_string_lossy().into();
        pack["type"] = pack.get("type").or(pack.get("entity")).cloned().unwrap_or_default();
        (pack["id"], pack["packageType"], pack["packageName"]) =
            (format!("{package}.{name}").into(), package_type.into(), package.into());
        if pack["private"] == true && pack["ownership"].is_null() {
            pack["ownership"] = json!({"PLAYER": "NONE"});
        }
        Some(pack)
    };
    manifest["packs"].as_array().into_iter().flatten().filter_map(describe).collect()
}
