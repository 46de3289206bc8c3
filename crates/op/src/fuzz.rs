//! How a crate offers its parsers to `fuzz/`.

pub struct Parser {
    pub name: &'static str,
    /// An input that it accepts, for the fuzzer to start from.
    pub sample: &'static str,
    /// Whether it took the input. A panic or a hang is a finding.
    pub run: fn(&[u8]) -> bool,
}

impl Parser {
    pub fn takes_its_sample(&self) -> bool {
        (self.run)(self.sample.as_bytes())
    }
}

pub fn as_text(bytes: &[u8], run: impl FnOnce(&str) -> bool) -> bool {
    str::from_utf8(bytes).is_ok_and(run)
}

pub fn as_file(bytes: &[u8], run: impl FnOnce(&std::path::Path) -> bool) -> bool {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, bytes).expect("room for it");
    run(file.path())
}
