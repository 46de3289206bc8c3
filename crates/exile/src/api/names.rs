//! Types as C# writes them. The numbers are those of ECMA-335, partition II.

use std::collections::HashMap;

use clrmeta::{CodedIndex, ElementType, Metadata, TableId, TypeSig, reader::Reader};

/// Longer than any real signature, and short enough that its nesting cannot overflow the stack.
const LONGEST_SIGNATURE: usize = 400;
const DEEPEST_NESTING: usize = 8;

pub struct Names<'a> {
    pub metadata: &'a Metadata,
    pub enclosing: HashMap<u32, u32>,
    /// By whether a method owns them, and the owner's row.
    parameters: HashMap<(bool, u32), Vec<&'a str>>,
}

/// The rows of the type and the method whose type parameters are meant.
pub type Scope = (u32, u32);

pub fn row<T>(table: &[T], number: u32) -> Option<&T> {
    table.get(number.checked_sub(1)? as usize)
}

impl<'a> Names<'a> {
    pub fn new(metadata: &'a Metadata) -> Self {
        let mut parameters: HashMap<_, Vec<_>> = HashMap::new();
        for it in &metadata.generic_params {
            let owner = (it.owner.table == Some(TableId::MethodDef), it.owner.row);
            parameters.entry(owner).or_default().push(metadata.strings.get(it.name).unwrap_or("T"));
        }
        Self {
            metadata,
            parameters,
            enclosing: metadata.nested_classes.iter().map(|it| (it.nested_class, it.enclosing_class)).collect(),
        }
    }

    pub fn text(&self, offset: u32) -> &'a str {
        self.metadata.strings.get(offset).unwrap_or_default()
    }

    pub fn signature(&self, offset: u32) -> Option<&'a [u8]> {
        self.metadata.blobs.get(offset).ok().filter(|it| it.len() <= LONGEST_SIGNATURE)
    }

    /// `<T, U>`, or nothing.
    pub fn type_parameters(&self, of_method: bool, owner: u32) -> String {
        self.parameters.get(&(of_method, owner)).map(|it| format!("<{}>", it.join(", "))).unwrap_or_default()
    }

    pub fn defined(&self, number: u32) -> String {
        let outward = std::iter::successors(Some(number), |it| self.enclosing.get(it).copied()).take(DEEPEST_NESTING);
        self.dotted(
            outward.filter_map(|it| row(&self.metadata.type_defs, it)).map(|it| (it.type_namespace, it.type_name)),
        )
    }

    pub fn coded(&self, index: CodedIndex, scope: Scope) -> Option<String> {
        match index.table? {
            TableId::TypeDef => Some(self.defined(index.row)),
            TableId::TypeRef => {
                let outer = |scope: CodedIndex| {
                    row(&self.metadata.type_refs, scope.row).filter(|_| scope.table == Some(TableId::TypeRef))
                };
                let outward =
                    std::iter::successors(outer(index), |it| outer(it.resolution_scope)).take(DEEPEST_NESTING);
                Some(self.dotted(outward.map(|it| (it.type_namespace, it.type_name))))
            }
            _ => {
                let blob = self.signature(row(&self.metadata.type_specs, index.row)?.signature)?;
                Some(self.written(&TypeSig::parse(&mut Reader::new(blob)).ok()?, scope))
            }
        }
    }

    /// Namespaces stay, since two types of one name, such as `Vector2`, are the overlay's commonest trap.
    pub fn written(&self, signature: &TypeSig, scope: Scope) -> String {
        let token = |token: u32| {
            let table = [TableId::TypeDef, TableId::TypeRef].get(token as usize & 3).copied();
            self.coded(CodedIndex { table, row: token >> 2 }, scope).unwrap_or_else(|| "unknown".into())
        };
        let parameter =
            |owner, at: u32| self.parameters.get(&owner).and_then(|it| it.get(at as usize)).unwrap_or(&"T").to_string();
        match signature {
            TypeSig::Primitive(kind) => keyword(*kind).into(),
            TypeSig::Class(it) | TypeSig::ValueType(it) => token(*it),
            TypeSig::SzArray(inner) => format!("{}[]", self.written(inner, scope)),
            TypeSig::Array { element_type, rank, .. } => {
                format!("{}[{}]", self.written(element_type, scope), ",".repeat((*rank).clamp(1, 32) as usize - 1))
            }
            TypeSig::Ptr(inner) => format!("{}*", self.written(inner, scope)),
            TypeSig::ByRef(inner) => format!("ref {}", self.written(inner, scope)),
            TypeSig::GenericInst { type_ref, type_args, .. } => {
                let arguments = Vec::from_iter(type_args.iter().map(|it| self.written(it, scope))).join(", ");
                match token(*type_ref).as_str() {
                    "System.Nullable" => format!("{arguments}?"),
                    "System.ValueTuple" => format!("({arguments})"),
                    name => format!("{}<{arguments}>", name.trim_start_matches("System.Collections.Generic.")),
                }
            }
            TypeSig::Var(at) => parameter((false, scope.0), *at),
            TypeSig::MVar(at) => parameter((true, scope.1), *at),
            TypeSig::FnPtr(_) => "delegate*".into(),
            TypeSig::Modified { inner, .. } | TypeSig::Pinned(inner) => self.written(inner, scope),
            _ => "unknown".into(),
        }
    }

    fn dotted(&self, outward: impl Iterator<Item = (u32, u32)>) -> String {
        let parts =
            outward.flat_map(|(space, name)| [self.text(name).split('`').next().unwrap_or_default(), self.text(space)]);
        let mut parts: Vec<_> = parts.filter(|it| !it.is_empty()).collect();
        parts.reverse();
        parts.join(".")
    }
}

fn keyword(kind: ElementType) -> &'static str {
    const FROM_ONE: [&str; 14] = [
        "void", "bool", "char", "sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
        "string",
    ];
    match kind as u8 {
        code @ 1..=14 => FROM_ONE[usize::from(code) - 1],
        0x18 => "nint",
        0x19 => "nuint",
        _ => "object",
    }
}
