//! `forget`: one plan, made before anything is erased, and then carried out exactly.

use super::phrase::Phrase;
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::brief::record;
use crate::distil::erasure::{self, Request};
use crate::distil::queue::{self, Needed};
use crate::distil::redo;
use crate::domain::content::Content;
use crate::domain::event::{EventKind, Speaker, Withheld};
use crate::domain::ids::{EventId, ProjectId, RecordId, SessionId};
use crate::domain::lesson::{Clue, ClueKind};
use crate::domain::memory::{Amending, Record};
use crate::files::erasing::Change;
use crate::files::{self, Output, upkeep};
use crate::settings::Settings;
use crate::store::{Amendment, Learned, Row, Store, spool};
use crate::transfer::remotes::{self, Remote};
use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, HashSet};

pub enum Target {
    /// A summary stands for its whole session.
    Records(Vec<RecordId>),
    Session(String),
    /// `None` for every project.
    Project(Option<ProjectId>),
    Matching {
        phrase: Phrase,
        project: Option<ProjectId>,
    },
}

pub struct Plan {
    sessions: Vec<erasure::Plan>,
    pub files: Vec<Change>,
    /// Each that loses a source, and whether it goes with that.
    lessons: Vec<(Row, bool)>,
    /// Named by id. They are kept from being learned again.
    banned: Vec<Learned>,
}

fn lessons_touched(store: &Store, sessions: &[erasure::Plan]) -> Result<Vec<(Row, bool)>> {
    let mut gone = BTreeMap::<ProjectId, Vec<Clue>>::new();
    for erasure::Plan { erasure, .. } in sessions {
        let (Some(project), events) =
            (store.sessions().project_of(erasure.session)?, HashSet::<&EventId>::from_iter(&erasure.events))
        else {
            continue;
        };
        let clues = store.lessons().clues_of(erasure.session)?.into_iter();
        gone.entry(project).or_default().extend(clues.filter(|clue| events.contains(&clue.event)));
    }
    let mut touched = Vec::new();
    for (project, clues) in gone {
        for (learned, after) in store.lessons().without(project, &clues.iter().collect::<Vec<_>>())? {
            touched.push((store.memories().row(learned.id)?, after.is_none()));
        }
    }
    Ok(touched)
}

