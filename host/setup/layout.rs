//! What `install` puts in the data folder: the program, a marketplace holding the
//! plugin, and a receipt. The client runs a local marketplace in place, so
//! rewriting these files is all an upgrade takes.

use crate::base::home::{Home, read_optional, stage, write_atomically};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = &embedded![
    ".claude-plugin/marketplace.json",
    "plugins/claude-code/.claude-plugin/plugin.json",
    "plugins/claude-code/README.md",
    "plugins/claude-code/hooks/hooks.json",
    "plugins/claude-code/.mcp.json",
    "plugins/claude-code/commands/search.md",
    "plugins/claude-code/commands/log.md",
    "plugins/claude-code/commands/show.md",
    "plugins/claude-code/commands/save.md",
    "plugins/claude-code/commands/remember.md",
    "plugins/claude-code/skills/mem-search/SKILL.md",
];

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub version: String,
    /// The program that was installed from, where an upgrade will appear.
    pub source: PathBuf,
    pub source_modified: Option<SystemTime>,
    /// How the client's settings were before, for `uninstall`.
    pub client_keys: Option<Vec<String>>,
}

impl Receipt {
    pub fn file(home: &Home) -> PathBuf {
        home.join("install.json")
    }

    pub fn load(home: &Home) -> Option<Self> {
        serde_json::from_str(&read_optional(&Self::file(home)).ok()??).ok()
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        write_atomically(&Self::file(home), &serde_json::to_vec_pretty(self)?)
    }
}

pub fn version_numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn program(home: &Home) -> PathBuf {
    home.join("bin").join(format!("daybook{}", std::env::consts::EXE_SUFFIX))
}

pub fn marketplace(home: &Home) -> PathBuf {
    home.join("marketplace")
}

fn copy_program(from: &Path, to: &Path) -> std::io::Result<()> {
    let staged = stage(to, &[])?.into_temp_path();
    fs::copy(from, &staged)?;
    #[cfg(unix)]
    fs::set_permissions(&staged, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    // Windows lets a running program be renamed, but not replaced.
    #[cfg(windows)]
    let _ = fs::rename(to, to.with_extension("old"));
    Ok(staged.persist(to)?)
}

/// With the program's place known, no hook needs the bootstrap or a shell.
fn with_direct_commands(file: &str, text: &str, program: &Path) -> Result<String> {
    if !file.ends_with("hooks.json") && !file.ends_with("mcp.json") {
        return Ok(text.into());
    }
    let mut manifest: Value = serde_json::from_str(text)?;
    let point = |entry: &mut Value, command: &str| {
        entry["command"] = program.to_string_lossy().into();
        entry["args"] = [command].into();
    };
    for groups in
        manifest.get_mut("hooks").and_then(Value::as_object_mut).into_iter().flat_map(|events| events.values_mut())
    {
        point(&mut groups[0]["hooks"][0], "hook");
    }
    if let Some(server) = manifest.pointer_mut("/mcpServers/memory") {
        point(server, "mcp");
    }
    Ok(serde_json::to_string_pretty(&manifest)?)
}

/// Lays out the running program and its plugin.
pub fn write(home: &Home, client_keys: Option<Vec<String>>) -> Result<()> {
    let (running, installed) = (dunce::canonicalize(std::env::current_exe()?)?, program(home));
    let is_installed_copy = dunce::canonicalize(&installed).is_ok_and(|installed| installed == running);
    if !is_installed_copy {
        copy_program(&running, &installed).with_context(|| format!("cannot write {}", installed.display()))?;
    }
    for &(path, text) in FILES {
        let text = with_direct_commands(path, text, &installed)?;
        write_atomically(&marketplace(home).join(path), text.as_bytes())?;
    }
    let source = Receipt::load(home).filter(|_| is_installed_copy).map_or(running, |receipt| receipt.source);
    Receipt { version: VERSION.into(), source_modified: modified(&source), source, client_keys }.save(home)
}

#[test]
fn the_plugin_has_the_programs_version() {
    let manifest: Value = serde_json::from_str(FILES[1].1).unwrap();
    assert_eq!(manifest["version"], VERSION);
}
