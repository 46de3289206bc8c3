//! The names in an assembly. Namespaces stay, since two types of one name, such as `Vector2`, are the overlay's commonest trap.

use std::collections::HashMap;

use clrmeta::{CodedIndex, Metadata, TableId};

use super::signature::Signature;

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

    pub fn signature(&self, offset: u32, scope: Scope) -> Option<Signature<'_>> {
        Signature::new(self, self.metadata.blobs.get(offset).ok()?, scope)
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
            _ => self.signature(row(&self.metadata.type_specs, index.row)?.signature, scope)?.next_type(),
        }
    }

    pub fn type_parameter(&self, of_method: bool, owner: u32, at: u32) -> &'a str {
        self.parameters.get(&(of_method, owner)).and_then(|it| it.get(at as usize)).unwrap_or(&"T")
    }

    fn dotted(&self, outward: impl Iterator<Item = (u32, u32)>) -> String {
        let parts =
            outward.flat_map(|(space, name)| [self.text(name).split('`').next().unwrap_or_default(), self.text(space)]);
        let mut parts: Vec<_> = parts.filter(|it| !it.is_empty()).collect();
        parts.reverse();
        parts.join(".")
    }
}
