//! `daybook-server`: a team's records in PostgreSQL. An instance holds nothing that another lacks.

mod access;
mod administering;
mod audit;
mod database;
mod erasing;
mod listening;
mod members;
mod metrics;
mod oidc;
mod records;
mod refusal;
mod routes;
mod search;

use anyhow::Result;
use clap::Parser;
use database::Database;
use std::process::ExitCode;

/// Daybook's team server. DATABASE_URL names its PostgreSQL database.
#[derive(Parser)]
#[command(name = "daybook-server", version)]
enum Command {
    /// Answer clients, and print the URL first
    Serve(listening::Serve),
    /// Say who may read and write which projects
    #[command(subcommand)]
    Member(administering::Member),
    /// Erase records here, and on every machine at its next sync
    Forget(administering::Forget),
    /// Show or set for how long records are kept
    Retention(administering::Retention),
    /// Print the audit trail as JSON Lines, oldest first
    Audit(administering::Audit),
}

async fn dispatch(command: Command) -> Result<()> {
    let database = Database::open().await?;
    match command {
        Command::Serve(serve) => listening::serve(database, serve).await,
        Command::Member(member) => administering::member(&database, member).await,
        Command::Forget(forget) => administering::forget(&database, forget).await,
        Command::Retention(retention) => administering::retention(&database, retention).await,
        Command::Audit(audit) => administering::audit(&database, audit).await,
    }
}

pub fn run() -> ExitCode {
    let command = Command::parse();
    let runtime = tokio::runtime::Runtime::new().map_err(Into::into);
    crate::cli::exit_with(runtime.and_then(|runtime| runtime.block_on(dispatch(command))))
}
