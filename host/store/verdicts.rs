//! The evidence of each observation, and the last verdict on it.

use super::{Event, Memories, from_json};
use crate::domain::content::Key;
use crate::domain::ids::RecordId;
use crate::domain::memory::Status;
use crate::evidence::Evidence;
use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Verdict {
    pub status: Status,
    pub reason: String,
    /// The files that were looked at, and a digest of their state then.
    pub files: Vec<String>,
    pub state: String,
}

impl Memories<'_> {
    /// What it changed in another repository than the one at `root` cannot be looked for here.
    pub(super) fn save_evidence(
        &self,
        memory: RecordId,
        events: &[&Event],
        root: &str,
        is_dead_end: bool,
    ) -> Result<()> {
        let mut events = events.to_vec();
        events.sort_by_key(|event| event.header.at);
        let calls = events
            .into_iter()
            .map(|event| &*event.content)
            .filter(|call| ["", root].contains(&call.get(Key::Repository)));
        let evidence = if is_dead_end { Evidence::before_undoing(calls) } else { Evidence::of(calls) };
        if evidence.0.is_empty() {
            return self.run("DELETE FROM verdicts WHERE memory_id = ?1", [memory]).map(drop);
        }
        let upsert = "INSERT INTO verdicts VALUES (?1, NULL, ?2)
                      ON CONFLICT DO UPDATE SET verdict = NULL, evidence = ?2 WHERE evidence != ?2";
        self.run(upsert, params![memory, serde_json::to_string(&evidence)?]).map(drop)
    }

    /// `None` if there is nothing to check, and an inner `None` if it was never checked.
    pub fn last_verdict(&self, memory: RecordId) -> Result<Option<Option<Verdict>>> {
        self.one("SELECT verdict FROM verdicts WHERE memory_id = ?1", [memory], |row| from_json(row, 0))
    }

    pub fn evidence(&self, memory: RecordId) -> Result<Evidence> {
        Ok(self
            .one("SELECT evidence FROM verdicts WHERE memory_id = ?1", [memory], |row| from_json(row, 0))?
            .unwrap_or_default())
    }

    pub fn keep_verdicts(&self, verdicts: &[(RecordId, Verdict)]) {
        self.if_free(|| {
            let update = "UPDATE verdicts SET verdict = ?2 WHERE memory_id = ?1";
            verdicts
                .iter()
                .try_for_each(|(id, verdict)| self.run(update, params![id, serde_json::to_string(verdict)?]).map(drop))
        });
    }
}
