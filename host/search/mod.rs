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
use std::sync::Arc;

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

/// Why a query found a record.
struct Match {
    passage: String,
    title: String,
    keywords: Arc<Keywords>,
}

fn snippet_of(matched: &Option<Match>) -> Snippet {
    matched.as_ref().map(|it| Snippet::of(&it.passage, &it.title, &it.keywords)).unwrap_or_default()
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
            let (mut rows, matches): (Vec<Row>, Vec<Option<Match>>) = self.find(store, request)?.into_iter().unzip();
            // Checking mostly waits for files and for git.
            let snippets = std::thread::scope(|scope| {
                let cutting = scope.spawn(|| matches.iter().map(snippet_of).collect::<Vec<_>>());
                checker.glance_at(&mut rows)?;
                anyhow::Ok(cutting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })?;
            return Ok(rows.into_iter().zip(snippets).map(|(row, snippet)| Hit { row, snippet }).collect());
        }
        // A status is known only by looking, so ever more rows are looked at until enough have it.
        let (mut kept, mut page) = (Vec::new(), Request { limit: 200, offset: 0, ..request.clone() });
        while kept.len() < request.offset.saturating_add(request.limit) {
            let mut found = self.find(store, &page)?;
            let is_last = found.len() < page.limit;
            checker.check_all(found.iter_mut().map(|(row, _)| row))?;
            kept.extend(found.into_iter().filter(|(row, _)| request.statuses.contains(&row.status)));
            if is_last {
                break;
            }
            (page.offset, page.limit) = (page.offset + page.limit, page.limit * 2);
        }
        let shown = kept.into_iter().skip(request.offset).take(request.limit);
        Ok(shown.map(|(row, matched)| Hit { row, snippet: snippet_of(&matched) }).collect())
    }

    fn find(&mut self, store: &Store, request: &Request) -> Result<Vec<(Row, Option<Match>)>> {
        let _snapshot = store.snapshot()?;
        let wanted = request.offset.saturating_add(request.limit);
        let Some(text) = &request.query else {
            return Ok(listing(store, request, wanted)?.into_iter().map(|row| (row, None)).collect());
        };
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
            let keywords = Arc::new(Keywords::reach_back(store, &shelves, text, this.postings)?);
            let ranked = ranking::best(store, request, this, &keywords, &closeness)?;
            for (memory, passage) in ranked.records {
                if seen.insert(memory) && (request.offset + 1..=wanted).contains(&seen.len()) {
                    let (row, passage) = (store.memories().row(memory)?, store.index().passage_text(passage)?);
                    let matched = Match { passage, title: row.title.clone(), keywords: keywords.clone() };
                    hits.push((row, Some(matched)));
                }
            }
            depth = (!ranked.is_all).then(|| this.deeper());
        }
        Ok(hits)
    }
}

fn listing(store: &Store, request: &Request, wanted: usize) -> Result<Vec<Row>> {
    let mut filter = request.filter.clone();
    if filter.records.is_empty() {
        filter.records.push(Record::Observation);
    }
    let rows = if request.order == Order::Oldest {
        store.memories().oldest(&filter, wanted)?
    } else {
        store.memories().newest(&filter, wanted)?
    };
    Ok(rows.into_iter().skip(request.offset).collect())
}
