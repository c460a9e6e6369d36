//! Adds events to the log, each once, however many hooks and transcripts report it.
//!
//! Tool calls are matched by the client's id. Prompts and replies have none in a hook, nor have
//! some agents' calls, so a transcript record claims the hook's event with the same words or turn.

use super::Events;
use crate::base::digest;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header, Origin, Speaker, Withheld};
use crate::domain::ids;
use crate::domain::ids::{EventId, SessionId, SessionName};
use crate::project::Place;
use crate::scrub::Scrubbed;
use anyhow::Result;
use rusqlite::{named_params, params};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub enum Payload {
    Kept(Scrubbed<Content>),
    Withheld(Withheld),
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub header: Header,
    pub payload: Payload,
}

/// What one hook, or one stretch of a transcript, adds to a session.
#[derive(Serialize, Deserialize)]
pub struct Delivery {
    pub session: SessionName,
    pub place: Place,
    /// `None` leaves it as it is, which for a new session is the first agent.
    #[serde(default)]
    pub agent: Option<String>,
    pub transcript: Option<PathBuf>,
    /// The folder that the session began in, if a hook saw it.
    pub tree: Option<PathBuf>,
    pub chores: u8,
    /// Asks `process` to read the transcript.
    pub unread: bool,
    /// Something in it was private or paused.
    pub guarded: bool,
    pub entries: Vec<Entry>,
}

impl Delivery {
    pub fn new(session: SessionName, place: Place, entries: Vec<Entry>) -> Self {
        Delivery {
            session,
            place,
            agent: None,
            transcript: None,
            tree: None,
            chores: 0,
            unread: false,
            guarded: false,
            entries,
        }
    }
}

/// The stored event that an entry turned out to be.
struct Twin {
    id: EventId,
    at: i64,
    withheld: Option<Withheld>,
    unfinished: bool,
    has_record: bool,
}

impl Twin {
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        Ok(Twin {
            id: row.get(0)?,
            at: row.get(1)?,
            withheld: row.get(2)?,
            unfinished: row.get(3)?,
            has_record: row.get(4)?,
        })
    }
}

macro_rules! twin_where {
    ($condition:literal) => {
        concat!("SELECT id, at, withheld, unfinished, record IS NOT NULL FROM events WHERE ", $condition)
    };
}

const TWIN_BY_UID: &str = twin_where!("uid = ?1");
const ADD_EVENT: &str =
    "INSERT INTO events (uid, session_id, at, kind, speaker, turn, hooked, record, digest, withheld,
    unfinished, content) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7 IS NULL, ?7, ?8, ?9, ?10, ?11)";
const NOTE_DELIVERY: &str = "UPDATE sessions SET transcript = coalesce(?2, transcript), tree = coalesce(?3, tree),
        unread = unread + ?4, guarded = guarded OR ?5, chores = chores | ?6,
        unwitnessed_from = coalesce(min(unwitnessed_from, ?7), unwitnessed_from, ?7),
        holds_from = coalesce(min(holds_from, ?7), holds_from, ?7),
        pending_from = coalesce(min(pending_from, ?7), pending_from, ?7),
        revision = revision + (?7 IS NOT NULL)
    WHERE id = ?1";

pub(super) fn digest_of(speaker: Speaker, content: &Content) -> String {
    if content.has(Key::Tool) {
        // Its output differs between a hook and a transcript, and a hook is not told whose call it is.
        return digest([Key::Tool, Key::Path, Key::Command, Key::Input].map(|key| content.get(key)));
    }
    digest([speaker.word()].into_iter().chain(content.text.split_whitespace()))
}

impl Entry {
    fn content(&self) -> Option<&Content> {
        match &self.payload {
            Payload::Kept(content) => Some(content),
            Payload::Withheld(_) => None,
        }
    }

    fn digest(&self) -> Option<String> {
        self.content().filter(|_| self.header.call.is_none()).map(|content| digest_of(self.header.speaker, content))
    }

    fn is_unfinished(&self) -> bool {
        self.content().is_some_and(|content| content.outcome() == Some(Outcome::Unfinished))
    }

