use gamewarden_op::{Budget, Context, Json, Operation, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{given, is_false};
use crate::{
    Table,
    view::{Document, Prose, View, pick_child},
    world::{Kind, Uuid},
};

/// The share of a first answer that may go to naming the pages still to come.
const CONTENTS_BYTES: usize = 2_500;
/// A page that does not fit starts the next answer, unless there is at least this much room for its start.
const SMALLEST_PIECE: usize = 1_500;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// A journal's id, name or UUID.
    journal_id: String,
    /// Read only this page, by id or name.
    page: Option<String>,
    /// The last answer's nextCursor.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    id: String,
    name: String,
    page_count: usize,
    pages: Vec<Page>,
    /// The names of the pages after these, as many as fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    later_pages: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Page {
    id: String,
    name: String,
    /// Its start was in the answer before.
    #[serde(skip_serializing_if = "is_false")]
    continued: bool,
    markdown: String,
}

pub struct GetJournal;

impl Operation for GetJournal {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_journal",
        title: "Read a journal",
        description: "A journal as Markdown, page by page, with embeds expanded. Links point to UUIDs that get_document reads.",
        command: "journal",
        positional: Some("journalId"),
        ..crate::READ
    };

    const TEXT: Option<fn(&Output) -> String> = Some(|it| {
        let line = |name: &str| name.replace(char::is_control, " ");
        let mut text = format!("# {} (id {}, pages: {})", line(&it.name), it.id, it.page_count);
        for page in &it.pages {
            let continued = if page.continued { ", continued" } else { "" };
            text += &format!(
                "\n\n## {} (page id {}{continued})\n\n{}",
                line(&page.name),
                page.id,
                page.markdown.trim_end()
            );
        }
        if !it.later_pages.is_empty() {
            text += &format!("\n\nLater pages: {}", line(&it.later_pages.join("; ")));
        }
        if let Some(cursor) = &it.next_cursor {
            text += &format!("\n\nThere is more. nextCursor: {cursor}");
        }
        text
    });

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        // The number of a page, and a byte within its Markdown.
        let cursor = given(&input.cursor).map_or(Some((0, 0)), |cursor| {
            let (page, byte) = cursor.split_once('.')?;
            page.parse().ok().zip(byte.parse().ok())
        });
        let cursor = cursor.ok_or_else(Window::bad_cursor)?;
        Table::read(cx, |view| read(view, &input, cursor)).await
    }
}

fn read(view: &View<'_>, input: &Input, (first, mut skipped): (usize, usize)) -> Result<Output> {
    let as_uuid = Uuid::parse(&input.journal_id).filter(|uuid| uuid.kind == Some(Kind::Journal));
    let mut wanted = as_uuid.unwrap_or_else(|| Uuid::world(Kind::Journal, &input.journal_id));
    let linked_page = wanted.steps.drain(..).next().map(|(_, page)| page);
    let Document { uuid, json: journal, .. } = view.document(&wanted)?;
    let mut pages: Vec<&Json<'_>> = match given(&input.page).or(linked_page.as_deref()) {
        Some(page) => vec![pick_child("page", page, journal.list("pages"))?],
        None => journal.list("pages").iter().collect(),
    };
    pages.sort_by_key(|page| page.number("sort").unwrap_or(0.0) as i64);

    let names = |from: usize| pages.iter().skip(from).map(|page| text::clip(page.text("name"), 100).into_owned());
    let is_first_answer = (first, skipped) == (0, 0);
    let mut contents = Budget::new(if is_first_answer { CONTENTS_BYTES } else { 0 });
    let reserved = contents.left() - {
        contents.take(names(1));
        contents.left()
    };
    let mut budget = Budget::new(Budget::TOOL - reserved);
    let mut prose = Prose::new(view);
    let (mut shown, mut next_cursor) = (Vec::new(), None);
    for (number, json) in pages.iter().enumerate().skip(first) {
        let mut page = Page {
            id: json.text("_id").into(),
            name: json.text("name").into(),
            continued: skipped > 0,
            markdown: String::new(),
        };
        budget.spend(&page);
        let whole = prose.body(&uuid.clone().child("JournalEntryPage", &page.id), json, None);
        let start = whole.floor_char_boundary(std::mem::take(&mut skipped));
        let piece = text::piece(&whole[start..], budget.left());
        let is_whole = start + piece.len() == whole.len();
        if !shown.is_empty() && (budget.left() == 0 || (!is_whole && budget.left() < SMALLEST_PIECE)) {
            next_cursor = Some(format!("{number}.0"));
            break;
        }
        budget.spend(&piece);
        page.markdown = piece.into();
        shown.push(page);
        if !is_whole {
            next_cursor = Some(format!("{number}.{}", start + piece.len()));
            break;
        }
    }
    Ok(Output {
        id: uuid.id,
        name: journal.text("name").into(),
        page_count: journal.list("pages").len(),
        later_pages: if is_first_answer { Budget::new(CONTENTS_BYTES).take(names(shown.len())) } else { Vec::new() },
        pages: shown,
        next_cursor,
    })
}
