//! What teams were sent, and the upkeep of what they sent.

use super::Team;
use crate::domain::event::Withheld;
use crate::domain::ids::{EventId, SessionId};
use anyhow::Result;
use std::collections::BTreeMap;

/// A record's session and id, as the team knows them.
pub type Named = (String, String);

impl Team<'_> {
    /// The digest of each record of a session, by its id.
    pub fn sent(&self, remote: &str, session: &str) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT id, digest FROM sent WHERE remote = ?1 AND session = ?2";
        Ok(self.all(sql, [remote, session], |row| row.try_into())?.into_iter().collect())
    }

    pub fn all_sent(&self, remote: &str) -> Result<Vec<Named>> {
        self.all("SELECT session, id FROM sent WHERE remote = ?1", [remote], |row| row.try_into())
    }

    /// Each has a session, an id, and a digest unless it was taken back.
    pub fn note_sent<'a>(
        &self,
        remote: &str,
        records: impl Iterator<Item = (&'a str, &'a str, Option<String>)>,
    ) -> Result<()> {
        let transaction = self.write()?;
        for (session, id, digest) in records {
            match digest {
                Some(digest) => self.run(
                    "INSERT INTO sent VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT DO UPDATE SET digest = ?4",
                    [remote, session, id, &digest],
                ),
                None => self.run("DELETE FROM sent WHERE (remote, session, id) = (?1, ?2, ?3)", [remote, session, id]),
            }?;
        }
        Ok(transaction.commit()?)
    }

    /// Has everything sent again.
    pub fn doubt_sent(&self, remote: &str) -> Result<()> {
        self.run("UPDATE sent SET digest = '' WHERE remote = ?1", [remote]).map(drop)
    }

    pub fn condemn(&self, remote: &str, session: &str, id: &str) -> Result<()> {
        let sql = "UPDATE sent SET is_condemned = 1 WHERE (remote, session, id) = (?1, ?2, ?3)";
        self.run(sql, [remote, session, id]).map(drop)
    }

    pub fn condemned(&self, remote: &str) -> Result<Vec<Named>> {
        self.all("SELECT session, id FROM sent WHERE remote = ?1 AND is_condemned", [remote], |row| row.try_into())
    }

    pub fn has_event(&self, uid: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM events WHERE uid = ?1", [uid], |_| Ok(()))?.is_some())
    }

    /// Before teammates' events are merged, by their ids and times. What a teammate took back
    /// may come again; what the user forgot may not.
    pub fn expect<'a>(&self, events: impl Iterator<Item = (&'a str, i64)>) -> Result<()> {
        let transaction = self.write()?;
        for (uid, at) in events {
            self.run("DELETE FROM events WHERE uid = ?1 AND withheld = 'replaced'", [uid])?;
            self.run("UPDATE events SET at = ?2 WHERE uid = ?1 AND kind = 'notice' AND withheld IS NULL", (uid, at))?;
        }
        Ok(transaction.commit()?)
    }

    pub fn take_back(&self, session: SessionId, events: Vec<EventId>) -> Result<()> {
        if events.is_empty() { Ok(()) } else { self.upkeep().erase_as_told(session, events, Withheld::Replaced) }
    }
}