impl Plan {
    /// `files` are planned for these sessions, and for any stray that has `phrase` in `project`.
    pub(super) fn of(
        (home, settings, store): (&Home, &Settings, &Store),
        sessions: Vec<erasure::Plan>,
        strays: Option<(&Phrase, Option<ProjectId>)>,
    ) -> Result<Self> {
        let mut named = Vec::new();
        for plan in &sessions {
            named.extend(store.sessions().by_id(plan.erasure.session)?.map(|session| (session.id, session.uid)));
        }
        let mut files = Vec::new();
        for folder in store.upkeep().outputs()? {
            let output = Output::at(home, settings, &folder);
            let own_project = store.projects().find(&output.place)?.map(|project| project.id);
            let phrase = strays.filter(|(_, project)| project.is_none() || *project == own_project);
            let is_unwanted = |text: &str| phrase.is_some_and(|(phrase, _)| phrase.is_in(text));
            // A folder that cannot be read is reported when it comes to be written.
            files.extend(files::erasing::plan(&output, store, &named, &is_unwanted).unwrap_or_default());
        }
        Ok(Plan { lessons: lessons_touched(store, &sessions)?, banned: Vec::new(), sessions, files })
    }

    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty() && self.lessons.is_empty() && self.files.is_empty()
    }

    pub fn sessions(&self) -> usize {
        self.sessions.len()
    }

    /// A correction counts as one.
    pub fn events(&self) -> usize {
        let is_correction = |(.., kind): &&(EventId, Record, Amending)| *kind == Amending::Correction;
        let of_session = |plan: &erasure::Plan| {
            plan.erasure.events.len() + plan.erasure.amendments.iter().filter(is_correction).count()
        };
        self.sessions.iter().map(of_session).sum()
    }

    pub fn gone(&self) -> Vec<&Row> {
        self.sessions.iter().flat_map(|plan| &plan.gone).chain(self.lessons_that(true)).collect()
    }

    pub fn revised(&self) -> Vec<&Row> {
        self.sessions.iter().flat_map(|plan| &plan.revised).chain(self.lessons_that(false)).collect()
    }

    fn lessons_that(&self, go: bool) -> impl Iterator<Item = &Row> {
        self.lessons.iter().filter(move |&&(_, goes)| goes == go).map(|(row, _)| row)
    }

    /// Those whose next sync takes the erasure along. What a teammate sent is forgotten on this machine only.
    pub fn remotes(&self, home: &Home, store: &Store) -> Result<Vec<Remote>> {
        let own_rows = self.gone().into_iter().chain(self.revised()).filter(|row| row.author.is_none());
        let projects: HashSet<ProjectId> = own_rows.map(|row| row.project_id).collect();
        let mut reached = Vec::new();
        // A damaged list stops every sync, and must not stop an erasure.
        for remote in remotes::all(home).unwrap_or_default() {
            let is_reached = match &remote.place {
                Some(place) => store.projects().find(place)?.is_some_and(|project| projects.contains(&project.id)),
                None => !projects.is_empty(),
            };
            reached.extend(is_reached.then_some(remote));
        }
        Ok(reached)
    }

    /// Once the store has taken it, any later `process` finishes what is left.
    pub fn carry_out(self, home: &Home, settings: &Settings, store: &Store) -> Result<()> {
        let _first = Lock::shared(home, Job::URGENT)?;
        for learned in &self.banned {
            super::lessons::order(home, settings, store, learned, ClueKind::Forget, (Speaker::User, ""))?;
        }
        let strays: Vec<String> = self.files.into_iter().flat_map(|change| change.strays).collect();
        let turn = Lock::wait(home, Job::QUEUE)?;
        store.upkeep().erase(self.sessions.iter().map(|plan| &plan.erasure), &strays)?;
        drop(turn);
        let sessions = self.sessions.iter().map(|plan| plan.erasure.session).collect();
        let distilled = queue::hurry(home, settings, Needed::These(&sessions));
        let written = upkeep::run(home, settings, store);
        redo::sweep(home, store)?;
        written?;
        distilled.context("it is erased, but the rest of its sessions waits to be distilled again")
    }
}

/// By session.
type Requests<'a> = BTreeMap<SessionId, Request<'a>>;

fn whole_sessions<'a>(store: &Store, sessions: Vec<SessionId>) -> Result<Requests<'a>> {
    let all_of = |session| {
        let kept = store.events().outline(session)?.into_iter().filter(|slot| !slot.is_erased);
        Ok((session, Request::of(kept.map(|slot| slot.event))))
    };
    sessions.into_iter().map(all_of).collect()
}

fn session_called(store: &Store, name: &str) -> Result<SessionId> {
    match store.sessions().beginning(name)?[..] {
        [(session, _)] => Ok(session),
        [] => bail!("there is no session {name:?}\nhint: `daybook list --json` shows session ids"),
        _ => bail!("several sessions begin with {name:?}\nhint: give more of the id"),
    }
}

fn records<'a>(store: &Store, ids: &[RecordId]) -> Result<Requests<'a>> {
    let mut requests = Requests::new();
    for &id in ids {
        let target = record::find(store, id)?;
        if let Some(Learned { lesson, .. }) = store.lessons().get(id)? {
            // What was counted is nobody's text, so its calls stay.
            let is_worded = lesson.is_worded();
            for event in lesson.events.into_iter().filter(|_| is_worded).chain(lesson.orders) {
                requests.entry(store.events().session_of(event)?).or_default().events.insert(event);
            }
            continue;
        }
        // The first release led ids that had no heir to the last turn of their session.
        ensure!(
            target.row.id == id || target.row.record == Record::Observation,
            "#{id} is gone, and leads to another record, #{0}\nhint: if `daybook get {0}` shows what you mean, forget that",
            target.row.id
        );
        let session = session_called(store, &target.row.session_id)?;
        let (request, outline) = (requests.entry(session).or_default(), store.events().outline(session)?);
        let own: HashSet<EventId> = target.memory.events.into_iter().collect();
        let from_it_on = || outline.iter().filter(|slot| !slot.is_erased).skip_while(|slot| !own.contains(&slot.event));
        let is_stated = from_it_on().next().is_some_and(|slot| slot.kind == EventKind::Memory);
        // The client's later titles and summaries may retell it.
        request.incidental.extend(from_it_on().filter(|slot| slot.kind.retells_session()).map(|slot| slot.event));
        match target.row.record {
            Record::Summary if !is_stated => request.events.extend(outline.iter().map(|slot| slot.event)),
            Record::Exchange => request.events.extend(own),
            _ => request.incidental.extend(own),
        }
    }
    Ok(requests)
}

