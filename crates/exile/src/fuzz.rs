//! The parsers of this crate, for `fuzz/`. Its script brings the samples of the binary formats.

use std::path::Path;

use gamewarden_op::fuzz::{Parser, as_file, as_text};

use crate::{api, archive, build_errors, disk::Stamp, log::Log};

pub const PARSERS: &[Parser] = &[
    Parser {
        name: "errors",
        sample: "2026-03-01 10:00:00.250 -05:00 [ERR] A\r\n[3/1/2026 10:00:00 AM, C:\\a.cs(1, 2)] CS0103: b\nerror CS0006: c",
        run: |it| as_text(it, errors),
    },
    Parser { name: "tar", sample: "", run: |it| as_file(it, tar) },
    Parser { name: "assembly", sample: "", run: |it| as_file(it, assembly) },
];

fn errors(text: &str) -> bool {
    let log = Log { text: text.into(), is_cut: false };
    log.entries().chain(log.all("[ERR]")).for_each(|entry| _ = entry.time());
    build_errors::parse(text).iter().any(|it| it.line > 0)
}

fn tar(path: &Path) -> bool {
    let index = Stamp::of(path).and_then(|stamp| archive::scan::scan(&stamp).ok());
    index.inspect(|index| index.search(&["a".into()], &[], |at| _ = index.name(at))).is_some()
}

fn assembly(path: &Path) -> bool {
    api::metadata(path).is_ok_and(|metadata| !api::assembly::types("A", &metadata).is_empty())
}

#[test]
fn each_sample_is_accepted() {
    PARSERS.iter().filter(|it| !it.sample.is_empty()).for_each(|it| assert!(it.takes_its_sample(), "{}", it.name));
}
