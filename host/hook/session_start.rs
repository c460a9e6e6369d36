//! SessionStart: the index for the model, and any trouble for the user.

use crate::agent::MOST_UNITS;
use crate::agent::{self, Agent, HookEvent, Reply, Start};
use crate::base::home::Home;
use crate::base::{clock, trouble};
use crate::brief::{Index, Occasion, briefing, index, note_request, working_state};
use crate::capture::pauses::Pauses;
use crate::distil::{landing, queue, retention};
use crate::domain::ids::SessionName;
use crate::files::Output;
use crate::project::Place;
use crate::settings::{OnStart, Settings};
use crate::setup::refresh;
use crate::store::{self, Store, spool};
use crate::verdict::{Checker, UNCHECKED};
use anyhow::Result;
use std::path::PathBuf;

pub struct Opening {
    pub agent: &'static dyn Agent,
    pub is_attended: Option<bool>,
    pub start: Start,
    pub session: SessionName,
    pub project_folder: PathBuf,
    pub folder: Option<PathBuf>,
}

impl Opening {
    /// `None` on resume, when the client replays the old brief and would add a changed one to it.
    fn occasion(&self) -> Option<Occasion<'_>> {
        let current_session = (self.start == Start::Compacted).then_some(&*self.session);
        (self.start != Start::Continued).then_some(Occasion {
            current_session,
            folder: self.folder.as_deref(),
            unsaved: None,
            lacks_command: !self.agent.can_run_daybook(),
        })
    }

    /// What it is told about notes of its own. A compaction loses the request, and a resume keeps it.
    fn about_notes(
        &self,
        home: &Home,
        settings: &Settings,
        store: &Store,
        place: &Place,
    ) -> Result<Option<&'static str>> {
        let Some(is_attended) = self.is_attended.map(|is_so| is_so && !agent::is_in_ci()) else { return Ok(None) };
        let is_wanted = is_attended && note_request::is_wanted(home, settings, place)?;
        let was_asked = self.start == Start::Continued && store.activity().was_asked_for_notes(&self.session)?;
        if is_wanted && !was_asked {
            store.activity().note_request(&self.session, note_request::REQUEST);
            return Ok(Some(note_request::REQUEST));
        }
        // A fork has the request too, under another session's name.
        let may_have_request = was_asked || self.start == Start::Continued && settings.notes.by_agent;
        Ok((may_have_request && !is_attended).then_some(note_request::WITHDRAWAL))
    }
}

pub fn answer(home: &Home, event: &Opening) -> Reply {
    let mut notices = Vec::new();
    let context = prepare(home, event, &mut notices).unwrap_or_else(|error| {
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

/// What is stored and already checked, for when `answer` is stuck. `process` does the rest.
pub fn unchecked(home: &Home, event: &Opening) -> Result<Option<String>> {
    let (user_settings, place) = (Settings::load(home)?, Place::of(&event.project_folder));
    let settings = user_settings.for_project(&place.tree)?.settings;
    let Some(occasion) = event.occasion().filter(|_| briefing::is_told(&settings, &place)) else { return Ok(None) };
    let store = Store::open(home)?;
    let index = index::build(home, &store, &place, &settings, occasion)?;
    queue::process_later(home, &user_settings);
    Ok(note_request::after(index.map(|index| index.text), event.about_notes(home, &settings, &store, &place)?))
}

fn prepare(home: &Home, event: &Opening, notices: &mut Vec<String>) -> Result<Option<String>> {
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
    if let Err(error) = put_on_path(event.agent) {
        log::warn!("cannot put daybook on the session's PATH: {error:#}");
    }
    let store = Store::open(home)?;
    if user_settings.retention.days > 0 {
        retention::apply(home, &store, &user_settings)
            .or_else(|error| if store::is_busy(&error) { Ok(false) } else { Err(error) })?;
    }
    let context =
        event.occasion().map(|occasion| briefing::prepare(home, &in_force.settings, &store, &place, occasion));
    if !spool::files(home).is_empty()
        || !store.sessions().with_work()?.is_empty()
        || store.upkeep().is_erasing()?
        || !store.property(UNCHECKED)?.is_empty()
        || store.upkeep().has_chores(store::Chores::LEARN)?
        || context.is_some() && landing::have_refs_moved(home, &place) && store.projects().recorded(&place)?.is_some()
        || refresh::is_due(home)
    {
        queue::process_later(home, &user_settings);
    } else {
        queue::checkpoint_later(home, &user_settings, &store);
    }
    let is_told = context.is_some() && in_force.settings.on_start != OnStart::Off;
    let index = files.with_foreign_notes(&store, context.transpose()?.flatten(), is_told)?;
    let state = (event.start == Start::Compacted)
        .then(|| working_state::tell(&store, &mut Checker::new(home, &store, Some(&place)), &event.session))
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
    if let Some(Index { text, ids }) = &index {
        store.activity().note_injection(&event.session, "index", None, crate::base::text::tokens(text), ids);
    }
    let request = event.about_notes(home, &in_force.settings, &store, &place)?;
    Ok(note_request::after(index.map(|index| index.text), request))
}

pub fn for_subagent(home: &Home, settings: &Settings, event: &HookEvent) -> Result<Option<String>> {
    let place = Place::of(&event.project_folder);
    let is_told = briefing::is_told(&settings.for_project(&place.tree)?.settings, &place);
    if is_told { crate::brief::for_subagent(&Store::open(home)?, &place) } else { Ok(None) }
}

/// The index tells the model to run `daybook get`, so its shell must find this program.
fn put_on_path(agent: &dyn Agent) -> Result<()> {
    let program = std::env::current_exe()?;
    agent.add_to_path(program.parent().unwrap_or(&program))
}
