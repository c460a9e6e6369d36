//! Chooses the observations for the index.

use crate::distil::trees::Uncommitted;
use crate::domain::ids::ProjectId;
use crate::domain::memory::{Record, Status};
use crate::project::Place;
use crate::settings::ContextSettings;
use crate::store::{Filter, Row, Store};
use crate::verdict::Checker;
use anyhow::Result;
use std::collections::HashSet;

/// Gotchas, decisions and trade-offs age this many times slower than the rest.
const DURABILITY: f32 = 6.0;
/// This many newer observations age one as much as a newer session does.
const ROWS_PER_SESSION: f32 = 5.0;
/// Candidates for each row shown.
const POOL: usize = 4;
/// Work on this branch, in this folder or on a file with uncommitted changes ages this many times slower, for each.
const NEARNESS: f32 = 3.0;

/// Where the session stands.
pub struct Whereabouts<'a> {
    pub place: &'a Place,
    /// The subfolder that it starts in, with a closing slash.
    pub folder: Option<String>,
    pub uncommitted: Uncommitted,
}

fn slowness(status: Status) -> f32 {
    match status {
        Status::Current | Status::Reverted => 1.5,
        Status::Unverified => 1.0,
        Status::Changed | Status::OtherBranch | Status::Superseded => 0.4,
    }
}

/// Titles that differ only in case and punctuation are one.
fn gist(title: &str) -> String {
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn candidates(store: &Store, project: Option<ProjectId>, shape: &ContextSettings) -> Result<Vec<Row>> {
    let most = shape.observations.0;
    let all = Filter {
        shared: store.projects().shared()?,
        ..Filter::of(Some(project.unwrap_or(ProjectId::UNRECORDED)), Record::Observation)
    };
    let filter = Filter {
        types: shape.types.clone(),
        concepts: shape.concepts.clone(),
        only_worth_indexing: true,
        ..all.clone()
    };
    let mut rows = store.memories().latest(&filter, most * POOL)?;
    if rows.len() == most * POOL {
        rows.extend(store.memories().latest(&Filter { only_durable: true, records: Vec::new(), ..filter }, most)?);
    }
    rows.splice(..0, store.memories().latest(&Filter { only_pinned: true, records: Vec::new(), ..all }, most)?);
    let mut titles = HashSet::new();
    let stands = |row: &Row| row.superseded_by.is_none() || row.pinned && row.author.is_none();
    rows.retain(|row| stands(row) && titles.insert(gist(&row.title)));
    Ok(rows)
}

/// The most deserving first. Only those near the top are checked against the code.
pub fn select(
    store: &Store,
    checker: &mut Checker,
    project: Option<ProjectId>,
    here: &Whereabouts,
    shape: &ContextSettings,
) -> Result<Vec<Row>> {
    let (most_rows, most_sessions) = (shape.observations.0, shape.sessions.0);
    let (mut sessions, mut aged) = (HashSet::new(), Vec::new());
    for (position, row) in candidates(store, project, shape)?.into_iter().enumerate() {
        sessions.extend((!row.pinned).then(|| row.session_id.clone()));
        let has_bearing = here.folder.is_some() || !here.uncommitted.is_empty();
        let files = if has_bearing { store.memories().files_of(row.id)? } else { Vec::new() };
        let near = [
            row.branch == here.place.branch,
            here.folder.as_ref().is_some_and(|folder| files.iter().any(|file| file.starts_with(folder))),
            files.iter().any(|file| here.uncommitted.has(file)),
        ];
        let lifespan = if row.kind.is_durable() { DURABILITY } else { 1.0 }
            * NEARNESS.powi(near.iter().filter(|&&is| is).count() as i32);
        let age = (sessions.len() as f32 + position as f32 / ROWS_PER_SESSION)
            / lifespan
            / (0.5 + f32::from(row.importance) / 100.0);
        aged.push((if row.pinned { 0.0 } else { age }, row));
    }
    aged.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut shown = HashSet::new();
    aged.retain(|(_, row)| {
        row.pinned
            || shown.contains(&row.session_id)
            || shown.len() < most_sessions && shown.insert(row.session_id.clone())
    });
    aged.truncate(most_rows + most_rows.div_ceil(3));
    checker.check_all(aged.iter_mut().map(|(_, row)| row))?;
    aged.iter_mut().for_each(|(age, row)| *age /= slowness(row.status));
    aged.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(aged.into_iter().map(|(_, row)| row).take(most_rows).collect())
}