fn matching<'a>(
    store: &Store,
    sessions: Vec<SessionId>,
    has_phrase: &'a dyn Fn(&Content) -> bool,
) -> Result<Requests<'a>> {
    let mut requests = Requests::new();
    for session in sessions {
        let events = store.events().between(session, i64::MIN, i64::MAX)?;
        let is_wanted = |amendment: &&Amendment| {
            matches!(amendment.kind, Amending::Correction | Amending::Rewrite) && has_phrase(&amendment.content)
        };
        let amendments = store.amendments().of(session)?;
        let request = Request {
            amendments: amendments.iter().filter(is_wanted).map(|it| (it.event, it.record, it.kind)).collect(),
            is_unwanted: Some(has_phrase),
            ..Request::of(events.iter().filter(|event| has_phrase(&event.content)).map(|event| event.id))
        };
        requests.insert(session, request);
    }
    Ok(requests)
}

/// Takes in what is still waiting, which might otherwise bring it back. Erasing must work even if that does not.
fn catch_up(home: &Home, settings: &Settings, store: &Store, sessions: &HashSet<SessionId>) -> Result<()> {
    if let Err(error) = queue::hurry(home, settings, Needed::These(sessions)) {
        log::warn!("forgetting without distilling first: {error:#}");
        spool::drain(store, usize::MAX)?;
    }
    Ok(())
}

/// Erases nothing.
pub fn plan(home: &Home, settings: &Settings, store: &Store, target: &Target) -> Result<Plan> {
    let _first = Lock::shared(home, Job::URGENT)?;
    let phrase = if let Target::Matching { phrase, project } = target { Some((phrase, *project)) } else { None };
    let has_phrase = |content: &Content| phrase.is_some_and(|(phrase, _)| phrase.is_in_content(content));
    let select = |known: Option<&HashSet<SessionId>>| {
        let sessions_of =
            |project| known.map_or_else(|| store.sessions().ids(project), |ids| Ok(ids.iter().copied().collect()));
        let mut requests = match target {
            Target::Records(ids) => records(store, ids),
            Target::Session(name) => whole_sessions(store, vec![session_called(store, name)?]),
            Target::Project(project) => whole_sessions(store, sessions_of(*project)?),
            Target::Matching { project, .. } => matching(store, sessions_of(*project)?, &has_phrase),
        }?;
        requests.retain(|_, request| !request.is_empty());
        anyhow::Ok(requests)
    };
    catch_up(home, settings, store, &HashSet::new())?;
    // Only these need distilling for the plan to name their records.
    let sessions = select(None)?.into_keys().collect();
    catch_up(home, settings, store, &sessions)?;
    let snapshot = store.snapshot()?;
    let plans = select(Some(&sessions))?.into_iter();
    let plans = plans.map(|(session, request)| erasure::plan(store, session, request, Withheld::Forgotten));
    let plans = plans.collect::<Result<_>>()?;
    drop(snapshot);
    let mut plan = Plan::of((home, settings, store), plans, phrase)?;
    for &id in if let Target::Records(ids) = target { &ids[..] } else { &[] } {
        let is_counted = |it: &Learned| !it.lesson.is_worded();
        if let Some(learned) = store.lessons().get(id)?.filter(is_counted) {
            plan.lessons.retain(|(row, _)| row.id != id);
            plan.lessons.push((store.memories().row(id)?, true));
            plan.banned.push(learned);
        }
    }
    Ok(plan)
}

pub fn record(home: &Home, settings: &Settings, store: &Store, id: RecordId) -> Result<()> {
    plan(home, settings, store, &Target::Records(vec![id]))?.carry_out(home, settings, store)
}
