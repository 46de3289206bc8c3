use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Error, Json, Result, render, text};

/// The most that an answer's two forms take together, leaving room for the envelope within 20 KB.
pub const ANSWER_LIMIT: usize = 19_500;

/// What any answer may have to admit.
#[derive(Default, Serialize, JsonSchema)]
pub struct Notices {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Noticed<T> {
    #[serde(flatten)]
    pub notices: Notices,
    #[serde(flatten)]
    pub output: T,
}

/// A result, complete both as JSON and as text. A resource has only the JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub json: Box<RawValue>,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub mime_type: String,
    /// In base64.
    pub data: String,
}

impl Answer {
    pub(crate) fn new<T: Serialize>(answer: &Noticed<T>, own_text: Option<String>) -> Result<Self> {
        let json = to_raw_value(answer).map_err(unwritable)?;
        let Some(mut text) = own_text else {
            let text = render::compact(&Json::parse(json.get()).map_err(unwritable)?);
            return Ok(Self { json, text, images: Vec::new() });
        };
        for (name, notice) in [("incomplete", &answer.notices.incomplete), ("stale", &answer.notices.stale)] {
            if let Some(notice) = notice.as_ref().filter(|_| !text.is_empty()) {
                text.insert_str(0, &format!("{name}: {notice}\n"));
            }
        }
        Ok(Self { json, text, images: Vec::new() })
    }

    /// The last guard on size, for what paging could not foresee. A cut answer says so.
    pub fn bounded(self) -> Result<Self> {
        if self.fits() {
            return Ok(self);
        }
        let mut tree = Json::parse(self.json.get()).map_err(unwritable)?;
        // The cursor would skip what is cut here.
        tree.remove("nextCursor");
        let mut keep = 4096;
        loop {
            keep = keep * 2 / 3;
            shorten(&mut tree, keep);
            let mut cut = tree.clone();
            let notice = "Too large: long texts and lists were cut. Ask for less at a time.";
            cut.set("incomplete", format!("{} {notice}", tree.text("incomplete")).trim().to_owned().into());
            let text = if self.text.is_empty() { String::new() } else { render::compact(&cut) };
            let answer = Self { json: to_raw_value(&cut).map_err(unwritable)?, text, images: Vec::new() };
            if answer.fits() {
                return Ok(Self { images: self.images, ..answer });
            }
            if keep == 0 {
                return Err(Error::failed("The answer is too large even when cut.").hint("Ask for fewer fields."));
            }
        }
    }

    pub fn fits(&self) -> bool {
        let size = self.json.get().len() + self.text.len();
        let escapes = || self.text.bytes().filter(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).count();
        size < ANSWER_LIMIT / 2 || size + escapes() <= ANSWER_LIMIT
    }
}

fn shorten(tree: &mut Json<'_>, keep: usize) {
    match tree {
        // Ids and notices stay whole.
        Json::Text(long) if long.len() > keep.max(300) => *long = text::clip(long, keep.max(300)).into_owned().into(),
        Json::List(items) => items.truncate(keep / 8),
        _ => {}
    }
    tree.for_each_mut(|inner| shorten(inner, keep));
}

fn unwritable(error: serde_json::Error) -> Error {
    Error::failed(format!("The answer could not be written as JSON: {error}."))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn an_oversized_answer_is_cut_and_says_so() {
        let output = json!({"rows": vec![json!({"text": "é".repeat(900)}); 400], "nextCursor": "400"});
        let answer = Answer::new(&Noticed { notices: Notices::default(), output }, None).unwrap().bounded().unwrap();
        assert!(answer.json.get().len() + answer.text.len() <= ANSWER_LIMIT);
        let json: Value = serde_json::from_str(answer.json.get()).unwrap();
        assert!(!json["rows"].as_array().unwrap().is_empty() && json.get("nextCursor").is_none());
        assert!(json["incomplete"].as_str().unwrap().starts_with("Too large") && answer.text.contains("Too large"));
    }

    #[test]
    fn notices_lead_an_operations_own_text() {
        let notices = Notices { stale: Some("Offline.".into()), incomplete: None };
        let answer = Answer::new(&Noticed { notices, output: json!({"a": 1}) }, Some("A".into())).unwrap();
        assert_eq!((answer.json.get(), answer.text.as_str()), (r#"{"stale":"Offline.","a":1}"#, "stale: Offline.\nA"));
    }
}
