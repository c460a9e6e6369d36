//! How the whole store is doing.

use crate::base::home::Home;
use crate::base::trouble;
use crate::capture::pauses::Pauses;
use crate::catalog::Catalog;
use crate::files::Output;
use crate::llm::meter::Meter;
use crate::settings::{Provider, Settings};
use crate::store::{Chores, Counts, Injected, NoteUse, Store};
use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub counts: Counts,
    pub injected: Injected,
    pub notes: Notes,
    pub llm: ModelUse,
    pub safeguards: Safeguards,
    pub paused: Vec<String>,
    pub trouble: Vec<String>,
    pub data_folder: String,
}

#[derive(Serialize)]
pub struct Safeguards {
    pub capture: bool,
    /// The built-in scrubber runs.
    pub masking: bool,
    /// A line for each policy in force.
    pub policies: Vec<String>,
}

#[derive(Serialize)]
pub struct Notes {
    pub by_agent: bool,
    #[serde(flatten)]
    pub so_far: NoteUse,
}

#[derive(Serialize)]
pub struct ModelUse {
    pub provider: Provider,
    pub tokens_today: u64,
    pub requests_today: u64,
    pub daily_tokens: usize,
    pub sessions_waiting: usize,
}

impl Status {
    pub fn of(home: &Home, settings: &Settings, store: &Store) -> Result<Self> {
        let problems =
            Catalog::open(home, settings).map_or_else(|error| vec![format!("{error:#}")], |catalog| catalog.problems());
        let meter = Meter::read(store)?;
        let mut paused = Pauses::load(home)?.in_force();
        let layouts = store.upkeep().outputs()?.into_iter().map(|folder| Output::at(home, settings, &folder).layout);
        paused.extend(
            layouts.filter(|layout| layout.paused_since().is_some()).map(|layout| layout.base.display().to_string()),
        );
        Ok(Status {
            counts: store.activity().counts()?,
            injected: store.activity().injected()?,
            notes: Notes { by_agent: settings.notes.by_agent, so_far: store.activity().note_use()? },
            llm: ModelUse {
                provider: settings.llm.provider,
                tokens_today: meter.tokens,
                requests_today: meter.requests,
                daily_tokens: settings.llm.daily_tokens.0,
                sessions_waiting: store.upkeep().chores(Chores::FOR_MODEL)?.len(),
            },
            safeguards: Safeguards {
                capture: settings.capture.enabled,
                masking: settings.capture.redact,
                policies: settings.policy.describe(),
            },
            paused,
            trouble: [trouble::list(home), problems].concat(),
            data_folder: home.root().display().to_string(),
        })
    }
}
