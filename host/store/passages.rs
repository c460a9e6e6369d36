//! Keeps the passages and their index in step with a session's memories.
//!
//! A passage's id says where it stands. So one range of ids is a project, and a
//! list of matching ids shows neighbours and sessions with no further reading.

use super::Index;
use super::cutting::Cut;
use crate::domain::ids::{ProjectId, RecordId, SessionId};
use anyhow::Result;
use rusqlite::params;
use std::collections::BTreeMap;
use std::ops::Range;

const POSITION_BITS: u32 = 20;
const SESSION_BITS: u32 = 26;
/// The summary has the first positions of a session.
const SUMMARY_POSITIONS: i64 = 16;

pub fn ids_of_project(project: ProjectId) -> Range<i64> {
    project.0 << (SESSION_BITS + POSITION_BITS)..(project.0 + 1) << (SESSION_BITS + POSITION_BITS)
}

pub fn ids_of_session(project: ProjectId, session: SessionId) -> Range<i64> {
    ids_beside(ids_of_project(project).start + (session.0 << POSITION_BITS))
}

/// The ids of the session that a passage is in.
pub fn ids_beside(passage: i64) -> Range<i64> {
    let start = passage >> POSITION_BITS << POSITION_BITS;
    start..start + (1 << POSITION_BITS)
}

/// What differs from the stored passages. Splitting words is slow, so it is done before the store is locked.
pub struct Revision {
    project: ProjectId,
    session: SessionId,
    /// With their terms, unless they are unchanged.
    cuts: BTreeMap<i64, (Cut, Option<String>)>,
    removed: Vec<i64>,
}

impl Index<'_> {
    /// Compares the passages within `span` with `turns`, and the summary's too if that is the last chapter.
    pub(super) fn revise_passages(
        &self,
        project: ProjectId,
        session: SessionId,
        span: &Range<i64>,
        (turns, summary): (Vec<Cut>, Vec<Cut>),
    ) -> Result<Revision> {
        let all = ids_of_session(project, session);
        let first_turn = all.start + SUMMARY_POSITIONS;
        let last_before = "SELECT id + 1 FROM passages WHERE id >= ?1 AND id < ?2 AND at < ?3 ORDER BY id DESC LIMIT 1";
        let start = self.one(last_before, [first_turn, all.end, span.start], |row| row.get(0))?.unwrap_or(first_turn);
        let summary_end = if span.end == i64::MAX { first_turn } else { all.start };
        let stored = "SELECT id, at, is_minor, text FROM passages WHERE id >= ?1 AND id < ?2 OR id >= ?3 AND id < ?4";
        let stored: Vec<(i64, i64, bool, String)> =
            self.all(stored, [all.start, summary_end, start, all.end], |row| row.try_into())?;

        let placed = (all.start..summary_end - 1).zip(summary).chain((start..all.end).zip(turns));
        let mut cuts: BTreeMap<i64, (Cut, Option<String>)> = placed.map(|(id, cut)| (id, (cut, None))).collect();
        let (mut removed, mut unchanged) = (Vec::new(), std::collections::HashSet::new());
        for (id, at, is_minor, text) in stored {
            match cuts.get(&id) {
                Some((cut, _)) if (cut.at, cut.is_minor, &cut.text) == (at, is_minor, &text) => {
                    _ = unchanged.insert(id)
                }
                // A later chapter's, which is revised next.
                None if id >= first_turn && at >= span.end => {}
                _ => removed.push(id),
            }
        }
        cuts.iter_mut()
            .filter(|(id, _)| !unchanged.contains(id))
            .for_each(|(_, (cut, terms))| *terms = Some(cut.terms()));
        removed.sort_unstable();
        Ok(Revision { project, session, cuts, removed })
    }

    pub(super) fn remove_passages(&self, project: ProjectId, session: SessionId, ids: Range<i64>) -> Result<()> {
        let removed =
            self.all("SELECT id FROM passages WHERE id >= ?1 AND id < ?2", [ids.start, ids.end], |row| row.get(0))?;
        self.save_passages(&Revision { project, session, cuts: BTreeMap::new(), removed }, &[])
    }

    /// For a lesson, which has one passage and belongs to no session.
    pub(super) fn put_passage(&self, project: ProjectId, id: i64, record: RecordId, at: i64, text: &str) -> Result<()> {
        let cut = Cut { at, memory: 0, exchange: None, is_minor: false, text: text.into() };
        let terms = Some(cut.terms()).filter(|_| self.passage_text(id).is_ok_and(|old| old != text));
        let removed = terms.iter().map(|_| id).collect();
        let (session, cuts) = (super::lessons::SHELF, BTreeMap::from([(id, (cut, terms))]));
        self.save_passages(&Revision { project, session, cuts, removed }, &[record])
    }

    /// `memory_ids` are those of the memories that the passages were cut from.
    pub(super) fn save_passages(&self, revision: &Revision, memory_ids: &[RecordId]) -> Result<()> {
        let (mut passages, mut term_bytes) = (0, 0);
        for &id in &revision.removed {
            let Some(terms) =
                self.one("SELECT terms FROM passages WHERE id = ?1", [id], |row| row.get::<_, String>(0))?
            else {
                continue;
            };
            self.run("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?1, ?2)", params![id, terms])?;
            self.run("DELETE FROM passages WHERE id = ?1", [id])?;
            self.run("DELETE FROM vectors WHERE passage_id = ?1", [id])?;
            (passages, term_bytes) = (passages - 1, term_bytes - terms.len() as i64);
        }
        for (id, (cut, terms)) in &revision.cuts {
            let (memory, exchange) = (memory_ids[cut.memory], cut.exchange.map(|position| memory_ids[position]));
            let Some(terms) = terms else {
                let relink = "UPDATE passages SET memory_id = ?2, exchange_id = ?3 WHERE id = ?1
                              AND (memory_id, exchange_id) IS NOT (?2, ?3)";
                self.run(relink, params![id, memory, exchange])?;
                continue;
            };
            let values = params![id, cut.at, memory, exchange, cut.is_minor, terms, cut.text];
            self.run("INSERT INTO passages VALUES (?1, ?2, ?3, ?4, ?5, NOT ?5, ?6, ?7)", values)?;
            self.run("INSERT INTO search (rowid, terms) VALUES (?1, ?2)", params![id, terms])?;
            (passages, term_bytes) = (passages + 1, term_bytes + terms.len() as i64);
        }
        self.run(
            "UPDATE projects SET passages = passages + ?3, term_bytes = term_bytes + ?4,
                 sessions = sessions + (SELECT count(*) FILTER (WHERE s.passages + ?3 > 0) - count(*) FILTER (WHERE s.passages > 0)
                                        FROM sessions AS s WHERE s.id = ?2)
             WHERE id = ?1",
            (revision.project, revision.session, passages, term_bytes),
        )?;
        self.run("UPDATE sessions SET passages = passages + ?2 WHERE id = ?1", (revision.session, passages)).map(drop)
    }
}
