use gamewarden_op::{Code, Definition, Error, Listing, Result, Toolset, text};

use crate::{Scope, policy};

/// Every operation that this program has.
pub struct Catalogue {
    toolsets: Vec<Toolset>,
}

impl Catalogue {
    pub fn new(toolsets: Vec<Toolset>) -> Self {
        Self { toolsets }
    }

    pub fn toolsets(&self) -> &[Toolset] {
        &self.toolsets
    }

    pub fn definitions(&self) -> impl Iterator<Item = (&Toolset, &Definition)> {
        self.toolsets.iter().flat_map(|toolset| toolset.definitions.iter().map(move |definition| (toolset, definition)))
    }

    pub fn find(&self, name: &str) -> Result<(&Toolset, &Definition)> {
        self.definitions().find(|(_, definition)| definition.spec.name == name).ok_or_else(|| {
            let what = if Listing::names_resource(name) { "resource" } else { "tool" };
            let error = Error::new(Code::UnknownTool, format!("There is no {what} {}.", text::quote(name)));
            match text::nearest(name, self.definitions().map(|(_, definition)| definition.spec.name)) {
                Some(nearest) => error.hint(format!("Did you mean {nearest}?")),
                None => error.hint("`gamewarden tools` lists them."),
            }
        })
    }

    /// What a caller may use, sorted by name.
    pub fn list(&self, scope: &Scope) -> Vec<Listing> {
        let allowed = self.definitions().filter(|(toolset, it)| policy::decide(scope, toolset, &it.spec).is_ok());
        let mut listings: Vec<_> = allowed.map(|(_, definition)| definition.listing()).collect();
        listings.sort_by(|a, b| a.name.cmp(&b.name));
        listings
    }
}
