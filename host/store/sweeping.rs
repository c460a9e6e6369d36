//! The last step of an erasure: its traces leave the disk.

use super::Upkeep;
use super::outputs::Chores;
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::time::{Duration, Instant};

const UNSWEPT: &str = "unswept";
pub(super) const STRAY: &str = "stray-";
/// Set while the file may hold what was deleted without being zeroed: it is an older release's, or was restored.
pub(super) const UNSCOURED: &str = "unscoured";

impl Upkeep<'_> {
    pub fn strays(&self) -> Result<HashSet<String>> {
        let sql = "SELECT substr(name, length(?1) + 1) FROM properties WHERE name > ?1 AND name < ?1 || '~'";
        Ok(self.all(sql, [STRAY], |row| row.get(0))?.into_iter().collect())
    }

    pub fn clear_strays(&self, digests: &HashSet<String>) -> Result<()> {
        let delete = "DELETE FROM properties WHERE name = ?1 || ?2";
        digests.iter().try_for_each(|digest| self.run(delete, [STRAY, digest]).map(drop))
    }

    /// The mark is new each time, so that a sweep clears only what it has seen.
    pub fn mark_unswept(&self) -> Result<()> {
        self.set_property(UNSWEPT, &uuid::Uuid::new_v4().to_string())
    }

    /// The next sweep also packs the pages that are partly empty.
    pub fn mark_for_rewrite(&self) -> Result<()> {
        self.set_property(UNSCOURED, "yes")?;
        self.mark_unswept()
    }

    pub fn unswept_mark(&self) -> Result<Option<String>> {
        Ok(Some(self.property(UNSWEPT)?).filter(|mark| !mark.is_empty()))
    }

    /// An erasure has not reached the disk or the project files yet.
    pub fn is_erasing(&self) -> Result<bool> {
        let files_wait = !self.chores(Chores::REWRITE | Chores::REWRITING)?.is_empty() || !self.strays()?.is_empty();
        Ok(files_wait || self.unswept_mark()?.is_some())
    }

    /// Gives the freed pages back and empties the WAL. Deleted bytes were zeroed as they went.
    pub fn sweep(&self, mark: &str) -> Result<()> {
        self.activity().drop_old_injections()?;
        self.lessons().drop_unused_keys()?;
        if !self.property(UNSCOURED)?.is_empty() {
            // The copy that VACUUM makes can be larger than memory.
            self.db.execute_batch("INSERT INTO search (search) VALUES ('optimize'); PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")?;
            self.set_property(UNSCOURED, "")?;
        }
        // It frees one page for each row that is asked of it.
        self.all("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
        let started = Instant::now();
        // SQLite waits for readers and writers, but not for a hook's own checkpoint.
        while self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            if started.elapsed() > super::PATIENCE / 2 {
                bail!(
                    "another program is reading the store, so old bytes are still on disk\nhint: close it, and run `daybook process`"
                );
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        self.run("UPDATE properties SET value = '' WHERE name = ?1 AND value = ?2", [UNSWEPT, mark]).map(drop)
    }
}
