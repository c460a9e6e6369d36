//! OpenCode 1. Its hooks are functions, so a small plugin passes them on.

mod database;
mod hook;
mod parts;

use super::installed::{self, UsersFile};
use super::{Agent, HookEvent, Transcript};
use crate::base::home::Home;
use crate::base::text::version_numbers;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const NAME: &str = "opencode";
const PLUGIN: &str = include_str!("../../../plugins/opencode/daybook.js");
/// The line of the plugin that installing fills in.
const PROGRAM: &str = "const PROGRAM = \"daybook\";";
/// The one whose hooks and records were tested.
const OLDEST: &str = "1.19.0";

pub struct OpenCode;

/// It uses these folders on every system.
fn plugin_file() -> Result<PathBuf> {
    Ok(installed::folder("XDG_CONFIG_HOME", ".config")?.join("opencode/plugins/daybook.js"))
}

fn is_ours(file: &UsersFile) -> bool {
    file.exists() && file.text().lines().next() == PLUGIN.lines().next()
}

fn write_plugin(file: &UsersFile, program: &Path) -> Result<()> {
    file.save(&PLUGIN.replace("\r\n", "\n").replace(PROGRAM, &format!("const PROGRAM = {};", json!(program))))
}

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn read_hook(&self, input: &mut dyn Read, now: i64) -> Result<Option<HookEvent>> {
        hook::read(input, now, self.history().ok())
    }

    fn history(&self) -> Result<PathBuf> {
        let name = std::env::var_os("OPENCODE_DB").filter(|name| !name.is_empty()).unwrap_or("opencode.db".into());
        Ok(installed::folder("XDG_DATA_HOME", ".local/share")?.join(NAME).join(name))
    }

    fn find_transcripts(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let database = if root.is_dir() { root.join("opencode.db") } else { root.into() };
        if root.exists() { database::sessions(&database) } else { Ok(Vec::new()) }
    }

    fn side_transcripts(&self, main: &Path, _: &str) -> Vec<PathBuf> {
        database::subagents(main).unwrap_or_default()
    }

    fn transcript_size(&self, path: &Path) -> Option<u64> {
        path.parent()?.is_file().then_some(0)
    }

    fn transcript_edges(&self, _: &Path, _: u64) -> io::Result<Option<String>> {
        Ok(None)
    }

    fn read_transcript(&self, path: &Path, position: u64) -> io::Result<Box<dyn Transcript>> {
        Ok(Box::new(database::Session::open(path, position).map_err(io::Error::other)?))
    }

    fn settings_files(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![plugin_file()?])
    }

    fn footprint(&self) -> Result<Value> {
        let file = UsersFile::open(plugin_file()?)?;
        ensure!(
            !file.exists() || is_ours(&file),
            "{} is not Daybook's\nhint: give it another name",
            file.path.display()
        );
        Ok(json!({ "has_folder": file.path.parent().is_some_and(Path::exists) }))
    }

    fn lay_out(&self, _: &Home, program: &Path) -> Result<()> {
        let file = UsersFile::open(plugin_file()?)?;
        if is_ours(&file) { write_plugin(&file, program) } else { Ok(()) }
    }

    fn install(&self, _: &Home, program: &Path, _: &Value) -> Result<Option<String>> {
        self.footprint()?;
        write_plugin(&UsersFile::open(plugin_file()?)?, program).map(|()| None)
    }

    fn uninstall(&self, _: &Home, footprint: Option<&Value>) -> Result<()> {
        let file = UsersFile::open(plugin_file()?)?;
        if is_ours(&file) {
            file.remove()?;
        }
        if let Some(folder) = file.path.parent().filter(|_| footprint.is_some_and(|it| it["has_folder"] == false)) {
            // It stays if other plugins have come since.
            let _ = std::fs::remove_dir(folder);
        }
        Ok(())
    }

    fn check_version(&self) -> Result<String> {
        let version = installed::version_of(NAME)?;
        let numbers = version_numbers(&version);
        ensure!(
            numbers[0] < 2,
            "OpenCode {version} is not supported: it runs no plugin of version 1\nhint: use OpenCode 1"
        );
        ensure!(
            numbers >= version_numbers(OLDEST),
            "OpenCode {version} is older than {OLDEST}, and its hooks may not fire\nhint: update it"
        );
        Ok(format!("OpenCode {version}"))
    }

    fn diagnose(&self, _: &Home, _: bool) -> Result<()> {
        let file = UsersFile::open(plugin_file()?)?;
        ensure!(is_ours(&file), "its plugin is not at {}\nhint: run `daybook install`", file.path.display());
        Ok(())
    }

    fn is_models_shell(&self) -> bool {
        std::env::var_os("OPENCODE").is_some()
    }

    fn is_daybooks_tool(&self, tool: &str) -> bool {
        tool.starts_with("daybook_")
    }

    fn owns_file(&self, path: &str) -> bool {
        path.contains(".opencode/plans/") || path.contains("share/opencode/plans/")
    }
}
