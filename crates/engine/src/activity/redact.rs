//! Keeps secrets out of the log: values under names that suggest one, and those that we know.

use serde_json::Value;

const HIDDEN: &str = "[redacted]";
/// A name that ends in one of these. `tokenId` does not, and a Foundry token is an object.
const SECRET_NAMES: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "privatekey",
    "accesskey",
    "authorization",
    "cookie",
    "credentials",
];
/// Hiding a shorter one wherever it occurs would garble the log, and give it away by the gaps.
const SHORTEST_SECRET: usize = 4;

pub struct Redactor {
    secrets: Vec<String>,
}

impl Redactor {
    pub fn new(known: &[String]) -> Self {
        Self { secrets: known.iter().filter(|secret| secret.len() >= SHORTEST_SECRET).cloned().collect() }
    }

    /// Also learns the secrets that it finds, since a preview or an error may quote them.
    pub fn json(&mut self, json: &str) -> String {
        let Ok(mut value) = serde_json::from_str(json) else { return Value::from(HIDDEN).to_string() };
        self.hide_named(&mut value);
        self.hide_known(&mut value);
        value.to_string()
    }

    pub fn text(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }

    fn hide_named(&mut self, value: &mut Value) {
        const MOST_LEARNT: usize = 16;
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_named(item)),
            Value::Object(fields) => {
                for (name, inner) in fields {
                    let name = name.replace(['_', '-', ' '], "").to_lowercase();
                    let is_foundry_token = name.ends_with("token") && !inner.is_string();
                    if is_foundry_token
                        || inner.is_boolean()
                        || !SECRET_NAMES.iter().any(|ending| name.ends_with(ending))
                    {
                        self.hide_named(inner);
                    } else if let Value::String(secret) = std::mem::replace(inner, HIDDEN.into())
                        && secret.len() >= SHORTEST_SECRET
                        && self.secrets.len() < MOST_LEARNT
                    {
                        self.secrets.push(secret);
                    }
                }
            }
            _ => {}
        }
    }

    fn hide_known(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Number(number) if self.secrets.contains(&number.to_string()) => *value = HIDDEN.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_known(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|inner| self.hide_known(inner));
                *fields = std::mem::take(fields).into_iter().map(|(name, inner)| (self.text(&name), inner)).collect();
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_foundry_tokens_stay() {
        let mut redactor = Redactor::new(&["hun\"ter2".into(), "gm".into()]);
        let json =
            r#"{"a":[{"flags.API_KEY":"k-12345"}],"q":"my hun\"ter2 gm","tokenId":"t","prototypeToken":{"x":1}}"#;
        let expected =
            r#"{"a":[{"flags.API_KEY":"[redacted]"}],"q":"my [redacted] gm","tokenId":"t","prototypeToken":{"x":1}}"#;
        assert_eq!(redactor.json(json), expected);
        assert_eq!(redactor.text("k-12345 is wrong"), "[redacted] is wrong");
    }
}
