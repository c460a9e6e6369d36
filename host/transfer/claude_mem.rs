//! `import claude-mem`: reads its database, of any schema, and never writes to it.

use super::claude_mem_settings::{self, TheirSettings};
use super::sighting;
use crate::base::home::Home;
use crate::base::{clock, digest};
use crate::capture::Gate;
use crate::capture::backlog::Backlog;
use crate::catalog::Catalog;
use crate::domain::content::Content;
use crate::domain::event::{EventKind, Sighting, Speaker};
use crate::domain::ids::{SessionName, plain_id};
use crate::domain::memory::{Details, Kind, Memory, Record, Summary};
use crate::project::Place;
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::Store;
use anyhow::{Context, Result, ensure};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A property of the store.
pub const IMPORTED: &str = "imported-claude-mem";
/// Another: its exclusions are among the user's own, who may since have lifted some.
pub const EXCLUSIONS_ADOPTED: &str = "adopted-claude-mem-exclusions";
const EVENTS_PER_BATCH: usize = 200;

#[derive(Default, Serialize)]
pub struct Report {
    /// Its project names that no repository here answers to yet.
    pub unplaced: BTreeSet<String>,
    pub settings: Vec<String>,
}

/// A row by column name, since names and order differ between versions.
struct Row(HashMap<String, String>);

impl Row {
    /// The first of the columns that has a value.
    fn get(&self, names: &str) -> &str {
        names.split(' ').filter_map(|name| self.0.get(name)).find(|value| !value.is_empty()).map_or("", String::as_str)
    }

    /// A JSON array, or else plain lines.
    fn list(&self, name: &str) -> Vec<String> {
        let lines = |_| {
            self.get(name)
                .lines()
                .map(|line| line.trim_start_matches(['-', '*', ' ']).to_owned())
                .filter(|line| !line.is_empty())
                .collect()
        };
        serde_json::from_str(self.get(name)).unwrap_or_else(lines)
    }

    fn time(&self) -> i64 {
        self.get("created_at_epoch started_at_epoch")
            .parse()
            .ok()
            .or_else(|| clock::parse(self.get("created_at started_at")))
            .unwrap_or(0)
    }

    /// A worktree is `parent/worktree`, and shares its parent's memory.
    fn project(&self) -> &str {
        self.get("merged_into_project project").split('/').find(|name| !name.is_empty()).unwrap_or("unknown")
    }
}

pub fn default_database() -> Option<PathBuf> {
    Some(claude_mem_settings::data_folder()?.join("claude-mem.db"))
}

/// The sessions in which its observer read the user's. Old versions ran those in any folder.
pub fn observer_sessions() -> HashSet<String> {
    let (mut observers, mut users) = (HashSet::new(), HashSet::new());
    let note = |row: Row| {
        observers.insert(row.get("memory_session_id sdk_session_id").to_owned());
        users.insert(row.get("content_session_id claude_session_id").to_owned());
        Ok(())
    };
    if let Some(Err(error)) =
        default_database().filter(|it| it.is_file()).map(|it| each_row(&open(&it)?, "sdk_sessions", note))
    {
        log::warn!("cannot read claude-mem's sessions: {error}");
    }
    &observers - &users
}

fn open(path: &Path) -> Result<Connection> {
    // Even a reader would create the two side files if they are not there.
    let is_live = PathBuf::from(format!("{}-wal", path.display())).exists();
    let url = url::Url::from_file_path(std::path::absolute(path)?).ok().context("its path cannot be used")?;
    let source = Connection::open_with_flags(
        format!("{url}?{}", if is_live { "mode=ro" } else { "immutable=1" }),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )?;
    source.execute_batch("BEGIN")?;
    ensure!(
        source.table_exists(None, "observations")? && source.table_exists(None, "sdk_sessions")?,
        "it is not a database of claude-mem's"
    );
    Ok(source)
}

fn each_row(source: &Connection, table: &str, mut take: impl FnMut(Row) -> Result<()>) -> Result<()> {
    if !source.table_exists(None, table)? {
        return Ok(());
    }
    let mut statement = source.prepare(&format!("SELECT * FROM {table} ORDER BY id"))?;
    let names: Vec<String> = statement.column_names().map(String::from).collect();
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let text = |column| match row.get_ref(column) {
            Ok(ValueRef::Text(bytes)) => String::from_utf8_lossy(bytes).into(),
            Ok(ValueRef::Integer(number)) => number.to_string(),
            _ => String::new(),
        };
        take(Row(names.iter().enumerate().map(|(column, name)| (name.clone(), text(column))).collect()))?;
    }
    Ok(())
}

/// Without all up to the project's folder, wherever that was.
pub(super) fn relative(path: &str, project: &str) -> String {
    let slashed = path.replace('\\', "/");
    let is_absolute = slashed.starts_with('/') || slashed.contains(":/");
    slashed.split_once(&format!("/{project}/")).filter(|_| is_absolute).map_or(path, |(_, rest)| rest).into()
}

