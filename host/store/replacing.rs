//! Backups, and putting other content in the store's place.
//!
//! The old files are first copied to `set-aside/`, where nothing deletes them. The new
//! content then goes in through SQLite, in one transaction, so that other processes can
//! keep the store open. Meanwhile a marker file makes hooks spool; if it is found later,
//! the work was cut short, and [`repair`] starts again from the copy.

use super::opening::{FILES, MIGRATIONS, is_emptied};
use super::salvage::{self, Salvaged};
use super::{PATIENCE, Store, Upkeep, is_damage, spool};
use crate::base::clock;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::base::lock::{Job, Lock};
use anyhow::{Context, Result, bail, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use std::fs;
use std::path::{Path, PathBuf};

pub const SET_ASIDE: &str = "set-aside";
pub const BACKUPS: &str = "backups";
const MARKER: &str = "replacing";
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"DYBK");

pub struct Repair {
    pub set_aside: PathBuf,
    pub salvaged: Salvaged,
}

impl std::fmt::Display for Repair {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let events = crate::base::text::count(self.salvaged.events as usize, "event");
        write!(out, "The store was damaged, and is kept in {}. ", self.set_aside.display())?;
        if self.salvaged.is_whole {
            write!(out, "The new one has all its {events}.")
        } else {
            write!(
                out,
                "The new one has the {events} that could be read; `daybook import transcripts` or `daybook restore` brings back more."
            )
        }
    }
}

pub fn is_under_way(home: &Home) -> bool {
    home.join(MARKER).exists()
}

/// A name that sorts by time and that every system allows.
pub fn timely_name() -> String {
    clock::iso(clock::now()).replace([':', '.'], "-")
}

impl Upkeep<'_> {
    /// `properties` go into the copy alone. An existing file is never replaced.
    pub fn back_up(&self, file: &Path, properties: &[(&str, String)]) -> Result<()> {
        spool::drain(self, usize::MAX)?;
        let staged = crate::base::home::stage(file, b"")?.into_temp_path();
        self.db.execute("VACUUM INTO ?1", [staged.to_str().context("its path is not Unicode")?])?;
        let copy = Connection::open(&staged)?;
        for (name, value) in properties {
            copy.execute("INSERT OR REPLACE INTO properties VALUES (?1, ?2)", [name, value.as_str()])?;
        }
        drop(copy);
        fs::File::options().write(true).open(&staged)?.sync_all()?;
        Ok(staged.persist_noclobber(file).map_err(std::io::Error::from)?)
    }
}

fn connect(home: &Home) -> Result<Connection> {
    let db = Connection::open(home.database())?;
    db.busy_timeout(PATIENCE)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(db)
}

/// Stops all writing, and returns the folder with the copy.
fn set_aside(home: &Home) -> Result<PathBuf> {
    let name = timely_name();
    let folder = home.join(SET_ASIDE).join(&name);
    write_atomically(&home.join(MARKER), name.as_bytes())?;
    let copy = || {
        // Waits for a writer that began before the marker was there. SQLite would delete an emptied store's WAL.
        if !is_emptied(&home.database()) {
            let waited = connect(home)?.execute_batch("BEGIN IMMEDIATE; ROLLBACK").map_err(anyhow::Error::from);
            waited.or_else(|error| if is_damage(&error) { Ok(()) } else { Err(error) })?;
        }
        let staged = tempfile::tempdir_in(home.root())?;
        for name in FILES.into_iter().filter(|name| home.join(name).exists()) {
            fs::copy(home.join(name), staged.path().join(name))?;
            fs::File::options().write(true).open(staged.path().join(name))?.sync_all()?;
        }
        fs::create_dir_all(home.join(SET_ASIDE))?;
        anyhow::Ok(fs::rename(staged.path(), &folder)?)
    };
    copy().inspect_err(|_| _ = fs::remove_file(home.join(MARKER))).context("cannot set the store aside")?;
    Ok(folder)
}

fn put_in_place(home: &Home, new: &Connection, is_sound: bool) -> Result<()> {
    let _no_migration = Lock::wait(home, Job::SCHEMA)?;
    let mut db = connect(home)?;
    let last_id = db.query_row("SELECT seq FROM sqlite_sequence WHERE name = 'memories'", [], |row| row.get(0));
    if !is_sound {
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
        db.execute_batch("VACUUM")?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    }
    let step = Backup::new(new, &mut db)?.step(-1)?;
    ensure!(step == StepResult::Done, "another program holds the store\nhint: close it, and run `daybook repair`");
    drop(db);
    let db = connect(home)?;
    db.execute_batch("PRAGMA journal_mode = WAL")?;
    salvage::never_reuse_ids(&db, last_id.unwrap_or(0))?;
    db.execute("INSERT OR REPLACE INTO properties VALUES (?1, 'yes')", [super::sweeping::UNSCOURED])?;
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    Ok(fs::remove_file(home.join(MARKER))?)
}

fn is_sound(home: &Home) -> Result<bool> {
    let check = |store: Store| {
        Ok(super::first_damage(&store.db, "integrity_check")?.is_none() && salvage::is_all_readable(&store.db)?)
    };
    Store::open(home).and_then(check).or_else(|error| if is_damage(&error) { Ok(false) } else { Err(error) })
}

/// `None` if the store is sound. The caller holds the queue's lock.
pub fn repair(home: &Home) -> Result<Option<Repair>> {
    let begun = read_optional(&home.join(MARKER))?.map(|name| home.join(SET_ASIDE).join(name));
    let folder = match begun.filter(|folder| folder.join("daybook.db").is_file()) {
        Some(folder) => folder,
        None => {
            let _ = fs::remove_file(home.join(MARKER));
            if is_sound(home)? {
                return Ok(None);
            }
            set_aside(home)?
        }
    };
    let workshop = tempfile::tempdir_in(home.root())?;
    let (new, salvaged) = salvage::from(&folder, workshop.path())?;
    put_in_place(home, &new, false)?;
    Ok(Some(Repair { set_aside: folder, salvaged }))
}

pub fn open_backup(file: &Path) -> Result<Connection> {
    ensure!(file.is_file(), "there is no such file");
    let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let number = |name| db.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
    ensure!(
        number("application_id").is_ok_and(|id| id == APPLICATION_ID),
        "it is not a backup of Daybook's\nhint: what `daybook export` wrote is for `daybook import file`"
    );
    ensure!(number("user_version")? as usize <= MIGRATIONS.len(), "a newer Daybook wrote it\nhint: upgrade Daybook");
    if super::first_damage(&db, "integrity_check")?.is_some() {
        bail!("it is damaged\nhint: restore another backup");
    }
    Ok(db)
}

/// Returns where the store that it replaced is kept. The caller holds the queue's lock.
pub fn restore(home: &Home, backup: &Connection) -> Result<PathBuf> {
    let is_sound = !is_under_way(home) && is_sound(home)?;
    let folder = set_aside(home)?;
    put_in_place(home, backup, is_sound)?;
    Ok(folder)
}

/// The folders that hold copies of the store, which forgetting does not reach.
pub fn copies(home: &Home) -> Vec<PathBuf> {
    let folders = [BACKUPS, SET_ASIDE].into_iter().map(|name| home.join(name));
    folders.filter(|folder| fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())).collect()
}
