//! The crates keep to the table in ARCHITECTURE.md.

use std::{fs, path::Path};

#[test]
fn each_crate_uses_only_what_its_row_allows() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let page = fs::read_to_string(crates.join("../ARCHITECTURE.md")).unwrap();
    let table = page.split("\n## ").find(|it| it.starts_with("Crates")).unwrap();
    for folder in crates.read_dir().unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        let row = table
            .lines()
            .find(|it| it.starts_with(&format!("| `{name}` |")))
            .unwrap_or_else(|| panic!("{name} has no row"));
        let allowed = row.rsplit('|').nth(1).unwrap().trim();
        let manifest: toml::Table = fs::read_to_string(folder.path().join("Cargo.toml")).unwrap().parse().unwrap();
        for used in manifest["dependencies"].as_table().unwrap().keys() {
            let is_allowed = |own| allowed == "all" || allowed.contains(&format!("`{own}`"));
            assert!(used.strip_prefix("gamewarden-").is_none_or(is_allowed), "{name} may not use {used}");
            assert!(used != "rmcp" || name == "mcp", "{name} may not use rmcp");
        }
    }
}
