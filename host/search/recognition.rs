//! Whether a prompt is plainly about earlier work. Unlike a search, it mostly finds nothing.

use super::keywords::Keywords;
use super::query::Query;
use crate::domain::ids::ProjectId;
use crate::domain::memory::{Kind, Record};
use crate::store::{Filter, Store, Stored};
use crate::words;
use anyhow::Result;

/// People write before what they paste.
const OPENING: usize = 400;
const POSTINGS: usize = 400;
const CANDIDATES: usize = 12;
const LEAST_TERMS: usize = 3;
const LEAST_IN_TITLE: usize = 2;
/// The share of what the prompt says, by the rarity of its words, that the observation must say too.
const LEAST_SHARE: f32 = 0.5;
/// The same for the complaint that led to a fix, whose title may have none of its words.
const LEAST_OF_COMPLAINT: f32 = 0.6;
/// A request that this many pieces of work began with is a routine, and about none of them.
const ROUTINE: usize = 3;
/// The words of any project's daily round, which name no subject.
const CHORES: &str = "review comment feedback pr pull request issue github lint linter test ci build commit push branch \
    merge conflict rebase fail failure fix error check look address change run add update";
const LEAST_TELLING: usize = 2;

/// The positions of the query's terms that a text has.
fn shared(keywords: &Keywords, text: &str) -> Vec<usize> {
    let words = words::split(text);
    let terms = keywords.query.terms.iter().enumerate().filter(|(_, term)| term.weight > 0.5 && !term.is_date);
    terms.filter(|(_, term)| words.iter().any(|word| word.term == term.text)).map(|(position, _)| position).collect()
}

fn share(keywords: &Keywords, terms: &[usize]) -> f32 {
    let by_rarity = terms.iter().map(|&term| keywords.rarity(term)).sum::<f32>() / keywords.ideal();
    // In a small store every word that is known at all seems common.
    by_rarity.max(terms.len() as f32 / keywords.query.terms.len() as f32 - 0.2)
}

/// How many of these terms set a subject apart from the project's others.
fn telling(keywords: &Keywords, terms: &[usize]) -> usize {
    let chores = words::split(CHORES);
    let is_chore = |term: usize| chores.iter().any(|word| word.term == keywords.query.terms[term].text);
    terms.iter().filter(|&&term| keywords.is_rare(term) && !is_chore(term)).count()
}

/// `None` unless the prompt is about the work's outcome, or about the trouble that it fixed.
fn closeness(keywords: &Keywords, Stored { row, memory }: &Stored) -> Option<f32> {
    let details = &memory.details;
    let (in_title, in_request) = (shared(keywords, &row.title), shared(keywords, &details.subtitle));
    if telling(keywords, &in_title).max(telling(keywords, &in_request)) < LEAST_TELLING {
        return None;
    }
    let all = shared(keywords, &format!("{} {} {}", row.title, details.subtitle, details.narrative));
    let names_outcome =
        all.len() >= LEAST_TERMS && in_title.len() >= LEAST_IN_TITLE && share(keywords, &all) >= LEAST_SHARE;
    let is_fix = row.kind == Kind::ProblemSolution || row.work_type == "bugfix";
    let names_trouble =
        in_request.len().max(in_title.len()) >= LEAST_IN_TITLE && share(keywords, &all) >= LEAST_OF_COMPLAINT;
    (names_outcome || is_fix && names_trouble).then(|| share(keywords, &all) + share(keywords, &in_title) / 4.0)
}

/// The best first.
pub fn recognise(store: &Store, project: ProjectId, prompt: &str) -> Result<Vec<Stored>> {
    let opening = prompt[..prompt.floor_char_boundary(OPENING)].split_whitespace();
    let query = Query::read(&opening.filter(|word| !word.contains("://")).collect::<Vec<_>>().join(" "));
    if query.terms.len() < LEAST_TERMS {
        return Ok(Vec::new());
    }
    let filter = Filter { only_worth_indexing: true, ..Filter::of(Some(project), Record::Observation) };
    let keywords = Keywords::look_up(store, &store.index().shelves(&filter)?, query, POSTINGS)?;
    let mut candidates = keywords.candidates();
    candidates.retain(|&(score, _)| score >= keywords.ideal() * LEAST_SHARE / 3.0);
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    let ids: Vec<i64> = candidates.into_iter().take(CANDIDATES).map(|(_, id)| id).collect();
    let mut rows: Vec<Stored> = Vec::new();
    for passage in store.index().passages(&ids, &filter)? {
        if rows.iter().all(|stored| stored.row.id != passage.memory) {
            rows.extend(store.memories().get(passage.memory)?);
        }
    }
    let was_asked =
        |stored: &&Stored| share(&keywords, &shared(&keywords, &stored.memory.details.subtitle)) >= LEAST_OF_COMPLAINT;
    if rows.iter().filter(was_asked).count() >= ROUTINE {
        return Ok(Vec::new());
    }
    let mut found: Vec<(f32, Stored)> =
        rows.into_iter().filter_map(|it| Some((closeness(&keywords, &it)?, it))).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().map(|(_, stored)| stored).collect())
}
