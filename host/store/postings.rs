//! Reads the search index.

use super::passages::{ids_beside, ids_of_project};
use super::{Filter, Index};
use crate::domain::ids::RecordId;
use crate::domain::memory::Record;
use anyhow::Result;
use rusqlite::{params, params_from_iter};
use std::ops::Range;

/// What is indexed of one project.
pub struct Shelf {
    pub ids: Range<i64>,
    pub sessions: i64,
    pub passages: i64,
    pub term_bytes: i64,
}

pub struct Passage {
    pub id: i64,
    /// The record to show for it.
    pub memory: RecordId,
    pub created_at: i64,
    pub is_minor: bool,
    pub session_passages: i64,
    pub terms: String,
}

/// Terms hold no quotes, and quoting keeps each from being read as an operator.
pub enum Wanted<'a> {
    Term(&'a str),
    Prefix(&'a str),
    All(&'a [&'a str]),
}

impl Index<'_> {
    /// Of one project or all, in the order of their ids.
    pub fn shelves(&self, filter: &Filter) -> Result<Vec<Shelf>> {
        let sql = "SELECT id, sessions, passages, term_bytes FROM projects WHERE passages > 0
                   AND id IN (coalesce(?1, id), ?2) ORDER BY id";
        self.all(sql, (filter.project, filter.shared), |row| {
            Ok(Shelf {
                ids: ids_of_project(row.get(0)?),
                sessions: row.get(1)?,
                passages: row.get(2)?,
                term_bytes: row.get(3)?,
            })
        })
    }

    /// The last `most` passages that match, in order.
    pub fn postings(&self, shelf: &Shelf, wanted: &Wanted, most: usize) -> Result<Vec<i64>> {
        let expression = match wanted {
            Wanted::Term(term) => format!("\"{term}\""),
            Wanted::Prefix(term) => format!("\"{term}\"*"),
            Wanted::All(terms) => format!("\"{}\"", terms.join("\" AND \"")),
        };
        let sql = "SELECT rowid FROM search WHERE search MATCH ?1 AND rowid >= ?2 AND rowid < ?3
                   ORDER BY rowid DESC LIMIT ?4";
        let most = i64::try_from(most).unwrap_or(i64::MAX);
        let mut ids = self.all(sql, params![expression, shelf.ids.start, shelf.ids.end, most], |row| row.get(0))?;
        ids.reverse();
        Ok(ids)
    }

    /// About what share of a shelf's passages come from this one on.
    pub fn share_from(&self, shelf: &Shelf, passage: i64) -> Result<f32> {
        let sql = "SELECT (SELECT min(id) FROM passages WHERE id >= ?1), (SELECT max(id) FROM passages WHERE id < ?2)";
        // Lessons come first, and belong to no time.
        let of_sessions = [ids_beside(shelf.ids.start).end, shelf.ids.end];
        let (first, last): (i64, i64) = self.db.query_row(sql, of_sessions, |row| row.try_into())?;
        Ok((last - passage.max(first) + 1) as f32 / (last - first + 1) as f32)
    }

    /// The indexed terms that begin with these letters.
    pub fn terms_from(&self, start: &str) -> Result<Vec<String>> {
        self.all("SELECT term FROM vocabulary WHERE term >= ?1 AND term < ?1 || '~'", [start], |row| row.get(0))
    }

    /// Those of the passages whose record passes the filter.
    pub fn passages(&self, ids: &[i64], filter: &Filter) -> Result<Vec<Passage>> {
        let wants_turns = filter.records.contains(&Record::Exchange) && !filter.records.contains(&Record::Observation);
        let shown = if wants_turns { "coalesce(exchange_id, memory_id)" } else { "memory_id" };
        let (condition, mut values) = filter.to_sql();
        values.insert(0, serde_json::to_string(ids)?.into());
        let sql = format!(
            "SELECT p.id, m.id, m.created_at, is_minor, sessions.passages, terms
             FROM json_each(?) AS wanted CROSS JOIN passages AS p ON p.id = wanted.value
             CROSS JOIN memories AS m ON m.id = {shown} CROSS JOIN sessions ON sessions.id = m.session_id WHERE {condition}"
        );
        self.all(&sql, params_from_iter(values), |row| {
            let (id, memory, created_at, is_minor, session_passages, terms) = row.try_into()?;
            Ok(Passage { id, memory, created_at, is_minor, session_passages, terms })
        })
    }

    pub fn passage_text(&self, id: i64) -> Result<String> {
        Ok(self.one("SELECT text FROM passages WHERE id = ?1", [id], |row| row.get(0))?.unwrap_or_default())
    }
}
