//! Codex.

mod calls;
mod hook;
mod rollout;
mod settings;

use super::{Agent, HookEvent, Transcript, installed, lines};
use crate::base::home::Home;
use crate::base::text::version_numbers;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const NAME: &str = "codex";
/// The one whose hooks and records were tested.
const OLDEST: &str = "0.177.0";

pub struct Codex;

fn home_folder() -> Result<PathBuf> {
    installed::folder("CODEX_HOME", ".codex")
}

impl Agent for Codex {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn read_hook(&self, input: &mut dyn Read, now: i64) -> Result<Option<HookEvent>> {
        hook::read(input, now)
    }

    fn history(&self) -> Result<PathBuf> {
        home_folder()
    }

    /// A name begins with the time, so a session comes before its subagents and forks.
    fn find_transcripts(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let is_home = root.join("sessions").is_dir() || home_folder().is_ok_and(|home| home == root);
        let folders =
            if is_home { vec![root.join("sessions"), root.join("archived_sessions")] } else { vec![root.into()] };
        let files = folders.iter().flat_map(|folder| lines::files_below(folder));
        let mut paths: Vec<PathBuf> = files.filter(|path| lines::has_extension(path, "jsonl")).collect();
        paths.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
        Ok(paths)
    }

    fn read_transcript(&self, path: &Path, position: u64) -> io::Result<Box<dyn Transcript>> {
        let reader = lines::Reader::new(lines::open(path)?, rollout::Rollout::default());
        Ok(Box::new(reader.past_heading("a Codex rollout")?.at(position)?))
    }

    fn settings_files(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![settings::hooks_file()?, settings::config_file()?])
    }

    fn footprint(&self) -> Result<Value> {
        settings::footprint()
    }

    fn install(&self, _: &Home, program: &Path, footprint: &Value) -> Result<Option<String>> {
        settings::install(program, footprint)
    }

    fn uninstall(&self, _: &Home, footprint: Option<&Value>) -> Result<()> {
        settings::uninstall(footprint)
    }

    fn check_version(&self) -> Result<String> {
        let version = installed::version_of(NAME)?;
        ensure!(
            version_numbers(&version) >= version_numbers(OLDEST),
            "Codex {version} is older than {OLDEST}, and its hooks may not fire\n\
             hint: update it; until then `daybook import codex` brings its sessions in"
        );
        Ok(format!("Codex {version}"))
    }

    fn diagnose(&self, _: &Home, _: bool) -> Result<()> {
        settings::diagnose()
    }

    fn is_models_shell(&self) -> bool {
        std::env::var_os("CODEX_THREAD_ID").is_some()
    }

    fn is_daybooks_tool(&self, tool: &str) -> bool {
        tool.starts_with("mcp__daybook__")
    }
}
