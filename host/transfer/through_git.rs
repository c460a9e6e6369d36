//! Sync through a branch of any git remote. A machine writes only below its own
//! folder there, a file for each session, so there is never anything to merge in git.

use super::checkout::Checkout;
use super::portable::{Line, read_lines, write_header, write_line};
use super::sync::{Outcome, Progress, Run};
use super::team::inbox::{Gone, Inbox, event_of, kind_of};
use super::team::outbox::{LESSONS, Outbox, Parcel};
use super::team::{Shared, name_of};
use crate::base::audit;
use crate::base::home::write_atomically;
use crate::domain::ids::SessionName;
use crate::net::Net;
use crate::store::portable::Event;
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const ATTEMPTS: usize = 5;

/// Lessons have another ending, because the first release reads every `.jsonl` file as observations.
fn path_of(machine: &str, name: &str) -> String {
    format!("machines/{machine}/{name}.{}", if name == LESSONS { "ndjson" } else { "jsonl" })
}

fn name_in(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

fn records_in(file: &[u8]) -> Result<Vec<Shared>> {
    let mut records = Vec::new();
    if !file.is_empty() {
        read_lines(file, |line| {
            if let Line::Event(Event { id, at, content: Some(content), .. }) = line {
                records.push(Shared { id, at, content });
            }
            Ok(())
        })?;
    }
    Ok(records)
}

/// Empty if there is nothing to share.
fn file_of(parcel: &Parcel) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    if !parcel.records.is_empty() {
        write_header(&mut file)?;
    }
    for (_, Shared { id, at, content }) in &parcel.records {
        write_line(&mut file, &Line::Event(event_of(id.clone(), *at, kind_of(content), content)))?;
    }
    Ok(file)
}

/// The branch as it was last fetched.
struct Branch<'a> {
    run: &'a Run<'a>,
    folder: &'a Path,
    /// Each file's id in git, by its path.
    files: &'a BTreeMap<String, String>,
    /// Several machines may each have a copy of one session.
    copies: BTreeMap<&'a str, Vec<&'a String>>,
    written: usize,
}

impl<'a> Branch<'a> {
    fn of(run: &'a Run, folder: &'a Path, files: &'a BTreeMap<String, String>) -> Self {
        let mut copies = BTreeMap::<&str, Vec<&String>>::new();
        files.keys().for_each(|path| copies.entry(name_in(path)).or_default().push(path));
        Branch { run, folder, files, copies, written: 0 }
    }

    fn receive(&self, progress: &mut Progress, outcome: &mut Outcome) -> Result<()> {
        let (Run { carrier, remote, project, key, .. }, machine) = (self.run, progress.machine.clone());
        let own_source = |name: &str| path_of(&machine, name);
        let team = remote.place.as_ref().zip(*project).filter(|_| remote.is_teams());
        let inbox = team.map(|team| Inbox::open(carrier, team, key, &own_source)).transpose()?;
        let own = format!("machines/{machine}/");
        let deleted = progress.received.keys().filter(|path| !self.files.contains_key(*path));
        let changed = self.files.iter().filter(|(path, id)| progress.received.get(*path) != Some(id));
        let paths = changed.map(|(path, _)| path).filter(|path| !path.starts_with(&own)).chain(deleted);
        let mut sessions = BTreeSet::new();
        for path in paths.cloned().collect::<Vec<_>>() {
            let bytes = self.files.get(&path).map_or(Ok(Vec::new()), |_| std::fs::read(self.folder.join(&path)))?;
            let taken = match &inbox {
                Some(inbox) if inbox.is_own(name_in(&path)) => inbox.take(&path, Vec::new(), Gone::AllOthers),
                Some(inbox) => records_in(&bytes).and_then(|records| inbox.take(&path, records, Gone::AllOthers)),
                None if bytes.is_empty() => Ok(()),
                None => carrier.read(&bytes[..]),
            };
            // One machine's bad file must not cut the others off.
            if let Err(error) = taken {
                outcome.skipped.push(format!("{path}: {error}"));
                continue;
            }
            outcome.received += usize::from(sessions.insert(name_in(&path).to_owned()));
            progress.received.remove(&path);
            progress.received.extend(self.files.get(&path).map(|id| (path, id.clone())));
        }
        Ok(())
    }

