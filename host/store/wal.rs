//! Keeps the WAL short: with no process keeping the store open, every hook reads the whole of it.

use super::Store;
use crate::base::watchdog;
use anyhow::Result;
use std::time::Duration;

const LONG: u64 = 512 * 1024;

impl Store {
    pub fn has_long_wal(&self) -> bool {
        self.home.database().with_extension("db-wal").metadata().is_ok_and(|wal| wal.len() > LONG)
    }

    /// It waits for the disk, but for no other user of the store: then the next one tries again.
    pub fn checkpoint(&self) -> Result<()> {
        self.db.busy_timeout(Duration::ZERO)?;
        // The first holds no writer up, and leaves the second little to do.
        self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")?;
        // Whoever begins a WAL waits for the disk once more, which should not be a hook.
        let same: i32 = self.db.pragma_query_value(None, "application_id", |row| row.get(0))?;
        Ok(self.db.pragma_update(None, "application_id", same)?)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let is_in_hook = watchdog::remaining().is_some();
        if !is_in_hook && self.db.total_changes() > 0 && self.has_long_wal() {
            _ = self.checkpoint();
        }
    }
}
