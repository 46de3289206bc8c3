//! What a plugin can use of one assembly. The flags are those of ECMA-335, II.23.1.

use std::collections::{HashMap, HashSet};

use clrmeta::{CodedIndex, Metadata, TableId};

use super::{
    Member, Type,
    names::{Names, row},
};

const STATIC: u16 = 0x10;

struct Assembly<'a> {
    names: Names<'a>,
    /// By the method's row: its role, and the property or event that it serves.
    accessors: HashMap<u32, (u16, CodedIndex)>,
    /// By the property's row.
    setters: HashMap<u32, u32>,
    obsolete: HashSet<(Option<TableId>, u32)>,
    interfaces: HashMap<u32, Vec<CodedIndex>>,
}

pub fn types(name: &'static str, metadata: &Metadata) -> Vec<Type> {
    let names = Names::new(metadata);
    let is_obsolete = |maker: CodedIndex| {
        let class = row(&metadata.member_refs, maker.row)
            .filter(|_| maker.table == Some(TableId::MemberRef))
            .map(|it| it.class);
        class.and_then(|it| names.coded(it, (0, 0))).is_some_and(|it| it == "System.ObsoleteAttribute")
    };
    let obsolete = metadata
        .custom_attributes
        .iter()
        .filter(|it| is_obsolete(it.attr_type))
        .map(|it| (it.parent.table, it.parent.row))
        .collect();
    let mut interfaces: HashMap<_, Vec<_>> = HashMap::new();
    metadata.interface_impls.iter().for_each(|it| interfaces.entry(it.class).or_default().push(it.interface));
    let semantics = || metadata.method_semantics.iter();
    let assembly = Assembly {
        accessors: semantics().map(|it| (it.method, (it.semantics, it.association))).collect(),
        setters: semantics().filter(|it| it.semantics == 1).map(|it| (it.association.row, it.method)).collect(),
        names,
        obsolete,
        interfaces,
    };
    (1..=metadata.type_defs.len() as u32).filter_map(|number| assembly.declared(name, number)).collect()
}

/// Nothing for a member that a plugin cannot reach.
fn modifiers(flags: u16) -> Option<String> {
    let access = match flags & 7 {
        6 => "",
        4 | 5 => "protected ",
        _ => return None,
    };
    Some(format!("{access}{}", if flags & STATIC == 0 { "" } else { "static " }))
}