    fn uid(&self, session: &str, text_digest: Option<&str>) -> String {
        let header = &self.header;
        header.call.clone().or_else(|| header.line.clone()).unwrap_or_else(|| {
            let turn = header.turn.clone().unwrap_or_else(|| header.at.to_string());
            digest([session, &turn, header.kind.word(), header.speaker.word(), text_digest.unwrap_or_default()])
        })
    }
}

impl Events<'_> {
    /// Does the part of accepting that needs no event, for a hook that is still scrubbing its own.
    pub fn expect(&self, session: &SessionName) -> Result<()> {
        self.sessions().known_as(session)?;
        [TWIN_BY_UID, ADD_EVENT, NOTE_DELIVERY]
            .into_iter()
            .try_for_each(|sql| Ok(self.db.prepare_cached(sql).map(drop)?))
    }

    pub fn accept(&self, delivery: &Delivery) -> Result<()> {
        let transaction = self.write()?;
        let Some((session, guarded)) = self.sessions().session_for(delivery)? else { return Ok(()) };
        let is_transcript = delivery.entries.iter().any(|entry| entry.header.line.is_some());
        let mut changed_from = if is_transcript { self.drop_abridged(session)? } else { None };
        for entry in &delivery.entries {
            let changed = self.add(session, &delivery.session, entry, guarded || delivery.guarded)?;
            changed_from = changed_from.into_iter().chain(changed).min();
        }
        let [transcript, tree] = [&delivery.transcript, &delivery.tree].map(|path| path.as_ref()?.to_str());
        let Delivery { unread, guarded, chores, .. } = delivery;
        self.run(NOTE_DELIVERY, params![session, transcript, tree, unread, guarded, chores, changed_from])?;
        Ok(transaction.commit()?)
    }

    /// Recall's account of a session gives way to its transcript. Returns when that account began.
    fn drop_abridged(&self, session: SessionId) -> Result<Option<i64>> {
        // The plus keeps SQLite on the index of ids, where such events are few.
        let sql = "UPDATE events SET withheld = 'replaced', content = NULL
               WHERE uid >= ?2 AND uid < ?2 || '~' AND +session_id = ?1 AND withheld IS NULL RETURNING at";
        let prefix: String = self.db.query_row(
            "SELECT ?2 || substr(uid, 1, 8) FROM sessions WHERE id = ?1",
            (session, ids::ABRIDGED),
            |row| row.get(0),
        )?;
        Ok(self.all(sql, params![session, prefix], |row| row.get(0))?.into_iter().min())
    }

    /// Whether hooks or a transcript gave the session, and not only another tool's import.
    pub fn has_own_account(&self, session: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM sessions WHERE uid = ?1 AND (tree IS NOT NULL OR EXISTS (SELECT 1 FROM events
                   WHERE session_id = sessions.id AND record IS NOT NULL))";
        Ok(self.one(sql, [session], |_| Ok(()))?.is_some())
    }

    /// The log already has all that this transcript record could add.
    pub fn has_line(&self, record: &str) -> Result<bool> {
        let twin = self.one(twin_where!("record = ?1"), [record], Twin::read)?;
        Ok(twin.is_some_and(|twin| !twin.unfinished))
    }

    /// Returns the earliest time at which the session's content changed, if it did.
    fn add(&self, session: SessionId, session_uid: &str, entry: &Entry, guarded: bool) -> Result<Option<i64>> {
        let header = &entry.header;
        let text_digest = entry.digest();
        let uid = entry.uid(session_uid, text_digest.as_deref());
        if let Some(twin) = self.twin(session, &uid, header, text_digest.as_deref())? {
            return self.merge(session, &twin, entry, guarded);
        }
        let withheld = self.reason_to_withhold(session, entry, guarded)?;
        let content = entry.content().filter(|_| withheld.is_none());
        self.run(
            ADD_EVENT,
            params![
                uid,
                session,
                header.at,
                header.kind,
                header.speaker,
                header.turn,
                header.line,
                text_digest.filter(|_| content.is_some()),
                withheld,
                withheld.map_or(entry.is_unfinished(), |reason| reason == Withheld::Unscrubbed),
                content.map(serde_json::to_string).transpose()?,
            ],
        )?;
        Ok(content.map(|_| header.at))
    }

    fn twin(&self, session: SessionId, uid: &str, header: &Header, text_digest: Option<&str>) -> Result<Option<Twin>> {
        if let Some(twin) = self.one(TWIN_BY_UID, [uid], Twin::read)? {
            return Ok(Some(twin));
        }
        if header.call.is_some() {
            return Ok(None);
        }
        if header.kind == EventKind::Tool {
            return self.twin_of_nameless_call(session, header, text_digest);
        }
        let Some(record) = &header.line else {
            // Without a turn id, "yes" said again is a replay only if nothing was said in between.
            let replayed_or_read = twin_where!(
                "session_id = ?1 AND kind != 'tool' AND hooked IN (0, 1) AND digest = ?2
                 AND (turn = ?3 OR NOT hooked AND (turn IS NULL OR ?3 IS NULL)
                      OR ?3 IS NULL AND id = (SELECT max(id) FROM events WHERE session_id = ?1 AND kind != 'tool'))
                 ORDER BY turn IS NOT ?3, at LIMIT 1"
            );
            return self.one(replayed_or_read, params![session, text_digest, header.turn], Twin::read);
        };
        if let Some(twin) = self.one(twin_where!("record = ?1"), [record], Twin::read)? {
            return Ok(Some(twin));
        }
        // A message that waited in the agent's queue may have been read before it became a prompt.
        let waiting = "SELECT id, at, withheld, unfinished, false FROM events WHERE session_id = ?1 AND kind != 'tool'
                       AND hooked IN (0, 1) AND digest = ?2 AND record LIKE '%' || ?3 AND at > ?4 - 3600000";
        if let Some(twin) = self.one(waiting, params![session, text_digest, ids::WAITING, header.at], Twin::read)? {
            return Ok(Some(twin));
        }
        let unclaimed = twin_where!(
            "session_id = :session AND kind != 'tool' AND hooked = 1 AND record IS NULL AND speaker = :speaker
             AND (digest = :digest
                  OR :request AND kind IN ('prompt', 'command')
                     AND (turn = :turn OR withheld IS NOT NULL AND digest IS NULL AND (turn IS NULL OR :turn IS NULL))
                  OR NOT :request AND kind = :kind AND unfinished AND (turn = :turn OR turn IS NULL OR :turn IS NULL))
             ORDER BY digest IS NOT :digest, turn IS NOT :turn, at LIMIT 1"
        );
        let parameters = named_params! {
            ":session": session, ":speaker": header.speaker, ":digest": text_digest, ":turn": header.turn,
            ":kind": header.kind, ":request": header.kind.is_request(),
        };
        self.one(unclaimed, parameters, Twin::read)
    }

    /// Calls that are alike pair off in their order. One that was withheld goes by its time alone.
    fn twin_of_nameless_call(&self, session: SessionId, header: &Header, digest: Option<&str>) -> Result<Option<Twin>> {
        let Some(record) = &header.line else {
            let read_before = twin_where!(
                "session_id = ?1 AND kind = 'tool' AND NOT hooked AND digest = ?2 AND at >= max(?3 - 600000, coalesce(
                     (SELECT at FROM events WHERE session_id = ?1 AND at <= ?3 ORDER BY at DESC LIMIT 1 OFFSET 30), 0))
                 ORDER BY abs(at - ?3) LIMIT 1"
            );
            return self.one(read_before, params![session, digest, header.at], Twin::read);
        };
        if let Some(twin) = self.one(twin_where!("record = ?1"), [record], Twin::read)? {
            return Ok(Some(twin));
        }
        let unclaimed = twin_where!(
            "session_id = ?1 AND at BETWEEN ?3 - 3600000 AND ?3 + 3600000 AND kind = 'tool' AND hooked AND record IS NULL
             AND (digest = ?2 OR withheld IS NOT NULL AND digest IS NULL AND at BETWEEN ?3 - 60000 AND ?3 + 1000)
             ORDER BY digest IS NOT ?2, at LIMIT 1"
        );
        self.one(unclaimed, params![session, digest, header.at], Twin::read)
    }

    fn merge(&self, session: SessionId, twin: &Twin, entry: &Entry, guarded: bool) -> Result<Option<i64>> {
        let header = &entry.header;
        let mut changed = None;
        if header.line.is_none() {
            self.run(
                "UPDATE events SET hooked = 1, turn = coalesce(turn, ?2) WHERE id = ?1",
                params![twin.id, header.turn],
            )?;
        } else if !twin.has_record {
            // The transcript knows best where the event belongs and how the prompt was given.
            let claim = "UPDATE events SET record = ?2, at = ?3, kind = ?4 WHERE id = ?1";
            self.run(claim, params![twin.id, header.line, header.at, header.kind])?;
            changed = twin.withheld.is_none().then_some(twin.at.min(header.at));
        }
        if let Some(content) = entry.content().filter(|_| header.kind != EventKind::Tool && header.call.is_none()) {
            changed = changed.or(self.add_provenance(twin.id, content)?.then_some(twin.at));
        }
        let adds_something = twin.unfinished && !entry.is_unfinished() || twin.withheld == Some(Withheld::Unscrubbed);
        if adds_something && !matches!(entry.payload, Payload::Withheld(Withheld::Unscrubbed)) {
            let withheld = self.reason_to_withhold(session, entry, guarded)?;
            let content = entry.content().filter(|_| withheld.is_none());
            self.run(
                "UPDATE events SET content = ?2, digest = ?3, withheld = ?4, unfinished = ?5 WHERE id = ?1",
                params![
                    twin.id,
                    content.map(serde_json::to_string).transpose()?,
                    content.and(entry.digest()),
                    withheld,
                    entry.is_unfinished()
                ],
            )?;
            changed = Some(twin.at.min(header.at));
        }
        Ok(changed)
    }

    /// Hooks and transcripts each know something of where a prompt or a reply came from. False if nothing was new.
    fn add_provenance(&self, id: EventId, from: &Content) -> Result<bool> {
        let Some(stored) = self.by_id(&[id])?.pop() else { return Ok(false) };
        let mut content = (*stored.content).clone();
        for key in [Key::Origin, Key::Parent].into_iter().filter(|&key| from.has(key)) {
            let is_known = content.get(key) == from.get(key) || content.get(key) == Origin::Machine.word();
            if !is_known {
                content.set(key, from.get(key));
            }
        }
        let update = "UPDATE events SET content = ?2 WHERE id = ?1 AND content != ?2";
        Ok(self.run(update, (id, serde_json::to_string(&content)?))? > 0)
    }

    /// A transcript holds more than the hooks saw. What it adds to a private or
    /// paused turn is withheld like the rest of that turn.
    fn reason_to_withhold(&self, session: SessionId, entry: &Entry, guarded: bool) -> Result<Option<Withheld>> {
        let header = &entry.header;
        let is_forgotten = || {
            self.one("SELECT 1 FROM sessions WHERE id = ?1 AND forgotten_to >= ?2", (session, header.at), |_| Ok(()))
        };
        match entry.payload {
            Payload::Withheld(reason) => return Ok(Some(reason)),
            _ if guarded && is_forgotten()?.is_some() => return Ok(Some(Withheld::Forgotten)),
            _ if guarded && header.kind.retells_session() => return Ok(Some(Withheld::Private)),
            _ if header.line.is_none() || header.kind.is_request() => return Ok(None),
            Payload::Kept(_) => {}
        }
        let previous = "SELECT withheld FROM events WHERE session_id = ?1 AND at < ?2
                        AND kind NOT IN ('title', 'recap', 'compaction')
                        AND coalesce(withheld, '') IN ('', 'private', 'paused', 'own-turn') ORDER BY at DESC LIMIT 1";
        let previous: Option<Withheld> = self.one(previous, (session, header.at), |row| row.get(0))?.flatten();
        if previous.is_some() || header.kind != EventKind::Reply {
            return Ok(previous);
        }
        let answer_was_paused =
            "SELECT withheld FROM events WHERE session_id = ?1 AND kind != 'tool' AND hooked = 1 AND digest IS NULL
                                 AND kind = 'reply' AND withheld = 'paused' AND turn = ?2";
        self.one(answer_was_paused, params![session, header.turn], |row| row.get(0))
    }
}