    /// Unless another machine has put the same there. No bytes remove the file.
    fn write(&mut self, machine: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(path_of(machine, name));
        let is_there = |path: &Path| std::fs::read(path).unwrap_or_default() == bytes;
        let has_twin = || self.copies.get(name).into_iter().flatten().any(|copy| is_there(&self.folder.join(copy)));
        if is_there(&path) || !path.exists() && has_twin() {
            return Ok(());
        }
        self.written += 1;
        if bytes.is_empty() { Ok(std::fs::remove_file(&path)?) } else { write_atomically(&path, bytes) }
    }

    /// Returns the sessions' revisions.
    fn write_sessions(&mut self, progress: &Progress) -> Result<BTreeMap<SessionName, i64>> {
        let (Run { carrier, project, .. }, mut revisions) = (self.run, BTreeMap::new());
        let sessions = carrier.store.events().revisions(*project)?.into_iter();
        for (session, uid, revision) in sessions.filter(|(_, uid, _)| !uid.is_teammates()) {
            let name = name_of(&uid);
            if !progress.has_sent(&uid, revision) || !self.copies.contains_key(name.as_str()) {
                let mut bytes = Vec::new();
                write_header(&mut bytes)?;
                carrier.write_session(session, &mut bytes)?;
                self.write(&progress.machine, &name, &bytes)?;
            }
            revisions.insert(uid, revision);
        }
        Ok(revisions)
    }

    /// Returns the sessions' revisions, and adds to `news` what the team did not have.
    fn write_parcels(
        &mut self,
        outbox: &Outbox,
        progress: &Progress,
        news: &mut Vec<Parcel>,
    ) -> Result<BTreeMap<SessionName, i64>> {
        let sent = self.run.carrier.store.team().all_sent(&self.run.key)?.into_iter().map(|(name, _)| name);
        let lost: BTreeSet<String> = sent.filter(|name| !self.copies.contains_key(name.as_str())).collect();
        outbox.each_parcel(
            |uid, revision| progress.has_sent(uid, revision) && !lost.contains(&name_of(uid)),
            |parcel| {
                self.write(&progress.machine, &parcel.name, &file_of(&parcel)?)?;
                news.extend(Some(parcel).filter(Parcel::has_news));
                Ok(())
            },
        )
    }
}

pub fn exchange(run: &Run, progress: &mut Progress, outcome: &mut Outcome) -> Result<()> {
    let (home, remote, outbox) = (run.carrier.home, run.remote, run.outbox());
    let net = (!Path::new(&remote.url).is_dir()).then(|| Net::open(home, run.carrier.settings, "sync")).transpose()?;
    if net.is_none() {
        audit::record(home, "sync", serde_json::json!({ "path": remote.url, "team": outbox.is_some() }))?;
    }
    let folder = home.sync_clones().join(&run.key);
    let mut clone = Checkout::open(folder.clone(), &remote.url, remote.branch(), net)?;
    for attempt in 1.. {
        let (files, mut news) = (clone.fetch()?, Vec::new());
        let mut branch = Branch::of(run, &folder, &files);
        branch.receive(progress, outcome)?;
        run.save(progress)?;
        let revisions = match &outbox {
            Some(outbox) => branch.write_parcels(outbox, progress, &mut news)?,
            None => branch.write_sessions(progress)?,
        };
        if branch.written > 0 {
            clone.commit(&progress.machine)?;
            match clone.push() {
                // Another machine got in first.
                Err(_) if attempt < ATTEMPTS => continue,
                Err(error) => bail!("{error}\nhint: nothing is lost; run `daybook sync` again"),
                Ok(()) => {}
            }
        }
        outbox.iter().try_for_each(|outbox| outbox.note_sent(&news))?;
        (progress.sent, outcome.sent) = (revisions, branch.written);
        break;
    }
    Ok(())
}
