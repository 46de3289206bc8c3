use std::{borrow::Cow, fmt};

use gamewarden_op::{Error, Result, text};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// A 64-bit id. It travels as hexadecimal text, since a JSON number would lose digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id(pub u64);

impl Id {
    /// The game's "no object".
    pub const NONE: Self = Self(0xE000_0000);

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16)).ok().map(Self)
    }
}

impl TryFrom<String> for Id {
    type Error = Error;

    fn try_from(given: String) -> Result<Self> {
        Self::parse(&given).ok_or_else(|| Error::invalid(format!("{} is not an id", text::quote(&given))))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:X}", self.0)
    }
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Id;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn both_spellings_name_one_id(number: u64) {
            for spelling in [Id(number).to_string(), format!(" {number} "), format!("0X{number:016x}")] {
                prop_assert_eq!(Id::parse(&spelling), Some(Id(number)));
            }
        }
    }
}
