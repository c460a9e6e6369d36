//! Makes the vectors that passages lack. It has a lock of its own, so that
//! distilling never waits for it, and its work does not count as pending.

use super::{Embedder, EmbeddingModel};
use crate::base::home::{Home, read_optional, write_atomically};
use crate::base::lock::{Job, Lock};
use crate::base::{clock, trouble};
use crate::settings::Settings;
use crate::store::Store;
use anyhow::{Result, anyhow};
use std::time::Duration;

const AREA: &str = "vectors";
const BATCH: u32 = 64;
/// Holds the time before which a background run does not try again.
const RETRY_FILE: &str = "vectors-retry";
const RETRY_AFTER: i64 = 3_600_000;

/// Waits for any other run, and returns when every passage has its vector.
pub fn run(home: &Home, progress: &dyn Fn(usize, usize)) -> Result<()> {
    if EmbeddingModel::chosen(&Settings::load(home)?)?.is_none() {
        return Ok(());
    }
    let _lock = Lock::wait(home, Job::VECTORS)?;
    work(home, std::thread::available_parallelism().map_or(1, usize::from), progress)
}

/// Leaves the work to another run if there is one. After a failure it rests for an hour.
pub fn run_in_background(home: &Home) -> Result<()> {
    let retry_at = read_optional(&home.join(RETRY_FILE))?.and_then(|text| clock::parse(&text));
    let Some(_lock) = Lock::within(home, Job::VECTORS, Duration::ZERO)?.filter(|_| retry_at < Some(clock::now()))
    else {
        return Ok(());
    };
    work(home, 1, &|_, _| {}).or_else(|error| {
        trouble::report(home, AREA, &format!("Search is by keyword only: {error:#}"));
        write_atomically(&home.join(RETRY_FILE), clock::iso(clock::now() + RETRY_AFTER).as_bytes())
    })
}

/// Drops every vector, once no run is making any.
pub fn clear(home: &Home) -> Result<()> {
    let _lock = Lock::wait(home, Job::VECTORS)?;
    trouble::resolve(home, AREA);
    Store::open(home)?.index().set_vector_model("")
}

fn work(home: &Home, threads: usize, progress: &dyn Fn(usize, usize)) -> Result<()> {
    let chosen = || EmbeddingModel::chosen(&Settings::load(home)?);
    let Some(model) = chosen()? else { return Ok(()) };
    let store = Store::open(home)?;
    store.index().set_vector_model(model.vectors)?;
    let (mut done, total) = (0, store.index().count_unembedded()?);
    let embedder = (total > 0).then(|| Embedder::load(home, model)).transpose()?;
    // A long run ends when the user turns it off or chooses another model.
    while let Some(embedder) =
        embedder.as_ref().filter(|_| chosen().is_ok_and(|now| now.is_some_and(|now| now.name == model.name)))
    {
        progress(done, total.max(done));
        let passages = store.index().unembedded(BATCH)?;
        if passages.is_empty() {
            break;
        }
        store.index().save_vectors(&passages, &embed_all(embedder, &passages, threads)?)?;
        done += passages.len();
    }
    trouble::resolve(home, AREA);
    let _ = std::fs::remove_file(home.join(RETRY_FILE));
    Ok(())
}

fn embed_all(embedder: &Embedder, passages: &[(i64, String)], threads: usize) -> Result<Vec<Vec<u8>>> {
    let embed = |share: &[(i64, String)]| {
        share.iter().map(|(_, text)| Ok(embedder.embed(text)?.to_vec())).collect::<Result<Vec<_>>>()
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            passages.chunks(passages.len().div_ceil(threads)).map(|share| scope.spawn(move || embed(share))).collect();
        let shares = workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("the model crashed"))?);
        Ok(shares.collect::<Result<Vec<_>>>()?.concat())
    })
}
