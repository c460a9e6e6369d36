//! Follows an upgrade by itself: when the program that was installed from has
//! changed, it is run once, and lays itself out afresh.

use super::layout::{self, Receipt, VERSION};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::base::text::version_numbers;
use crate::catalog::Catalog;
use crate::distil::queue;
use crate::settings::Settings;
use anyhow::Result;
use std::path::Path;
use std::time::Duration;

/// Another user could have put a program at a path such as `/tmp/daybook`.
fn is_trusted(program: &Path) -> bool {
    #[cfg(unix)]
    let is_ours = |file: std::fs::Metadata| {
        [0, rustix::process::getuid().as_raw()].contains(&std::os::unix::fs::MetadataExt::uid(&file))
    };
    #[cfg(not(unix))]
    let is_ours = |_| true;
    program.symlink_metadata().is_ok_and(is_ours)
}

fn source_changed(receipt: &Receipt) -> bool {
    layout::modified(&receipt.source) != receipt.source_modified && is_trusted(&receipt.source)
}

pub fn is_due(home: &Home) -> bool {
    Receipt::load(home)
        .is_some_and(|receipt| version_numbers(VERSION) > version_numbers(&receipt.version) || source_changed(&receipt))
}

/// Does nothing unless Daybook was installed and a new version has appeared.
pub fn run(home: &Home) -> Result<()> {
    if !is_due(home) {
        return Ok(());
    }
    let Some(lock) = Lock::within(home, Job::REFRESH, Duration::ZERO)? else { return Ok(()) };
    let Some(receipt) = Receipt::load(home) else { return Ok(()) };
    let is_source = dunce::canonicalize(std::env::current_exe()?)? == receipt.source;
    if !is_source && version_numbers(VERSION) <= version_numbers(&receipt.version) {
        drop(lock);
        return queue::start_in_background(&receipt.source, home);
    }
    // Compiled first, so that no hook of the new version has to wait.
    let catalog = Catalog::open(home, &Settings::load(home)?)?;
    catalog.warm_up()?;
    layout::write(home, receipt.footprints())?;
    catalog.drop_unused_compiled();
    log::info!("refreshed the installation to version {VERSION}");
    Ok(())
}
