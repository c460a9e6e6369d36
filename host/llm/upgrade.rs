//! Has the model summarizer rewrite the observations of the sessions that wait for it.

use super::client::Client;
use super::grounding::{self, Ground};
use super::{Failure, Fault};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::base::{clock, trouble};
use crate::catalog::Catalog;
use crate::distil::{self, queue};
use crate::domain::content::{Content, Key, Raw};
use crate::domain::ids::{ProjectId, SessionId};
use crate::domain::memory::{Amending, Record, Status, WORTH_INDEXING};
use crate::sandbox::{Completer, Draft, Summarizer};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{Amendment, Chores, Store, Stored};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const AREA: &str = "model";
/// Of work that the model was asked about in vain.
const UNUSED_AREA: &str = "reply";
const DRAFTS_PER_CALL: usize = 6;
/// With less of a model's context than this, too little of a draft would be left.
const CONTEXT_PER_DRAFT: usize = 2048;
const RETRY: &str = "model-retry";
const MINUTE: i64 = 60_000;
/// About what one call sends and gets back at most, and what a draft adds to a smaller one.
const TOKENS_PER_CALL: usize = 8000;
const TOKENS_PER_DRAFT: usize = 2000;

/// When to ask again after a failure, unless the setup has changed.
#[derive(Default, Deserialize, Serialize)]
struct Retry {
    at: i64,
    failures: u32,
    setup: String,
}

/// The observations that have none of these rewrites as they now are.
fn drafts(store: &Store, session: SessionId, amendments: &[Amendment]) -> Result<Vec<Stored>> {
    let mut all = store.memories().observations_before(session, i64::MAX)?;
    all.retain(|Stored { row, memory }| {
        let is_done = amendments.iter().any(|done| {
            done.event == memory.events[0]
                && done.record == Record::Observation
                && (done.kind == Amending::Correction && !done.is_withdrawn() || done.covers(memory))
        });
        !is_done && memory.events.len() > 1 && row.importance >= WORTH_INDEXING / 2 && row.status != Status::Reverted
    });
    Ok(all)
}

/// The sessions of one project or all that have drafts, and roughly the tokens that those would take.
pub fn estimate(store: &Store, project: Option<ProjectId>) -> Result<(Vec<SessionId>, usize)> {
    let (mut sessions, mut tokens) = (Vec::new(), 0);
    for session in store.sessions().ids(project)? {
        let mut amendments = store.amendments().of(session)?;
        amendments.retain(|amendment| !amendment.is_blank());
        let drafts = drafts(store, session, &amendments)?;
        tokens += drafts
            .chunks(DRAFTS_PER_CALL)
            .map(|call| TOKENS_PER_CALL.min(call.len() * TOKENS_PER_DRAFT) + TOKENS_PER_DRAFT)
            .sum::<usize>();
        sessions.extend((!drafts.is_empty()).then_some(session));
    }
    Ok((sessions, tokens))
}

/// What the user asks for is tried now, even if it failed or came to nothing before.
pub fn request(home: &Home, store: &Store, sessions: &[SessionId]) -> Result<()> {
    trouble::resolve(home, UNUSED_AREA);
    for &session in sessions {
        store.amendments().drop_blank_rewrites(session)?;
        store.upkeep().add_chores(session, Chores::FOR_MODEL)?;
    }
    store.set_property(RETRY, "")
}

/// Why some work was not rewritten since the user last asked.
pub fn last_setback(home: &Home) -> Option<String> {
    trouble::read(home, UNUSED_AREA)
}

struct Upgrader<'a> {
    home: &'a Home,
    name: &'a str,
    session: &'a str,
    settings: &'a Settings,
    store: &'a Store,
    scrubbers: Scrubbers,
    summarizer: Summarizer,
    failure: Arc<Mutex<Option<Failure>>>,
}

