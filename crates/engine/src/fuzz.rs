//! The parsers of this crate, for `fuzz/`.

use gamewarden_op::{
    Error,
    fuzz::{Parser, as_text},
};
use serde_json::json;

use crate::{
    jobs::{
        condition::Condition,
        template::{Filler, Reference},
    },
    providers::schema,
};

pub const PARSERS: &[Parser] = &[
    Parser { name: "template", sample: r#"{{a.rows.0.name}} != "{{{{x}}""#, run: |it| as_text(it, template) },
    Parser {
        name: "schema",
        sample: r##"{"type":"object","$defs":{"d":{"anyOf":[{"pattern":"a+"},true]}},"properties":{"a":{"items":{"$ref":"#/$defs/d"}}}}"##,
        run: |it| serde_json::from_slice(it).is_ok_and(|given| schema::normalise(&given).is_ok()),
    },
];

fn template(text: &str) -> bool {
    let result = json!({"rows": [{"name": "é"}], "n": 2, "ok": true});
    _ = Condition::parse(text).map(|condition| condition.holds(|it| it.within(&result)));
    let look_up = |it: Reference<'_>| it.within(&result).ok_or_else(|| Error::failed(it.quoted()));
    Filler::new(look_up).fill(&mut text.into()).is_ok()
}

#[test]
fn each_sample_is_accepted() {
    PARSERS.iter().for_each(|it| assert!(it.takes_its_sample(), "{}", it.name));
}
