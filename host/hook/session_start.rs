//! SessionStart: the index for the model, and any trouble for the user.

use crate::agent::MOST_UNITS;
use crate::agent::{self, HookEvent, Reply, Start};
use crate::base::home::Home;
use crate::base::{clock, trouble};
use crate::brief::{Index, Occasion, briefing, working_state};
use crate::capture::pauses::Pauses;
use crate::distil::{queue, retention};
use crate::files::Output;
use crate::project::Place;
use crate::settings::{OnStart, Settings};
use crate::setup::refresh;
use crate::store::{self, Store, spool};
use crate::verdict::{Checker, UNCHECKED};
use anyhow::Result;

pub fn answer(home: &Home, event: &HookEvent, start: Start) -> Reply {
    let mut notices = Vec::new();
    let context = prepare(home, event, start, &mut notices).unwrap_or_else(|error| {
        log::error!("session start: {error:#}");
        notices.push(format!("{error:#}\nSee `daybook doctor`."));
        if let Some(settings) = store::is_damage(&error).then(|| Settings::load(home).ok()).flatten() {
            queue::process_later(home, &settings);
        }
        None
    });
    notices.extend(trouble::take(home));
    let notice =
        (!notices.is_empty()).then(|| format!("Daybook: {}", crate::base::text::clip(&notices.join("\n"), 1500)));
    Reply { context, notice, result: None }
}

fn prepare(home: &Home, event: &HookEvent, start: Start, notices: &mut Vec<String>) -> Result<Option<String>> {
    clock::find_zone_meanwhile();
    let user_settings = Settings::load(home)?;
    let place = Place::of(&event.project_folder);
    let in_force = user_settings.for_project(&place.tree)?;
    notices.extend(in_force.warning);
    let files = Output::at(home, &user_settings, &event.project_folder);
    notices.extend(files.layout.warnings.clone());
    notices.extend(files.layout.pause_notice());
    if Pauses::load(home)?.hold(&place) {
        notices.push("Recording is paused. `daybook resume` starts it again.".into());
    }
    if let Err(error) = put_on_path() {
        log::warn!("cannot put daybook on the session's PATH: {error:#}");
    }
    let store = Store::open(home)?;
    if user_settings.retention.days > 0 {
        retention::apply(home, &store, &user_settings)
            .or_else(|error| if store::is_busy(&error) { Ok(false) } else { Err(error) })?;
    }
    let current_session = (start == Start::Compacted).then_some(&*event.session);
    // On resume the client replays the old index, and would add a changed one to it.
    let context = (start != Start::Continued).then(|| {
        briefing::prepare(
            home,
            &in_force.settings,
            &store,
            &place,
            Occasion { current_session, folder: event.folder.as_deref(), unsaved: None },
        )
    });
    if !spool::files(home).is_empty()
        || !store.sessions().with_work()?.is_empty()
        || store.upkeep().is_erasing()?
        || !store.property(UNCHECKED)?.is_empty()
        || store.upkeep().has_chores(store::Chores::LEARN)?
        || refresh::is_due(home)
    {
        queue::process_later(home, &user_settings);
    }
    let is_told = context.is_some() && in_force.settings.on_start != OnStart::Off;
    let index = files.with_foreign_notes(&store, context.transpose()?.flatten(), is_told)?;
    let state = current_session
        .map(|_| working_state::tell(&store, &mut Checker::new(home, &store, Some(&place)), &event.session))
        .transpose()?
        .flatten();
    let index = match (state, index) {
        (Some(state), Some(Index { text, ids }))
            if state.encode_utf16().count() + text.encode_utf16().count() < MOST_UNITS =>
        {
            Some(Index { text: format!("{state}\n\n{text}"), ids })
        }
        (Some(text), _) => Some(Index { text, ids: Vec::new() }),
        (None, index) => index,
    };
    let Some(index) = index else { return Ok(None) };
    store.activity().note_injection(&event.session, "index", None, crate::base::text::tokens(&index.text), &index.ids);
    Ok(Some(index.text))
}

pub fn for_subagent(home: &Home, settings: &Settings, event: &HookEvent) -> Result<Option<String>> {
    let place = Place::of(&event.project_folder);
    let is_told = briefing::is_told(&settings.for_project(&place.tree)?.settings, &place);
    if is_told { crate::brief::for_subagent(&Store::open(home)?, &place) } else { Ok(None) }
}

/// The index tells the model to run `daybook get`, so its shell must find this program.
fn put_on_path() -> Result<()> {
    let program = std::env::current_exe()?;
    agent::DEFAULT.add_to_path(program.parent().unwrap_or(&program))
}
