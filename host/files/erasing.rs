//! Takes erased text out of one project's files, and nothing else.
//!
//! A session that lost something is written afresh from the store. A stray is an entry or
//! a line that has the forgotten text although the store never had it. It is known by a
//! digest, so that a later run can finish the job without the text.

use super::history_format::{self, Block, Entry, short_id};
use super::{CONTEXT, Folder, HISTORY, Output, context, history, scrubbed};
use crate::base::digest;
use crate::domain::ids::{SessionId, SessionName};
use crate::scrub::Scrubbers;
use crate::store::{Chores, Store};
use anyhow::Result;
use std::collections::HashSet;
use std::path::PathBuf;

/// What an erasure will change in one file.
pub struct Change {
    pub file: PathBuf,
    pub strays: Vec<String>,
}

impl Output<'_> {
    fn stray_digest(&self, part: &str) -> String {
        digest([self.layout.base.to_string_lossy().as_ref(), part.trim()])
    }

    fn folder_if_there(&self) -> Result<Option<Folder>> {
        if self.layout.base.is_dir() { self.existing() } else { Ok(None) }
    }

    /// It was composed here, from the store or by Recall from the same history. Any other is a teammate's.
    fn owns_context(&self, store: &Store, text: &str) -> Result<bool> {
        Ok(store.upkeep().wrote_context(&digest([text]))?
            || self.layout.is_recall && self.has_tracked_files() != Some(true))
    }

    fn project_has_any(&self, store: &Store, sessions: impl IntoIterator<Item = SessionId>) -> Result<bool> {
        let Some(project) = store.projects().find(&self.place)? else { return Ok(false) };
        let own = HashSet::<SessionId>::from_iter(store.sessions().ids(Some(project.id))?);
        Ok(sessions.into_iter().any(|session| own.contains(&session)))
    }
}

fn words_of(entry: Entry) -> String {
    match entry {
        Entry::Prompt(text) | Entry::Reply(text) | Entry::Call { detail: text, .. } => text,
    }
}

/// `sessions` are those that lose something, and `is_unwanted` picks strays.
pub fn plan(
    output: &Output,
    store: &Store,
    sessions: &[(SessionId, SessionName)],
    is_unwanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Change>> {
    let Some(folder) = output.folder_if_there()? else { return Ok(Vec::new()) };
    let mut changes = Vec::new();
    let mut note = |name: &str, is_rewritten: bool, strays: Vec<&str>| {
        if is_rewritten || !strays.is_empty() {
            let strays = strays.into_iter().map(|part| output.stray_digest(part)).collect();
            changes.push(Change { file: output.layout.folder().join(name), strays });
        }
    };
    if let Some(text) = folder.read(HISTORY)? {
        let changed: HashSet<&str> = sessions.iter().map(|(_, uid)| short_id(uid)).collect();
        let (rewritten, others): (Vec<Block>, Vec<Block>) =
            history_format::blocks(&text).into_iter().partition(|block| changed.contains(block.id));
        let is_stray = |part: &&str| history_format::entry(part).is_some_and(|entry| is_unwanted(&words_of(entry)));
        note(HISTORY, !rewritten.is_empty(), others.iter().flat_map(Block::parts).filter(is_stray).collect());
    }
    if let Some(text) = folder.read(CONTEXT)? {
        let is_rewritten =
            output.project_has_any(store, sessions.iter().map(|(id, _)| *id))? && output.owns_context(store, &text)?;
        // Daybook's own has only what the store has, beside its headings and git's state.
        let is_foreign = !store.upkeep().wrote_context(&digest([&text]))?;
        let is_stray = |line: &&str| (is_foreign || is_rewritten) && !context::is_heading(line) && is_unwanted(line);
        note(CONTEXT, is_rewritten, text.lines().filter(is_stray).collect());
    }
    Ok(changes)
}

/// Those that a heading stands for. Their ids may begin alike.
fn sessions_under(
    output: &Output,
    store: &Store,
    heading: &str,
    changed: &[Chores],
) -> Result<Vec<(SessionId, SessionName)>> {
    let project = store.projects().find(&output.place)?;
    let mut sessions = project.map_or(Ok(Vec::new()), |project| store.upkeep().sessions_in_order(project.id))?;
    sessions.retain(|(_, uid)| short_id(uid) == heading);
    if sessions.is_empty() {
        let named = changed.iter().filter(|chores| short_id(&chores.uid) == heading);
        sessions.extend(named.map(|chores| (chores.session, chores.uid.clone())));
    }
    Ok(sessions)
}

/// Also scrubs what it keeps again.
pub(super) fn rewrite(
    output: &Output,
    store: &Store,
    scrubbers: &Scrubbers,
    changed: &[Chores],
    strays: &HashSet<String>,
) -> Result<()> {
    let Some(old) = output.folder_if_there()? else { return Ok(()) };
    let is_kept = |part: &&str| strays.is_empty() || !strays.contains(&output.stray_digest(part));
    if let Some(text) = old.read(HISTORY)? {
        let headings: HashSet<&str> = changed.iter().map(|chores| short_id(&chores.uid)).collect();
        let (mut new, mut done, mut logged) = (String::new(), HashSet::new(), Vec::new());
        for block in history_format::blocks(&text) {
            if !headings.contains(block.id) {
                new += &scrubbed(scrubbers, block.parts().into_iter().filter(is_kept).collect())?.text;
            } else if done.insert(block.id) {
                for (session, uid) in sessions_under(output, store, block.id, changed)? {
                    let events = store.events().between(session, i64::MIN, i64::MAX)?;
                    new += &history::render(Some(&uid), &events);
                    logged.extend(events);
                }
            }
        }
        if new != text {
            output.for_writing(store)?.replace(HISTORY, &scrubbed(scrubbers, new)?)?;
        }
        store.upkeep().mark_logged(&logged)?;
    }
    let Some(text) = old.read(CONTEXT)? else { return Ok(()) };
    let without_strays = |text: &str| text.split_inclusive('\n').filter(is_kept).collect::<String>();
    if output.project_has_any(store, changed.iter().map(|chores| chores.session))?
        && output.owns_context(store, &text)?
    {
        let folder = output.for_writing(store)?;
        return match context::compose(output, store)? {
            Some(text) => output.write_context(store, scrubbers, &folder, without_strays(&text)),
            None => folder.remove(CONTEXT),
        };
    }
    let new = without_strays(&text);
    if new == text { Ok(()) } else { output.for_writing(store)?.replace(CONTEXT, &scrubbed(scrubbers, new)?) }
}
