//! Whether a prompt is plainly about earlier work. Unlike a search, it mostly finds nothing.

use super::keywords::Keywords;
use super::query::Query;
use crate::domain::ids::ProjectId;
use crate::domain::memory::Record;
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

/// The best first.
pub fn recognise(store: &Store, project: ProjectId, prompt: &str) -> Result<Vec<Stored>> {
    let query = Query::read(&prompt[..prompt.floor_char_boundary(OPENING)]);
    if query.terms.len() < LEAST_TERMS {
        return Ok(Vec::new());
    }
    let filter = Filter { only_worth_indexing: true, ..Filter::of(Some(project), Record::Observation) };
    let keywords = Keywords::look_up(store, &store.index().shelves(&filter)?, query, POSTINGS)?;
    let mut candidates = keywords.candidates();
    candidates.retain(|&(score, _)| score >= keywords.ideal() * LEAST_SHARE / 3.0);
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    let ids: Vec<i64> = candidates.into_iter().take(CANDIDATES).map(|(_, id)| id).collect();
    let shared = |text: &str| -> Vec<usize> {
        let words = words::split(text);
        let terms = keywords.query.terms.iter().enumerate().filter(|(_, term)| term.weight > 0.5 && !term.is_date);
        terms
            .filter(|(_, term)| words.iter().any(|word| word.term == term.text))
            .map(|(position, _)| position)
            .collect()
    };
    let mut found: Vec<(f32, Stored)> = Vec::new();
    for passage in store.index().passages(&ids, &filter)? {
        let is_new = found.iter().all(|(_, stored)| stored.row.id != passage.memory);
        let Some(stored) = store.memories().get(passage.memory)?.filter(|_| is_new) else { continue };
        let details = &stored.memory.details;
        let all = shared(&format!("{} {} {}", stored.row.title, details.subtitle, details.narrative));
        let share = all.iter().map(|&term| keywords.rarity(term)).sum::<f32>() / keywords.ideal();
        // In a small store every word that is known at all seems common.
        let share = share.max(all.len() as f32 / keywords.query.terms.len() as f32 - 0.2);
        if all.len() >= LEAST_TERMS && share >= LEAST_SHARE && shared(&stored.row.title).len() >= LEAST_IN_TITLE {
            found.push((share, stored));
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().map(|(_, stored)| stored).collect())
}
