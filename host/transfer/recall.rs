//! `import recall`: reads a project's `history.md`.

use super::sighting;
use crate::base::home::Home;
use crate::base::{clock, digest};
use crate::capture::Gate;
use crate::capture::backlog::Backlog;
use crate::catalog::Catalog;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Speaker};
use crate::domain::ids::{ABRIDGED, SessionName, plain_id};
use crate::domain::tool_names::{self, ActionKind};
use crate::files::history_format::{self, Entry};
use crate::files::{CONTEXT, HISTORY, Output};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::Store;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};

/// Lists the sessions' whole ids, of which a heading has only the start.
const OFFSETS: &str = ".capture.json";

/// The store's property that says this history was read.
pub fn imported(layout: &crate::settings::Layout) -> String {
    format!("imported-recall-{}", digest([layout.base.as_os_str().as_encoded_bytes()]))
}

fn happening(entry: Entry, output: &Output) -> (EventKind, Speaker, Content) {
    match entry {
        Entry::Prompt(text) => (EventKind::Prompt, Speaker::User, Content::of(text)),
        Entry::Reply(text) => (EventKind::Reply, Speaker::Assistant, Content::of(text)),
        Entry::Call { tool, detail } => {
            // Recall keeps no results, and a run that may have failed must not count as one that passed.
            let (key, detail, outcome) = match tool_names::kind_of(&tool) {
                ActionKind::Ran if !detail.is_empty() && tool == tool_names::known_name("", ActionKind::Ran) => {
                    (Key::Command, detail, Outcome::Unknown)
                }
                ActionKind::Read | ActionKind::Edited => {
                    (Key::Path, super::claude_mem::relative(&detail, output.place.name()), Outcome::Ok)
                }
                _ => (Key::Input, detail, Outcome::Ok),
            };
            // An event's name is a digest of its fields, in this order.
            let call = Content::default().with(key, detail).with(Key::Outcome, outcome.word()).with(Key::Tool, tool);
            (EventKind::Tool, Speaker::Assistant, call)
        }
    }
}

/// Returns how many sessions the file has; `None` if there is no file.
pub fn import(home: &Home, settings: &Settings, store: &Store, output: &Output) -> Result<Option<usize>> {
    let Some(text) = output.read(HISTORY)? else { return Ok(None) };
    let offsets: BTreeMap<String, serde::de::IgnoredAny> =
        output.read(OFFSETS)?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let scrubbers = Scrubbers::load(&Catalog::open(home, settings)?)?;
    let backlog = Backlog { home, settings, store, scrubbers: &scrubbers };
    let Some(mut gate) = Gate::open(home, settings, output.place.clone(), Some(&output.layout.base))? else {
        return Ok(Some(0));
    };
    let (mut repeats, mut times) = (HashMap::<String, usize>::new(), HashMap::<&str, i64>::new());
    let blocks = history_format::blocks(&text);
    for block in blocks.iter().filter(|block| !block.id.is_empty()) {
        let known = store.sessions().beginning(block.id)?.pop().map(|(_, uid)| uid);
        let listed = || offsets.keys().find(|id| id.starts_with(block.id)).map_or(block.id, String::as_str);
        let session = SessionName(plain_id(known.as_deref().unwrap_or_else(listed)));
        let at = times.entry(block.id).or_default();
        *at = clock::span(block.time).map_or_else(|_| clock::now(), |span| span.start).max(*at);
        if store.events().has_own_account(&session)? {
            continue;
        }
        let mut sightings = Vec::new();
        for entry in block.entries() {
            // By its words and not its place, which shifts when an entry before it is forgotten.
            let (kind, speaker, content) = happening(entry, output);
            let words = digest([block.id, kind.word(), &serde_json::to_string(&content)?]);
            let repeat = repeats.entry(words.clone()).and_modify(|count| *count += 1).or_default();
            *at += 1;
            sightings.push(sighting(
                kind,
                speaker,
                *at,
                Some(format!("{ABRIDGED}{}-{words:.16}-{repeat}", history_format::short_id(&session))),
                content,
            ));
        }
        backlog.deliver(&mut gate, None, session, sightings)?;
    }
    // Recall wrote an untracked one on this machine, from the history that is now here.
    let is_own = output.has_tracked_files() != Some(true);
    let context = output.read(CONTEXT)?.filter(|_| is_own).map(|text| digest([text]));
    store.upkeep().note_output(&output.layout.base, context.as_deref())?;
    store.set_property(&imported(&output.layout), "yes")?;
    Ok(Some(times.len()))
}
