//! Daybook: project memory for Claude Code.
//!
//! The library exists for the `daybook` binary and has no stable API. Modules
//! are listed in the order they may import each other: each uses only those
//! above it. `docs/architecture.md` has the map and the invariants.

mod base;

mod model;

mod settings;

mod net;

mod project;

mod evidence;

mod claude;

mod sandbox;

mod catalog;

mod scrub;

mod words;

mod store;

mod capture;

mod distil;

mod llm;

mod verdict;

mod semantic;

mod search;

mod recall;

mod files;

mod transfer;

mod control;

mod hints;

mod setup;

mod hook;

mod mcp;

mod serve;

mod cli;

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
    unsafe { semantic::use_one_thread_per_text() };
    cli::run()
}
