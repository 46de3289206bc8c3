//! A server's packs on our disk. Any trouble with a file only means that the pack is downloaded.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

pub struct Cache(PathBuf);

/// What a cached pack was made from.
#[derive(Clone)]
pub struct Origin {
    /// The package's id and version.
    pub package: String,
    /// A digest of its documents' ids, names and times of change. None when the server cannot be asked.
    pub index: Option<u32>,
}

impl Cache {
    pub fn new(folder: &Path, address: &str) -> Self {
        Self(folder.join(file_name(address)))
    }

    fn path(&self, pack: &str) -> PathBuf {
        self.0.join(file_name(pack))
    }

    /// The text, and where its list of documents starts.
    pub fn read(&self, pack: &str, origin: &Origin) -> Option<(String, usize)> {
        let bytes = fs::read(self.path(pack)).ok()?;
        let (sum, packed) = bytes.split_first_chunk()?;
        (crc32c::crc32c(packed) == u32::from_le_bytes(*sum)).then_some(())?;
        let text = String::from_utf8(lz4_flex::block::decompress_size_prepended(packed).ok()?).ok()?;
        let start = text.find('\n')? + 1;
        text.starts_with(&header(origin)).then_some((text, start))
    }

    pub fn write(&self, pack: &str, origin: &Origin, documents: &str) -> io::Result<()> {
        let packed = lz4_flex::block::compress_prepend_size([&header(origin), documents].concat().as_bytes());
        fs::create_dir_all(&self.0)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
        draft.write_all(&crc32c::crc32c(&packed).to_le_bytes())?;
        draft.write_all(&packed)?;
        draft.persist(self.path(pack)).map(drop).map_err(|error| error.error)
    }

    pub fn remove(&self, pack: &str) {
        _ = fs::remove_file(self.path(pack));
    }

    pub fn clear(&self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

/// Without an index it is only the start of one, which any index of that package version matches.
fn header(Origin { package, index }: &Origin) -> String {
    format!("{package:?} {}", index.map(|digest| format!("{digest}\n")).unwrap_or_default())
}

/// A server chooses its packs' ids, so they must not choose a path.
fn file_name(text: &str) -> String {
    let readable: String = text.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '-' }).take(80).collect();
    format!("{readable}-{:08x}", crc32c::crc32c(text.as_bytes()))
}
