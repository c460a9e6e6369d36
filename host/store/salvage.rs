//! Builds a new store from all that can still be read of a damaged one.
//!
//! Only the truth is carried over, with the memories for the sake of their ids.
//! The rest is derived again.

use super::{events, from_json, opening};
use crate::domain::content::Content;
use crate::domain::event::{Speaker, Withheld};
use crate::domain::ids::EventId;
use crate::domain::memory::{Amending, Details, Kind, Record, Status};
use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

/// Read by row id, so that reading can go on beyond a bad page.
const NUMBERED: &[&str] =
    &["projects", "places", "sessions", "events", "memories", "redirects", "injections", "lessons"];
/// Read from both ends, as far as that goes.
const KEYED: &[&str] = &["amendments", "properties", "outputs", "cursors", "readings", "agents"];

/// Steps grow with each failure, so this many cover any store.
const MOST_FAILED_SEEKS: i64 = 100_000;
const PAGE_BYTES: usize = 4096;
/// Where the header says how many pages there are. Zero leaves that to the file's length.
const PAGE_COUNT: std::ops::Range<usize> = 28..32;

const MENDING: &str = include_str!("salvage.sql");

#[derive(serde::Serialize)]
pub struct Salvaged {
    pub events: i64,
    /// Nothing was seen to be missing from the event log.
    pub is_whole: bool,
}

fn create(path: &Path) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF")?;
    opening::migrate(&db)?;
    Ok(db)
}

fn open_if_readable(path: &Path) -> Option<Connection> {
    let db = Connection::open(path).ok()?;
    // Lets SQLite read a file that was cut short, or whose schema is only partly there.
    db.execute_batch("PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON").ok()?;
    db.prepare("SELECT content FROM events").ok()?;
    Some(db)
}

/// If the first page is lost, an empty store's leads to the same tables, unless `VACUUM` has moved them.
fn open_damaged(folder: &Path, workshop: &Path) -> Result<Option<Connection>> {
    let (path, empty) = (workshop.join("daybook.db"), workshop.join("empty.db"));
    let template = create(&empty)?;
    for attempt in ["as it is", "with a new first page", "with a vacuumed one"] {
        for name in opening::FILES.into_iter().filter(|name| folder.join(name).exists()) {
            fs::copy(folder.join(name), workshop.join(name))?;
        }
        if attempt != "as it is" {
            let mut page = fs::read(&empty)?;
            page[PAGE_COUNT].fill(0);
            // What the WAL holds of an emptied store needs all the pages of a new one around it.
            let length = if opening::is_emptied(&path) { page.len() } else { PAGE_BYTES };
            File::options().write(true).open(&path)?.write_all(&page[..length])?;
            template.execute_batch("VACUUM")?;
        }
        if let Some(db) = open_if_readable(&path) {
            log::info!("salvaging the store {attempt}");
            return Ok(Some(db));
        }
    }
    Ok(None)
}

/// False if the row does not fit its table.
fn insert(new: &Connection, table: &str, row: &Row, first_column: usize) -> bool {
    let columns = first_column..row.as_ref().column_count();
    let sql = format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns.len()].join(", "));
    let values: rusqlite::Result<Vec<Value>> = columns.map(|column| row.get(column)).collect();
    values.and_then(|values| new.prepare_cached(&sql)?.execute(params_from_iter(values))).is_ok()
}

/// True if every row came across.
fn copy_numbered(old: &Connection, new: &Connection, table: &str) -> bool {
    let Ok(mut select) = old.prepare(&format!("SELECT rowid, * FROM {table} WHERE rowid >= ?1 ORDER BY rowid")) else {
        return false;
    };
    let (mut next, mut failures, mut in_a_row) = (1_i64, 0, 0);
    while failures < MOST_FAILED_SEEKS {
        let mut read_on = || -> rusqlite::Result<()> {
            let mut rows = select.query([next])?;
            while let Some(row) = rows.next()? {
                if insert(new, table, row, 1) {
                    (next, in_a_row) = (next.max(row.get::<_, i64>(0)?.saturating_add(1)), 0);
                } else {
                    failures += 1;
                }
            }
            Ok(())
        };
        if read_on().is_ok() {
            break;
        }
        (failures, in_a_row) = (failures + 1, in_a_row + 1);
        next = next.saturating_add(1 + in_a_row / 256);
    }
    failures == 0
}

