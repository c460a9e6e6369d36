//! Changes one value in a TOML file's text, and keeps every comment.

use anyhow::{Context, Result};
use toml_edit::{Array, Decor, Document, DocumentMut, Item, RawString, Table, TableLike, Value};

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

fn comments_in(decor: &Decor) -> impl Iterator<Item = &str> {
    [decor.prefix(), decor.suffix()].into_iter().map(text_of).filter(|space| space.contains('#'))
}

/// Items that stay keep their places and comments, and the comments of the others stay where they were.
fn revise_list(old: &Array, new: &Array) -> Array {
    let has_item = |list: &Array, item: &Value| list.iter().any(|other| other.as_str() == item.as_str());
    let (mut list, mut carried) = (old.clone(), String::new());
    list.clear();
    for item in old {
        if has_item(new, item) {
            let mut item = item.clone();
            let prefix = std::mem::take(&mut carried) + text_of(item.decor().prefix());
            item.decor_mut().set_prefix(prefix);
            list.push_formatted(item);
        } else {
            carried.extend(comments_in(item.decor()));
        }
    }
    carried += text_of(Some(old.trailing()));
    for item in new.iter().filter(|item| !has_item(old, item)) {
        let prefix = if carried.contains('#') { std::mem::take(&mut carried) + "  " } else { "\n  ".into() };
        list.push_formatted(item.clone().decorated(prefix, ""));
    }
    list.set_trailing(if carried.is_empty() { "\n".into() } else { carried });
    list
}

fn inner_comments(list: &Array) -> impl Iterator<Item = &str> {
    let trailing = Some(text_of(Some(list.trailing()))).filter(|space| space.contains('#'));
    list.iter().flat_map(|item| comments_in(item.decor())).chain(trailing)
}

fn section_of<'a>(document: &'a mut DocumentMut, key: &'a str) -> Result<(&'a mut dyn TableLike, &'a str)> {
    let (sections, name) = key.rsplit_once('.').unwrap_or(("", key));
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for section in sections.split_terminator('.') {
        let mut new = Table::new();
        new.set_implicit(true);
        let inner = table.entry(section).or_insert(new.into()).as_table_like_mut();
        table = inner.with_context(|| format!("{section} is not a section"))?;
    }
    Ok((table, name))
}

pub fn with_value(text: &str, key: &str, mut value: Value) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let (table, name) = section_of(&mut document, key)?;
    let entry = table.entry(name).or_insert(Item::None);
    if let Some(old) = entry.as_value() {
        if let (Some(old), Some(new)) = (old.as_array().filter(|old| inner_comments(old).count() > 0), value.as_array())
        {
            value = revise_list(old, new).into();
        }
        *value.decor_mut() = old.decor().clone();
    }
    *entry = value.into();
    Ok(document.to_string())
}

pub fn without_value(text: &str, key: &str) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let (table, name) = section_of(&mut document, key)?;
    let Some(Item::Value(old)) = table.remove(name) else { return Ok(text.into()) };
    // The editor would drop the comments above the key too, so lines that hold nothing else are cut from the text.
    let spans = Document::parse(text)?;
    let span = key.split('.').try_fold(spans.as_item(), |item, step| item.get(step)).and_then(Item::span);
    let span = span.context("the value has no place in the file")?;
    let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[span.end..].find('\n').map_or(text.len(), |at| span.end + at + 1);
    let after = text[span.end..end].trim();
    if text[start..span.start].contains('{') || !after.is_empty() && !after.starts_with('#') {
        return Ok(document.to_string());
    }
    let spaces = old.as_array().into_iter().flat_map(inner_comments).chain([after]);
    let comments = spaces.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty());
    Ok(format!("{}{}{}", &text[..start], comments.map(|line| format!("{line}\n")).collect::<String>(), &text[end..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn every_comment_outlasts_any_change(
            items in prop::collection::vec(any::<bool>(), 0..4),
            last_comma: bool,
            new in prop::option::of(prop::collection::btree_set(0..6_usize, 0..4)),
        ) {
            let line = |(number, &is_noted): (usize, &bool)| {
                let comma = if last_comma || number + 1 < items.len() { "," } else { "" };
                format!("  \"{number}\"{comma}{}\n", if is_noted { format!(" # item {number}") } else { String::new() })
            };
            let list: String = items.iter().enumerate().map(line).collect();
            let text = format!("[a]\n# above\nlist = [ # opening\n{list}  # closing\n] # beside\nother = 1 # other\n");
            let wanted: Option<Vec<String>> = new.map(|new| new.iter().map(usize::to_string).collect());
            let changed = match &wanted {
                Some(wanted) => with_value(&text, "a.list", Array::from_iter(wanted).into()),
                None => without_value(&text, "a.list"),
            }.unwrap();
            let comments = |text: &str| Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once('#')?.1.to_owned())));
            prop_assert_eq!(comments(&changed), comments(&text), "{}", changed);
            let read: serde_json::Value = toml_edit::de::from_str(&changed).unwrap();
            prop_assert_eq!((&read["a"]["list"], &read["a"]["other"]), (&serde_json::json!(wanted), &1.into()));
        }
    }
}
