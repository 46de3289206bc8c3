use gamewarden_op::{Budget, Context, Error, Json, Operation, Result, Spec, Window, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::given;
use crate::{
    Table,
    view::{Document, Prose, View},
    world::{Uuid, is_embedded_field},
};

/// Left out unless asked for: they are large and rarely wanted.
const BULKY: [&str; 3] = ["_stats", "flags", "prototypeToken"];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as Actor.<id>.Item.<id>, RollTable.<id> or Compendium.dnd5e.spells.Item.<id>. In the world, a name can stand for an id.
    uuid: String,
    /// Dotted paths to return, such as system.attributes.hp. A path through a list maps over it: items.name.
    fields: Option<Vec<String>>,
    /// The last answer's nextCursor, for the rest of a long text or of a single chosen field.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    uuid: String,
    name: String,
    /// The document's prose as Markdown, when no fields were chosen.
    #[serde(skip_serializing_if = "String::is_empty")]
    text: String,
    /// The stored values, or the chosen ones by path.
    #[schemars(extend("type" = "object"))]
    fields: Json<'static>,
    /// Chosen paths that the document does not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    absent: Vec<String>,
    /// Paths that were left out for size, and can be asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    omitted: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub struct GetDocument;

impl Operation for GetDocument {
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec {
        name: "get_document",
        title: "Read any document",
        description: "Any document by UUID: an item, a page, a roll table, a token. Gives its text as Markdown and its stored \
            fields, or only the fields you choose. Stored fields have no derived values.",
        command: "document",
        positional: Some("uuid"),
        ..crate::READ
    };

    const TEXT: Option<fn(&Output) -> String> = Some(|it| {
        let mut lines =
            vec![format!("# {} ({})", it.name.replace(char::is_control, " "), it.uuid).replace("#  ", "# ")];
        lines.extend((!it.text.is_empty()).then(|| format!("\n{}\n", it.text.trim_end())));
        lines.extend(it.fields.entries().iter().map(|(path, value)| format!("{}: {value}", path.escape_debug())));
        for (label, paths) in [("Absent", &it.absent), ("Omitted, ask for them in fields", &it.omitted)] {
            lines.extend((!paths.is_empty()).then(|| format!("{label}: {}", paths.join(", ").escape_debug())));
        }
        lines.extend(it.next_cursor.iter().map(|cursor| format!("There is more. nextCursor: {cursor}")));
        lines.join("\n")
    });

    async fn run(cx: &Context, input: Input) -> Result<Output> {
        let uuid = Uuid::parse(&input.uuid).ok_or_else(|| {
            Error::invalid(format!("{} is not a UUID.", text::quote(&input.uuid)))
                .hint("It starts with a type: Actor, Item, JournalEntry, Scene, RollTable, ChatMessage, Combat, Macro, Playlist, Cards, Folder, User or Compendium. For example, Actor.Goblin.")
        })?;
        let start = Window::from_cursor(given(&input.cursor))?.start;
        let paths: Vec<_> =
            input.fields.iter().flatten().map(|path| path.trim()).filter(|path| !path.is_empty()).collect();
        Table::read(cx, |view| read(view, &uuid, &paths, start)).await
    }
}

fn read(view: &View<'_>, wanted: &Uuid, paths: &[&str], start: usize) -> Result<Output> {
    let Document { uuid, mut json, parent } = view.document(wanted)?;
    let mut out = Output {
        uuid: uuid.to_string(),
        name: json.text("name").into(),
        text: String::new(),
        fields: Json::object(),
        absent: Vec::new(),
        omitted: Vec::new(),
        next_cursor: None,
    };
    let mut budget = Budget::new(Budget::TOOL - 600);
    if paths.is_empty() {
        let prose = Prose::new(view).body(&uuid, &json, parent.as_ref());
        (out.text, out.next_cursor) = piece(&prose, start, budget.left());
        budget.spend(&out.text);
        if start == 0 {
            summarise(&mut json, !prose.is_empty(), &mut out.omitted);
            out.fields = fit(json, "", &mut budget, &mut out.omitted);
        }
        return Ok(out);
    }
    for path in paths {
        match select(&json, path) {
            Some(value) => *out.fields.slot(path) = value,
            None => out.absent.push(text::clip(path, 100).into()),
        }
    }
    // One chosen list or text can be paged to its end.
    match (paths, out.fields.get_mut(paths[0])) {
        ([_], Some(Json::Text(long))) => {
            let (shown, next) = piece(long, start, budget.left());
            (*long, out.next_cursor) = (shown.into(), next);
        }
        ([path], Some(Json::List(items))) => {
            let (window, total) = (Window { start, limit: usize::MAX }, items.len());
            *items = window.rows(std::mem::take(items), &mut budget, |item| item);
            if let [only] = &mut items[..] {
                *only = fit(
                    std::mem::take(only),
                    &format!("{path}.{start}."),
                    &mut Budget::new(Budget::TOOL - 600),
                    &mut out.omitted,
                );
            }
            out.next_cursor = window.next_cursor(items.len(), total);
        }
        _ => out.fields = fit(std::mem::take(&mut out.fields), "", &mut budget, &mut out.omitted),
    }
    Ok(out)
}

fn piece(whole: &str, start: usize, bytes: usize) -> (String, Option<String>) {
    let start = whole.floor_char_boundary(start);
    let piece = text::piece(&whole[start..], bytes);
    let end = start + piece.len();
    (piece.into(), (end < whole.len()).then(|| end.to_string()))
}

/// A step into a list is a position or an id; any other step is taken in each of its items.
fn select(json: &Json<'static>, path: &str) -> Option<Json<'static>> {
    let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let inner = match json {
        Json::List(items) => {
            let picked =
                items.iter().find(|item| item.text("_id") == step).or_else(|| items.get(step.parse::<usize>().ok()?));
            let Some(picked) = picked else {
                let each: Vec<_> = items.iter().map(|item| select(item, path).unwrap_or_default()).collect();
                return (each.is_empty() || each.iter().any(|value| !value.is_null())).then_some(Json::List(each));
            };
            picked
        }
        _ => &json.entries().iter().find(|(key, _)| key == step)?.1,
    };
    rest.map_or_else(|| Some(inner.clone()), |rest| select(inner, rest))
}

/// The default view of a document: no prose twice, children by id and name, and nothing empty.
fn summarise(json: &mut Json<'_>, has_prose: bool, omitted: &mut Vec<String>) {
    fn prune(json: &mut Json<'_>) {
        json.for_each_mut(prune);
        if let Json::Object(entries) = json {
            entries.retain(|(_, value)| {
                matches!(value, Json::Bool(_) | Json::Number(_))
                    || !value.as_text().is_empty()
                    || value.values().next().is_some()
            });
        }
    }

    prune(json);
    let prose = ["text", "description", "system.description", "system.details.biography", "results"];
    let left_out = BULKY.into_iter().chain(prose.into_iter().filter(|_| has_prose));
    omitted.extend(left_out.filter(|path| !json.remove(path).is_null()).map(String::from));
    let Json::Object(entries) = json else { return };
    for (_, children) in entries.iter_mut().filter(|(key, value)| is_embedded_field(key) && !value.items().is_empty()) {
        children.for_each_mut(|child| child.retain_keys(|key| matches!(key, "_id" | "name" | "type")));
    }
}

/// As much of an object as the budget allows, small values first. What is left out is named.
fn fit(json: Json<'static>, prefix: &str, budget: &mut Budget, omitted: &mut Vec<String>) -> Json<'static> {
    const MOST_NAMED: usize = 24;
    let Json::Object(entries) = json else { return json };
    let mut sized: Vec<_> = entries
        .into_iter()
        .enumerate()
        .map(|(at, (key, value))| (key.len() + value.to_string().len() + 4, at, key, value))
        .collect();
    sized.sort_by_key(|(size, ..)| *size);
    let mut kept = Vec::new();
    for (size, at, key, value) in sized {
        if size <= budget.left() {
            budget.spend(&(&key, &value));
            kept.push((at, key, value));
        } else if value.is_object() && budget.left() > 500 {
            budget.spend(&(&key, ()));
            let part = fit(value, &format!("{prefix}{key}."), budget, omitted);
            kept.push((at, key, part));
        } else if omitted.len() <= MOST_NAMED {
            omitted.push(if omitted.len() < MOST_NAMED { format!("{prefix}{key}") } else { "and more".into() });
        }
    }
    kept.sort_by_key(|(at, ..)| *at);
    Json::Object(kept.into_iter().map(|(_, key, value)| (key, value)).collect())
}
