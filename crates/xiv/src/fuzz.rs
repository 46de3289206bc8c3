//! The parsers of this crate, for `fuzz/`.

use gamewarden_op::fuzz::{Parser, as_file, as_text};

use crate::{
    excel::{Condition, Filter, Sheet},
    id::Id,
};

pub const PARSERS: &[Parser] = &[Parser {
    name: "sheet",
    sample: r#"{"field":"Link","operator":"gte","value":1}
{"rowCount":2,"typed":true,"fields":[{"name":"Name","type":"string"},{"name":"Link","type":"link"}]}
[0,"a\n",{"sheet":"b","rowId":3}]
+[[7,"c",[1.5]]]
"#,
    run: |it| as_text(it, sheet),
}];

/// A condition, and after it the file of a cached sheet.
fn sheet(text: &str) -> bool {
    let (condition, content) = text.split_once('\n').unwrap_or((text, ""));
    _ = Id::parse(condition);
    as_file(content.as_bytes(), |path| {
        let Some(mut sheet) = Sheet::load(path.into()) else { return false };
        let condition = Condition::parse(condition, &sheet).ok();
        let found = sheet.search(&Filter { query: Some("a".into()), within: None, condition }, 0, 9);
        let fields = Vec::from_iter(0..sheet.header.fields.len());
        found.iter().for_each(|at| _ = sheet.project(sheet.row_at(*at).1, &fields));
        !found.is_empty()
    })
}

#[test]
fn each_sample_is_accepted() {
    PARSERS.iter().for_each(|it| assert!(it.takes_its_sample(), "{}", it.name));
}
