//! The SQLite store, and the spool for when it cannot be written.
//!
//! Content gets in only as [`Scrubbed`](crate::scrub::Scrubbed). Writes are short
//! transactions, and a store from a newer version is never written to.

mod amendments;
pub mod chapters;
mod clues;
mod counts;
mod cutting;
mod erasing;
mod events;
mod filter;
mod injections;
mod intake;
mod leads;
mod lessons;
mod memories;
mod notes;
mod opening;
mod outputs;
pub mod overview;
mod passages;
pub mod portable;
mod postings;
mod projects;
mod queries;
pub mod replacing;
mod salvage;
mod sessions;
mod settlements;
pub mod spool;
mod sweeping;
mod team;
mod vectors;
mod verdicts;
mod wal;

use crate::base::home::Home;
use crate::base::watchdog;
pub use amendments::Amendment;
use anyhow::Result;
pub use counts::Counts;
pub use cutting::Chapter;
pub use erasing::Erasure;
pub use events::{Event, Slot};
pub use filter::Filter;
pub use injections::{DAYS_COUNTED, Injected};
pub use intake::{Delivery, Entry, Payload};
pub use leads::{Lead, lasting_words};
pub use lessons::{Learned, MOST_COUNTED};
pub use notes::NoteUse;
pub use outputs::Chores;
pub use passages::ids_beside;
pub use postings::{Passage, Shelf, Wanted};
pub use queries::{Row, Stored};
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
pub use sessions::{Cursor, Session};
pub use settlements::{Settled, SettledObservation};
use std::time::Duration;
pub use verdicts::Verdict;

/// How long a hook waits for a busy store before it spools.
const HOOK_PATIENCE: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Store {
    db: Connection,
    home: Home,
    /// See [`Lessons::hear_later`].
    hears_later: std::cell::Cell<bool>,
}

/// Each handle is one part of the store's work. Its methods are in the files named beside it.
macro_rules! handles {
    ($($(#[$doc:meta])* $method:ident: $handle:ident,)*) => {$(
        $(#[$doc])*
        pub struct $handle<'a>(&'a Store);

        impl Store {
            pub fn $method(&self) -> $handle<'_> {
                $handle(self)
            }
        }

        impl std::ops::Deref for $handle<'_> {
            type Target = Store;

            fn deref(&self) -> &Store {
                self.0
            }
        }
    )*};
}

handles! {
    /// `events`, `intake`, `portable`
    events: Events,
    /// `sessions`
    sessions: Sessions,
    /// `projects`
    projects: Projects,
    /// `memories`, `queries`, `leads`, `verdicts`
    memories: Memories,
    /// `amendments`, `settlements`
    amendments: Amendments,
    /// `clues`, `lessons`
    lessons: Lessons,
    /// `team`
    team: Team,
    /// `passages`, `postings`, `vectors`
    index: Index,
    /// `erasing`, `sweeping`, `wal`, `outputs`, `replacing`
    upkeep: Upkeep,
    /// `counts`, `overview`, `injections`, `notes`
    activity: Activity,
}

pub fn is_busy(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

pub fn is_damage(error: &anyhow::Error) -> bool {
    match error.downcast_ref::<rusqlite::Error>() {
        Some(rusqlite::Error::InvalidColumnType(..) | rusqlite::Error::Utf8Error(..)) => true,
        found => matches!(
            found.and_then(rusqlite::Error::sqlite_error_code),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        ),
    }
}

pub const HOW_TO_REPAIR: &str = "hint: `daybook repair` sets the damaged store aside and salvages it";

pub fn with_way_forward(error: anyhow::Error) -> anyhow::Error {
    if is_damage(&error) { anyhow::anyhow!("{error:#}\n{HOW_TO_REPAIR}") } else { error }
}

fn busy(reason: &str) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY), Some(reason.into()))
}

/// What one of SQLite's checks finds wrong with a file, if anything.
fn first_damage(db: &Connection, check: &str) -> Result<Option<String>> {
    let verdict: String = db.query_row(&format!("PRAGMA {check}(1)"), [], |row| row.get(0))?;
    Ok(Some(verdict).filter(|verdict| verdict != "ok"))
}

fn patience() -> Duration {
    if watchdog::remaining().is_some() { HOOK_PATIENCE } else { PATIENCE }
}

impl Store {
    fn write(&self) -> rusqlite::Result<Transaction<'_>> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        if replacing::is_under_way(&self.home) {
            return Err(busy(
                "the store is being repaired or restored\nhint: `daybook repair` waits for that, or finishes it",
            ));
        }
        Ok(transaction)
    }

    /// A write that a reader can do without, and so hardly waits for. False if it was not made.
    fn if_free(&self, write: impl FnOnce() -> Result<()>) -> bool {
        let _ = self.db.busy_timeout(Duration::from_millis(20));
        let done = self
            .write()
            .map_err(anyhow::Error::from)
            .and_then(|transaction| write().and_then(|()| Ok(transaction.commit()?)));
        let _ = self.db.busy_timeout(patience());
        done.is_ok()
    }

    /// Makes every read until it is dropped see the same state.
    pub fn snapshot(&self) -> Result<Transaction<'_>> {
        Ok(self.db.unchecked_transaction()?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnOnce(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(rusqlite::OptionalExtension::optional(self.db.prepare_cached(sql)?.query_row(params, read))?)
    }

    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    /// Empty if it was never set.
    pub fn property(&self, name: &str) -> Result<String> {
        Ok(self.one("SELECT value FROM properties WHERE name = ?1", [name], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn set_property(&self, name: &str, value: &str) -> Result<()> {
        self.run("INSERT OR REPLACE INTO properties VALUES (?1, ?2)", [name, value]).map(drop)
    }

    /// For a hook, which does without it if the store is busy.
    pub fn set_property_if_free(&self, name: &str, value: &str) {
        self.if_free(|| self.set_property(name, value));
    }

    /// What SQLite finds wrong with the file, if anything.
    pub fn damage(&self) -> Result<Option<String>> {
        first_damage(&self.db, "quick_check")
    }
}

fn from_json<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    // Serde's own message would quote the stored text.
    let unreadable = |_| rusqlite::Error::InvalidColumnType(column, "JSON".into(), rusqlite::types::Type::Text);
    serde_json::from_str(row.get_ref(column)?.as_str_or_null()?.unwrap_or("null")).map_err(unreadable)
}
