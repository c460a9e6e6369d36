//! The one search behind every interface.
//!
//! Any text is a valid query. Filters apply before the limit. Passages are
//! ranked, and each record is shown once, for its best passage.

pub mod arguments;
pub mod criteria;
mod keywords;
mod meaning;
mod query;
mod ranking;
pub mod recognition;
mod snippet;

use crate::base::home::Home;
use crate::domain::memory::{Record, Status};
use crate::semantic::EmbeddingModel;
use crate::store::{Filter, Row, Store};
use crate::verdict::Checker;
use anyhow::{Result, ensure};
use keywords::Keywords;
use meaning::{Closeness, Meaning};
use query::Query;
use ranking::Depth;
use serde::Serialize;
pub use snippet::Snippet;
use std::collections::HashSet;

const LONGEST_QUERY: usize = 64 * 1024;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Order {
    #[default]
    Relevance,
    Newest,
    Oldest,
}

#[derive(Clone, Default)]
pub struct Request {
    /// With none, the filter alone chooses.
    pub query: Option<String>,
    pub filter: Filter,
    /// Any of these, as of now; all if there are none.
    pub statuses: Vec<Status>,
    pub order: Order,
    pub limit: usize,
    pub offset: usize,
}

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub row: Row,
    pub snippet: Snippet,
}

#[derive(Default)]
pub struct Searcher {
    meaning: Option<Meaning>,
}

impl Searcher {
    /// Loads the model, or lets it go. After an error, search is by keyword alone.
    pub fn use_model(&mut self, home: &Home, model: Option<&'static EmbeddingModel>) -> Result<()> {
        if self.meaning.as_ref().map(|meaning| meaning.model.name) != model.map(|model| model.name) {
            self.meaning = None;
            self.meaning = model.map(|model| Meaning::load(home, model)).transpose()?;
        }
        Ok(())
    }

    pub fn search(&mut self, store: &Store, checker: &mut Checker, request: &Request) -> Result<Vec<Hit>> {
        if request.statuses.is_empty() {
            let mut hits = self.find(store, request)?;
            checker.glance_at(hits.iter_mut().map(|hit| &mut hit.row))?;
            return Ok(hits);
        }
        // A status is known only by looking, so ever more rows are looked at until enough have it.
        let (mut kept, mut page) = (Vec::new(), Request { limit: 200, offset: 0, ..request.clone() });
        while kept.len() < request.offset.saturating_add(request.limit) {
            let mut hits = self.find(store, &page)?;
            let is_last = hits.len() < page.limit;
            checker.check_all(hits.iter_mut().map(|hit| &mut hit.row))?;
            hits.retain(|hit| request.statuses.contains(&hit.row.status));
            kept.extend(hits);
            if is_last {
                break;
            }
            (page.offset, page.limit) = (page.offset + page.limit, page.limit * 2);
        }
        Ok(kept.into_iter().skip(request.offset).take(request.limit).collect())
    }

    fn find(&mut self, store: &Store, request: &Request) -> Result<Vec<Hit>> {
        let _snapshot = store.snapshot()?;
        let wanted = request.offset.saturating_add(request.limit);
        let Some(text) = &request.query else { return listing(store, request, wanted) };
        ensure!(text.len() <= LONGEST_QUERY, "the query is over 64 KB\nhint: search for its most telling line");
        let shelves = store.index().shelves(&request.filter)?;
        let closeness = match &mut self.meaning {
            Some(meaning)
                if !Query::read(text).terms.is_empty()
                    && meaning.model.understands(text)
                    && store.index().vector_model()? == meaning.model.vectors =>
            {
                meaning.compare(store, &shelves, text)?
            }
            _ => Closeness::default(),
        };
        // What one depth finds stays before what a deeper one adds, so pages join into one long search.
        let (mut hits, mut seen, mut depth) = (Vec::new(), HashSet::new(), Some(Depth::first(request)));
        while let Some(this) = depth.filter(|_| seen.len() < wanted) {
            let keywords = Keywords::reach_back(store, &shelves, text, this.postings)?;
            let ranked = ranking::best(store, request, this, &keywords, &closeness)?;
            for (memory, passage) in ranked.records {
                if seen.insert(memory) && (request.offset + 1..=wanted).contains(&seen.len()) {
                    let (row, passage) = (store.memories().row(memory)?, store.index().passage_text(passage)?);
                    hits.push(Hit { snippet: Snippet::of(&passage, &row.title, &keywords), row });
                }
            }
            depth = (!ranked.is_all).then(|| this.deeper());
        }
        Ok(hits)
    }
}

fn listing(store: &Store, request: &Request, wanted: usize) -> Result<Vec<Hit>> {
    let mut filter = request.filter.clone();
    if filter.records.is_empty() {
        filter.records.push(Record::Observation);
    }
    let rows = if request.order == Order::Oldest {
        store.memories().oldest(&filter, wanted)?
    } else {
        store.memories().newest(&filter, wanted)?
    };
    Ok(rows.into_iter().skip(request.offset).map(|row| Hit { row, snippet: Snippet::default() }).collect())
}
