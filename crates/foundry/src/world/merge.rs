//! Foundry's rules for applying a change to a document.

use std::borrow::Cow;

use gamewarden_op::Json;
use indexmap::IndexMap;

use super::is_embedded_field;

pub const OPERATOR: &str = "__$OPERATOR$__";
/// As deep as the JSON parser reads. A dotted key could otherwise nest without limit.
const DEEPEST: usize = 120;

/// We cannot tell what the server made of a change, and must ask it for the document.
pub struct Unsure;

/// Objects merge, lists are replaced, and null is stored. Keys may be dotted, and carry either
/// generation's operators: `-=key` and `==key`, or v14's operator objects.
pub fn apply<'a>(doc: &mut Json<'a>, change: &Json<'a>, recursive: bool) -> Result<(), Unsure> {
    let mut change = expand(members_of(change), 0)?;
    let mut outcome = Ok(());
    if !recursive {
        doc.retain_keys(|key| !change.get(key).is_object());
    } else {
        // A list of children updates them one by one. Sources differ on the details, so check afterwards.
        let is_children = |key: &str, value: &Json<'_>| is_embedded_field(key) && matches!(value, Json::List(_));
        let fields: Vec<_> =
            change.entries().iter().filter(|(k, v)| is_children(k, v)).map(|(k, _)| k.clone()).collect();
        for field in fields {
            let children = change.remove(&field);
            merge_children(doc.slot(&field), children)?;
            outcome = Err(Unsure);
        }
        if change.get("delta").entries().iter().any(|(key, value)| is_children(key, value)) {
            outcome = Err(Unsure);
        }
    }
    merge(doc, change);
    outcome
}

fn merge_children<'a>(list: &mut Json<'a>, changes: Json<'a>) -> Result<(), Unsure> {
    let Json::List(children) = list else { return Err(Unsure) };
    for change in changes.items().iter().filter(|change| change.is_object()) {
        match children.iter_mut().find(|child| child.get("_id") == change.get("_id")) {
            Some(child) => _ = apply(child, change, true),
            None => children.push(change.clone()),
        }
    }
    Ok(())
}

/// A change with its dotted keys nested.
pub fn nested<'a>(change: &Json<'a>) -> Json<'a> {
    expand(members_of(change), 0).unwrap_or_default()
}

/// Nests dotted keys. Where two spellings reach the same key, the later wins.
fn expand<'j, 'a: 'j>(
    members: impl Iterator<Item = (&'j str, &'j Json<'a>)>,
    depth: usize,
) -> Result<Json<'a>, Unsure> {
    if depth > DEEPEST {
        return Err(Unsure);
    }
    let mut groups = IndexMap::<&str, (Option<&Json<'a>>, Vec<_>)>::new();
    for (path, value) in members {
        let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let (plain, inner) = groups.entry(key).or_default();
        *plain = (rest.is_none() && !value.is_object()).then_some(value);
        match rest {
            Some(rest) => inner.push((rest, value)),
            None if value.is_object() => inner.extend(members_of(value)),
            None => inner.clear(),
        }
    }
    let nested = groups.into_iter().map(|(key, (plain, inner))| {
        Ok((
            key.to_owned().into(),
            plain.map_or_else(|| expand(inner.into_iter(), depth + 1), |plain| Ok(plain.clone()))?,
        ))
    });
    nested.collect::<Result<_, _>>().map(Json::Object)
}

fn members_of<'j, 'a>(object: &'j Json<'a>) -> std::vec::IntoIter<(&'j str, &'j Json<'a>)> {
    Vec::from_iter(object.entries().iter().map(|(key, value)| (&**key, value))).into_iter()
}

/// Edits an object through a map, since a change may have thousands of keys. `None` removes a key.
fn by_key<'a>(object: &mut Json<'a>, edit: impl FnOnce(&mut IndexMap<Cow<'a, str>, Option<Json<'a>>>)) {
    let entries = if let Json::Object(entries) = std::mem::take(object) { entries } else { Vec::new() };
    let mut map = entries.into_iter().map(|(key, value)| (key, Some(value))).collect();
    edit(&mut map);
    *object = Json::Object(map.into_iter().filter_map(|(key, value)| Some((key, value?))).collect());
}

/// A plain deep merge, in which no key is special.
fn combine<'a>(target: &mut Json<'a>, addition: Json<'a>) {
    let Json::Object(entries) = addition else { return *target = addition };
    by_key(target, |map| {
        entries
            .into_iter()
            .for_each(|(key, value)| combine(map.entry(key).or_default().get_or_insert_default(), value));
    });
}

