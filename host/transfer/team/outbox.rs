//! What a team gets of this store, and which of that it does not have yet.

use super::{LARGEST_RECORD, Shared, as_teammates, name_of, quoting};
use crate::base::digest;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::ids::{EventId, ProjectId, RecordId, SessionId, SessionName};
use crate::domain::lesson::{Mark, Marks};
use crate::domain::memory::{Amending, Memory, Status, WORTH_INDEXING};
use crate::store::{Learned, Row, Stored};
use crate::transfer::portable::Carrier;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Lessons travel as a session of their own, under this name.
pub const LESSONS: &str = "lessons";

/// All that the team gets of one session.
pub struct Parcel {
    pub name: String,
    /// Each with its number here.
    pub records: Vec<(RecordId, Shared)>,
    /// The ids of those that the team does not have as they are.
    fresh: BTreeSet<String>,
    pub withdrawn: Vec<String>,
}

fn digest_of(record: &Shared) -> String {
    format!("{:.12}", digest([serde_json::json!(record).to_string()]))
}

impl Parcel {
    pub fn fresh(&self) -> impl Iterator<Item = &(RecordId, Shared)> {
        self.records.iter().filter(|(_, record)| self.fresh.contains(&record.id))
    }

    pub fn has_news(&self) -> bool {
        !self.fresh.is_empty() || !self.withdrawn.is_empty()
    }
}

pub struct Outbox<'a> {
    pub carrier: &'a Carrier<'a>,
    pub project: ProjectId,
    /// The remote's name in the store.
    pub remote: &'a str,
    pub author: &'a str,
    pub machine: &'a str,
}