impl Assembly<'_> {
    fn declared(&self, assembly: &'static str, number: u32) -> Option<Type> {
        let (names, metadata) = (&self.names, self.names.metadata);
        let outward = std::iter::successors(Some(number), |it| names.enclosing.get(it).copied()).take(8);
        outward
            .map(|it| row(&metadata.type_defs, it))
            .all(|it| it.is_some_and(|it| matches!(it.flags & 7, 1 | 2)))
            .then_some(())?;
        let (definition, name) = (row(&metadata.type_defs, number)?, names.defined(number));
        let base = names.coded(definition.extends, (number, 0));
        let (kind, base) = match base.as_deref() {
            None => ("interface", None),
            Some("System.Enum") => ("enum", None),
            Some("System.ValueType") => ("struct", None),
            Some("System.MulticastDelegate") => ("delegate", None),
            Some(other) => {
                let kind = match definition.flags & 0x180 {
                    0x180 => "static class",
                    0x80 => "abstract class",
                    _ => "class",
                };
                (kind, (other != "System.Object").then(|| other.to_owned()))
            }
        };
        let interfaces =
            self.interfaces.get(&number).into_iter().flatten().filter_map(|it| names.coded(*it, (number, 0)));
        let above = Vec::from_iter(base.clone().into_iter().chain(interfaces)).join(", ");
        let (mark, colon) = (self.mark(TableId::TypeDef, number), if above.is_empty() { "" } else { " : " });
        let declaration = format!("{mark}{kind} {name}{}{colon}{above}", names.type_parameters(false, number));
        let short = name.rsplit('.').next()?;
        let fields = metadata
            .get_type_fields(number)
            .into_iter()
            .filter_map(|(field, _)| self.field(number, field, kind == "enum"));
        let methods =
            metadata.get_type_methods(number).into_iter().filter_map(|(method, _)| self.method(number, short, method));
        let members = fields.chain(methods).filter(|it| !it.name.contains('<')).collect();
        Some(Type {
            assembly,
            declaration,
            base: base.and_then(|it| it.split('<').next().map(Into::into)),
            members,
            name,
        })
    }

    fn mark(&self, table: TableId, number: u32) -> &'static str {
        if self.obsolete.contains(&(Some(table), number)) { "[Obsolete] " } else { "" }
    }

    fn field(&self, owner: u32, number: u32, of_enum: bool) -> Option<Member> {
        let field = row(&self.names.metadata.fields, number).filter(|it| !of_enum || it.flags & STATIC != 0)?;
        let (name, modifiers) = (self.names.text(field.name), modifiers(field.flags)?);
        let kind = self.names.signature(field.signature, (owner, 0))?.field()?;
        let declared = if of_enum { name.into() } else { format!("{modifiers}{kind} {name}") };
        Some(Member { name: name.into(), declaration: format!("{}{declared}", self.mark(TableId::Field, number)) })
    }

    /// A property is shown where its getter is, and an event where its `add` is.
    fn method(&self, owner: u32, owner_name: &str, number: u32) -> Option<Member> {
        let (names, metadata, scope) = (&self.names, self.names.metadata, (owner, number));
        let method = row(&metadata.method_defs, number)?;
        let modifiers = modifiers(method.flags)?;
        let (name, mark, declared) = match self.accessors.get(&number) {
            Some((2, served)) => {
                let property = row(&metadata.properties, served.row)?;
                let (kind, keys) = names.signature(property.property_type, scope)?.method()?;
                let (name, keys) = (names.text(property.name), keys.join(", "));
                let shown = if keys.is_empty() { name.into() } else { format!("this[{keys}]") };
                let can_set = self
                    .setters
                    .get(&served.row)
                    .and_then(|it| row(&metadata.method_defs, *it))
                    .is_some_and(|it| it.flags & 7 == 6);
                (
                    name,
                    self.mark(TableId::Property, served.row),
                    format!("{kind} {shown} {{ get;{} }}", if can_set { " set;" } else { "" }),
                )
            }
            Some((8, served)) => {
                let event = row(&metadata.events, served.row)?;
                let name = names.text(event.name);
                (
                    name,
                    self.mark(TableId::Event, served.row),
                    format!("event {} {name}", names.coded(event.event_type, scope)?),
                )
            }
            Some(_) => return None,
            None => {
                let (result, kinds) = names.signature(method.signature, scope)?.method()?;
                let name = names.text(method.name);
                let can_override = if method.flags & 0x60 == 0x40 { "virtual " } else { "" };
                let head = match name {
                    ".ctor" => owner_name.into(),
                    _ => format!("{can_override}{result} {name}{}", names.type_parameters(true, number)),
                };
                (name, self.mark(TableId::MethodDef, number), format!("{head}({})", self.parameters(number, kinds)))
            }
        };
        Some(Member { name: name.into(), declaration: format!("{mark}{modifiers}{declared}") })
    }

    fn parameters(&self, method: u32, kinds: Vec<String>) -> String {
        let metadata = self.names.metadata;
        let list =
            |method| row(&metadata.method_defs, method).map_or(metadata.params.len() as u32 + 1, |it| it.param_list);
        let rows = || (list(method)..list(method + 1)).map_while(|it| row(&metadata.params, it));
        let each = (1..).zip(kinds).map(|(place, kind)| {
            let (flags, name) =
                rows().find(|it| it.sequence == place).map_or((0, ""), |it| (it.flags, self.names.text(it.name)));
            let kind = if flags & 3 == 2 { kind.replacen("ref ", "out ", 1) } else { kind };
            format!("{kind} {name}{}", if flags & 0x10 == 0 { "" } else { " = …" })
        });
        Vec::from_iter(each).join(", ")
    }
}
