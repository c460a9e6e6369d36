//! Records in the shapes that claude-mem gives them.

use crate::base::clock;
use crate::base::text::one_line;
use crate::brief::fence;
use crate::brief::record::{self, Whole};
use crate::domain::ids::RecordId;
use crate::domain::memory::Record;
use crate::store::{Row, Store};
use crate::verdict::Checker;
use anyhow::Result;
use serde_json::{Value, json};

/// Its columns, beside Daybook's own. Lists are JSON inside strings, as in its database.
pub fn row(store: &Store, checker: &mut Checker, id: RecordId) -> Result<Value> {
    let stored = record::find(store, id)?;
    let (record, at, session) = (stored.row.record, stored.row.created_at, stored.row.session_id.clone());
    let said =
        if record == Record::Exchange { store.events().conversation(&stored.memory.events)? } else { Vec::new() };
    let mut row = json!(Whole::load(store, checker, stored, false)?);
    let lines =
        |list: &Value| list.as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
    let mut more = json!({
        "created_at_epoch": at,
        "memory_session_id": session,
        "content_session_id": session,
        "platform_source": row["agent"].as_str().unwrap_or(crate::domain::ids::FIRST_AGENT),
        "prompt_number": store.sessions().turn_number(&session, at)?,
        "discovery_tokens": 0,
    });
    for (theirs, ours) in [
        ("facts", "facts"),
        ("concepts", "concepts"),
        ("files_read", "files_read"),
        ("files_modified", "files"),
        ("files_edited", "files"),
    ] {
        more[theirs] = row[ours].to_string().into();
    }
    match record {
        Record::Observation | Record::Lesson => more["text"] = Value::Null,
        Record::Exchange => more["prompt_text"] = said.first().map_or("", |prompt| &prompt.content.text).into(),
        Record::Summary => {
            more["notes"] = row["narrative"].clone();
            ["investigated", "learned", "completed", "next_steps"]
                .into_iter()
                .for_each(|key| more[key] = lines(&row[key]).into());
        }
    }
    more.as_object().into_iter().flatten().for_each(|(key, value)| row[key] = value.clone());
    Ok(row)
}

/// Scripts hand this to a model, so it is fenced.
pub fn text(heading: &str, body: &str) -> Value {
    let text = if body.is_empty() { heading.into() } else { format!("{heading}\n\n{}", fence(&format!("\n{body}\n"))) };
    json!({ "content": [{ "type": "text", "text": text }] })
}

pub fn table<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let line = |row: &Row| {
        let title = format!("{}{}{}", row.record.label(), row.status.qualify(&one_line(&row.title)), row.attribution())
            .replace('|', "\\|");
        format!(
            "| #{} | {} | {} | {title} | ~{} |\n",
            row.id,
            clock::local(row.created_at, "%Y-%m-%d %H:%M"),
            row.kind.icon(),
            row.tokens
        )
    };
    Some(rows.map(line).collect::<String>())
        .filter(|lines| !lines.is_empty())
        .map(|lines| format!("| ID | Time | T | Title | Read |\n|---|---|---|---|---|\n{lines}"))
        .unwrap_or_default()
}
