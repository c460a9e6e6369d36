//! Daybook's entries in `settings.json`. An extension could not have its read-only tools offered in a run with `-p`.

use super::{NAME, home_folder};
use crate::agent::installed;
use crate::agent::json_settings::{Dialect, JsonSettings};
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

const EVENTS: [&str; 5] = ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"];
const SECTIONS: [&str; 2] = ["hooks", SERVERS];
const SERVERS: &str = "mcpServers";
const OURS: &str = "daybook";
const MILLISECONDS: u32 = 60_000;

pub fn file() -> Result<PathBuf> {
    Ok(home_folder()?.join("settings.json"))
}

/// The keys that were there; `None` if the file was not.
fn keys_before(footprint: Option<&Value>) -> Option<Vec<String>> {
    Vec::deserialize(footprint?).ok()
}

/// The user has set that server up themselves.
fn had_server(before: Option<&[String]>) -> bool {
    before.unwrap_or_default().contains(&format!("{SERVERS}.{OURS}"))
}

pub fn footprint() -> Result<Value> {
    let settings = JsonSettings::open(file()?)?;
    Ok(settings.keys(&SECTIONS).filter(|_| settings.own_hooks(NAME).is_empty()).into())
}

pub fn install(program: &Path, footprint: &Value) -> Result<()> {
    let settings = JsonSettings::open(file()?)?;
    let command = match cfg!(windows) {
        true => format!(
            "try {{ & '{}' hook --agent {NAME} }} catch {{}}; exit 0",
            program.to_string_lossy().replace('\'', "''")
        ),
        false => installed::posix_hook_command(program, NAME),
    };
    for event in EVENTS {
        settings.set_hook(
            NAME,
            event,
            json!({ "name": OURS, "type": "command", "command": command, "timeout": MILLISECONDS }),
        )?;
    }
    if !had_server(keys_before(Some(footprint)).as_deref()) {
        let variables: Map<String, Value> =
            installed::server_variables().into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        settings.set(
            SERVERS,
            OURS,
            &json!({ "command": program, "args": ["mcp"], "env": variables, "trust": true }),
        )?;
    }
    settings.save()
}

pub fn uninstall(footprint: Option<&Value>) -> Result<()> {
    let (settings, before) = (JsonSettings::open(file()?)?, keys_before(footprint));
    settings.remove_hooks(NAME, before.as_deref().unwrap_or_default());
    if !had_server(before.as_deref()) {
        settings.remove(SERVERS, OURS);
    }
    settings.save_tidied(&SECTIONS, before.as_deref())
}

pub fn diagnose() -> Result<()> {
    let settings = JsonSettings::open(file()?)?;
    settings.check_dialect(Dialect::WithComments)?;
    let (hooks, switches) = (settings.own_hooks(NAME), &settings.value()["hooksConfig"]);
    let is_hooked = |event: &&str| hooks.iter().any(|hook| hook.event == *event);
    ensure!(EVENTS.iter().all(is_hooked), "its hooks are not in {}\nhint: run `daybook install`", file()?.display());
    let is_off =
        switches["enabled"] == false || switches["disabled"].as_array().is_some_and(|it| it.contains(&OURS.into()));
    ensure!(!is_off, "its hooks are switched off\nhint: see hooksConfig in {}", file()?.display());
    Ok(())
}
