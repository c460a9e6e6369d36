use super::scope::{Options, record_id};
use crate::agent::{self, Agent};
use crate::domain::ids::RecordId;
use crate::search::criteria::Criteria;
use clap::{Parser, Subcommand};
use std::path::PathBuf;

/// Project memory for Claude Code, Codex, Gemini CLI and OpenCode
#[derive(Parser)]
#[command(name = "daybook", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set Daybook up with the agents on PATH, and import past sessions
    Install {
        #[command(flatten)]
        only: OneAgent,
        /// Do not import past sessions
        #[arg(long)]
        no_import: bool,
    },
    /// Take Daybook out of the agents, and keep what was recorded
    Uninstall(OneAgent),
    /// Check the installation, and say how to fix what is wrong
    Doctor,
    /// Show the whole loop on sample sessions, in a scratch store
    Demo,
    /// Print what the next session would be told
    Context,
    /// List the rules, decisions, commands and pitfalls that were learned
    Lessons(super::lessons::Lessons),
    /// List the steps that sessions left open, by branch
    Steps(super::steps::Steps),
    /// List observations, newest first
    List {
        #[arg(long, default_value_t = 50, value_name = "N")]
        limit: usize,
        #[command(flatten)]
        criteria: Criteria,
    },
    /// Find observations, summaries, prompts and replies, commands and errors
    Search(super::searching::Search),
    /// List the observations around a record
    Timeline {
        #[arg(value_parser = record_id)]
        id: RecordId,
        /// How many earlier ones
        #[arg(long, default_value_t = 5, value_name = "N")]
        before: usize,
        /// How many later ones
        #[arg(long, default_value_t = 5, value_name = "N")]
        after: usize,
    },
    /// Print whole records
    Get {
        #[arg(required = true, value_name = "ID", value_parser = record_id, value_delimiter = ',')]
        ids: Vec<RecordId>,
        /// Add the prompts and replies behind each
        #[arg(long)]
        source: bool,
    },
    /// Keep a note for later sessions, in this project or with --all-projects
    Remember(super::memory::Wording),
    /// Keep a record in the index for good
    Pin {
        #[arg(value_parser = record_id)]
        id: RecordId,
    },
    /// Let a pinned record age again
    Unpin {
        #[arg(value_parser = record_id)]
        id: RecordId,
    },
    /// Replace what an observation says
    Correct {
        #[arg(value_parser = record_id)]
        id: RecordId,
        #[command(flatten)]
        wording: super::memory::Wording,
    },
    /// Erase records, a session, matching text, or with --project a whole project
    Forget(super::erasing::Forget),
    /// Count what the whole store holds, and show any trouble
    Status,
    /// Stop recording; what happens meanwhile is never imported
    Pause,
    /// Record again
    Resume,
    /// Read or change settings
    #[command(subcommand)]
    Config(super::control::Config),
    /// Bring memory in
    #[command(subcommand)]
    Import(Import),
    /// Write the event log as JSON Lines, for `import file`
    Export {
        /// [default: stdout]
        file: Option<PathBuf>,
    },
    /// Exchange memory between your machines or with a team, through a git remote or a server
    Sync(super::syncing::Sync),
    /// Save your token for a team server
    Login(super::syncing::Login),
    /// Write the project's context.md
    Save,
    /// Print the project's context.md
    Show,
    /// Print the end of the project's history.md
    Log {
        #[arg(long, short = 'n', default_value_t = 120, value_name = "N")]
        lines: usize,
        /// Go on printing what is added
        #[arg(long, short)]
        follow: bool,
    },
    /// Copy the whole store to one file, while it is in use
    Backup {
        /// A new file, or a folder [default: backups/ in the data folder]
        file: Option<PathBuf>,
    },
    /// Put a backup in the store's place, and set the present one aside
    Restore { file: PathBuf },
    /// Check the store; if it is damaged, set it aside and salvage it
    Repair,
    /// Give disk space back, in every project unless --project names one
    Prune {
        /// Also erase what is older than this and not pinned
        #[arg(long, value_name = "DAYS")]
        older_than: Option<u16>,
    },
    /// Distil what is pending, and return when nothing is
    Process {
        #[arg(long, hide = true)]
        background: bool,
        #[arg(long, hide = true)]
        checkpoint: bool,
    },
    /// Scrub and derive everything again, with the components now in use
    Rebuild,
    /// Count what today's scrubbers find in the store, by kind; no value is shown
    Scan {
        /// Mask it, for good
        #[arg(long)]
        fix: bool,
    },
    /// Have the model provider rewrite past observations, after an estimate
    Rewrite,
    /// Print an output that Endless Mode shortened
    Archive(super::archive::Archive),
    /// Add, choose, test and write scrubbers, summarizers and classifiers
    #[command(subcommand)]
    Component(super::component::Action),
    /// Turn search by meaning on or off
    #[command(subcommand)]
    Semantic(super::semantic::Action),
    /// Serve the viewer and the HTTP API on loopback, until stopped
    Serve(super::serving::Serve),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for each command into a folder
    Man {
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Serve search, timeline and get_observations over MCP on stdio (the plugin calls this)
    Mcp,
    /// Take one event on stdin, by default Claude Code's (the agents call this)
    Hook(OneAgent),
}

#[derive(clap::Args)]
pub struct OneAgent {
    /// Only this one: claude, codex, gemini or opencode
    #[arg(long)]
    agent: Option<String>,
}

impl OneAgent {
    pub fn chosen(&self) -> anyhow::Result<Option<&'static dyn Agent>> {
        self.agent.as_deref().map(agent::named).transpose()
    }
}

#[derive(Subcommand)]
pub enum Import {
    /// Claude Code's session transcripts
    Transcripts {
        /// A folder to search, or one file [default: Claude Code's own folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Codex's sessions
    Codex {
        /// A folder to search, or one file [default: Codex's own folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Gemini CLI's sessions
    Gemini {
        /// A folder to search, or one file [default: Gemini CLI's own folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// OpenCode's sessions
    Opencode {
        /// [default: ~/.local/share/opencode/opencode.db]
        #[arg(value_name = "DB")]
        database: Option<PathBuf>,
    },
    /// claude-mem's observations, summaries, prompts and settings
    ClaudeMem {
        /// [default: ~/.claude-mem/claude-mem.db]
        #[arg(value_name = "DB")]
        database: Option<PathBuf>,
    },
    /// Recall's history.md
    Recall {
        /// The project, or its .recall folder [default: the working directory]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Claude Code's own memory notes, as the assistant's lessons
    AutoMemory {
        /// [default: the project's, in Claude Code's folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// What `daybook export` wrote; - is stdin
    File { file: PathBuf },
}
