use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

/// A number that may not be known. It reads `unknown` then, never 0; whole numbers have no `.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount(pub Option<f64>);

impl Amount {
    pub const UNKNOWN: Self = Self(None);

    pub fn of(number: f64) -> Self {
        Self(number.is_finite().then_some(number))
    }

    /// As a modifier is written: `+3`, `-1`.
    pub fn signed(self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.0 {
            Some(number) if number >= 0.0 => write!(f, "+{self}"),
            _ => write!(f, "{self}"),
        })
    }

    fn whole(self) -> Option<i64> {
        self.0.filter(|number| (*number as i64) as f64 == *number).map(|number| number as i64)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.whole(), self.0) {
            (Some(whole), _) => whole.fmt(f),
            (None, Some(number)) => number.fmt(f),
            (None, None) => f.write_str("unknown"),
        }
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.whole(), self.0) {
            (Some(whole), _) => serializer.serialize_i64(whole),
            (None, Some(number)) => serializer.serialize_f64(number),
            (None, None) => serializer.serialize_str("unknown"),
        }
    }
}

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "number"}, {"const": "unknown"}]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_is_never_zero() {
        let amounts = [Amount::of(7.0), Amount::of(0.25), Amount::of(-0.0), Amount::of(f64::NAN)];
        assert_eq!(serde_json::to_string(&amounts).unwrap(), r#"[7,0.25,0,"unknown"]"#);
        assert_eq!(amounts.map(|amount| amount.signed().to_string()), ["+7", "+0.25", "+0", "unknown"]);
    }
}
