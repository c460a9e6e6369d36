//! Gemini CLI.

mod calls;
mod chat;
mod hook;
mod project;
mod settings;

use super::{Agent, HookEvent, Transcript, installed, lines};
use crate::base::home::Home;
use crate::base::text::version_numbers;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const NAME: &str = "gemini";
/// The one whose hooks and records were tested.
const OLDEST: &str = "0.72.0";

pub struct Gemini;

fn home_folder() -> Result<PathBuf> {
    Ok(installed::folder("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn read_hook(&self, input: &mut dyn Read, now: i64) -> Result<Option<HookEvent>> {
        hook::read(input, now)
    }

    fn history(&self) -> Result<PathBuf> {
        Ok(home_folder()?.join("tmp"))
    }

    /// Its folders also hold logs, checkpoints and tools' output. A subagent's chat comes after all sessions.
    fn find_transcripts(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let is_chat = |path: &PathBuf| {
            let is_in_chats = path.ancestors().take(3).any(|folder| folder.ends_with("chats"));
            let is_named = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("session-"));
            let is_elsewhere = !path.ancestors().skip(1).take(3).any(|folder| folder.join("chats").is_dir());
            lines::has_extension(path, "jsonl") && (is_in_chats || is_elsewhere)
                || lines::has_extension(path, "json") && (is_in_chats || is_named || path == root)
        };
        let mut paths: Vec<PathBuf> = lines::files_below(root).filter(is_chat).collect();
        paths.sort_by_cached_key(|path| (path.components().count(), path.clone()));
        Ok(paths)
    }

    fn side_transcripts(&self, main: &Path, session: &str) -> Vec<PathBuf> {
        lines::files_below(&main.with_file_name(session)).filter(|path| lines::has_extension(path, "jsonl")).collect()
    }

    fn read_transcript(&self, path: &Path, position: u64) -> io::Result<Box<dyn Transcript>> {
        chat::open(path, position)
    }

    fn settings_files(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![settings::file()?])
    }

    fn footprint(&self) -> Result<Value> {
        settings::footprint()
    }

    fn install(&self, _: &Home, program: &Path, footprint: &Value) -> Result<Option<String>> {
        settings::install(program, footprint)?;
        Ok(settings::diagnose().err().map(|error| format!("warning: Gemini CLI is not recorded yet: {error:#}")))
    }

    fn uninstall(&self, _: &Home, footprint: Option<&Value>) -> Result<()> {
        settings::uninstall(footprint)
    }

    fn check_version(&self) -> Result<String> {
        let version = installed::version_of(NAME)?;
        ensure!(
            version_numbers(&version) >= version_numbers(OLDEST),
            "Gemini CLI {version} is older than {OLDEST}, and its hooks may not fire\n\
             hint: update it; until then `daybook import gemini` brings its sessions in"
        );
        Ok(format!("Gemini CLI {version}"))
    }

    fn diagnose(&self, _: &Home, _: bool) -> Result<()> {
        settings::diagnose()
    }

    fn is_models_shell(&self) -> bool {
        std::env::var_os("GEMINI_CLI").is_some()
    }

    fn is_daybooks_tool(&self, tool: &str) -> bool {
        tool.starts_with("mcp_daybook_")
    }

    fn owns_file(&self, path: &str) -> bool {
        path.contains(".gemini/tmp/")
    }
}
