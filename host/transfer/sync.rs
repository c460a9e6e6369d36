//! `sync`: through a branch of any git remote. A machine writes only below its own
//! folder there, a file for each session, so there is never anything to merge in git.

use super::checkout::{self, Checkout, PERSONAL, TEAM};
use super::portable::{Carrier, write_header};
use super::team;
use crate::base::digest;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::base::lock::{Job, Lock};
use crate::catalog::Catalog;
use crate::domain::ids::SessionName;
use crate::net::Net;
use crate::project::Place;
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::Store;
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const FILE: &str = "sync.json";
const ATTEMPTS: usize = 5;

#[derive(Clone, Deserialize, Serialize)]
pub struct Remote {
    pub url: String,
    /// Only this project travels; with none, all do.
    pub place: Option<Place>,
    /// With a name, it is a team's remote.
    pub author: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    pub remote: String,
    pub received: usize,
    pub sent: usize,
    pub skipped: Vec<String>,
}

/// The files last taken in, by their ids in git, and the sessions last sent, by their revisions.
#[derive(Default, Deserialize, Serialize)]
struct Progress {
    machine: String,
    received: BTreeMap<String, String>,
    sent: BTreeMap<SessionName, i64>,
    /// Those that the sent sessions passed.
    #[serde(default)]
    scrubbers: String,
}

pub fn remotes(home: &Home) -> Result<Vec<Remote>> {
    let parsed = read_optional(&home.join(FILE))?.map(|text| serde_json::from_str(&text)).transpose();
    Ok(parsed
        .with_context(|| {
            format!("{} is damaged\nhint: remove it, and name your remotes again", home.join(FILE).display())
        })?
        .unwrap_or_default())
}

/// Replaces what is remembered for a URL.
pub fn set_remote(home: &Home, url: &str, remote: Option<Remote>) -> Result<()> {
    let others = remotes(home)?.into_iter().filter(|known| known.url != url);
    write_atomically(&home.join(FILE), &serde_json::to_vec_pretty(&others.chain(remote).collect::<Vec<_>>())?)
}

impl Remote {
    pub fn shown(&self) -> String {
        checkout::shown(&self.url)
    }
}

fn receive(
    carrier: &Carrier,
    remote: &Remote,
    clone: &Checkout,
    files: &BTreeMap<String, String>,
    progress: &mut Progress,
    outcome: &mut Outcome,
) -> Result<()> {
    let own = format!("machines/{}/", progress.machine);
    let deleted = progress.received.keys().filter(|path| !files.contains_key(*path)).cloned();
    let changed = files
        .iter()
        .filter(|(path, id)| !path.starts_with(&own) && progress.received.get(*path) != Some(id))
        .map(|(path, _)| path.clone());
    // Several machines may each have a copy of one session.
    let mut sessions = std::collections::BTreeSet::new();
    for path in changed.chain(deleted).collect::<Vec<_>>() {
        let bytes = files.get(&path).map_or(Ok(Vec::new()), |_| std::fs::read(clone.folder.join(&path)))?;
        let taken = match remote.place.as_ref().filter(|_| remote.author.is_some()) {
            Some(place) => team::take_in(carrier, place, &path, &bytes),
            None if bytes.is_empty() => Ok(()),
            None => carrier.read(&bytes[..]),
        };
        // One machine's bad file must not cut the others off.
        if let Err(error) = taken {
            outcome.skipped.push(format!("{path}: {error}"));
            continue;
        }
        outcome.received += usize::from(sessions.insert(path.rsplit('/').next().map(String::from)));
        progress.received.remove(&path);
        progress.received.extend(files.get(&path).map(|id| (path, id.clone())));
    }
    Ok(())
}

/// Returns the sessions' revisions, and how many files changed.
fn write_own(
    carrier: &Carrier,
    remote: &Remote,
    clone: &Checkout,
    files: &BTreeMap<String, String>,
    progress: &Progress,
) -> Result<(BTreeMap<SessionName, i64>, usize)> {
    let store = carrier.store;
    let project =
        remote.place.as_ref().map(|place| store.projects().settle(place)).transpose()?.map(|project| project.id);
    let (mut revisions, mut written) = (BTreeMap::new(), 0);
    let mut copies = BTreeMap::<&str, Vec<&String>>::new();
    files.keys().for_each(|path| copies.entry(path.rsplit('/').next().unwrap_or(path)).or_default().push(path));
    for (session, uid, revision) in
        store.events().revisions(project)?.into_iter().filter(|(_, uid, _)| !uid.is_teammates())
    {
        let name = format!("{:.16}.jsonl", digest([&*uid]));
        let (path, copies) =
            (clone.folder.join(format!("machines/{}/{name}", progress.machine)), copies.get(name.as_str()));
        let is_sent = progress.sent.get(&uid) == Some(&revision) && copies.is_some();
        if !is_sent {
            let mut bytes = Vec::new();
            match &remote.author {
                Some(author) => bytes = team::file_of(carrier, session, &uid, author)?,
                None => write_header(&mut bytes).and_then(|()| carrier.write_session(session, &mut bytes))?,
            }
            let is_there = |path: &Path| std::fs::read(path).unwrap_or_default() == bytes;
            if !is_there(&path)
                && (path.exists() || !copies.into_iter().flatten().any(|copy| is_there(&clone.folder.join(copy))))
            {
                if bytes.is_empty() {
                    std::fs::remove_file(&path)?
                } else {
                    write_atomically(&path, &bytes)?
                }
                written += 1;
            }
        }
        revisions.insert(uid, revision);
    }
    Ok((revisions, written))
}

pub fn run(home: &Home, settings: &Settings, store: &Store, remote: &Remote) -> Result<Outcome> {
    let _lock = Lock::wait(home, Job::SYNC)?;
    let branch = if remote.author.is_some() { TEAM } else { PERSONAL };
    let key = format!("sync-{}", digest([&remote.url, branch]));
    let net = (!Path::new(&remote.url).is_dir()).then(|| Net::open(home, settings, "sync")).transpose()?;
    let mut clone = Checkout::open(home.sync_clones().join(&key), &remote.url, branch, net)?;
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
    let mut outcome = Outcome { remote: remote.shown(), ..Outcome::default() };
    for attempt in 1.. {
        let files = clone.fetch()?;
        receive(&carrier, remote, &clone, &files, &mut progress, &mut outcome)?;
        store.set_property(&key, &serde_json::to_string(&progress)?)?;
        let (revisions, written) = write_own(&carrier, remote, &clone, &files, &progress)?;
        if written > 0 {
            clone.commit(&progress.machine)?;
            match clone.push() {
                // Another machine got in first.
                Err(_) if attempt < ATTEMPTS => continue,
                Err(error) => bail!("{error}\nhint: nothing is lost; run `daybook sync` again"),
                Ok(()) => {}
            }
        }
        (progress.sent, outcome.sent) = (revisions, written);
        break;
    }
    store.set_property(&key, &serde_json::to_string(&progress)?)?;
    Ok(outcome)
}
