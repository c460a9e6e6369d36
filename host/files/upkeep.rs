//! Brings the project files up to date with the store, after distilling.

use super::{Output, context, erasing, history};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::base::trouble;
use crate::catalog::Catalog;
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{Chores, Store};
use anyhow::{Context, Result};

fn keep_up(output: &Output, store: &Store, scrubbers: &Scrubbers, chores: &Chores) -> Result<()> {
    let events = store.upkeep().unlogged_events(chores.session)?;
    let saves = chores.bits & Chores::SAVE_CONTEXT != 0 && output.layout.recall.saves_on_end;
    let context = if saves { context::compose(output, store)? } else { None };
    if context.is_none() && history::render(None, &events).is_empty() {
        return Ok(());
    }
    let folder = output.for_writing(store)?;
    history::append(output, store, scrubbers, &folder, &chores.uid, &events)?;
    context.map_or(Ok(()), |text| output.write_context(store, scrubbers, &folder, text))
}

/// Takes out of every project's files what was erased or masked in the store.
fn follow_erasures(home: &Home, settings: &Settings, store: &Store, scrubbers: &Scrubbers) -> Result<()> {
    let (changed, strays) = (store.upkeep().chores(Chores::REWRITE | Chores::REWRITING)?, store.upkeep().strays()?);
    if changed.is_empty() && strays.is_empty() {
        return Ok(());
    }
    for chores in &changed {
        store.upkeep().add_chores(chores.session, Chores::REWRITING)?;
        store.upkeep().clear_chores(chores.session, Chores::REWRITE)?;
    }
    let mut outcome = Ok(());
    for folder in store.upkeep().outputs()? {
        let done = erasing::rewrite(&Output::at(home, settings, &folder), store, scrubbers, &changed, &strays);
        outcome = outcome.and(done.with_context(|| {
            format!("the project files in {} may still hold what was removed from the store", folder.display())
        }));
    }
    store.upkeep().clear_strays(&strays)?;
    outcome?;
    changed.iter().try_for_each(|chores| store.upkeep().clear_chores(chores.session, Chores::REWRITING))
}

pub fn run(home: &Home, settings: &Settings, store: &Store) -> Result<()> {
    let _lock = Lock::wait(home, Job::FILES)?;
    if store.upkeep().chores(Chores::FOR_FILES)?.is_empty() && store.upkeep().strays()?.is_empty() {
        return Ok(());
    }
    let scrubbers = Scrubbers::load(&Catalog::open(home, settings)?)?;
    let erased = follow_erasures(home, settings, store, &scrubbers);
    for chores in &store.upkeep().chores(Chores::LOG | Chores::SAVE_CONTEXT)? {
        // Cleared first, so that a hook in the meantime is not lost.
        store.upkeep().clear_chores(chores.session, chores.bits)?;
        let output = chores.folder.as_ref().map(|folder| Output::at(home, settings, folder));
        if let Some(Err(error)) =
            output.filter(Output::is_automatic).map(|output| keep_up(&output, store, &scrubbers, chores))
        {
            trouble::report(home, "files", &format!("Project files were not written: {error:#}"));
        }
    }
    erased
}
