//! The coding agents that Daybook records. Each has a folder, and no other module knows its formats.
//!
//! Hook payloads and transcripts both become [`Sighting`]s. Unknown events and fields
//! are skipped. Nothing here decides what may be stored; that is for `capture`.

pub mod claude;
pub mod own;

use crate::base::home::Home;
use crate::domain::call::{Call, Outcome};
use crate::domain::content::{Content, Key};
use crate::domain::event::Sighting;
use crate::domain::ids::SessionName;
use anyhow::Result;
use serde_json::Value;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The largest hook payload and the longest transcript line, in bytes.
pub const LARGEST_INPUT: usize = 64 << 20;
/// In UTF-16 units. Agents cut or replace a hook's text from 10,000 on.
pub const MOST_UNITS: usize = 9500;

pub const DEFAULT: &dyn Agent = &claude::ClaudeCode;
pub const ALL: &[&dyn Agent] = &[DEFAULT];

pub trait Agent: Sync {
    /// `None` for an event that Daybook has no use for.
    fn read_hook(&self, input: &mut dyn Read, now: i64) -> Result<Option<HookEvent>>;
    /// The hook's output; `None` if there is nothing to say.
    fn shape_reply(&self, to: &Envelope, reply: Reply) -> Option<String>;
    /// Lets the shell of the session that is starting find a folder's programs.
    fn add_to_path(&self, folder: &Path) -> Result<()>;

    /// Where it keeps past sessions.
    fn history(&self) -> Result<PathBuf>;
    /// Those in or below `root`, in the order in which to read them.
    fn find_transcripts(&self, root: &Path) -> Vec<PathBuf>;
    /// The further files of a session, such as its subagents'.
    fn side_transcripts(&self, main: &Path) -> Vec<PathBuf>;
    /// `position` is 0, or the `turn_start` of an earlier reading.
    fn read_transcript(&self, path: &Path, position: u64) -> io::Result<Box<dyn Transcript>>;

    /// How its settings are before Daybook is installed, for `uninstall`.
    fn footprint(&self) -> Result<Value>;
    /// Writes the files, in the data folder, through which it calls `program`. An upgrade takes only this.
    fn lay_out(&self, home: &Home, program: &Path) -> Result<()>;
    /// Has it use those files.
    fn install(&self, home: &Home) -> Result<()>;
    fn uninstall(&self, home: &Home, footprint: Option<&Value>) -> Result<()>;
    /// Its name and version, or why that version will not do.
    fn check_version(&self) -> Result<String>;
    /// Fails unless it is set up to call Daybook.
    fn diagnose(&self, home: &Home, has_files: bool) -> Result<()>;

    /// The project's folder, if it started this process as a hook or a server.
    fn project_folder(&self) -> Option<PathBuf>;
    /// A person reads the replies of the session that this hook belongs to.
    fn is_attended(&self) -> bool;
    /// This process runs in the shell where its model runs commands.
    fn is_models_shell(&self) -> bool;
    /// The call reads Daybook through a tool of its own.
    fn is_call_to_daybook(&self, call: &Call) -> bool;
    /// What the user gave as their reason, in the result of a call that they refused.
    fn reason_for_refusing<'a>(&self, result: &'a str) -> Option<&'a str>;
    /// The plan that the user approved, if the event is such a call or a prompt that hands one over.
    fn approved_plan<'a>(&self, event: &'a Content) -> Option<&'a str>;
    /// Where it puts a session's worktrees below a repository's root, between slashes.
    fn worktree_folder(&self) -> Option<&'static str>;
    /// The file is one of its own plans or notes, and no part of a project.
    fn owns_file(&self, path: &str) -> bool;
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

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// A new session, or one that was cleared.
    Fresh,
    Compacted,
    /// Resumed or forked: the agent replays what it was told before.
    Continued,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start(Start),
    SubagentStart,
    Prompt,
    MidTurn,
    TurnEnd,
    /// A turn has failed, or the session is being compacted.
    Break,
    SessionEnd,
}

impl Moment {
    pub fn is_rest(self) -> bool {
        matches!(self, Moment::TurnEnd | Moment::Break | Moment::SessionEnd)
    }
}

pub struct HookEvent {
    pub moment: Moment,
    pub session: SessionName,
    pub transcript: Option<PathBuf>,
    /// Where the session began, which a `cd` does not change.
    pub project_folder: PathBuf,
    /// Where it is now.
    pub folder: Option<PathBuf>,
    pub sighting: Option<Sighting>,
    pub envelope: Envelope,
}

/// What an agent needs of an event to answer it.
#[derive(Clone, Default)]
pub struct Envelope {
    event: String,
    /// The tool's result with a null where other text may go, if a reply may replace it.
    result: Option<Value>,
}

impl Envelope {
    pub fn takes_result(&self) -> bool {
        self.result.is_some()
    }
}

#[derive(Default)]
pub struct Reply {
    /// For the model.
    pub context: Option<String>,
    /// For the user.
    pub notice: Option<String>,
    /// Takes the place of the tool's result.
    pub result: Option<String>,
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
    pub bad_lines: usize,
    /// Bytes read so far. A half-written last line is left for next time.
    pub position: u64,
    /// Where the latest turn begins: reading again from here misses nothing.
    pub turn_start: u64,
    pub ready: Vec<Sighting>,
}
