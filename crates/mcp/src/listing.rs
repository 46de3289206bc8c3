use gamewarden_op::{Effect, Listing};
use rmcp::model::{Prompt, PromptArgument, Resource, Tool, ToolAnnotations};

pub const RESOURCE_TYPE: &str = "application/json";

/// A missing hint means "destructive" and "open world". "Idempotent" is left out: it says nothing of a read.
pub fn tool(listing: Listing) -> Tool {
    let reads = listing.effect == Effect::Read;
    let changes = matches!(listing.effect, Effect::Write | Effect::Indirect);
    let hints = ToolAnnotations::new().read_only(reads).destructive(changes).open_world(listing.provider.is_some());
    Tool::new(listing.name, listing.description, listing.input_schema)
        .with_title(listing.title)
        .with_raw_output_schema(listing.output_schema)
        .with_annotations(hints)
}

pub fn resource(listing: Listing) -> Resource {
    Resource::new(listing.name, listing.title).with_description(listing.description).with_mime_type(RESOURCE_TYPE)
}

pub fn prompt(prompt: &gamewarden_op::Prompt) -> Prompt {
    let arguments = prompt
        .arguments
        .iter()
        .map(|(name, about)| PromptArgument::new(*name).with_description(*about).with_required(false));
    Prompt::new(prompt.name, Some(prompt.description), Some(arguments.collect())).with_title(prompt.title)
}
