//! Daybook: project memory for coding agents.
//!
//! The library exists for the `daybook` and `daybook-server` binaries and has no stable API. `docs/architecture.md`
//! has the code map, in whose order alone these modules import each other.

mod agent;
mod base;
mod brief;
mod capture;
mod catalog;
mod cli;
mod control;
mod distil;
mod domain;
mod evidence;
mod files;
mod hints;
mod hook;
mod llm;
mod mcp;
mod net;
mod project;
mod rules;
mod sandbox;
mod scrub;
mod search;
mod semantic;
mod serve;
#[cfg(feature = "server")]
mod server;
mod settings;
mod setup;
mod shell;
mod store;
mod transfer;
mod verdict;
mod words;

/// What the store takes can be made only by scrubbing. This compiles:
/// ```
/// use daybook::sealed::*;
/// fn keep(content: Scrubbed<Content>) -> Payload { Payload::Kept(content) }
/// ```
/// Raw text cannot be stored:
/// ```compile_fail,E0308
/// use daybook::sealed::*;
/// fn keep(content: Raw<Content>) -> Payload { Payload::Kept(content) }
/// ```
/// Nor can it be declared scrubbed:
/// ```compile_fail,E0423
/// use daybook::sealed::*;
/// fn keep(content: Raw<Content>) -> Payload { Payload::Kept(Scrubbed(content.0)) }
/// ```
/// Nor can text be added to what was scrubbed:
/// ```compile_fail,E0596
/// use daybook::sealed::*;
/// fn add(mut content: Scrubbed<Content>) { content.text.push('x') }
/// ```
#[doc(hidden)]
pub mod sealed {
    pub use crate::domain::content::{Content, Raw};
    pub use crate::scrub::Scrubbed;
    pub use crate::store::Payload;
}

use std::process::ExitCode;

pub fn run() -> ExitCode {
    base::home::keep_new_files_private();
    base::home::outlive_size_limits();
    // The argument parser exits with 2 on bad usage, which from a hook would block the user.
    let command = std::env::args_os().nth(1);
    if command.map_or_else(hook::is_called_bare, |command| command == "hook" && !cli::asks_for_help()) {
        hook::run();
        return ExitCode::SUCCESS;
    }
    // SAFETY: no thread has been started.
    #[cfg(feature = "embedder")]
    unsafe {
        semantic::use_one_thread_per_text();
    }
    cli::run()
}

#[cfg(feature = "server")]
pub fn run_server() -> ExitCode {
    base::home::keep_new_files_private();
    server::run()
}
