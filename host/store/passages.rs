//! Keeps the passages and their index in step with a session's memories.
//!
//! A passage's id says where it stands. So one range of ids is a project, and a
//! list of matching ids shows neighbours and sessions with no further reading.

use super::Index;
use super::cutting::{Cut, terms_of};
use crate::domain::ids::{ProjectId, RecordId, SessionId};
use anyhow::Result;
use rusqlite::params;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

const POSITION_BITS: u32 = 20;
const SESSION_BITS: u32 = 26;
/// The summary has the first positions of a session.
const SUMMARY_POSITIONS: i64 = 16;
const STEMMED_TO: &str = "stemmed-to";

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
    /// Those that are unchanged have no terms.
    cuts: BTreeMap<i64, Cut>,
    removed: Vec<i64>,
    /// It takes the place of some of a later chapter's.
    pub overflows: bool,
}

/// A stored passage's id, time, whether it is minor, and text.
type Kept = (i64, i64, bool, String);

/// Gives each the next id, or the later one at which it is stored: what follows an erased passage then stays as it is.
fn placed(cuts: Vec<Cut>, mut next: i64, stored: &[Kept]) -> impl Iterator<Item = (i64, Cut)> {
    let mut known = HashMap::<(i64, String), Vec<i64>>::new();
    stored.iter().for_each(|(id, at, _, text)| known.entry((*at, text.clone())).or_default().push(*id));
    cuts.into_iter().map(move |cut| {
        let earlier = known.get(&(cut.at, cut.text.clone())).into_iter().flatten().find(|&&id| id >= next);
        next = earlier.copied().unwrap_or(next) + 1;
        (next - 1, cut)
    })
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
        let sql = "SELECT id, at, is_minor, text FROM passages WHERE id >= ?1 AND id < ?2 AND at < ?3 ORDER BY id";
        let mut stored: Vec<Kept> = self.all(sql, [all.start, summary_end, i64::MAX], |row| row.try_into())?;
        let next_chapter = "SELECT id FROM passages WHERE id >= ?1 AND id < ?2 AND at >= ?3 ORDER BY id LIMIT 1";
        let end = self.one(next_chapter, [start, all.end, span.end], |row| row.get(0))?.unwrap_or(all.end);
        stored.extend(self.all(sql, [start, end, i64::MAX], |row| Kept::try_from(row))?);

        let mut cuts: BTreeMap<i64, Cut> = (all.start..summary_end - 1).zip(summary).collect();
        cuts.extend(placed(turns, start, &stored).take_while(|&(id, _)| id < all.end));
        let reach = cuts.last_key_value().map_or(end, |(id, _)| id + 1);
        stored.extend(self.all(sql, [end, reach, i64::MAX], |row| Kept::try_from(row))?);
        let is_as_cut = |(id, at, is_minor, text): &&Kept| {
            cuts.get(id).is_some_and(|cut| (&cut.at, &cut.is_minor, &cut.text) == (at, is_minor, text))
        };
        let unchanged: HashSet<i64> = stored.iter().filter(is_as_cut).map(|&(id, ..)| id).collect();
        for (id, cut) in &mut cuts {
            if unchanged.contains(id) { cut.terms = None } else { cut.split_words() }
        }
        let removed = stored.iter().map(|&(id, ..)| id).filter(|id| !unchanged.contains(id)).collect();
        Ok(Revision { project, session, cuts, removed, overflows: reach > end })
    }

    fn remove(&self, project: ProjectId, session: SessionId, removed: Vec<i64>) -> Result<()> {
        self.save_passages(&Revision { project, session, cuts: BTreeMap::new(), removed, overflows: false }, &[])
    }

    pub(super) fn remove_passage_of_lesson(&self, project: ProjectId, id: i64) -> Result<()> {
        self.remove(project, super::lessons::SHELF, vec![id])
    }

    pub(super) fn remove_passages_but_of(
        &self,
        project: ProjectId,
        session: SessionId,
        spared: &[RecordId],
    ) -> Result<()> {
        let (ids, spared) = (ids_of_session(project, session), HashSet::<&RecordId>::from_iter(spared));
        let sql = "SELECT id, memory_id FROM passages WHERE id >= ?1 AND id < ?2";
        let all = self.all(sql, [ids.start, ids.end], |row| <(i64, RecordId)>::try_from(row))?.into_iter();
        self.remove(project, session, all.filter(|(_, record)| !spared.contains(record)).map(|(id, _)| id).collect())
    }

    /// Indexes anew the next few passages that an older release split into other terms. False once there are none.
    pub fn stem_some(&self) -> Result<bool> {
        let Ok(after) = self.property(STEMMED_TO)?.parse::<i64>() else { return Ok(false) };
        let transaction = self.write()?;
        let sql = "SELECT id, at, terms, iif(length(terms) < octet_length(terms), text, NULL) FROM passages
                   WHERE id > ?1 ORDER BY id LIMIT 2000";
        let rows: Vec<(i64, i64, String, Option<String>)> = self.all(sql, [after], |row| row.try_into())?;
        for (id, at, old, text) in &rows {
            let Some(new) = text.as_ref().map(|text| terms_of(text, *at)).filter(|new| new != old) else { continue };
            self.run("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?1, ?2)", params![id, old])?;
            self.run("INSERT INTO search (rowid, terms) VALUES (?1, ?2)", params![id, new])?;
            self.run("UPDATE passages SET terms = ?2 WHERE id = ?1", params![id, new])?;
            let (project, grown) = (id >> (SESSION_BITS + POSITION_BITS), new.len() as i64 - old.len() as i64);
            self.run("UPDATE projects SET term_bytes = term_bytes + ?2 WHERE id = ?1", [project, grown])?;
        }
        self.set_property(STEMMED_TO, &rows.last().map(|(id, ..)| id.to_string()).unwrap_or_default())?;
        transaction.commit()?;
        Ok(!rows.is_empty())
    }

    /// For a lesson, which has one passage and belongs to no session.
    pub(super) fn put_passage(&self, project: ProjectId, id: i64, record: RecordId, at: i64, text: &str) -> Result<()> {
        let terms = self.passage_text(id).is_ok_and(|old| old != text).then(|| terms_of(text, at));
        let removed = terms.iter().map(|_| id).collect();
        let cut = Cut { at, memory: 0, exchange: None, is_minor: false, text: text.into(), terms };
        let (session, cuts) = (super::lessons::SHELF, BTreeMap::from([(id, cut)]));
        self.save_passages(&Revision { project, session, cuts, removed, overflows: false }, &[record])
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
        for (id, cut) in &revision.cuts {
            let (memory, exchange) = (memory_ids[cut.memory], cut.exchange.map(|position| memory_ids[position]));
            let Some(terms) = &cut.terms else {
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