impl Upgrader<'_> {
    /// An error if the provider failed. A useless reply or a request that it will not take is `None`:
    /// asking again would only cost again, and hold up every other session.
    fn outcome<T>(&self, answer: Result<T>) -> Result<Option<T>, Failure> {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        if answer.is_err() {
            // The cause is far more often the reply than the component that read it.
            trouble::absolve(self.home, self.name);
        }
        let what = match (failure, answer) {
            (Some(failure), _) if failure.fault != Fault::OfRequest => return Err(failure),
            (Some(failure), _) => {
                format!("Work of session {} was set aside for the model provider: {}", self.session, failure.cause)
            }
            (None, Err(error)) => format!("The model's reply could not be used ({error:#})"),
            (None, Ok(answer)) => return Ok(Some(answer)),
        };
        trouble::report(
            self.home,
            UNUSED_AREA,
            &format!("{what}. The offline observations stand; `daybook rewrite` asks again."),
        );
        Ok(None)
    }

    fn keep(&self, target: &Stored, mut content: Content) -> Result<()> {
        let events = &target.memory.events;
        // Some of it may have been forgotten while the model was writing.
        if self.store.events().by_id(events)?.len() < events.len() {
            return Ok(());
        }
        content.set(Key::Covers, Amendment::extent(&target.memory));
        let content = self.scrubbers.scrub_one(Raw(content))?;
        self.store.amendments().put(&Amendment {
            event: events[0],
            record: target.row.record,
            kind: Amending::Rewrite,
            at: clock::now(),
            content,
        })
    }

    fn rewrite(&self, drafts: &[Stored]) -> Result<Result<(), Failure>> {
        let events =
            drafts.iter().map(|draft| self.store.events().by_id(&draft.memory.events)).collect::<Result<Vec<_>>>()?;
        let numbered =
            events.iter().enumerate().flat_map(|(number, events)| events.iter().map(move |event| (number, event)));
        let mut marked: Vec<_> =
            numbered.map(|(number, event)| (number, &event.header, (*event.content).clone())).collect();
        marked.iter_mut().for_each(|(number, _, content)| content.set(Key::Draft, number.to_string()));
        let written = match self.outcome(
            self.summarizer.observe(&marked.iter().map(|(_, header, content)| (*header, content)).collect::<Vec<_>>()),
        ) {
            Ok(written) => written.unwrap_or_default(),
            Err(failure) => return Ok(Err(failure)),
        };
        for (number, (draft, events)) in drafts.iter().zip(&events).enumerate() {
            let is_translated = !self.settings.llm.language.is_empty();
            let ground = Ground::of(events, is_translated);
            let own = written.iter().find(|written| marked[written.events[0]].0 == number);
            let mut content = own.map(|it| ground.rewrite(it, &draft.memory.details.narrative)).unwrap_or_default();
            if let Some(written) = own.filter(|_| content.has(Key::Title)) {
                content.set(Key::Proposed, grounding::lessons(written, events, is_translated));
            }
            self.keep(draft, content)?;
        }
        Ok(Ok(()))
    }

    fn sum_up(&self, chores: &Chores) -> Result<Result<(), Failure>> {
        let Some(target) = self.store.memories().summary_of(&chores.uid)? else { return Ok(Ok(())) };
        let observations: Vec<Draft> = self
            .store
            .memories()
            .observations_before(chores.session, i64::MAX)?
            .iter()
            .map(|stored| distil::draft_of(&stored.memory))
            .collect();
        if observations.is_empty()
            || self
                .store
                .amendments()
                .of(chores.session)?
                .iter()
                .any(|done| done.record == Record::Summary && done.covers(&target.memory))
        {
            return Ok(Ok(()));
        }
        let mut events = self.store.events().between(chores.session, i64::MIN, i64::MAX)?;
        events.drain(1.min(events.len())..events.len().saturating_sub(400).max(1.min(events.len())));
        let summary = match self.outcome(
            self.summarizer
                .sum_up(observations, &events.iter().map(|event| (&event.header, &*event.content)).collect::<Vec<_>>()),
        ) {
            Ok(details) => details.and_then(|details| details.summary).unwrap_or_default(),
            Err(failure) => return Ok(Err(failure)),
        };
        let (ground, mut content) = (Ground::of(&events, !self.settings.llm.language.is_empty()), Content::default());
        [Key::Title, Key::Request].into_iter().for_each(|key| content.set(key, ground.sentences(&summary.request)));
        for (key, statements) in [
            (Key::Investigated, &summary.investigated),
            (Key::Learned, &summary.learned),
            (Key::NextSteps, &summary.next_steps),
        ] {
            content.set(key, ground.supported(statements));
        }
        self.keep(&target, content).map(Ok)
    }

    fn session(&self, chores: &Chores) -> Result<Result<(), Failure>> {
        let fitting = |context: usize| (context / CONTEXT_PER_DRAFT).clamp(1, DRAFTS_PER_CALL);
        let at_once = self.settings.llm.context().map_or(DRAFTS_PER_CALL, fitting);
        for drafts in drafts(self.store, chores.session, &self.store.amendments().of(chores.session)?)?.chunks(at_once)
        {
            if let Err(failure) = self.rewrite(drafts)? {
                return Ok(Err(failure));
            }
        }
        if chores.bits & Chores::MODEL_SUMMARY == 0 { Ok(Ok(())) } else { self.sum_up(chores) }
    }
}

