//! What sessions were told, and how much of it they went on to read.

use super::notes::REQUEST;
use super::{Activity, Lead};
use crate::base::clock::{self, DAY};
use crate::domain::ids::RecordId;
use anyhow::Result;
use rusqlite::params;
use serde::Serialize;

pub const DAYS_COUNTED: i64 = 30;

#[derive(Serialize)]
pub struct Injected {
    pub days: i64,
    pub indexes: i64,
    pub hints: i64,
    pub tokens: i64,
    /// A record counts once for each time it was offered.
    pub records_offered: i64,
    /// Those that the model fetched within a day.
    pub records_read: i64,
}

impl Activity<'_> {
    /// `kind` is `index`, the request for notes, or that of a hint. False if the store was busy.
    pub fn note_injection(
        &self,
        session: &str,
        kind: &str,
        lead: Option<Lead>,
        tokens: usize,
        ids: &[RecordId],
    ) -> bool {
        self.if_free(|| {
            let values = params![
                session,
                clock::now(),
                kind,
                lead.map(|lead| lead.0),
                tokens as i64,
                serde_json::to_string(ids)?
            ];
            self.run("INSERT INTO injections VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values).map(drop)
        })
    }

    pub fn was_considered(&self, session: &str, lead: Lead) -> Result<bool> {
        Ok(self
            .one("SELECT 1 FROM injections WHERE session = ?1 AND cue = ?2", params![session, lead.0], |_| Ok(()))?
            .is_some())
    }

    /// The records that hints have named in a session.
    pub fn hinted(&self, session: &str) -> Result<Vec<RecordId>> {
        self.all(
            "SELECT value FROM injections, json_each(ids) WHERE session = ?1 AND kind != 'index'",
            [session],
            |row| row.get(0),
        )
    }

    /// Those that its brief named too.
    pub fn told(&self, session: &str) -> Result<Vec<RecordId>> {
        self.all("SELECT value FROM injections, json_each(ids) WHERE session = ?1", [session], |row| row.get(0))
    }

    pub fn note_reading(&self, ids: &[RecordId]) {
        self.if_free(|| {
            ids.iter().try_for_each(|&id| {
                self.run("INSERT OR IGNORE INTO readings VALUES (?1, ?2)", (id, clock::now())).map(drop)
            })
        });
    }

    pub(super) fn drop_old_injections(&self) -> Result<()> {
        let since = [clock::now() - DAYS_COUNTED * DAY];
        self.run("DELETE FROM injections WHERE at < ?1 AND kind != ?2", (since[0], REQUEST))?;
        self.run("DELETE FROM readings WHERE at < ?1", since).map(drop)
    }

    /// The time and the tokens of each that `injected` counts.
    pub fn injections_lately(&self) -> Result<Vec<(i64, i64)>> {
        let sql = "SELECT at, tokens FROM injections WHERE at >= ?1 AND tokens > 0";
        self.all(sql, [clock::now() - DAYS_COUNTED * DAY], |row| row.try_into())
    }

    pub fn injected(&self) -> Result<Injected> {
        let sql = "SELECT count(*) FILTER (WHERE kind = 'index'), count(*) FILTER (WHERE kind NOT IN ('index', ?3)), coalesce(sum(tokens), 0),
                          coalesce(sum(json_array_length(ids)), 0),
                          coalesce(sum((SELECT count(*) FROM json_each(ids) WHERE EXISTS
                              (SELECT 1 FROM readings WHERE memory_id = value
                               AND readings.at BETWEEN told.at AND told.at + ?2))), 0)
                   FROM injections AS told WHERE tokens > 0 AND at >= ?1";
        let (indexes, hints, tokens, records_offered, records_read) =
            self.db.query_row(sql, (clock::now() - DAYS_COUNTED * DAY, DAY, REQUEST), |row| row.try_into())?;
        Ok(Injected { days: DAYS_COUNTED, indexes, hints, tokens, records_offered, records_read })
    }
}
