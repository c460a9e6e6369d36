//! Works out what erasing some events does to each record of their session, before anything is erased.

use super::derive;
use crate::domain::content::Content;
use crate::domain::event::{EventKind, Withheld};
use crate::domain::ids::{EventId, SessionId};
use crate::domain::memory::{Amending, Record};
use crate::store::{Erasure, Event, Row, Store, Stored};
use anyhow::Result;
use std::collections::BTreeSet;

/// What is to go from one session.
#[derive(Default)]
pub struct Request<'a> {
    pub events: BTreeSet<EventId>,
    /// Further events, whose loss alone changes no observation's text.
    pub incidental: BTreeSet<EventId>,
    pub amendments: Vec<(EventId, Record, Amending)>,
    /// Picks text that no observation may keep.
    pub is_unwanted: Option<&'a dyn Fn(&Content) -> bool>,
}

pub struct Plan {
    pub erasure: Erasure,
    pub gone: Vec<Row>,
    /// They keep their ids, pins and corrections, and are worded again from what remains.
    pub revised: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Gone,
    Revised,
    Unchanged,
}

impl Request<'_> {
    pub fn of(events: impl IntoIterator<Item = EventId>) -> Self {
        Request { events: events.into_iter().collect(), ..Request::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.incidental.is_empty() && self.amendments.is_empty()
    }

    fn erases(&self, event: EventId) -> bool {
        self.events.contains(&event) || self.incidental.contains(&event)
    }

    /// `behind` are the record's own events.
    fn fate_of(&self, Stored { row, memory }: &Stored, behind: &[&Event]) -> Fate {
        let (lost, left): (Vec<&Event>, Vec<&Event>) = behind.iter().partition(|event| self.erases(event.id));
        if row.record == Record::Exchange && !lost.is_empty() {
            let only_retellings = lost.iter().all(|event| event.header.kind.retells_session());
            return match derive::exchange(&left, true) {
                None => Fate::Gone,
                Some(rest)
                    if only_retellings && (&rest.title, rest.created_at) == (&memory.title, memory.created_at) =>
                {
                    Fate::Unchanged
                }
                Some(_) => Fate::Revised,
            };
        }
        let is_amended = |&(event, record, kind): &(EventId, Record, Amending)| {
            let is_settlement = (record, kind) == (Record::Exchange, Amending::Rewrite);
            let record = if is_settlement { Record::Observation } else { record };
            record == row.record && memory.events.contains(&event)
        };
        let loses_source = lost.iter().any(|event| self.events.contains(&event.id));
        let has_unwanted = row.record == Record::Observation
            && !is_stated(behind)
            && self.is_unwanted.is_some_and(|is_unwanted| is_unwanted(&memory.to_content()));
        match () {
            _ if left.is_empty() => Fate::Gone,
            _ if loses_source || has_unwanted || self.amendments.iter().any(is_amended) => Fate::Revised,
            _ => Fate::Unchanged,
        }
    }
}

/// It was remembered or imported, and not distilled.
fn is_stated(behind: &[&Event]) -> bool {
    behind.first().is_some_and(|event| event.header.kind == EventKind::Memory)
}

pub fn plan(store: &Store, session: SessionId, request: Request, reason: Withheld) -> Result<Plan> {
    let (events, records) =
        (store.events().between(session, i64::MIN, i64::MAX)?, store.memories().records_of(session)?);
    let by_id = derive::by_id(&events);
    let behind = |stored: &Stored| -> Vec<&Event> {
        stored.memory.events.iter().filter_map(|id| by_id.get(id).copied()).collect()
    };
    let (summaries, others): (Vec<Stored>, Vec<Stored>) =
        records.into_iter().partition(|stored| stored.row.record == Record::Summary && !is_stated(&behind(stored)));
    let mut fates: Vec<(Fate, Row)> =
        others.into_iter().map(|stored| (request.fate_of(&stored, &behind(&stored)), stored.row)).collect();
    // A summary draws on all of its session.
    let has_prompt = events.iter().any(|event| event.header.kind == EventKind::Prompt && !request.erases(event.id));
    let has_observation = fates.iter().any(|(fate, row)| row.record == Record::Observation && *fate != Fate::Gone);
    let summary_fate = if has_prompt || has_observation { Fate::Revised } else { Fate::Gone };
    fates.extend(summaries.into_iter().map(|stored| (summary_fate, stored.row)));

    let rows = |wanted: Fate| -> Vec<Row> {
        fates.iter().filter(|(fate, _)| *fate == wanted).map(|(_, row)| row.clone()).collect()
    };
    let ids = |wanted: Fate| rows(wanted).iter().map(|row| row.id).collect();
    let erased = events.iter().map(|event| event.id).filter(|&id| request.erases(id)).collect();
    let erasure = Erasure {
        session,
        reason,
        events: erased,
        amendments: request.amendments,
        gone: ids(Fate::Gone),
        unchanged: ids(Fate::Unchanged),
    };
    Ok(Plan { erasure, gone: rows(Fate::Gone), revised: rows(Fate::Revised) })
}
