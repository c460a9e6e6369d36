//! What keeps a session's other observations as they were when part of it is erased.
//!
//! A summarizer would group and title the remaining events differently. So each observation
//! is settled: an amendment fixes its events and, unless that came from what was erased, its
//! text. It is kept as a rewrite of an exchange, which nothing else makes, so it travels in
//! format 1 and a release that does not know it skips it.

use super::{Amendment, Amendments};
use crate::domain::content::{Content, Key};
use crate::domain::ids::{EventId, SessionId};
use crate::domain::memory::{Amending, Memory, Record};
use anyhow::Result;
use rusqlite::params;
use std::collections::HashSet;

pub struct SettledObservation {
    /// The first gives it its identity.
    pub events: Vec<EventId>,
    /// `None` if it is to be described again, from these events alone.
    text: Option<Content>,
}

pub struct Settled {
    /// Events up to this time make no new observation.
    pub until: i64,
    pub observations: Vec<SettledObservation>,
}

impl SettledObservation {
    /// `blank` with the text that was kept, if it was.
    pub fn restore(&self, mut blank: Memory) -> Option<Memory> {
        let text = self.text.as_ref()?;
        blank.restate(text);
        let extras = text.all(Key::Extra).filter_map(|pair| pair.split_once('\t'));
        blank.details.extras.extend(extras.map(|(key, value)| (key.into(), value.into())));
        Some(Memory { record: Record::Observation, ..blank })
    }
}

impl Amendment {
    pub fn is_settlement(&self) -> bool {
        self.record == Record::Exchange && self.kind == Amending::Rewrite
    }
}

fn text_of(memory: &Memory) -> Content {
    // A pin has its own amendment.
    let mut content = Memory { is_pinned: false, ..memory.clone() }.to_content();
    memory.details.extras.iter().for_each(|(key, value)| content.add(Key::Extra, format!("{key}\t{value}")));
    content
}

fn without_text(content: &Content) -> Content {
    let times = Content::default().with(Key::SettledEvents, content.get(Key::SettledEvents));
    times.with(Key::SettledUntil, content.get(Key::SettledUntil))
}

impl Amendments<'_> {
    /// Each event that a settlement lists, and whether it still has its content.
    fn settled_events(&self, content: &Content) -> Result<Vec<(EventId, bool)>> {
        let uids: Vec<&str> = content.get(Key::SettledEvents).split_whitespace().collect();
        let sql = "SELECT events.id, withheld IS NULL FROM json_each(?1) CROSS JOIN events ON uid = value ORDER BY key";
        self.all(sql, [serde_json::to_string(&uids)?], |row| row.try_into())
    }

    /// `amendments` are those of one session.
    pub fn settled(&self, amendments: &[Amendment]) -> Result<Settled> {
        let mut settled = Settled { until: i64::MIN, observations: Vec::new() };
        for Amendment { event: first, content, .. } in amendments.iter().filter(|it| it.is_settlement()) {
            settled.until = settled.until.max(content.get(Key::SettledUntil).parse().unwrap_or(i64::MIN));
            if content.get(Key::SettledEvents).is_empty() {
                continue;
            }
            let others = self.settled_events(content)?.into_iter().filter(|&(id, is_kept)| is_kept && id != *first);
            let events = [*first].into_iter().chain(others.map(|(id, _)| id)).collect();
            settled
                .observations
                .push(SettledObservation { events, text: content.has(Key::Title).then(|| (**content).clone()) });
        }
        Ok(settled)
    }

    /// What of a settlement may be kept: its text only while none of its events is erased.
    pub(super) fn still_valid(&self, settlement: &Content) -> Result<Content> {
        let is_whole = self.settled_events(settlement)?.iter().all(|&(_, is_kept)| is_kept);
        Ok(if is_whole { settlement.clone() } else { without_text(settlement) })
    }

    fn put_settlement(&self, event: EventId, at: i64, content: &Content) -> Result<()> {
        let sql = "INSERT INTO amendments VALUES (?1, 'exchange', 'rewrite', ?2, ?3)
                   ON CONFLICT DO UPDATE SET at = max(at, ?2), content = ?3";
        self.run(sql, params![event, at, serde_json::to_string(content)?]).map(drop)
    }

    /// `observations` are the session's remaining ones, each with whether it keeps its text.
    /// Without any, `any_event` carries the time alone.
    pub(super) fn settle(
        &self,
        session: SessionId,
        observations: &[(Memory, bool)],
        until: i64,
        any_event: Option<EventId>,
    ) -> Result<()> {
        let before = self.settled(&self.of(session)?)?;
        let (now, until) = (crate::base::clock::now(), until.max(before.until).to_string());
        let was_settled: HashSet<EventId> = before.observations.iter().map(|settled| settled.events[0]).collect();
        for (memory, keeps_text) in observations {
            // It waits to be derived again, so its earlier settlement knows more than it does.
            if *keeps_text && memory.title.is_empty() && was_settled.contains(&memory.events[0]) {
                continue;
            }
            let sql = "SELECT uid FROM json_each(?1) CROSS JOIN events ON events.id = value ORDER BY key";
            let uids: Vec<String> = self.all(sql, [serde_json::to_string(&memory.events)?], |row| row.get(0))?;
            let mut content = if *keeps_text { text_of(memory) } else { Content::default() };
            content.set(Key::SettledEvents, uids.join(" "));
            content.set(Key::SettledUntil, &until);
            self.put_settlement(memory.events[0], now, &content)?;
        }
        let Some(event) = any_event.filter(|_| observations.is_empty()) else { return Ok(()) };
        self.put_settlement(event, now, &Content::default().with(Key::SettledUntil, until))
    }

    pub(super) fn drop_stale_settled_text(&self, session: SessionId) -> Result<()> {
        for settlement in self.of(session)?.iter().filter(|it| it.is_settlement()) {
            self.put_settlement(settlement.event, settlement.at, &self.still_valid(&settlement.content)?)?;
        }
        Ok(())
    }
}