fn merge<'a>(target: &mut Json<'a>, change: Json<'a>) {
    let Json::Object(entries) = change else { return *target = change };
    by_key(target, |map| {
        for (key, mut value) in entries {
            let prefix = key.get(..2).filter(|prefix| matches!(*prefix, "-=" | "=="));
            let slot = map.entry(key[prefix.map_or(0, str::len)..].to_owned().into()).or_default();
            match (prefix, value.get(OPERATOR).as_text()) {
                (Some("-="), _) | (_, "ForcedDeletion") => *slot = None,
                (_, "ForcedReplacement") => *slot = Some(value.remove("value")),
                (Some(_), _) => *slot = Some(value),
                _ => merge(slot.get_or_insert_default(), value),
            }
        }
    });
}

/// Turns a base actor into an unlinked token's own.
pub fn overlay_delta<'a>(actor: &mut Json<'a>, delta: &Json<'a>) {
    for (key, value) in delta.entries().iter().filter(|(key, value)| key != "_id" && !value.is_null()) {
        if key != "items" && key != "effects" {
            combine(actor.slot(key), value.clone());
            continue;
        }
        let mut children = actor.list_mut(key).map(std::mem::take).unwrap_or_default();
        for child in value.items() {
            match children.iter_mut().find(|base| base.get("_id") == child.get("_id")) {
                Some(base) => *base = child.clone(),
                None => children.push(child.clone()),
            }
        }
        children.retain(|child| !child.is_true("_tombstone"));
        *actor.slot(key) = Json::List(children);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(change: &str, recursive: bool) -> (String, bool) {
        let mut doc = Json::parse(r#"{"a":{"x":1,"y":2},"list":[1,2],"items":[{"_id":"i","n":1}]}"#).unwrap();
        let sure = apply(&mut doc, &Json::parse(change).unwrap(), recursive).is_ok();
        (doc.to_string(), sure)
    }

    #[test]
    fn every_spelling_of_a_change_is_understood() {
        for (change, expected) in [
            (r#"{"a.x":5,"a":{"z":6}}"#, r#""a":{"x":5,"y":2,"z":6}"#),
            (r#"{"a":{"x":null}}"#, r#""a":{"x":null,"y":2}"#),
            (r#"{"a.-=x":null}"#, r#""a":{"y":2}"#),
            (r#"{"a":{"x":{"__$OPERATOR$__":"ForcedDeletion"}}}"#, r#""a":{"y":2}"#),
            (r#"{"a.x.__$OPERATOR$__":"ForcedDeletion"}"#, r#""a":{"y":2}"#),
            (r#"{"==a":{"z":1}}"#, r#""a":{"z":1}"#),
            (r#"{"a":{"__$OPERATOR$__":"ForcedReplacement","value":{"z":1}}}"#, r#""a":{"z":1}"#),
            (r#"{"a.x":{"-=gone":null,"k":1}}"#, r#""a":{"x":{"k":1},"y":2}"#),
            (r#"{"list":[3]}"#, r#""list":[3]"#),
            (r#"{"==items":[]}"#, r#""items":[]"#),
        ] {
            let (doc, sure) = applied(change, true);
            assert!(sure && doc.contains(expected), "{change} gave {doc}");
        }
        assert!(applied(r#"{"a.z":1}"#, false).0.contains(r#""a":{"z":1}"#));
    }

    #[test]
    fn children_merge_by_id_and_deep_keys_are_refused() {
        let (doc, sure) = applied(r#"{"items":[{"_id":"i","m":2},{"_id":"j"}]}"#, true);
        assert!(!sure && doc.contains(r#""items":[{"_id":"i","n":1,"m":2},{"_id":"j"}]"#), "{doc}");
        assert!(!applied(&format!(r#"{{"{}a":1}}"#, "a.".repeat(100_000)), true).1);
    }

    #[test]
    fn a_delta_overlays_its_base() {
        let base = r#"{"_id":"a","name":"Base","system":{"hp":7,"ac":15},"items":[{"_id":"1"},{"_id":"2","q":1}]}"#;
        let delta = r#"{"_id":"d","name":null,"system":{"hp":2},
            "items":[{"_id":"1","_tombstone":true},{"_id":"2"},{"_id":"3"}]}"#;
        let mut actor = Json::parse(base).unwrap();
        overlay_delta(&mut actor, &Json::parse(delta).unwrap());
        let expected = r#"{"_id":"a","name":"Base","system":{"hp":2,"ac":15},"items":[{"_id":"2"},{"_id":"3"}]}"#;
        assert_eq!(actor.to_string(), expected);
    }
}
