//! Leads from a file, an error or a choice to the observations about it.

use super::{Memories, Stored};
use crate::base::digest;
use crate::domain::ids::{ProjectId, RecordId, SessionId};
use crate::domain::memory::{Extra, Memory};
use crate::rules::supersession;
use anyhow::Result;
use rusqlite::params;

const MOST_CHOICES: usize = 200;
const MOST_FILES: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub struct Lead(pub(super) i64);

/// The words of an error's line that stay the same from run to run: no line
/// numbers, times, addresses or folders, but codes such as `E0308`.
pub fn lasting_words(line: &str) -> Vec<String> {
    let without_folders = line.split_whitespace().filter_map(|word| word.rsplit(['/', '\\']).next());
    let words = without_folders.flat_map(|word| word.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_hash = |word: &str| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_lasting = |word: &&str| {
        word.starts_with(|c: char| !c.is_numeric()) && !is_hash(word) && !["ms", "s", "sec"].contains(word)
    };
    words.filter(is_lasting).map(str::to_lowercase).collect()
}

impl Lead {
    fn of(project: ProjectId, sort: &str, text: &str) -> Self {
        Lead(i64::from_str_radix(&digest([&project.to_string(), sort, text])[..15], 16).unwrap_or_default())
    }

    pub fn file(project: ProjectId, path: &str) -> Self {
        Lead::of(project, "file", path)
    }

    pub fn error(project: ProjectId, line: &str) -> Self {
        Lead::of(project, "error", &lasting_words(line).join(" "))
    }

    fn correction(project: ProjectId) -> Self {
        Lead::of(project, "correction", "")
    }

    fn choice(project: ProjectId) -> Self {
        Lead::of(project, "choice", "")
    }
}

impl Memories<'_> {
    pub(super) fn save_leads(&self, project: ProjectId, id: RecordId, memory: &Memory) -> Result<()> {
        let details = &memory.details;
        // A finding changes no file, but is about the few that were read for it.
        let read = details.files_read.iter().filter(|_| details.files.is_empty() && details.files_read.len() <= 6);
        let files = details.files.iter().take(MOST_FILES).chain(read).map(|path| Lead::file(project, path));
        let errors = details.extra(Extra::Fixes).flat_map(str::lines).map(|line| Lead::error(project, line));
        self.run("DELETE FROM cues WHERE memory_id = ?1", [id])?;
        for lead in files.chain(errors).chain(details.extra(Extra::Chooses).map(|_| Lead::choice(project))) {
            self.run("INSERT OR IGNORE INTO cues VALUES (?1, ?2)", (lead.0, id))?;
        }
        Ok(())
    }

    pub(super) fn note_correction(&self, project: ProjectId, id: RecordId) -> Result<()> {
        self.run("INSERT OR IGNORE INTO cues VALUES (?1, ?2)", (Lead::correction(project).0, id)).map(drop)
    }

    /// A teammate's correction takes the place of its record, whichever came first, and never of the user's words.
    pub(super) fn follow_corrections(&self, project: ProjectId) -> Result<()> {
        let sql = "SELECT m.id, correction.id FROM cues
                   CROSS JOIN memories AS correction ON correction.id = memory_id
                   CROSS JOIN events AS its ON its.id = correction.first_event
                   CROSS JOIN json_each(its.content, '$.fields') AS field ON field.value ->> 0 = 'parent'
                   CROSS JOIN events AS target ON target.uid = field.value ->> 1
                   CROSS JOIN memories AS m ON (m.session_id, m.record, m.first_event) = (target.session_id, 'observation', target.id)
                   WHERE cue = ?1 AND m.project_id = ?2 AND m.speaker != 'user' AND m.id != correction.id
                   ORDER BY correction.created_at";
        for link in
            self.all(sql, (Lead::correction(project).0, project), |row| <(RecordId, RecordId)>::try_from(row))?
        {
            self.run("UPDATE memories SET superseded_by = ?2 WHERE id = ?1", link)?;
        }
        Ok(())
    }

    /// Newest first.
    pub fn led_to(&self, lead: Lead, most: usize) -> Result<Vec<Stored>> {
        let latest = "m.id IN (SELECT memory_id FROM cues WHERE cue = ?1 ORDER BY memory_id DESC LIMIT ?2)
                      ORDER BY m.created_at DESC";
        self.stored_where(latest, [lead.0, most as i64])
    }

    /// Marks the earlier choices that this one takes the place of.
    pub(super) fn supersede_for(
        &self,
        project: ProjectId,
        session: SessionId,
        id: RecordId,
        memory: &Memory,
    ) -> Result<()> {
        self.run("UPDATE memories SET superseded_by = NULL WHERE superseded_by = ?1", [id])?;
        if !supersession::may_supersede(&memory.details) {
            return Ok(());
        }
        let mut earlier = self.led_to(Lead::choice(project), MOST_CHOICES)?;
        earlier.retain(|choice| choice.row.created_at < memory.created_at && choice.row.superseded_by.is_none());
        let standing: Vec<_> = earlier.into_iter().map(|choice| (choice.row.id, choice.memory.details)).collect();
        let before = "SELECT id FROM memories WHERE session_id = ?1 AND record = 'observation' AND created_at < ?2
                      ORDER BY created_at DESC";
        let just_before = self.one(before, (session, memory.created_at), |row| row.get(0))?;
        supersession::superseded(&memory.details, &standing, just_before).into_iter().try_for_each(|old| {
            self.run("UPDATE memories SET superseded_by = ?2 WHERE id = ?1", params![old, id]).map(drop)
        })
    }
}
