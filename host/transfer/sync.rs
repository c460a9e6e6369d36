//! `sync`, whichever way it goes: what a run needs, remembers and reports.

use super::portable::Carrier;
use super::remotes::Remote;
use super::team::Shared;
use super::team::outbox::Outbox;
use super::{through_git, through_server};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::capture::is_recorded;
use crate::catalog::Catalog;
use crate::domain::ids::{ProjectId, RecordId, SessionName};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::Store;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Default, Serialize)]
pub struct Outcome {
    pub remote: String,
    /// As a server calls it.
    pub project: Option<String>,
    /// Both count sessions. A machine's lessons are one more.
    pub received: usize,
    pub sent: usize,
    pub skipped: Vec<String>,
    pub read_only: bool,
    /// The user's own records that the server has erased.
    pub erased: Vec<RecordId>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Progress {
    pub machine: String,
    /// The files last taken in, by their ids in git.
    pub received: BTreeMap<String, String>,
    /// The sessions last sent, by their revisions.
    pub sent: BTreeMap<SessionName, i64>,
    /// Those that the sent sessions passed.
    #[serde(default)]
    scrubbers: String,
    /// A server's numbers for the last change that was taken in, and for the last that it took from here.
    #[serde(default)]
    pub cursor: i64,
    #[serde(default)]
    pub receipt: i64,
}

impl Progress {
    pub fn has_sent(&self, session: &SessionName, revision: i64) -> bool {
        self.sent.get(session) == Some(&revision)
    }
}

pub(super) struct Run<'a> {
    pub carrier: Carrier<'a>,
    pub remote: &'a Remote,
    pub project: Option<ProjectId>,
    pub key: String,
    machine: String,
}

impl Run<'_> {
    pub fn save(&self, progress: &Progress) -> Result<()> {
        self.carrier.store.set_property(&self.key, &serde_json::to_string(progress)?)
    }

    /// `None` for a personal remote.
    pub fn outbox(&self) -> Option<Outbox<'_>> {
        let (project, author) = self.project.zip(self.remote.author.as_deref())?;
        Some(Outbox { carrier: &self.carrier, project, remote: &self.key, author, machine: &self.machine })
    }
}

fn prepared<T>(
    (home, settings, store): (&Home, &Settings, &Store),
    remote: &Remote,
    work: impl FnOnce(&Run, Progress) -> Result<T>,
) -> Result<T> {
    settings.policy.permit_remote(&remote.url)?;
    if !remote.is_teams() {
        settings.policy.permit_personal_sync()?;
    }
    if let Some(place) = remote.place.as_ref().filter(|_| remote.is_teams()) {
        let hint = "hint: see [capture] in config.toml, and `daybook doctor` for a policy";
        ensure!(is_recorded(settings, place), "{} is not recorded\n{hint}", place.root);
    }
    let (_lock, key) = (Lock::wait(home, Job::SYNC)?, remote.key());
    let mut progress: Progress = serde_json::from_str(&store.property(&key)?).unwrap_or_default();
    if progress.machine.is_empty() {
        progress.machine = format!("{:.12}", uuid::Uuid::new_v4().simple().to_string());
    }
    let catalog = Catalog::open(home, settings)?;
    if progress.scrubbers != catalog.digest_of_scrubbers() {
        progress.scrubbers = catalog.digest_of_scrubbers();
        progress.sent.clear();
    }
    let carrier = Carrier { home, settings, store, scrubbers: &Scrubbers::load(&catalog)? };
    let project = remote.place.as_ref().map(|place| store.projects().settle(place)).transpose()?.map(|it| it.id);
    work(&Run { carrier, remote, project, key, machine: progress.machine.clone() }, progress)
}

/// It leaves the erasing of [`Outcome::erased`] to the caller.
pub fn run(home: &Home, settings: &Settings, store: &Store, remote: &Remote) -> Result<Outcome> {
    prepared((home, settings, store), remote, |run, mut progress| {
        let mut outcome =
            Outcome { remote: remote.shown(), project: remote.project_on_server.clone(), ..Outcome::default() };
        match &remote.project_on_server {
            Some(project) => through_server::exchange(run, project, &mut progress, &mut outcome)?,
            None => through_git::exchange(run, &mut progress, &mut outcome)?,
        }
        run.save(&progress).map(|()| outcome)
    })
}

/// What the next sync would send.
#[derive(Default, Serialize)]
pub struct Preview {
    pub remote: String,
    /// For a team, each with its number here.
    pub records: Vec<(RecordId, Shared)>,
    pub withdrawn: usize,
    /// For a personal remote, which gets them whole.
    pub sessions: Vec<SessionName>,
}

/// It asks the remote nothing, and changes nothing.
pub fn preview(home: &Home, settings: &Settings, store: &Store, remote: &Remote) -> Result<Preview> {
    prepared((home, settings, store), remote, |run, progress| {
        let mut preview = Preview { remote: remote.shown(), ..Preview::default() };
        let Some(outbox) = run.outbox() else {
            let mut sessions = store.events().revisions(run.project)?;
            sessions.retain(|(_, uid, revision)| !uid.is_teammates() && !progress.has_sent(uid, *revision));
            return Ok(Preview { sessions: sessions.into_iter().map(|(_, uid, _)| uid).collect(), ..preview });
        };
        outbox.each_parcel(
            |uid, revision| progress.has_sent(uid, revision),
            |parcel| {
                preview.records.extend(parcel.fresh().cloned());
                preview.withdrawn += parcel.withdrawn.len();
                Ok(())
            },
        )?;
        Ok(preview)
    })
}
