//! The coding agents that Daybook records. Each has a folder, and no other module knows its formats.
//!
//! Hook payloads and transcripts both become [`Sighting`]s. Unknown events and fields
//! are skipped. Nothing here decides what may be stored; that is for `capture`.

mod added;
pub mod claude;
mod codex;
mod edits;
mod event;
mod gemini;
mod installed;
mod json;
mod json_settings;
mod lines;
mod opencode;
pub mod own;
mod sightings;

use crate::base::digest;
use crate::base::home::Home;
use crate::domain::call::{Call, Outcome};
use crate::domain::content::{Content, Key};
use crate::domain::event::Sighting;
use anyhow::{Context, Result};
pub use event::{Envelope, HookEvent, Moment, Reply, Start};
use serde_json::Value;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// The largest hook payload and the longest transcript line, in bytes.
pub const LARGEST_INPUT: usize = 64 << 20;
/// In UTF-16 units. Agents cut or replace a hook's text from 10,000 on.
pub const MOST_UNITS: usize = 9500;

pub const DEFAULT: &dyn Agent = &claude::ClaudeCode;
pub const ALL: &[&dyn Agent] = &[DEFAULT, &codex::Codex, &gemini::Gemini, &opencode::OpenCode];

/// What has a default is something that not every agent has.
pub trait Agent: Sync {
    /// Its program's name, which is also its name in flags, in JSON and in the store.
    fn name(&self) -> &'static str;
    /// Its name in a sentence.
    fn title(&self) -> &'static str;

    /// `None` for an event that Daybook has no use for.
    fn read_hook(&self, input: &mut dyn Read, now: i64) -> Result<Option<HookEvent>>;
    /// The hook's output; `None` if there is nothing to say.
    fn shape_reply(&self, to: &Envelope, reply: Reply) -> Option<String> {
        to.answer(reply, Default::default())
    }
    /// Lets the shell of the session that is starting find a folder's programs.
    fn add_to_path(&self, _folder: &Path) -> Result<()> {
        Ok(())
    }
    /// Its model's shell finds `daybook`, and may write to the data folder.
    fn can_run_daybook(&self) -> bool {
        false
    }

    /// Where it keeps past sessions.
    fn history(&self) -> Result<PathBuf>;
    /// Those in or below `root`, in the order in which to read them.
    fn find_transcripts(&self, root: &Path) -> Result<Vec<PathBuf>>;
    /// The further transcripts of a session, such as its subagents'.
    fn side_transcripts(&self, _main: &Path, _session: &str) -> Vec<PathBuf> {
        Vec::new()
    }
    /// In bytes, as far as that is known. `None` if it is not there.
    fn transcript_size(&self, path: &Path) -> Option<u64> {
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }
    /// A digest of its start and of the bytes just before `length`, which shows a rewrite.
    /// `None` for one that is no file, and so may have grown at any time.
    fn transcript_edges(&self, path: &Path, length: u64) -> io::Result<Option<String>> {
        let (mut file, mut edges) = (File::open(path)?, Vec::new());
        // Too short to hold more of a record than its bookkeeping.
        let span = length.min(96);
        for start in [0, length - span] {
            file.seek(SeekFrom::Start(start))?;
            (&mut file).take(span).read_to_end(&mut edges)?;
        }
        Ok(Some(digest([edges])))
    }
    /// `position` is 0, or the `turn_start` of an earlier reading.
    fn read_transcript(&self, path: &Path, position: u64) -> io::Result<Box<dyn Transcript>>;

