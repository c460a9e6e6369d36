//! Closing and rewording open steps. Each change is a correction of the summary that has the step.

use super::{Outdated, amend};
use crate::base::home::Home;
use crate::brief::{record, steps};
use crate::catalog::Catalog;
use crate::domain::content::{Key, Raw};
use crate::domain::memory::Amending;
use crate::domain::step::{self, StepId};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{Store, Stored};
use anyhow::{Context, Result};

fn steps_of(summary: &Stored) -> impl Iterator<Item = &String> {
    summary.memory.details.summary.iter().flat_map(|summary| &summary.next_steps)
}

/// The step's words as they are now.
pub fn find(store: &Store, id: &StepId) -> Result<String> {
    let summary = record::find(store, id.summary)?;
    let found = steps_of(&summary).find(|step| step::mark_of(step) == id.mark).cloned();
    found.context(Outdated(format!(
        "there is no step {id}: it may have been changed or closed meanwhile\nhint: `daybook steps` lists the open ones"
    )))
}

/// Gives it new words, or with none closes it. Earlier sessions' copies of it on its branch are closed.
pub fn change(home: &Home, settings: &Settings, store: &Store, id: &StepId, words: Option<&str>) -> Result<()> {
    let (text, own) = (find(store, id)?, record::find(store, id.summary)?);
    let words = words.map(super::typed_line).transpose()?.unwrap_or_default();
    let scrubbers = Scrubbers::load(&Catalog::open(home, settings)?)?;
    let groups = steps::sessions_by_branch(store, own.row.project_id, &own.row.branch)?;
    let earlier = groups.iter().flatten().filter(|it| it.memory.branch == own.row.branch).filter_map(|it| it.id);
    for summary in earlier.filter(|&other| other != own.row.id).chain([own.row.id]) {
        let summary = record::find(store, summary)?;
        let mut correction = amend::latest_correction(store, &summary)?;
        let before = correction.clone();
        for step in steps_of(&summary) {
            let words = match () {
                _ if summary.row.id == own.row.id && *step == text => &words,
                _ if summary.row.created_at < own.row.created_at && steps::repeats(&text, step) => "",
                _ => continue,
            };
            correction.set(Key::StepEdits, step::with_edit(correction.get(Key::StepEdits), step, words));
        }
        if correction != before {
            amend::amend(home, settings, store, &summary, Amending::Correction, scrubbers.scrub_one(Raw(correction))?)?;
        }
    }
    Ok(())
}
