//! The public types of the overlay's assemblies, from their metadata. No code of theirs runs.

pub mod assembly;
mod names;
mod signature;

use std::{fs, path::Path, sync::Arc};

use clrmeta::{Metadata, MetadataRoot, TablesHeader, TypeDefRow, reader::Reader};
use gamewarden_op::Result;
use object::{
    LittleEndian as Le, pe,
    read::pe::{ImageNtHeaders, PeFile},
};

use crate::{
    Bench,
    disk::{self, Stamp},
};

const LARGEST_DLL: u64 = 256 << 20;

pub struct Api {
    pub types: Vec<Type>,
    /// Why an assembly is left out.
    pub problems: Vec<String>,
}

pub struct Type {
    pub assembly: &'static str,
    /// With its namespace, and without its type parameters.
    pub name: String,
    pub declaration: String,
    pub base: Option<String>,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    /// As C# would have it.
    pub declaration: String,
}

impl Type {
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

impl Api {
    pub fn open(bench: &Bench) -> Result<Arc<Self>> {
        let install = bench.install()?;
        let assemblies = install.references().into_iter().chain(["ImGui.NET", "SharpDX.Mathematics"]);
        let (names, stamps): (Vec<_>, Vec<_>) =
            assemblies.filter_map(|name| Some((name, Stamp::of(&install.dll(name))?))).unzip();
        bench.caches.api.get(stamps, || {
            let mut api = Self { types: Vec::new(), problems: Vec::new() };
            for name in names {
                match metadata(&install.dll(name)) {
                    Ok(metadata) => api.types.extend(assembly::types(name, &metadata)),
                    Err(error) if name == install.flavour.core => {
                        return Err(error.hint("find_plugin_examples works without it."));
                    }
                    Err(error) => api.problems.push(error.message),
                }
            }
            Ok(api)
        })
    }
}

/// The major version of .NET that an assembly was built for.
pub fn runtime_of(dll: &Path) -> Option<u16> {
    metadata(dll).ok()?.assembly_refs().iter().find(|it| it.name == "System.Runtime").map(|it| it.version.0)
}

pub fn metadata(dll: &Path) -> Result<Metadata> {
    if Stamp::of(dll).is_some_and(|it| it.size > LARGEST_DLL) {
        return Err(disk::unreadable(dll, "it is over 256 MiB"));
    }
    let bytes = fs::read(dll).map_err(|error| disk::unreadable(dll, error))?;
    let blob = section::<pe::ImageNtHeaders64>(&bytes).or_else(|| section::<pe::ImageNtHeaders32>(&bytes));
    let blob = blob
        .filter(|it| keeps_within_itself(it) == Some(true))
        .ok_or_else(|| disk::unreadable(dll, "it has no readable .NET metadata"))?;
    let metadata = Metadata::parse(blob).map_err(|error| disk::unreadable(dll, error))?;
    // Each type's members run up to the next type's, and the library walks all of such a run.
    let are_runs = |start: fn(&TypeDefRow) -> u32, rows: usize| {
        metadata.type_defs.iter().map(|it| start(it) as usize).chain([rows + 1]).is_sorted()
    };
    let is_sound = are_runs(|it| it.field_list, metadata.fields.len())
        && are_runs(|it| it.method_list, metadata.method_defs.len());
    is_sound.then_some(metadata).ok_or_else(|| disk::unreadable(dll, "its list of types is damaged"))
}

fn section<Headers: ImageNtHeaders>(bytes: &[u8]) -> Option<&[u8]> {
    let file = PeFile::<Headers>::parse(bytes).ok()?;
    let header =
        file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)?.data(bytes, &file.section_table()).ok()?;
    let place = object::from_bytes::<pe::ImageCor20Header>(header).ok()?.0.meta_data;
    file.section_table().pe_data_at(bytes, place.virtual_address.get(Le))?.get(..place.size.get(Le) as usize)
}

/// The library trusts the sizes that a damaged file claims, and reserves memory for as many rows.
fn keeps_within_itself(blob: &[u8]) -> Option<bool> {
    let root = MetadataRoot::parse(blob).ok()?;
    root.streams.iter().try_for_each(|it| blob.get(it.offset as usize..)?.get(..it.size as usize).map(drop))?;
    let tables = blob.get(root.tables_stream()?.offset as usize..)?;
    Some(
        TablesHeader::parse(&mut Reader::new(tables), false)
            .ok()?
            .row_counts
            .iter()
            .all(|rows| *rows as usize <= tables.len()),
    )
}
