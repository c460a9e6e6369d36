//! The command line: parses arguments, calls a stage, prints the result.

mod archive;
mod arguments;
mod component;
mod component_report;
mod control;
mod erasing;
mod files;
mod ingest;
mod keeping;
mod lessons;
mod manual;
mod memory;
pub mod output;
mod reading;
mod reports;
pub mod scope;
mod searching;
mod semantic;
mod serving;
mod setup;
mod steps;
mod syncing;
mod transcripts;
mod transfer;

use crate::agent;
use crate::base::home::Home;
use crate::base::logging;
use crate::base::text::printable;
use anyhow::Result;
use arguments::{Arguments, Command, Import};
use clap::Parser;
use scope::Scope;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

pub fn asks_for_help() -> bool {
    std::env::args_os().any(|argument| argument == "--help" || argument == "-h")
}

pub fn run() -> ExitCode {
    exit_with(dispatch(Arguments::parse()))
}

pub fn exit_with(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    // `daybook list | head` is no failure.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let error = crate::store::with_way_forward(error);
    let _ = writeln!(std::io::stderr(), "error: {}", printable(&output::with_hints_last(&error)));
    ExitCode::FAILURE
}

fn dispatch(Arguments { command, options }: Arguments) -> Result<()> {
    let home = Home::locate()?;
    logging::start(&home);
    let scope = Scope { home, options };
    match command {
        Command::Install { only, no_import } => setup::install(&scope, only.chosen()?, !no_import),
        Command::Uninstall(only) => setup::uninstall(&scope, only.chosen()?),
        Command::Demo => setup::demo(),
        Command::Doctor => reports::doctor(&scope),
        Command::Status => reports::status(&scope),
        Command::Hook(_) => {
            crate::hook::run();
            Ok(())
        }
        Command::Process { checkpoint: true, .. } => crate::distil::queue::checkpoint(&scope.home),
        Command::Process { background: false, .. } => ingest::process(&scope),
        Command::Process { background: true, .. } => ingest::process_in_background(&scope.home),
        Command::Import(Import::Transcripts { folder }) => transcripts::import(&scope, agent::DEFAULT, folder),
        Command::Import(Import::Codex { folder }) => transcripts::import(&scope, agent::named("codex")?, folder),
        Command::Import(Import::Gemini { folder }) => transcripts::import(&scope, agent::named("gemini")?, folder),
        Command::Import(Import::Opencode { database }) => {
            transcripts::import(&scope, agent::named("opencode")?, database)
        }
        Command::Import(Import::ClaudeMem { database }) => transfer::from_claude_mem(&scope, database),
        Command::Import(Import::Recall { folder }) => transfer::from_recall(&scope, folder),
        Command::Import(Import::File { file }) => transfer::from_file(&scope, &file),
        Command::Export { file } => transfer::export(&scope, file),
        Command::Sync(sync) => syncing::sync(&scope, sync),
        Command::Login(login) => syncing::login(&scope, login),
        Command::Save => files::save(&scope),
        Command::Show => files::show(&scope),
        Command::Log { lines, follow } => files::log(&scope, lines, follow),
        Command::Import(Import::AutoMemory { folder }) => lessons::from_auto_memory(&scope, folder),
        Command::Lessons(arguments) => lessons::run(&scope, arguments),
        Command::Steps(arguments) => steps::run(&scope, arguments),
        Command::Context => reading::context(&scope),
        Command::List { limit, criteria } => reading::list(&scope, limit, &criteria),
        Command::Search(search) => searching::search(&scope, search),
        Command::Semantic(action) => semantic::run(&scope, action),
        Command::Component(action) => component::run(&scope, action),
        Command::Archive(archive) => archive::print(&scope, archive),
        Command::Rewrite => ingest::rewrite(&scope),
        Command::Scan { fix } => ingest::scan(&scope, fix),
        Command::Rebuild => ingest::rebuild(&scope),
        Command::Serve(serve) => serving::serve(&scope, serve),
        Command::Mcp => searching::mcp(scope),
        Command::Timeline { id, before, after } => reading::timeline(&scope, id, before, after),
        Command::Get { ids, source } => reading::get(&scope, &ids, source),
        Command::Remember(wording) => memory::remember(&scope, wording),
        Command::Pin { id } => memory::pin(&scope, id, true),
        Command::Unpin { id } => memory::pin(&scope, id, false),
        Command::Correct { id, wording } => memory::correct(&scope, id, wording),
        Command::Forget(forget) => erasing::forget(&scope, forget),
        Command::Backup { file } => keeping::backup(&scope, file),
        Command::Restore { file } => keeping::restore(&scope, &file),
        Command::Repair => keeping::repair(&scope),
        Command::Prune { older_than } => keeping::prune(&scope, older_than),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::man(folder),
        Command::Pause => control::pause(&scope),
        Command::Resume => control::resume(&scope),
        Command::Config(action) => control::config(&scope, action),
    }
}
