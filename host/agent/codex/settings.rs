//! Daybook's entries in `hooks.json` and `config.toml`. A plugin would lose its approval with every update.

use super::{NAME, home_folder};
use crate::agent::installed::{self, UsersFile};
use crate::agent::json_settings::{Dialect, JsonSettings, Placed};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

/// With the seconds that each may take. Codex gives the last no more.
const EVENTS: [(&str, u32); 8] = [
    ("SessionStart", 60),
    ("UserPromptSubmit", 30),
    ("PostToolUse", 30),
    ("SubagentStart", 30),
    ("SubagentStop", 30),
    ("PreCompact", 30),
    ("Stop", 30),
    ("SessionEnd", 3),
];
const SERVERS: &str = "mcp_servers";
const SERVER: &str = "daybook";
const HOW_TO_APPROVE: &str = "start `codex`, type /hooks and trust Daybook's";

#[derive(Default, Deserialize, Serialize)]
struct Footprint {
    hooks: Option<Vec<String>>,
    has_config: bool,
    /// The user has set that server up themselves.
    has_server: bool,
}

pub fn hooks_file() -> Result<PathBuf> {
    Ok(home_folder()?.join("hooks.json"))
}

pub fn config_file() -> Result<PathBuf> {
    Ok(home_folder()?.join("config.toml"))
}

fn config() -> Result<(UsersFile, DocumentMut)> {
    let file = UsersFile::open(config_file()?)?;
    // The parser's own message would quote the line, which may hold a key.
    let parsed = file.text().parse().ok();
    let config = parsed.with_context(|| format!("{} is not valid TOML\nhint: repair it first", file.path.display()))?;
    Ok((file, config))
}

fn entry<'a>(config: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(config.as_item(), |item, key| item.get(key))
}

/// With the tables above it that hold nothing else.
fn remove(table: &mut Item, keys: &[&str]) {
    let (Some(table), [key, rest @ ..]) = (table.as_table_like_mut(), keys) else { return };
    let Some(inner) = table.get_mut(key) else { return };
    let was_filled = inner.as_table_like().is_some_and(|it| !it.is_empty());
    remove(inner, rest);
    if rest.is_empty() || was_filled && inner.as_table_like().is_some_and(|it| it.is_empty()) {
        table.remove(key);
    }
}

/// The key in `hooks.state` under which Codex notes that the user approved a hook.
fn approval(config: &DocumentMut, Placed { event, group, index, .. }: &Placed) -> Option<String> {
    let (file, place) = (dunce::canonicalize(hooks_file().ok()?).ok()?, format!(":{group}:{index}"));
    let is_its = |key: &&str| {
        let (path, name) = key.strip_suffix(&place).and_then(|rest| rest.rsplit_once(':')).unwrap_or_default();
        name.replace('_', "").eq_ignore_ascii_case(event) && dunce::canonicalize(path).is_ok_and(|it| it == file)
    };
    entry(config, &["hooks", "state"])?.as_table_like()?.iter().map(|(key, _)| key).find(is_its).map(String::from)
}

fn is_approved(config: &DocumentMut, hook: &Placed) -> bool {
    let state = approval(config, hook).and_then(|key| entry(config, &["hooks", "state", &key]));
    state.is_some_and(|it| it.get("trusted_hash").is_some() && it.get("enabled").and_then(Item::as_bool) != Some(false))
}

pub fn footprint() -> Result<Value> {
    let (hooks, (file, config)) = (JsonSettings::open(hooks_file()?)?, config()?);
    let has_server = entry(&config, &[SERVERS, SERVER]).is_some() && hooks.own_hooks(NAME).is_empty();
    Ok(json!(Footprint { hooks: hooks.keys(&["hooks"]), has_config: file.exists(), has_server }))
}

fn server(program: &Path) -> Table {
    let mut server = Table::new();
    server["command"] = value(&*program.to_string_lossy());
    server["args"] = value(Array::from_iter(["mcp"]));
    let variables = installed::server_variables();
    if !variables.is_empty() {
        server["env"] = value(InlineTable::from_iter(variables));
    }
    server
}

/// Returns what the user has yet to do.
pub fn install(program: &Path, footprint: &Value) -> Result<Option<String>> {
    let (hooks, (file, mut config)) = (JsonSettings::open(hooks_file()?)?, config()?);
    let command = match cfg!(windows) {
        true => format!("\"{}\" hook --agent {NAME}", program.display()),
        false => installed::posix_hook_command(program, NAME),
    };
    for (event, timeout) in EVENTS {
        hooks.set_hook(NAME, event, json!({ "type": "command", "command": command, "timeout": timeout }))?;
    }
    if !Footprint::deserialize(footprint).unwrap_or_default().has_server {
        let mut unwritten = Table::new();
        unwritten.set_implicit(true);
        let servers = config.entry(SERVERS).or_insert(unwritten.into()).as_table_like_mut();
        let servers = servers.with_context(|| format!("`{SERVERS}` in {} is no table", file.path.display()))?;
        servers.insert(SERVER, server(program).into());
    }
    hooks.save()?;
    file.save(&config.to_string())?;
    Ok(diagnose().err().map(|error| format!("warning: Codex is not recorded yet: {error:#}")))
}

pub fn uninstall(footprint: Option<&Value>) -> Result<()> {
    let (hooks, (file, mut config)) = (JsonSettings::open(hooks_file()?)?, config()?);
    let before = footprint.and_then(|it| Footprint::deserialize(it).ok()).unwrap_or_default();
    for hook in hooks.own_hooks(NAME) {
        if let Some(key) = approval(&config, &hook) {
            remove(config.as_item_mut(), &["hooks", "state", &key]);
        }
    }
    if !before.has_server {
        remove(config.as_item_mut(), &[SERVERS, SERVER]);
    }
    hooks.remove_hooks(NAME, before.hooks.as_deref().unwrap_or_default());
    hooks.save_tidied(&["hooks"], before.hooks.as_deref())?;
    let text = config.to_string();
    if text.trim().is_empty() && !(before.has_config && file.exists()) { file.remove() } else { file.save(&text) }
}

pub fn diagnose() -> Result<()> {
    let (settings, (_, config)) = (JsonSettings::open(hooks_file()?)?, config()?);
    settings.check_dialect(Dialect::Strict)?;
    let hooks = settings.own_hooks(NAME);
    let is_hooked = |&(event, _): &(&str, u32)| hooks.iter().any(|hook| hook.event == event);
    ensure!(
        EVENTS.iter().all(is_hooked),
        "its hooks are not in {}\nhint: run `daybook install`",
        hooks_file()?.display()
    );
    let is_off = entry(&config, &["features", "hooks"]).and_then(Item::as_bool) == Some(false);
    ensure!(!is_off, "hooks are off in Codex\nhint: see [features] in {}", config_file()?.display());
    ensure!(
        hooks.iter().all(|hook| is_approved(&config, hook)),
        "its hooks are not approved, so Codex skips them\nhint: {HOW_TO_APPROVE}"
    );
    Ok(())
}
