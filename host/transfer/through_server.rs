//! Sync through a team server. Progress is saved after each request, and any request may be made twice.

use super::client::Client;
use super::protocol::{Change, Eraser, LARGEST_BODY, MOST_RECORDS, Page, Pull, Push, Sent, source};
use super::sync::{Outcome, Progress, Run};
use super::team::inbox::{Gone, Inbox};
use super::team::outbox::{LESSONS, Outbox, Parcel};
use super::team::{LARGEST_RECORD, Shared};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

struct Link<'a> {
    run: &'a Run<'a>,
    outbox: Outbox<'a>,
    client: Client,
    project: &'a str,
}

impl Link<'_> {
    /// Returns the sources that had news.
    fn take_in(&self, Page { changes, sender: own, .. }: Page) -> Result<Vec<String>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let Run { carrier, remote, key, .. } = self.run;
        let (place, own_source) =
            (remote.place.as_ref().context("it has no project")?, |name: &str| source(&own, name));
        let inbox = Inbox::open(carrier, (place, self.outbox.project), key, &own_source)?;
        let mut by_source = BTreeMap::<String, (Vec<Shared>, Vec<String>)>::new();
        for Change { sender, record: Sent { session, id, at, content }, erased_by } in changes {
            // A lesson that was not seen for long is only taken from the team: it is made of the user's own sessions.
            let reaches_author = match erased_by {
                Some(Eraser::Administrator) => true,
                Some(Eraser::Retention) => session != LESSONS,
                _ => false,
            };
            if sender == own && reaches_author {
                carrier.store.team().condemn(key, &session, &id)?;
            }
            let (records, gone) = by_source.entry(source(&sender, &session)).or_default();
            match content.filter(|_| !inbox.is_own(&session)) {
                Some(content) => records.push(Shared { id, at, content }),
                None => gone.push(id),
            }
        }
        let sources = by_source.keys().cloned().collect();
        by_source
            .into_iter()
            .try_for_each(|(source, (records, gone))| inbox.take(&source, records, Gone::These(&gone)))?;
        Ok(sources)
    }

    fn receive(&self, progress: &mut Progress, outcome: &mut Outcome) -> Result<()> {
        let mut sources = BTreeSet::new();
        loop {
            let pull = Pull { project: self.project.into(), machine: progress.machine.clone(), after: progress.cursor };
            let page = self.client.pull(&pull)?;
            ensure!(!page.more || page.cursor > progress.cursor, "the server's pages do not move on");
            if page.receipt < progress.receipt {
                self.run.carrier.store.team().doubt_sent(&self.run.key)?;
                progress.sent.clear();
                progress.receipt = page.receipt;
            }
            let Page { cursor, more, read_only, .. } = page;
            sources.extend(self.take_in(page)?);
            (progress.cursor, outcome.read_only, outcome.received) = (cursor, read_only, sources.len());
            self.run.save(progress)?;
            if !more {
                return Ok(());
            }
        }
    }

    /// Returns the last receipt.
    fn send(&self, parcels: &[Parcel]) -> Result<Option<i64>> {
        self.outbox.note_sending(parcels)?;
        let (mut batches, mut bytes) = (vec![Vec::new()], 0);
        for parcel in parcels {
            let fresh = parcel.fresh().map(|(_, it)| (it.id.clone(), it.at, Some(it.content.clone())));
            for (id, at, content) in fresh.chain(parcel.withdrawn.iter().map(|id| (id.clone(), 0, None))) {
                let record = Sent { session: parcel.name.clone(), id, at, content };
                bytes += serde_json::to_vec(&record)?.len();
                let batch = batches.last_mut().context("there is always a batch")?;
                batch.push(record);
                if batch.len() == MOST_RECORDS || bytes > LARGEST_BODY / 2 - LARGEST_RECORD {
                    batches.push(Vec::new());
                    bytes = 0;
                }
            }
        }
        let mut receipt = None;
        for records in batches.into_iter().filter(|records| !records.is_empty()) {
            let push = Push { project: self.project.into(), machine: self.outbox.machine.into(), records };
            receipt = Some(self.client.push(&push)?.receipt);
        }
        self.outbox.note_sent(parcels).map(|()| receipt)
    }

    fn send_all(&self, progress: &mut Progress, outcome: &mut Outcome) -> Result<()> {
        let (sent, mut waiting) = (progress.sent.clone(), Vec::<Parcel>::new());
        let mut flush = |waiting: &mut Vec<Parcel>| {
            progress.receipt = self.send(waiting)?.unwrap_or(progress.receipt);
            outcome.sent += std::mem::take(waiting).len();
            self.run.save(progress)
        };
        let revisions = self.outbox.each_parcel(
            |uid, revision| sent.get(uid) == Some(&revision),
            |parcel| {
                waiting.extend(Some(parcel).filter(Parcel::has_news));
                let is_full = waiting.iter().map(|it| it.records.len().max(1)).sum::<usize>() >= MOST_RECORDS / 2;
                if is_full { flush(&mut waiting) } else { Ok(()) }
            },
        )?;
        flush(&mut waiting)?;
        progress.sent = revisions;
        Ok(())
    }
}

pub fn exchange(run: &Run, project: &str, progress: &mut Progress, outcome: &mut Outcome) -> Result<()> {
    let client = Client::open(run.carrier.home, run.carrier.settings, &run.remote.url)?;
    let link = Link { run, outbox: run.outbox().context("a server is for teams\nhint: pass --team")?, client, project };
    link.receive(progress, outcome)?;
    if !outcome.read_only {
        link.send_all(progress, outcome)?;
    }
    outcome.erased = link.outbox.condemned()?;
    Ok(())
}
