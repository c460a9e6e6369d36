//! A marketplace that holds the plugin. The client runs a local one in place.

use crate::base::home::{Home, write_atomically};
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../../../", $path)))),*]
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

pub fn marketplace(home: &Home) -> PathBuf {
    home.join("marketplace")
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

pub fn lay_out(home: &Home, program: &Path) -> Result<()> {
    FILES.iter().try_for_each(|&(path, text)| {
        write_atomically(&marketplace(home).join(path), with_direct_commands(path, text, program)?.as_bytes())
    })
}

#[test]
fn the_plugin_has_the_programs_version() {
    let manifest: Value = serde_json::from_str(FILES[1].1).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}
