//! What the agent's own notes have brought, and cost.

use super::Activity;
use crate::base::text::tokens;
use anyhow::Result;
use serde::Serialize;

/// Of an injection. These are kept for as long as the notes that they led to.
pub(super) const REQUEST: &str = "note-request";
/// A note is stored without the label before it.
const LABEL_TOKENS: usize = 4;

#[derive(Serialize)]
pub struct NoteUse {
    pub turns_with_note: usize,
    pub tokens_asking: usize,
    pub tokens_written: usize,
}

impl Activity<'_> {
    pub fn note_request(&self, session: &str, text: &str) {
        self.note_injection(session, REQUEST, None, tokens(text), &[]);
    }

    pub fn was_asked_for_notes(&self, session: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM injections WHERE session = ?1 AND kind = ?2";
        Ok(self.one(sql, [session, REQUEST], |_| Ok(()))?.is_some())
    }

    pub fn note_use(&self) -> Result<NoteUse> {
        let sql = "SELECT count(*), group_concat(text, '') FROM clues WHERE kind = 'note' GROUP BY event_id";
        let replies: Vec<(u32, String)> = self.all(sql, [], |row| row.try_into())?;
        let sql = "SELECT coalesce(sum(tokens), 0) FROM injections WHERE kind = ?1";
        Ok(NoteUse {
            turns_with_note: replies.len(),
            tokens_asking: self.db.query_row(sql, [REQUEST], |row| row.get::<_, i64>(0))? as usize,
            tokens_written: replies.iter().map(|(lines, text)| *lines as usize * LABEL_TOKENS + tokens(text)).sum(),
        })
    }
}
