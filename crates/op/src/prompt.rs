use crate::{Arguments, Error, Result, text};

/// A request that a person picks from their assistant's menu.
pub struct Prompt {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// Each with its description. None is required.
    pub arguments: &'static [(&'static str, &'static str)],
    pub text: &'static str,
}

impl Prompt {
    /// The arguments follow the text as quoted values, so that none can pass for a part of it.
    pub fn fill(&self, arguments: &Arguments) -> Result<String> {
        let mut filled = self.text.to_owned();
        for (name, value) in arguments.iter().filter(|(_, value)| !value.is_null() && *value != "") {
            if self.arguments.iter().all(|(known, _)| known != name) {
                let known: Vec<_> = self.arguments.iter().map(|(known, _)| *known).collect();
                return Err(Error::invalid(format!("{} has no argument {}.", self.name, text::quote(name)))
                    .hint(format!("It takes: {}.", known.join(", "))));
            }
            filled += &format!("\n\n{name}: {value}");
        }
        Ok(filled)
    }
}