fn work(home: &Home, settings: &Settings, store: &Store, waiting: &[Chores]) -> Result<()> {
    let (client, catalog) = (Client::open(home, settings)?, Catalog::open(home, settings)?);
    let retry = serde_json::from_str::<Retry>(&store.property(RETRY)?)
        .ok()
        .filter(|retry| retry.setup == client.setup())
        .unwrap_or_default();
    if retry.at > clock::now() {
        return Ok(());
    }
    for chores in waiting {
        let (failure, asked) = (Arc::new(Mutex::new(None)), client.clone());
        let noted = failure.clone();
        let complete = move |system, prompt, most| {
            asked
                .ask(system, prompt, most)
                .map_err(|failure| *noted.lock().unwrap_or_else(PoisonError::into_inner) = Some(failure))
                .ok()
        };
        let name = catalog.model_summarizer(store.sessions().named(&chores.uid)?.map(|session| session.place).as_ref());
        let summarizer = Summarizer(
            catalog.load_with_model(name, Completer { complete: Arc::new(complete), patience: client.patience() })?,
        );
        let scrubbers = Scrubbers::load(&catalog)?;
        store.upkeep().clear_chores(chores.session, chores.bits & Chores::FOR_MODEL)?;
        let done = Upgrader { home, name, session: &chores.uid, settings, store, scrubbers, summarizer, failure }
            .session(chores);
        if !matches!(done, Ok(Ok(()))) {
            store.upkeep().add_chores(chores.session, chores.bits & Chores::FOR_MODEL)?;
        }
        if let Err(failure) = done? {
            let backoff = if failure.fault == Fault::Passing { MINUTE << retry.failures.min(6) } else { 60 * MINUTE };
            let at = clock::now() + failure.retry_after.map_or(backoff, |wait| backoff.max(wait.as_millis() as i64));
            store.set_property(
                RETRY,
                &serde_json::to_string(&Retry { at, failures: retry.failures + 1, setup: client.setup() })?,
            )?;
            anyhow::bail!("{}. It is tried again after {}", failure.cause, clock::local(at, "%H:%M"));
        }
        store.set_property(RETRY, "")?;
    }
    trouble::resolve(home, AREA);
    Ok(())
}

/// It has a lock of its own, so that distilling never waits for a model. A failure is trouble, not an error.
pub fn run(home: &Home, settings: &Settings, patience: Duration) -> Result<()> {
    let Some(_lock) =
        settings.llm.provider.is_on().then(|| Lock::within(home, Job::MODEL, patience)).transpose()?.flatten()
    else {
        return Ok(());
    };
    let store = Store::open(home)?;
    // A turn that ended during a call found the lock held, and counts on this run to look again.
    for _ in 0..20 {
        let waiting: Vec<Chores> = store.upkeep().chores(Chores::FOR_MODEL)?;
        if waiting.is_empty() {
            break;
        }
        let done = work(home, settings, &store, &waiting);
        queue::run(home, settings, &|_, _| {})?;
        if let Err(error) = done {
            trouble::report(
                home,
                AREA,
                &format!("The model provider was not used: {error:#}. The offline observations stand."),
            );
            break;
        } else if !store.property(RETRY)?.is_empty() {
            break;
        }
    }
    Ok(())
}