fn copy_keyed(old: &Connection, new: &Connection, table: &str) {
    let copy = |order: &str| -> rusqlite::Result<()> {
        let mut select = old.prepare(&format!("SELECT * FROM {table} ORDER BY 1 {order}"))?;
        select.query_map([], |row| Ok(insert(new, table, row, 0)))?.try_for_each(|copied| copied.map(drop))
    };
    let _ = copy("ASC").or_else(|_| copy("DESC"));
}

/// Bytes can change without SQLite noticing, so Daybook must be able to read these rows too.
struct Reading {
    table: &'static str,
    key: &'static str,
    columns: &'static str,
    read: fn(&Row) -> rusqlite::Result<()>,
}

const READINGS: &[Reading] = &[
    Reading {
        table: "events",
        key: "id",
        columns: "kind, speaker, at, content, withheld",
        read: |row| row.get::<_, Option<Withheld>>(5)?.map_or_else(|| events::read(row).map(drop), |_| Ok(())),
    },
    Reading {
        table: "memories",
        key: "id",
        columns: "record, kind, status, speaker, title, details, events",
        read: |row| {
            let _: (i64, Record, Kind, Status, Speaker, String) = row.try_into()?;
            from_json::<Details>(row, 6).and(from_json::<Vec<i64>>(row, 7)).map(drop)
        },
    },
    Reading {
        table: "amendments",
        key: "event_id",
        columns: "record, kind, content",
        read: |row| <(EventId, Record, Amending)>::try_from(row).and(from_json::<Content>(row, 3)).map(drop),
    },
];

impl Reading {
    fn failures(&self, db: &Connection) -> Result<Vec<i64>> {
        let mut select = db.prepare(&format!("SELECT {}, {} FROM {}", self.key, self.columns, self.table))?;
        let keys = select.query_map([], |row| (self.read)(row).err().map(|_| row.get::<_, i64>(0)).transpose())?;
        Ok(keys.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }
}

pub(super) fn is_all_readable(db: &Connection) -> Result<bool> {
    READINGS.iter().try_fold(true, |so_far, reading| Ok(so_far && reading.failures(db)?.is_empty()))
}

/// An id that was shown must never come to mean another record.
pub(super) fn never_reuse_ids(db: &Connection, last_id: i64) -> rusqlite::Result<()> {
    if db.execute("UPDATE sqlite_sequence SET seq = max(seq, ?1) WHERE name = 'memories'", [last_id])? == 0 {
        db.execute("INSERT INTO sqlite_sequence VALUES ('memories', ?1)", [last_id])?;
    }
    Ok(())
}

/// `folder` holds the damaged files, and is left as it is. The new store is made in `workshop`.
pub(super) fn from(folder: &Path, workshop: &Path) -> Result<(Connection, Salvaged)> {
    let new = create(&workshop.join("new.db"))?;
    let Some(old) = open_damaged(folder, workshop)? else { return Ok((new, Salvaged { events: 0, is_whole: false })) };
    new.execute_batch("BEGIN")?;
    let mut incomplete: Vec<&str> =
        NUMBERED.iter().copied().filter(|table| !copy_numbered(&old, &new, table)).collect();
    KEYED.iter().for_each(|table| copy_keyed(&old, &new, table));
    for reading @ Reading { table, key, .. } in READINGS {
        let delete = format!("DELETE FROM {table} WHERE {key} IN (SELECT value FROM json_each(?1))");
        incomplete
            .extend((new.execute(&delete, [serde_json::to_string(&reading.failures(&new)?)?])? > 0).then_some(table));
    }
    let last_id = old.query_row("SELECT seq FROM sqlite_sequence WHERE name = 'memories'", [], |row| row.get(0));
    never_reuse_ids(&new, last_id.unwrap_or(0))?;
    new.execute_batch(MENDING)?;
    new.execute_batch("COMMIT")?;
    let events = new.query_row("SELECT count(*) FROM events WHERE withheld IS NULL", [], |row| row.get(0))?;
    let is_whole = !incomplete.contains(&"events") && !opening::is_emptied(&folder.join("daybook.db"));
    Ok((new, Salvaged { events, is_whole }))
}
