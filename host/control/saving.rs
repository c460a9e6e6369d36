//! `save`: catches up, and writes the project files.

use crate::base::home::Home;
use crate::catalog::Catalog;
use crate::distil::queue::{self, Needed};
use crate::files::{CONTEXT, Output, upkeep};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{Session, Store};
use crate::transfer::recall;
use anyhow::Result;

/// Says what it did.
pub fn save(home: &Home, settings: &Settings, store: &Store, output: &Output) -> Result<String> {
    let scrubbers = Scrubbers::load(&Catalog::open(home, settings)?)?;
    // Recall's own save summarises its whole history, so the first one here must know it too.
    if output.layout.is_recall && store.property(&recall::imported(&output.layout))?.is_empty() {
        recall::import(home, settings, store, output)?;
    }
    let places = store
        .projects()
        .find(&output.place)?
        .map_or(Ok(Vec::new()), |project| store.projects().places_of(project.id))?;
    let is_here = |session: &Session| places.iter().chain([&output.place]).any(|place| place.is_same(&session.place));
    queue::hurry(home, settings, Needed::LatestOf(&is_here))?;
    upkeep::run(home, settings, store)?;
    Ok(match output.save(store, &scrubbers)? {
        true => format!("Saved {}.", output.layout.folder().join(CONTEXT).display()),
        false => format!("Nothing is recorded for {} yet, so there is nothing to save.", output.place.root),
    })
}
