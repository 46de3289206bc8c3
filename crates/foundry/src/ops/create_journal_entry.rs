use gamewarden_op::{Error, Result, Spec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::given;
use crate::{
    markup,
    world::Kind,
    write::{Draft, Place, Write, chat, input, new_id},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// The journal's title.
    name: String,
    /// One or more.
    pages: Vec<Page>,
    /// A journal folder's id or whole name.
    folder: Option<String>,
    /// What players may do. Default: gm-only.
    visibility: Option<Visibility>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    journal_id: String,
    readable_by: String,
}

pub struct CreateJournalEntry;

impl Write for CreateJournalEntry {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "create_journal_entry",
        title: "Write a journal",
        description: "Create a journal from Markdown pages. Only game masters can read it unless you say otherwise. A quotation that \
            starts with **Secret** becomes a secret block, and a link can go to a UUID.",
        capability: "foundry.write.journal",
        command: "create-journal",
        positional: Some("name"),
        ..Spec::WRITE
    };

    fn draft(draft: &mut Draft<'_>, input: &Input) -> Result<Self::Output> {
        draft.require_gm("create a journal")?;
        let (view, name, journal_id) = (draft.view, input::name("name", &input.name)?, new_id());
        if input.pages.is_empty() {
            return Err(Error::invalid("`pages` is empty.").hint("Give at least one, as {name, content}."));
        }
        let page = |(page, place): (&Page, u32)| {
            let text =
                json!({"format": 1, "content": markup::from_markdown(page.content.trim_start_matches('\u{feff}'))});
            let (name, title) = (input::name("a page's name", &page.name)?, json!({"show": true, "level": 1}));
            Ok(
                json!({"_id": new_id(), "name": name, "type": "text", "title": title, "text": text, "sort": place * 100_000, "ownership": {"default": -1}}),
            )
        };
        let pages = input.pages.iter().zip(1..).map(page).collect::<Result<Vec<_>>>()?;
        let folder = given(&input.folder).map(|folder| view.find_folder(Kind::Journal, folder, false)).transpose()?;
        let (level, readable_by) = match input.visibility {
            None | Some(Visibility::GmOnly) => {
                (0, format!("game masters only ({})", chat::names(&chat::game_masters(view))))
            }
            Some(Visibility::Observer) => (2, "every player, without its secret blocks".into()),
            Some(Visibility::Owner) => (3, "every player, who can also edit it and see its secret blocks".into()),
        };
        draft.change("Journals", "entry", (), name);
        draft.plan.preview.push(format!("Readable by {readable_by}."));
        let journal = json!({"_id": journal_id, "name": name, "pages": pages, "folder": folder.map(|it| it.id()), "ownership": {"default": level}});
        draft.push(Place::world(Kind::Journal).create(vec![journal]));
        Ok(Output { journal_id, readable_by })
    }
}

#[derive(Deserialize, JsonSchema)]
struct Page {
    name: String,
    /// Markdown.
    #[schemars(length(max = 250_000))]
    content: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Visibility {
    GmOnly,
    Observer,
    Owner,
}
