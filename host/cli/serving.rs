//! `serve`.

use super::output::{remark, say};
use super::scope::Scope;
use crate::serve::Server;
use anyhow::{Context, Result};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::NamedTempFile;

#[derive(clap::Args)]
pub struct Serve {
    /// 0 picks a free one
    #[arg(long, default_value_t = 37777, value_name = "N")]
    port: u16,
    /// Open the viewer in the browser
    #[arg(long)]
    open: bool,
    /// Ask for no token: any program or user on this machine can then read and change memory
    #[arg(long)]
    no_auth: bool,
}

/// A browser that is confined as a snap reads neither hidden folders nor `/tmp`, but only the rest of the home folder.
fn folder_for_page(scope: &Scope) -> PathBuf {
    let home = std::env::home_dir().filter(|home| cfg!(target_os = "linux") && home.is_dir());
    home.unwrap_or_else(|| scope.home.root().into())
}

/// Through a private file, since other users can read a command line.
fn open_browser(scope: &Scope, url: &str) -> Result<NamedTempFile> {
    let folder = folder_for_page(scope);
    let mut page = tempfile::Builder::new()
        .prefix("daybook-")
        .suffix(".html")
        .tempfile_in(&folder)
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    write!(page, "<meta http-equiv=\"refresh\" content=\"0; url={url}\">")?;
    let opener = if cfg!(windows) {
        "explorer"
    } else if cfg!(target_os = "macos") {
        "open"
    } else {
        "xdg-open"
    };
    Command::new(opener).arg(page.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(page)
}

pub fn serve(scope: &Scope, Serve { port, open, no_auth }: Serve) -> Result<()> {
    let (settings, _) = scope.open()?;
    if no_auth {
        settings.policy.permit_no_auth()?;
    }
    let server = Server::bind(scope.home.clone(), port, !no_auth)?;
    say(server.url())?;
    match open.then(|| open_browser(scope, &server.url())).transpose() {
        Ok(page) => server.run(page),
        Err(error) => {
            remark(&format!("warning: cannot open a browser: {error:#}"));
            server.run(None)
        }
    }
}
