//! Finds the commits and the pull request that a piece of work ended up in, whoever made them and
//! whenever, and adds their subjects to its events. The summarizer may then title it by them.

use super::{Components, trees};
use crate::base::home::Home;
use crate::base::{digest, watchdog};
use crate::domain::content::{Key, Raw};
use crate::domain::ids::ProjectId;
use crate::domain::memory::{Extra, Record, WORTH_INDEXING};
use crate::evidence::{Change, Evidence};
use crate::project::versions::{Commit, Contents, Expected, Versions};
use crate::project::{Git, Place};
use crate::settings::Settings;
use crate::store::{Filter, Row, Store, Stored};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Duration;

/// When a reference moves, this many of the latest observations are looked for again.
const RECENT: usize = 60;
/// Of a history that is imported, this many.
const MOST_NEW: usize = 2000;
/// Work is in one of the first commits since it was done that touch its file.
const MOST_COMMITS: usize = 12;
const TIME_TO_ANSWER: Duration = Duration::from_millis(1000);

/// How things stood at the last look.
#[derive(Default, Deserialize, PartialEq, Serialize)]
struct Looked {
    refs: String,
    last_id: i64,
}

/// A host's merge commit has the pull request's title below its own subject. Any other says nothing.
fn title_of(commit: &Commit) -> Option<&str> {
    if !commit.is_merge {
        return Some(&commit.subject);
    }
    let is_request = commit.subject.contains("pull request #") || commit.body.contains("See merge request");
    commit.body.lines().next().filter(|_| is_request)
}

struct Search {
    git: Git,
    versions: Versions,
    contents: Contents,
    expected: Expected,
}

impl Search {
    /// Oldest first. `None` if git cannot tell.
    fn titles(&self, path: &str, change: &Change, since: i64) -> Option<Vec<String>> {
        let mut titles: Vec<String> = Vec::new();
        for version in self.versions.of(&self.git, path, since, &self.expected)?.iter().take(MOST_COMMITS) {
            let Some(title) = title_of(&version.commit).filter(|it| titles.iter().all(|known| known != it)) else {
                continue;
            };
            let has = |id| self.contents.have(&self.git, id, change);
            if has(&version.after)? && !has(&version.before)? {
                titles.push(title.into());
            }
        }
        Some(titles)
    }

    fn titles_of(&self, evidence: &Evidence, since: i64) -> Option<String> {
        let all = evidence.telling().into_iter().map(|(path, change)| self.titles(path, change, since));
        all.map_while(|titles| titles).find(|titles| !titles.is_empty()).map(|titles| titles.join("\n"))
    }
}

/// Those that no commit has given a good title yet.
fn waiting(store: &Store, rows: impl Iterator<Item = Row>) -> Result<Vec<(Stored, Evidence)>> {
    let mut waiting = Vec::new();
    for row in rows.filter(|row| row.author.is_none()) {
        let Some(stored) = store.memories().get(row.id)? else { continue };
        let details = &stored.memory.details;
        let is_title = |subject: &str| subject.to_lowercase().contains(&row.title.to_lowercase());
        let is_titled = details.extra(Extra::Commit).any(is_title) && row.importance >= WORTH_INDEXING;
        if details.ending().is_none() && !is_titled {
            waiting.push((stored, store.memories().evidence(row.id)?));
        }
    }
    waiting.retain(|(_, evidence)| !evidence.0.is_empty());
    Ok(waiting)
}

pub fn have_refs_moved(home: &Home, place: &Place) -> bool {
    let looked = || trees::load::<Looked>(home, place, "landed").unwrap_or_default();
    place.git_folder.is_some() && looked().refs != digest([place.state_of_refs()])
}

/// Distils again each session whose work has landed since the last look.
pub fn look(home: &Home, settings: &Settings, store: &Store, project: ProjectId, place: &Place) -> Result<()> {
    let before = trees::load::<Looked>(home, place, "landed").unwrap_or_default();
    let now = Looked { refs: digest([place.state_of_refs()]), last_id: store.memories().last_id(project)?.0 };
    if before == now || !place.is_live() {
        return Ok(());
    }
    let is_in_hook = watchdog::remaining().is_some();
    let has_time = || watchdog::remaining().is_none_or(|left| left > TIME_TO_ANSWER);
    let most = if is_in_hook || now.last_id - before.last_id < RECENT as i64 { RECENT } else { MOST_NEW };
    let latest =
        store.memories().latest(&Filter::of(Some(project), Record::Observation), most)?.into_iter().enumerate();
    let due = latest.filter(|(position, row)| *position < RECENT || row.id.0 > before.last_id);
    let waiting = waiting(store, due.map(|(_, row)| row))?;
    let mut search = Search {
        git: Git::of(place),
        versions: Versions::new(&["--ignore-missing", "HEAD", "--branches", "--remotes"]),
        contents: Contents::default(),
        expected: Expected::default(),
    };
    for (stored, evidence) in &waiting {
        search.expected.add(evidence.telling().into_iter().map(|(path, _)| path.into()), stored.row.created_at);
    }
    let mut landed = Vec::new();
    for (Stored { row, memory }, evidence) in waiting.iter().take_while(|_| has_time()) {
        let Some(titles) = search.titles_of(evidence, row.created_at) else { continue };
        let edit = store.events().by_id(&memory.events)?.into_iter().rfind(|event| event.content.has(Key::Lines));
        landed.extend(edit.map(|edit| (&row.session_id, edit, titles)));
    }
    if !landed.is_empty() {
        let (components, mut sessions) = (Components::load(home, settings)?, BTreeSet::new());
        for (session, edit, titles) in landed {
            let content =
                components.scrubbers.scrub_uncut(vec![Raw((*edit.content).clone().with(Key::Landed, titles))])?;
            if content[0].get(Key::Landed) != edit.content.get(Key::Landed) {
                store.events().extend(edit.id, &content[0])?;
                sessions.insert(&**session);
            }
        }
        sessions
            .into_iter()
            .take_while(|_| has_time())
            .try_for_each(|it| super::session_called(store, &components, it))?;
    }
    if has_time() && !search.git.is_stuck() {
        let last_id = if is_in_hook { before.last_id } else { now.last_id };
        trees::save(home, place, "landed", &Looked { last_id, ..now });
    }
    Ok(())
}
