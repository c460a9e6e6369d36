//! Reading and changing settings by their dotted keys, keeping the file's comments.

use super::{Settings, document, parse};
use crate::base::audit;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::base::lock::{Job, Lock};
use crate::domain::component::is_plain_name;
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use std::collections::BTreeMap;
use toml_edit::Array;

fn flatten(key: String, value: Value) -> Vec<(String, Value)> {
    let Value::Object(section) = value else { return vec![(key, value)] };
    let inner = |name: String| if key.is_empty() { name } else { format!("{key}.{name}") };
    section.into_iter().flat_map(|(name, value)| flatten(inner(name.to_lowercase()), value)).collect()
}

pub fn list(settings: &Settings) -> Result<BTreeMap<String, Value>> {
    Ok(flatten(String::new(), serde_json::to_value(settings)?).into_iter().collect())
}

pub fn get(settings: &Settings, key: &str) -> Result<Value> {
    let mut all = list(settings)?;
    all.remove(&key.to_lowercase()).ok_or_else(|| {
        let likeness = |known: &String| strsim::jaro_winkler(known, key).max(f64::from(known.ends_with(key)));
        let nearest = all.keys().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).cloned().unwrap_or_default();
        anyhow!("there is no setting {key:?}\nhint: did you mean {nearest}? `daybook config list` shows them all")
    })
}

/// A component's settings are its own affair: text, or a list if typed as one.
fn is_components(key: &str) -> bool {
    matches!(key.split('.').collect::<Vec<_>>()[..], ["components", name, key] if is_plain_name(name) && !key.is_empty())
}

/// The value that was typed, if it is of the key's type, and the default settings with it.
pub fn typed_as(key: &str, typed: &str) -> Result<(toml_edit::Value, Settings)> {
    let as_toml = typed.trim().parse::<toml_edit::Value>().ok();
    if is_components(key) {
        let is_list =
            |value: &toml_edit::Value| value.as_array().is_some_and(|items| items.iter().all(toml_edit::Value::is_str));
        return Ok((as_toml.filter(is_list).unwrap_or_else(|| typed.into()), Settings::default()));
    }
    ensure!(
        !key.starts_with("components"),
        "{key:?} is no component's setting\nhint: write components.NAME.KEY, with NAME as `daybook component list` shows it"
    );
    let is_no_text =
        as_toml.as_ref().is_some_and(|value| value.is_bool() || value.is_array() || value.is_inline_table());
    let value: Option<toml_edit::Value> = match get(&Settings::default(), key)? {
        Value::Bool(_) => typed.trim().to_lowercase().parse::<bool>().ok().map(Into::into),
        Value::Number(_) => typed.trim().parse::<i64>().ok().map(Into::into),
        Value::Array(_) if typed.trim().starts_with('[') => as_toml,
        _ if is_no_text => None,
        Value::Array(_) => {
            Some(typed.split(',').map(str::trim).filter(|item| !item.is_empty()).collect::<Array>().into())
        }
        _ => Some(typed.into()),
    };
    let value = value.with_context(|| wrong_type(key))?;
    let settings = toml_edit::de::from_str(&format!("{key} = {value}"))
        .map_err(|error| anyhow!("{key} cannot be {typed:?}: {}", error.message()))?;
    Ok((value, settings))
}

pub fn wrong_type(key: &str) -> String {
    let expected = match get(&Settings::default(), key) {
        Ok(Value::Bool(_)) => "true or false",
        Ok(Value::Number(_)) => "a whole number",
        Ok(Value::Array(_)) => "a list, such as a,b or [\"a\", \"b\"]",
        _ => "text",
    };
    format!("{key} is {expected}")
}

pub fn set(home: &Home, key: &str, typed: &str) -> Result<()> {
    let key = key.to_lowercase();
    write(home, &key, Some(typed_as(&key, typed)?.0))
}

/// Goes back to the default.
pub fn unset(home: &Home, key: &str) -> Result<()> {
    let key = key.to_lowercase();
    if !is_components(&key) {
        get(&Settings::default(), &key)?;
    }
    write(home, &key, None)
}

fn write(home: &Home, key: &str, value: Option<toml_edit::Value>) -> Result<()> {
    // A wrong value elsewhere must not stop the user from putting one right.
    let _ = Settings::load(home);
    let _lock = Lock::wait(home, Job::SETTINGS)?;
    let path = home.config();
    let text = read_optional(&path)?.unwrap_or_default();
    parse::<serde::de::IgnoredAny>(&text, &path)?;
    let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let changed = match value {
        Some(value) => document::with_value(&plain, key, value),
        None => document::without_value(&plain, key),
    };
    let changed = changed.with_context(|| format!("cannot change {}", path.display()))?;
    let changed = if text.contains("\r\n") { changed.replace('\n', "\r\n") } else { changed };
    if is_components(key) {
        audit::record(home, "component-setting-changed", serde_json::json!({ "key": key }))?;
    }
    // Written through a link, so that a dotfiles checkout keeps its copy.
    write_atomically(&dunce::canonicalize(&path)?, changed.as_bytes())
}