fn memory(row: &Row, record: Record) -> Content {
    let files = |name: &str| {
        Vec::from_iter(
            row.list(name).iter().map(|path| relative(path, row.project())).collect::<indexmap::IndexSet<_>>(),
        )
    };
    let mut memory = Memory { speaker: Speaker::Assistant, ..Memory::new(record, Vec::new()) };
    memory.details = Details {
        narrative: row.get("narrative text notes").into(),
        files_read: files("files_read"),
        ..Details::default()
    };
    memory.title = row.get("title request subtitle narrative text completed type").into();
    if record == Record::Summary {
        let [investigated, learned, completed, next_steps] =
            ["investigated", "learned", "completed", "next_steps"].map(|name| row.list(name));
        memory.details.summary = Some(Summary {
            request: row.get("request").into(),
            investigated,
            learned,
            completed,
            next_steps,
            commands: Vec::new(),
        });
        memory.details.files = files("files_edited");
        return memory.to_content();
    }
    let details = &mut memory.details;
    (details.subtitle, details.facts, details.concepts, details.files) =
        (row.get("subtitle").into(), row.list("facts"), row.list("concepts"), files("files_modified"));
    let concepts = || details.concepts.iter().filter_map(|concept| Kind::from_word(concept));
    memory.kind = match row.get("type") {
        "decision" => Kind::Decision,
        "bugfix" => Kind::ProblemSolution,
        "feature" | "refactor" | "change" => Kind::WhatChanged,
        _ => concepts().find(|kind| kind.is_durable()).or(concepts().next()).unwrap_or(Kind::Discovery),
    };
    (memory.work_type, memory.importance) = (row.get("type").into(), 50);
    memory.to_content()
}

/// By the store's projects, then by the folder at hand, then by the absolute paths in its own rows.
fn place_of(store: &Store, name: &str, here: &Place, roots: &BTreeSet<String>) -> Option<Place> {
    let by_name = store
        .projects()
        .places_called(name)
        .ok()
        .filter(|places| places.len() == 1)
        .and_then(|mut places| places.pop());
    let existing = || {
        roots
            .iter()
            .map(Path::new)
            .filter(|root| root.ends_with(name) && root.is_dir())
            .map(Place::of)
            .collect::<Vec<_>>()
    };
    by_name
        .or_else(|| (here.name() == name).then(|| here.clone()))
        .or_else(|| Some(existing()).filter(|places| places.len() == 1)?.pop())
}

pub fn import(home: &Home, settings: &Settings, store: &Store, path: &Path, here: &Place) -> Result<Report> {
    ensure!(path.is_file(), "there is no {}\nhint: give the path of claude-mem.db", path.display());
    // As text, so that damage there is not taken for damage to the store.
    let source = open(path).map_err(|error| {
        anyhow::anyhow!("cannot read {}: {error}\nhint: give the path of claude-mem.db", path.display())
    })?;
    // First, so that its excluded projects stay out.
    let mut report = Report {
        settings: TheirSettings::in_folder(path.parent().unwrap_or(path))?.adopt(home, settings)?,
        ..Report::default()
    };
    store.set_property(EXCLUSIONS_ADOPTED, "yes")?;
    let settings = &Settings::load(home)?;
    let (mut sessions, mut by_observer) = (BTreeMap::<String, (String, Vec<Sighting>)>::new(), HashMap::new());
    each_row(&source, "sdk_sessions", |row| {
        let session = plain_id(row.get("content_session_id claude_session_id"));
        by_observer.insert(row.get("memory_session_id sdk_session_id").to_owned(), session.clone());
        sessions.insert(session, (row.project().into(), Vec::new()));
        Ok(())
    })?;
    each_row(&source, "user_prompts", |row| {
        let session = plain_id(row.get("content_session_id claude_session_id"));
        if !store.events().has_own_account(&session)? {
            let prompt = sighting(
                EventKind::Prompt,
                Speaker::User,
                row.time(),
                None,
                Content::of(row.get("prompt_text").trim()),
            );
            sessions.entry(session).or_insert_with(|| (row.project().into(), Vec::new())).1.push(prompt);
        }
        Ok(())
    })?;
    let mut roots = BTreeSet::new();
    for (table, record) in [("observations", Record::Observation), ("session_summaries", Record::Summary)] {
        each_row(&source, table, |row| {
            let observer = row.get("memory_session_id sdk_session_id");
            let session = by_observer
                .get(observer)
                .cloned()
                .unwrap_or_else(|| plain_id(&format!("{observer}-{}", row.project())));
            let paths = row
                .list("files_read")
                .into_iter()
                .chain(row.list("files_modified"))
                .map(|path| path.replace('\\', "/"));
            roots.extend(paths.filter_map(|path| {
                Some(format!("{}/{}", path.split_once(&format!("/{}/", row.project()))?.0, row.project()))
            }));
            let id = format!("claude-mem-{}", digest([&session, table, row.get("id"), &row.time().to_string()]));
            let event = sighting(EventKind::Memory, Speaker::Assistant, row.time(), Some(id), memory(&row, record));
            sessions.entry(session).or_insert_with(|| (row.project().into(), Vec::new())).1.push(event);
            Ok(())
        })?;
    }
    let scrubbers = Scrubbers::load(&Catalog::open(home, settings)?)?;
    let backlog = Backlog { home, settings, store, scrubbers: &scrubbers };
    for (session, (name, mut sightings)) in sessions {
        let place = store
            .sessions()
            .named(&session)?
            .map(|known| known.place)
            .or_else(|| place_of(store, &name, here, &roots))
            .unwrap_or_else(|| Place::unplaced(&name));
        let is_excluded =
            |root: &String| Path::new(root).ends_with(&name) && settings.capture.exclude_projects.cover(root.as_ref());
        if place.is_unplaced() && roots.iter().any(is_excluded) {
            continue;
        }
        let Some(mut gate) = Gate::open(home, settings, place, None)? else { continue };
        report.unplaced.extend((gate.place.is_unplaced() && !sightings.is_empty()).then_some(name));
        while !sightings.is_empty() {
            backlog.deliver(
                &mut gate,
                None,
                SessionName(session.clone()),
                sightings.drain(..sightings.len().min(EVENTS_PER_BATCH)).collect(),
            )?;
        }
    }
    store.set_property(IMPORTED, "yes")?;
    Ok(report)
}
