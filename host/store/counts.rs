//! What the store holds. Every accepted event is stored, pending or skipped with a reason.

use super::{Activity, spool};
use crate::domain::ids::{PART, ProjectId, SessionName};
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Counts {
    pub projects: usize,
    pub sessions: usize,
    pub prompts: usize,
    pub queued_prompts: usize,
    pub slash_commands: usize,
    pub tool_calls: usize,
    pub observations: usize,
    pub summaries: usize,
    /// Events that are spooled or not distilled yet, and transcripts not read yet.
    pub pending: usize,
    /// Events that a component failed on. `process` tries them again.
    pub failed: usize,
    /// Content-free markers, by reason.
    pub skipped: BTreeMap<String, usize>,
}

const WITH_CONTENT: &str = "FROM sessions JOIN places ON places.id = place_id WHERE root != '*'
                            AND EXISTS (SELECT 1 FROM events WHERE session_id = sessions.id AND withheld IS NULL)";

/// Of one project or all.
#[derive(Serialize)]
pub struct Totals {
    sessions: u32,
    observations: u32,
    summaries: u32,
}

impl Activity<'_> {
    pub fn totals(&self, project: Option<ProjectId>) -> Result<Totals> {
        let within = project.map(|project| format!("AND project_id = {project}")).unwrap_or_default();
        let number =
            |among: &str| self.db.query_row(&format!("SELECT count(*) {among} {within}"), [], |row| row.get(0));
        Ok(Totals {
            sessions: number(&format!("{WITH_CONTENT} AND uid NOT LIKE '{}%'", SessionName::NOTES))?,
            observations: number("FROM memories WHERE record = 'observation'")?,
            summaries: number("FROM memories WHERE record = 'summary'")?,
        })
    }

    pub fn counts(&self) -> Result<Counts> {
        let _snapshot = self.snapshot()?;
        let number = |sql: &str| anyhow::Ok(self.db.query_row(sql, [], |row| row.get::<_, i64>(0))? as usize);
        let tally = |sql: &str| {
            let pairs = self.all(sql, [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as usize)))?;
            anyhow::Ok(pairs.into_iter().collect::<BTreeMap<String, usize>>())
        };
        let events = tally(&format!(
            "SELECT kind, count(*) FROM events WHERE withheld IS NULL AND NOT instr(uid, '{PART}') GROUP BY kind"
        ))?;
        let mut skipped = tally("SELECT withheld, count(*) FROM events WHERE withheld IS NOT NULL GROUP BY withheld")?;
        let waiting = tally(
            "SELECT iif(failed, 'failed', 'pending'),
                    sum(max(unread > 0, (SELECT count(*) FROM events WHERE session_id = sessions.id
                    AND at >= pending_from AND withheld IS NULL)))
             FROM sessions WHERE pending_from IS NOT NULL OR unread > 0 GROUP BY failed",
        )?;
        let of = |counts: &BTreeMap<String, usize>, key: &str| counts.get(key).copied().unwrap_or(0);
        let totals = self.totals(None)?;
        Ok(Counts {
            projects: number(&format!("SELECT count(DISTINCT coalesce(project_id, root)) {WITH_CONTENT}"))?,
            sessions: totals.sessions as usize,
            prompts: of(&events, "prompt"),
            queued_prompts: of(&events, "queued"),
            slash_commands: of(&events, "command"),
            tool_calls: of(&events, "tool"),
            observations: totals.observations as usize,
            summaries: totals.summaries as usize,
            pending: of(&waiting, "pending") + spool::files(&self.home).len(),
            failed: of(&waiting, "failed")
                + skipped.remove("unscrubbed").unwrap_or(0)
                + spool::unreadable(&self.home).len(),
            skipped,
        })
    }
}
