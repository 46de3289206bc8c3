//! Signatures as C# writes them. The numbers are those of ECMA-335, II.23.
//!
//! clrmeta's own reader reserves memory for as many parts as a damaged signature claims, which ends the process.

use clrmeta::{CodedIndex, TableId, reader::Reader};

use super::names::{Names, Scope};

/// Longer than any real signature, and short enough that its nesting cannot overflow the stack.
const LONGEST: usize = 400;
const IS_GENERIC: u8 = 0x10;
const KEYWORDS: [&str; 14] = [
    "void", "bool", "char", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
    "string",
];

pub struct Signature<'a> {
    names: &'a Names<'a>,
    bytes: Reader<'a>,
    scope: Scope,
}

impl<'a> Signature<'a> {
    pub fn new(names: &'a Names<'a>, blob: &'a [u8], scope: Scope) -> Option<Self> {
        (blob.len() <= LONGEST).then(|| Self { names, bytes: Reader::new(blob), scope })
    }

    pub fn field(&mut self) -> Option<String> {
        self.bytes.read_u8().ok().and_then(|_| self.next_type())
    }

    /// The result and the parameters, of a method or a property.
    pub fn method(&mut self) -> Option<(String, Vec<String>)> {
        if self.bytes.read_u8().ok()? & IS_GENERIC != 0 {
            self.number()?;
        }
        let count = self.number()?;
        Some((self.next_type()?, self.types(count)?))
    }

    pub fn next_type(&mut self) -> Option<String> {
        Some(match self.bytes.read_u8().ok()? {
            code @ 1..=14 => KEYWORDS[usize::from(code) - 1].into(),
            0x0f => format!("{}*", self.next_type()?),
            0x10 => format!("ref {}", self.next_type()?),
            0x11 | 0x12 => self.named()?,
            0x13 => self.names.type_parameter(false, self.scope.0, self.number()?).into(),
            0x14 => self.array()?,
            0x15 => self.generic()?,
            0x16 | 0x1c => "object".into(),
            0x18 => "nint".into(),
            0x19 => "nuint".into(),
            0x1b => self.method().map(|_| "delegate*".into())?,
            0x1d => format!("{}[]", self.next_type()?),
            0x1e => self.names.type_parameter(true, self.scope.1, self.number()?).into(),
            // Modifiers and marks, which C# does not show.
            0x1f | 0x20 => self.number().and_then(|_| self.next_type())?,
            0x41 | 0x45 => self.next_type()?,
            _ => return None,
        })
    }

    fn number(&mut self) -> Option<u32> {
        self.bytes.read_compressed_uint().ok()
    }

    fn types(&mut self, count: u32) -> Option<Vec<String>> {
        (0..count).map(|_| self.next_type()).collect()
    }

    fn named(&mut self) -> Option<String> {
        let token = self.number()?;
        let table = [TableId::TypeDef, TableId::TypeRef].get(token as usize & 3).copied();
        Some(self.names.coded(CodedIndex { table, row: token >> 2 }, self.scope).unwrap_or_else(|| "unknown".into()))
    }

    fn array(&mut self) -> Option<String> {
        let (element, rank) = (self.next_type()?, self.number()?);
        // Its sizes, then its lower bounds.
        for _ in 0..2 {
            (0..self.number()?).try_for_each(|_| self.number().map(drop))?;
        }
        Some(format!("{element}[{}]", ",".repeat(rank.clamp(1, 32) as usize - 1)))
    }

    fn generic(&mut self) -> Option<String> {
        let (name, count) = (self.next_type()?, self.number()?);
        let arguments = self.types(count)?.join(", ");
        Some(match name.as_str() {
            "System.Nullable" => format!("{arguments}?"),
            "System.ValueTuple" => format!("({arguments})"),
            name => format!("{}<{arguments}>", name.trim_start_matches("System.Collections.Generic.")),
        })
    }
}