    /// The user's files that `install` and `uninstall` change.
    fn settings_files(&self) -> Result<Vec<PathBuf>>;
    /// How its settings are before Daybook is installed, for `uninstall`.
    fn footprint(&self) -> Result<Value>;
    /// Writes the files of Daybook's own through which it calls `program`. An upgrade takes only this.
    fn lay_out(&self, _home: &Home, _program: &Path) -> Result<()> {
        Ok(())
    }
    /// Has it call `program`, and returns what is left for the user to do.
    fn install(&self, home: &Home, program: &Path, footprint: &Value) -> Result<Option<String>>;
    fn uninstall(&self, home: &Home, footprint: Option<&Value>) -> Result<()>;
    /// Its name and version, or why that version will not do.
    fn check_version(&self) -> Result<String>;
    /// Fails unless it is set up to call Daybook.
    fn diagnose(&self, home: &Home, has_files: bool) -> Result<()>;

    /// The project's folder, if it started this process as a hook or a server.
    fn project_folder(&self) -> Option<PathBuf> {
        None
    }
    /// This process runs in the shell where its model runs commands.
    fn is_models_shell(&self) -> bool;
    /// It is the name that it gives a tool of Daybook's MCP server.
    fn is_daybooks_tool(&self, tool: &str) -> bool;
    /// The call reads Daybook through a tool of its own.
    fn is_call_to_daybook(&self, call: &Call) -> bool {
        self.is_daybooks_tool(call.tool)
    }
    /// What the user gave as their reason, in the result of a call that they refused.
    fn reason_for_refusing<'a>(&self, _result: &'a str) -> Option<&'a str> {
        None
    }
    /// The plan that the user approved, if the event is such a call or a prompt that hands one over.
    fn approved_plan<'a>(&self, _event: &'a Content) -> Option<&'a str> {
        None
    }
    /// Where it puts a session's worktrees below a repository's root, between slashes.
    fn worktree_folder(&self) -> Option<&'static str> {
        None
    }
    /// The file is one of its own plans or notes, and no part of a project.
    fn owns_file(&self, _path: &str) -> bool {
        false
    }
}

/// By its name or its title, in any case.
pub fn named(name: &str) -> Result<&'static dyn Agent> {
    let plain = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
    let found = ALL.iter().find(|agent| [agent.name(), agent.title()].map(plain).contains(&plain(name)));
    let all = || ALL.iter().map(|agent| agent.name()).collect::<Vec<_>>().join(", ");
    found.copied().with_context(|| format!("{name:?} is no agent that Daybook knows\nhint: use {}", all()))
}

/// Empty if the call was not refused, or no reason was given.
pub fn reason_for_refusing(call: &Content) -> &str {
    let mut agents = ALL.iter().filter(|_| call.outcome() == Some(Outcome::Refused));
    agents.find_map(|agent| agent.reason_for_refusing(&call.text)).unwrap_or(call.get(Key::Said))
}

/// Empty if the event has none.
pub fn approved_plan(event: &Content) -> &str {
    ALL.iter().find_map(|agent| agent.approved_plan(event)).unwrap_or_default()
}

/// Nearly every service sets `CI`. Azure Pipelines, Jenkins and TeamCity have their own.
pub fn is_in_ci() -> bool {
    let is_set = |name| std::env::var(name).is_ok_and(|value| !["", "0", "false"].contains(&&*value.to_lowercase()));
    ["CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"].into_iter().any(is_set)
}

pub fn is_models_shell() -> bool {
    ALL.iter().any(|agent| agent.is_models_shell())
}

/// A transcript as a stream of sightings.
pub trait Transcript {
    /// Reads a little more. False at the end.
    fn advance(&mut self) -> io::Result<bool>;
    fn progress(&mut self) -> &mut Progress;
}

#[derive(Default)]
pub struct Progress {
    pub session: Option<String>,
    /// The first working folder seen.
    pub folder: Option<String>,
    /// What the agent calls the project, for when it does not say where that is.
    pub project_name: Option<String>,
    pub bad_lines: usize,
    /// Whole records of a kind that this release does not know.
    pub unknown_records: usize,
    /// Bytes read so far. A half-written last line is left for next time.
    pub position: u64,
    /// Where the latest turn begins: reading again from here misses nothing.
    pub turn_start: u64,
    pub ready: Vec<Sighting>,
}
