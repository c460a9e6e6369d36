//! Claude Code.

pub mod auto_memory;
mod client;
pub mod demo;
mod edit;
mod hook;
mod message;
mod plugin;
mod queue;
mod reply;
mod snapshots;
mod tool;
mod transcript;

use super::{Agent, Envelope, HookEvent, Reply, Transcript, lines, own};
use crate::base::home::{Home, unless_missing};
use crate::domain::call::Call;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use anyhow::{Context, Result, ensure};
pub use client::Client;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub struct ClaudeCode;

impl Agent for ClaudeCode {
    fn name(&self) -> &'static str {
        crate::domain::ids::FIRST_AGENT
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn read_hook(&self, input: &mut dyn Read, now: i64) -> Result<Option<HookEvent>> {
        hook::read(input, now, self.project_folder())
    }

    fn shape_reply(&self, to: &Envelope, reply: Reply) -> Option<String> {
        reply::shape(to, reply)
    }

    fn add_to_path(&self, folder: &Path) -> Result<()> {
        let Some(file) = std::env::var_os("CLAUDE_ENV_FILE") else { return Ok(()) };
        let folder = folder.to_string_lossy().replace('\'', r"'\''");
        let mut file = File::options().create(true).append(true).open(file)?;
        // `cd` and `pwd` spell the folder as the shell does, which differs in Git Bash.
        Ok(writeln!(file, "export PATH=\"$PATH:$(cd '{folder}' && pwd)\"")?)
    }

    fn can_run_daybook(&self) -> bool {
        own::is_on_shells_path()
    }

    fn history(&self) -> Result<PathBuf> {
        Ok(client::config_folder()?.join("projects"))
    }

    fn find_transcripts(&self, root: &Path) -> Result<Vec<PathBuf>> {
        Ok(transcript::find(root))
    }

    fn side_transcripts(&self, main: &Path, _: &str) -> Vec<PathBuf> {
        transcript::find(&main.with_extension("").join("subagents"))
    }

    fn read_transcript(&self, path: &Path, position: u64) -> io::Result<Box<dyn Transcript>> {
        Ok(Box::new(lines::Reader::new(lines::open(path)?, transcript::State::default()).at(position)?))
    }

    fn settings_files(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![client::settings_file()?])
    }

    fn footprint(&self) -> Result<Value> {
        Client::find()?;
        Ok(client::plugin_keys_present()?.into())
    }

    fn lay_out(&self, home: &Home, program: &Path) -> Result<()> {
        plugin::lay_out(home, program)
    }

    fn install(&self, home: &Home, _: &Path, _: &Value) -> Result<Option<String>> {
        Client::find()?.register(&plugin::marketplace(home)).map(|()| None)
    }

    fn uninstall(&self, home: &Home, footprint: Option<&Value>) -> Result<()> {
        Client::find()?.unregister()?;
        if let Some(before) = footprint {
            client::remove_leftovers(serde_json::from_value::<Option<Vec<String>>>(before.clone())?.as_deref())?;
        }
        let folder = plugin::marketplace(home);
        unless_missing(fs::remove_dir_all(&folder)).with_context(|| format!("cannot remove {}", folder.display()))
    }

    fn check_version(&self) -> Result<String> {
        Client::find()?.check_version()
    }

    fn diagnose(&self, home: &Home, has_files: bool) -> Result<()> {
        Client::find()?;
        let hint = "hint: run `daybook install`";
        ensure!(client::plugin_is_enabled()?, "it is not enabled in Claude Code, or hooks are off there\n{hint}");
        ensure!(!has_files || plugin::marketplace(home).is_dir(), "its files are missing from the data folder\n{hint}");
        Ok(())
    }

    fn project_folder(&self) -> Option<PathBuf> {
        std::env::var_os("CLAUDE_PROJECT_DIR").filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    fn is_models_shell(&self) -> bool {
        std::env::var_os("CLAUDECODE").is_some()
    }

    fn is_daybooks_tool(&self, tool: &str) -> bool {
        ["mcp__plugin_daybook_", "mcp__daybook__"].iter().any(|server| tool.starts_with(server))
    }

    fn is_call_to_daybook(&self, call: &Call) -> bool {
        self.is_daybooks_tool(call.tool)
            || matches!(call.tool, "Skill" | "SlashCommand" | "ToolSearch") && call.input().contains("daybook")
    }

    fn reason_for_refusing<'a>(&self, result: &'a str) -> Option<&'a str> {
        let (opening, said) =
            ["the user said:", "reason for the rejection:"].iter().find_map(|it| result.split_once(it))?;
        let reason = said.split("\n\nNote: ").next().unwrap_or(said).trim();
        (opening.len() < 400).then_some(reason)
    }

    fn approved_plan<'a>(&self, event: &'a Content) -> Option<&'a str> {
        if event.get(Key::Tool) == "ExitPlanMode" {
            let (_, plan) = event.get(Key::Input).split_once("plan: ")?;
            return (event.outcome() == Some(Outcome::Ok)).then_some(plan);
        }
        let plan = event.text.strip_prefix("Implement the following plan:").filter(|_| !event.has(Key::Tool))?;
        plan.split("If you need specific details from before exiting plan mode").next().map(str::trim)
    }

    fn worktree_folder(&self) -> Option<&'static str> {
        Some("/.claude/worktrees/")
    }

    fn owns_file(&self, path: &str) -> bool {
        path.contains(".claude/plans/") || path.contains(".claude/projects/")
    }
}
