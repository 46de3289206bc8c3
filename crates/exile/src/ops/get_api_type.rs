use gamewarden_op::{Budget, Code, Error, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Bench,
    api::{Api, Type},
    bench::Look,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// With or without its namespace.
    type_name: String,
    /// Only members with this in their declaration.
    #[serde(default)]
    query: String,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    declaration: String,
    assembly: &'static str,
    total: usize,
    members: Vec<String>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct GetApiType;

impl Look for GetApiType {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_api_type",
        title: "Show a type",
        description: "The public and protected members of one type in the overlay's DLLs, inherited ones too.",
        command: "type",
        positional: Some("type_name"),
        ..crate::READ
    };
    const TEXT: Option<fn(&Output) -> String> = Some(|it| {
        let more: String = it.next_cursor.iter().map(|cursor| format!("\nnextCursor: {cursor}")).collect();
        format!("{}\nMembers in {}: {}\n\n{}{more}", it.declaration, it.assembly, it.total, it.members.join("\n"))
    });

    fn look(bench: &Bench, input: Input) -> Result<Output> {
        let (api, query) = (Api::open(bench)?, input.query.trim().to_lowercase());
        let wanted = find(&api, &input.type_name)?;
        let lineage = std::iter::successors(Some(wanted), |it| {
            api.types.iter().find(|other| Some(&other.name) == it.base.as_ref() && !std::ptr::eq(*it, *other))
        });
        let all = lineage.take(32).enumerate().flat_map(|(level, owner)| {
            let members = owner.members.iter().filter(move |it| level == 0 || it.name != ".ctor");
            members.map(move |it| {
                if level == 0 {
                    it.declaration.clone()
                } else {
                    format!("{} // {}", it.declaration, owner.short_name())
                }
            })
        });
        let (all, window): (Vec<_>, _) = (
            all.filter(|it| it.to_lowercase().contains(&query)).collect(),
            Window::from_cursor(input.cursor.as_deref())?,
        );
        let members = window.rows(&all, &mut Budget::new(Budget::TOOL - 500), String::clone);
        Ok(Output {
            declaration: wanted.declaration.clone(),
            assembly: wanted.assembly,
            total: all.len(),
            next_cursor: window.next_cursor(members.len(), all.len()),
            members,
        })
    }
}

fn find<'a>(api: &'a Api, wanted: &str) -> Result<&'a Type> {
    let (name, is_generic) = wanted.split_once(['<', '`']).map_or((wanted, false), |it| (it.0, true));
    let ending = format!(".{}", name.trim().to_lowercase());
    let mut found: Vec<_> =
        api.types.iter().filter(|it| format!(".{}", it.name.to_lowercase()).ends_with(&ending)).collect();
    let has_same_form =
        |it: &&Type| it.declaration.contains(&format!("{}<", it.name)) == is_generic && it.name == name.trim();
    if found.iter().any(has_same_form) {
        found.retain(has_same_form);
    }
    match found[..] {
        [only] => Ok(only),
        [] => {
            let nearest = text::nearest(name, api.types.iter().map(Type::short_name));
            Err(Error::new(Code::NotFound, format!("The overlay has no public type {}.", text::quote(wanted)))
                .hint(nearest.map_or_else(|| "Try find_api.".into(), |it| format!("Did you mean {it}?"))))
        }
        _ => Err(Error {
            candidates: found.iter().take(20).map(|it| it.declaration.clone()).collect(),
            ..Error::new(Code::Ambiguous, "Several types have that name.").hint("Give its namespace too.")
        }),
    }
}
