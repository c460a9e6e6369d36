//! Settings over HTTP, by Daybook's keys or claude-mem's. Those that hold a key, or
//! decide where text goes, are neither served nor set here.

use super::call::Call;
use crate::control::configure;
use crate::settings::{Settings, edit};
use crate::transfer::claude_mem_settings::KEYS;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};
use std::mem::discriminant;

fn is_served(key: &str) -> bool {
    ![
        "components.",
        "llm.api_key",
        "llm.base_url",
        "capture.redact",
        "files.folder",
        "files.commit",
        "retention.",
        "sync.",
    ]
    .iter()
    .any(|kept| key.starts_with(kept))
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn served(settings: &Settings) -> Result<Map<String, Value>> {
    let mut all: Map<String, Value> = edit::list(settings)?.into_iter().filter(|(key, _)| is_served(key)).collect();
    for (theirs, ours, _) in KEYS {
        all.insert(format!("CLAUDE_MEM_{theirs}"), as_text(&all[ours]).into());
    }
    Ok(all)
}

pub fn read(call: &mut Call) -> Result<Value> {
    served(&call.settings).map(Value::Object)
}

/// All of them or none. A value that is sent back as it was served changes nothing.
pub fn write(call: &mut Call) -> Result<Value> {
    let (now, mut changes, mut ignored) = (served(&call.settings)?, Vec::new(), Vec::new());
    for (given, value) in call.arguments.0.iter().filter(|(key, value)| now.get(*key) != Some(value) && *key != "token")
    {
        let key = match given.strip_prefix("CLAUDE_MEM_").map(|theirs| KEYS.iter().find(|(known, ..)| *known == theirs))
        {
            Some(None) => {
                ignored.push(given);
                continue;
            }
            Some(Some((_, ours, _))) => (*ours).into(),
            None => given.to_lowercase(),
        };
        ensure!(is_served(&key), "{key} can be changed only with `daybook config set`");
        // Forms and claude-mem's scripts send every value as text.
        let is_of_its_type = now.get(&key).is_none_or(|current| discriminant(current) == discriminant(value));
        ensure!(value.is_string() || is_of_its_type, edit::wrong_type(&key));
        let typed = if value.is_array() { value.to_string() } else { as_text(value) };
        configure::check(&call.app.home, &key, &typed)?;
        changes.push((key, typed));
    }
    let mut warnings = Vec::new();
    for (key, typed) in &changes {
        warnings.extend(configure::set(&call.app.home, key, typed)?);
    }
    Ok(json!({ "success": true, "ignored": ignored, "warnings": warnings }))
}

/// Goes by the list as it is now, so that what was added elsewhere stays.
pub fn change_entry(call: &mut Call) -> Result<Value> {
    let key = call.arguments.text("key").context("key is required")?;
    let (added, removed) = (call.arguments.text("add"), call.arguments.text("remove"));
    let Some(Value::Array(mut entries)) = served(&call.settings)?.remove(&key) else {
        bail!("{key} is no list that can be changed here")
    };
    // A folder's name may hold a comma. No tool's, type's or concept's does.
    let typed = added.iter().flat_map(|text| text.split(|c| c == ',' && !key.ends_with("_projects")));
    let added: Vec<Value> = typed.map(|it| it.trim().into()).filter(|it| it != "" && !entries.contains(it)).collect();
    entries.retain(|entry| entry.as_str() != removed.as_deref());
    entries.extend(added);
    let warnings = configure::set(&call.app.home, &key, &Value::Array(entries).to_string())?;
    Ok(json!({ "success": true, "warnings": warnings }))
}
