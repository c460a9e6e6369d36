//! The last traces of what was erased or masked.

use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::catalog::empty_scratch_folders;
use crate::store::Store;
use anyhow::Result;

/// Removes the last traces of what was taken out, if anything was.
pub fn sweep(home: &Home, store: &Store) -> Result<()> {
    let Some(mark) = store.upkeep().unswept_mark()? else { return Ok(()) };
    let no_sync = Lock::wait(home, Job::SYNC)?;
    let _ = std::fs::remove_dir_all(home.sync_clones());
    drop(no_sync);
    let _turn = Lock::wait(home, Job::QUEUE)?;
    if store.upkeep().unswept_mark()?.is_some() {
        empty_scratch_folders(home)?;
        super::trees::forget_all(home);
        store.upkeep().sweep(&mark)?;
    }
    Ok(())
}