impl Outbox<'_> {
    fn finished(&self, id: String, at: i64, content: &Content) -> Result<Option<Shared>> {
        let Some(content) = as_teammates(content, self.author) else { return Ok(None) };
        let content = (*self.carrier.scrubbers.scrub_uncut(vec![Raw(content)])?.remove(0)).clone();
        let fits = serde_json::to_vec(&content)?.len() <= LARGEST_RECORD;
        Ok(fits.then_some(Shared { id, at, content }))
    }

    fn content_of(&self, row: &Row, memory: &Memory) -> Result<Content> {
        let evidence = self.carrier.store.memories().evidence(row.id)?.0.into_iter();
        let (paths, lines): (Vec<String>, Vec<String>) = evidence.map(|(path, change)| (path, change.into())).unzip();
        let checkable = memory.to_content().with(Key::Changed, paths.join("\n")).with(Key::Lines, lines.join("\n"));
        let ending = if row.status == Status::Reverted { "reverted" } else { "" };
        Ok(checkable.with(Key::Outcome, "ok").with(Key::Ending, ending))
    }

    /// What a teammate has corrected goes on travelling: their correction hangs on it.
    fn is_worth_sending(&self, row: &Row) -> Result<bool> {
        let successor = row.superseded_by.map(|id| self.carrier.store.memories().row(id)).transpose()?;
        Ok(row.importance >= WORTH_INDEXING && successor.is_none_or(|it| it.author.is_some()))
    }

    /// Of a teammate's session, only those that the user has corrected.
    fn observations(&self, session: SessionId, uid: &SessionName) -> Result<Vec<(RecordId, Shared)>> {
        let store = self.carrier.store;
        let amendments = store.amendments().of(session)?.into_iter();
        let corrections = amendments.filter(|it| it.kind == Amending::Correction && !it.is_withdrawn());
        let corrected_at: HashMap<EventId, i64> = corrections.map(|it| (it.event, it.at)).collect();
        if uid.is_teammates() && corrected_at.is_empty() {
            return Ok(Vec::new());
        }
        let (events, mut records) = (HashMap::<_, _>::from_iter(store.events().portable_events(session)?), Vec::new());
        for Stored { row, memory } in store.memories().observations_before(session, i64::MAX)? {
            let correction = corrected_at.get(&memory.events[0]).filter(|_| uid.is_teammates());
            let is_wanted = (!uid.is_teammates() || correction.is_some()) && self.is_worth_sending(&row)?;
            let Some(first) = events.get(&memory.events[0]).filter(|_| is_wanted) else { continue };
            let behind = memory.events.iter().filter_map(|id| events.get(id));
            let behind: Vec<_> = behind.filter_map(|event| Some((event.kind, &**event.content.as_ref()?))).collect();
            let Some(memory) = quoting::without_quotations(memory, &behind) else { continue };
            let content = self.content_of(&row, &memory)?.with(Key::Parent, correction.map_or("", |_| &first.id));
            let at = correction.copied().unwrap_or(row.created_at);
            records.extend(self.finished(digest([uid, first.id.as_str()]), at, &content)?.map(|it| (row.id, it)));
        }
        Ok(records)
    }

    fn lessons(&self) -> Result<Vec<(RecordId, Shared)>> {
        let mut records = Vec::new();
        for Learned { id, key, lesson, .. } in self.carrier.store.lessons().of(Some(self.project))? {
            let Some((text, at)) = lesson.for_team() else { continue };
            let mut marks = Marks::default().with(Mark::Sessions, &lesson.own_sessions().to_string());
            // The marks of a rule are words of its latest saying, which may not be the one that was shared.
            let has_marks = |(name, _): &&(String, String)| text == lesson.text && name != Mark::Sessions.word();
            marks.0.extend(lesson.marks.0.iter().filter(has_marks).cloned());
            let stated = Content::default().with(Key::Order, lesson.kind.word()).with(Key::Title, text);
            let shared_key = if lesson.kind.is_said() { "" } else { &key };
            let content = stated.with(Key::Lesson, shared_key).with(Key::Facts, marks.for_team());
            records.extend(self.finished(digest([self.machine, &key]), at, &content)?.map(|it| (id, it)));
        }
        Ok(records)
    }

    fn parcel(&self, name: String, records: Vec<(RecordId, Shared)>) -> Result<Parcel> {
        let mut sent = self.carrier.store.team().sent(self.remote, &name)?;
        let fresh = records.iter().filter(|(_, it)| sent.remove(&it.id) != Some(digest_of(it)));
        let fresh = fresh.map(|(_, it)| it.id.clone()).collect();
        Ok(Parcel { name, records, fresh, withdrawn: sent.into_keys().collect() })
    }

    /// Hands `take` the lessons, and each session that is not known to be as it was sent.
    /// Returns the revisions of all sessions.
    pub fn each_parcel(
        &self,
        is_sent: impl Fn(&SessionName, i64) -> bool,
        mut take: impl FnMut(Parcel) -> Result<()>,
    ) -> Result<BTreeMap<SessionName, i64>> {
        take(self.parcel(LESSONS.into(), self.lessons()?)?)?;
        let mut revisions = BTreeMap::new();
        for (session, uid, revision) in self.carrier.store.events().revisions(Some(self.project))? {
            if is_sent(&uid, revision) {
                revisions.insert(uid, revision);
                continue;
            }
            // Until an own session is distilled, its records may be blank or missing.
            let is_distilled =
                self.carrier.store.sessions().by_id(session)?.is_some_and(|it| it.pending_from.is_none());
            if is_distilled || uid.is_teammates() {
                take(self.parcel(name_of(&uid), self.observations(session, &uid)?)?)?;
            }
            revisions.extend(is_distilled.then_some((uid, revision)));
        }
        Ok(revisions)
    }

    /// Before they are sent: should the answer be lost, forgetting one must still take it back.
    pub fn note_sending(&self, parcels: &[Parcel]) -> Result<()> {
        let fresh = parcels.iter().flat_map(|it| it.fresh.iter().map(|id| (&*it.name, &**id, Some(String::new()))));
        self.carrier.store.team().note_sent(self.remote, fresh)
    }

    pub fn note_sent(&self, parcels: &[Parcel]) -> Result<()> {
        let changes = parcels.iter().flat_map(|parcel| {
            let fresh = parcel.fresh().map(|(_, it)| (&*parcel.name, &*it.id, Some(digest_of(it))));
            fresh.chain(parcel.withdrawn.iter().map(|id| (&*parcel.name, &**id, None)))
        });
        self.carrier.store.team().note_sent(self.remote, changes)
    }

    /// The user's records that the server has erased.
    pub fn condemned(&self) -> Result<Vec<RecordId>> {
        let condemned = BTreeSet::from_iter(self.carrier.store.team().condemned(self.remote)?);
        let (sessions, mut found) = (BTreeSet::from_iter(condemned.iter().map(|(session, _)| session)), Vec::new());
        if !condemned.is_empty() {
            let take = |Parcel { name, records, .. }| {
                let named = records.into_iter().filter(|(_, it)| condemned.contains(&(name.clone(), it.id.clone())));
                found.extend(named.map(|(id, _)| id));
                Ok(())
            };
            self.each_parcel(|uid, _| !sessions.contains(&name_of(uid)), take)?;
        }
        Ok(found)
    }
}
