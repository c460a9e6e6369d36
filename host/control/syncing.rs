//! A sync with all that follows from it, on request or after a session.

use super::forget::{self, Target};
use crate::base::home::Home;
use crate::base::{audit, trouble};
use crate::distil::{queue, redo};
use crate::files::upkeep;
use crate::settings::Settings;
use crate::store::{Chores, Store};
use crate::transfer::remotes::{self, Remote};
use crate::transfer::sync::{self, Outcome};
use anyhow::{Context, Result};

/// What it brought is still to be distilled.
pub fn run(home: &Home, settings: &Settings, store: &Store, remote: &Remote) -> Result<Outcome> {
    let mut outcome =
        sync::run(home, settings, store, remote).with_context(|| format!("cannot sync with {}", remote.shown()))?;
    if !outcome.erased.is_empty() {
        let plan = forget::plan(home, settings, store, &Target::Records(outcome.erased))?;
        outcome.erased = plan.gone().iter().map(|row| row.id).collect();
        audit::record(
            home,
            "erased-by-server",
            serde_json::json!({ "remote": outcome.remote, "records": outcome.erased }),
        )?;
        plan.carry_out(home, settings, store)?;
    }
    Ok(outcome)
}

/// A failure is only reported: the sync after the next session makes up for it.
pub fn after_sessions(home: &Home, settings: &Settings) -> Result<()> {
    let store = Store::open(home)?;
    let ended = store.upkeep().chores(Chores::SYNC)?;
    ended.iter().try_for_each(|chores| store.upkeep().clear_chores(chores.session, Chores::SYNC))?;
    if ended.is_empty() || !settings.sync.after_session {
        return Ok(());
    }
    for remote in remotes::all(home)? {
        if let Err(error) = run(home, settings, &store, &remote) {
            trouble::report(home, "sync", &format!("{error:#}"));
        }
    }
    queue::run_unless_running(home, settings, &|| upkeep::run(home, settings, &store))?;
    redo::sweep(home, &store)
}
