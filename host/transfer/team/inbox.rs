//! Takes in what teammates sent. Each source is a session of its own here, and can touch nothing else.

use super::{Shared, as_teammates, event_id, is_lesson, name_of};
use crate::base::{clock, digest};
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Speaker};
use crate::domain::ids::{ProjectId, SessionId, SessionName};
use crate::project::Place;
use crate::store::portable::{Event, Session};
use crate::transfer::portable::Carrier;
use anyhow::Result;
use std::collections::{HashMap, HashSet};

pub enum Gone<'a> {
    /// What came is all that its source has.
    AllOthers,
    These(&'a [String]),
}

pub struct Inbox<'a> {
    carrier: &'a Carrier<'a>,
    place: &'a Place,
    remote: &'a str,
    /// By the names that the team has for them.
    own_sessions: HashMap<String, (SessionId, SessionName)>,
    /// What teammates have as the source of one of those.
    own_source: &'a dyn Fn(&str) -> String,
}

pub fn event_of<C>(id: String, at: i64, kind: EventKind, content: C) -> Event<C> {
    let (speaker, content) = (Speaker::Teammate, Some(content));
    Event { id, at, kind, speaker, turn: None, hooked: true, record: None, digest: None, withheld: None, content }
}

pub fn kind_of(content: &Content) -> EventKind {
    if is_lesson(content) { EventKind::Notice } else { EventKind::Memory }
}

impl<'a> Inbox<'a> {
    pub fn open(
        carrier: &'a Carrier<'a>,
        (place, project): (&'a Place, ProjectId),
        remote: &'a str,
        own_source: &'a dyn Fn(&str) -> String,
    ) -> Result<Self> {
        let sessions = carrier.store.events().revisions(Some(project))?.into_iter();
        let own = sessions.filter(|(_, uid, _)| !uid.is_teammates());
        let own_sessions = own.map(|(session, uid, _)| (name_of(&uid), (session, uid))).collect();
        Ok(Inbox { carrier, place, remote, own_sessions, own_source })
    }

    /// Another of the user's machines may send a session that this one has too.
    pub fn is_own(&self, name: &str) -> bool {
        self.own_sessions.contains_key(name)
    }

    /// The user's own event that teammates know under this id.
    fn own_event(&self, known_as: &str) -> Result<Option<String>> {
        let store = self.carrier.store;
        if known_as.is_empty() || store.team().has_event(known_as)? {
            return Ok(None);
        }
        let mut sent = store.team().all_sent(self.remote)?.into_iter();
        let Some((name, id)) = sent.find(|(name, id)| event_id(&(self.own_source)(name), id) == known_as) else {
            return Ok(None);
        };
        let Some((session, uid)) = self.own_sessions.get(&name) else { return Ok(None) };
        let mut events = store.events().portable_events(*session)?.into_iter().map(|(_, event)| event.id);
        Ok(events.find(|event| digest([uid, event.as_str()]) == id))
    }

    pub fn take(&self, source: &str, records: Vec<Shared>, gone: Gone) -> Result<()> {
        let (store, mut events) = (self.carrier.store, Vec::new());
        for Shared { id, at, content: sent } in records {
            let Some(mut content) = as_teammates(&sent, sent.get(Key::Author)) else { continue };
            if let Some(own) = self.own_event(content.get(Key::Parent))? {
                content.set(Key::Parent, own);
            }
            events.push(event_of(event_id(source, &id), at.clamp(0, clock::now()), kind_of(&content), content));
        }
        let name = SessionName(format!("{}{}", SessionName::TEAM, digest([source])));
        if events.is_empty() && store.sessions().named(&name)?.is_none() {
            return Ok(());
        }
        let session = store.events().merge_session(&Session {
            id: name,
            project: self.place.name().into(),
            root_commit: None,
            remote: None,
            place: self.place.clone(),
            guarded: false,
            forgotten_to: None,
            agent: None,
        })?;
        let (listed, goes_if_listed): (HashSet<String>, _) = match gone {
            Gone::AllOthers => (events.iter().map(|event| event.id.clone()).collect(), false),
            Gone::These(ids) => (ids.iter().map(|id| event_id(source, id)).collect(), true),
        };
        let known = store.events().portable_events(session)?.into_iter().filter(|(_, it)| it.withheld.is_none());
        let gone = known.filter(|(_, it)| listed.contains(&it.id) == goes_if_listed).map(|(row, _)| row).collect();
        store.team().expect(events.iter().map(|event| (event.id.as_str(), event.at)))?;
        store.events().merge_events(session, &self.carrier.scrubbed(events)?, true)?;
        store.team().take_back(session, gone)
    }
}
