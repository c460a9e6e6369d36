//! Opens the store: making it if there is none, and migrating it if it is old.
//!
//! A new store appears whole or not at all. So a file that is too short to be one
//! has lost its content, although SQLite would take it for a new database.

use super::{Store, busy, patience, spool};
use crate::base::home::{Home, stage};
use crate::base::lock::{Job, Lock};
use crate::base::watchdog;
use anyhow::{Context, Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, ffi};
use std::fs;
use std::path::Path;

/// Only ever added to. The store's `user_version` counts those applied.
pub(super) const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001_initial.sql"),
    include_str!("migrations/002_lessons.sql"),
    include_str!("migrations/003_agents.sql"),
    include_str!("migrations/004_team.sql"),
    include_str!("migrations/005_scale.sql"),
];
/// The store's file and its WAL. The WAL comes first, so that a copy has all that a checkpoint moves meanwhile.
pub(super) const FILES: [&str; 2] = ["daybook.db-wal", "daybook.db"];
const SMALLEST_PAGE: u64 = 512;

pub(super) fn is_emptied(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() < SMALLEST_PAGE)
}

fn version_of(db: &Connection) -> Result<usize> {
    let version = db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if version > MIGRATIONS.len() {
        bail!("a newer Daybook wrote it, and this one leaves it untouched\nhint: upgrade Daybook");
    }
    Ok(version)
}

pub(super) fn migrate(db: &Connection) -> Result<()> {
    db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; BEGIN IMMEDIATE")?;
    MIGRATIONS[version_of(db)?..].iter().try_for_each(|migration| db.execute_batch(migration))?;
    db.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(db.execute_batch("COMMIT")?)
}

fn lock_schema(home: &Home) -> Result<Lock> {
    Ok(Lock::within(home, Job::SCHEMA, patience())?.ok_or_else(|| busy("another process is setting it up"))?)
}

fn create(home: &Home) -> Result<()> {
    let _lock = lock_schema(home)?;
    if home.database().exists() {
        return Ok(());
    }
    let staged = stage(&home.database(), b"")?;
    let db = Connection::open(staged.path())?;
    db.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    migrate(&db)?;
    db.execute_batch("PRAGMA journal_mode = WAL")?;
    drop(db);
    staged.as_file().sync_all()?;
    // These belonged to a store that was deleted.
    ["daybook.db-wal", "daybook.db-shm"].into_iter().for_each(|name| _ = fs::remove_file(home.join(name)));
    Ok(staged.persist_noclobber(home.database()).map(drop)?)
}

fn connect(path: &Path) -> Result<Connection> {
    if is_emptied(path) {
        let cause = "the file is empty, so what it held is lost or only in its WAL";
        bail!(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(cause.into())));
    }
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(patience())?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Survives a kill; a power cut may cost the last events, never the store.
    db.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY")?;
    // What is deleted or moved is zeroed at once, so that erasing needs no rewrite of the file.
    db.execute_batch("PRAGMA secure_delete = ON")?;
    if watchdog::remaining().is_some() {
        keep_few_pages(&db)?;
    }
    Ok(db)
}

/// Reading a page again costs a short process less than touching new memory for each.
fn keep_few_pages(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA cache_size = 48")?)
}

impl Store {
    /// For a command that answers one question and ends.
    pub fn read_briefly(&self) -> Result<()> {
        keep_few_pages(&self.db)
    }

    pub fn open(home: &Home) -> Result<Self> {
        let path = home.database();
        let open = || {
            if !path.exists() {
                create(home)?;
            }
            let db = connect(&path)?;
            if version_of(&db)? < MIGRATIONS.len() {
                // Switching to WAL fails at once, without waiting, when two try it together.
                let _lock = lock_schema(home)?;
                migrate(&db)?;
                db.execute_batch("PRAGMA journal_mode = WAL")?;
            }
            anyhow::Ok(Store { db, home: home.clone(), hears_later: false.into() })
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// For reading a store that cannot be written: a copy in `folder`, with the spooled events added.
    pub fn open_copy(home: &Home, folder: &Path) -> Result<Self> {
        for name in FILES.into_iter().filter(|name| home.join(name).exists()) {
            // Not `fs::copy`, which would make the copy read-only too.
            std::io::copy(&mut fs::File::open(home.join(name))?, &mut fs::File::create(folder.join(name))?)?;
        }
        let copy = Store::open(&Home::at(folder))?;
        spool::files(home)
            .iter()
            .filter_map(|file| spool::read(home, file))
            .try_for_each(|it| copy.events().accept(&it))?;
        Ok(copy)
    }
}
