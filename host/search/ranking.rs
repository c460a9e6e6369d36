//! Reads the most promising passages that pass the filter, and blends their scores.

use super::keywords::Keywords;
use super::meaning::Closeness;
use super::{Order, Request};
use crate::domain::ids::RecordId;
use crate::store::{Filter, Passage, Store, ids_beside};
use anyhow::Result;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

/// Passages are read this many at a time. Every page of results comes from at least one such pool.
const POOL: usize = 160;
/// In date order, a match must score this share of the best to be listed.
const WORTH_LISTING: f32 = 0.5;

/// What the closest passage of its session adds to a passage's own closeness.
const SESSION: f32 = 0.7;
/// Meaning's share of the score, from when no keyword is found to when they all are.
const MOST_MEANING: f32 = 0.6;
const LEAST_MEANING: f32 = 0.3;

/// Adds the best candidates that pass the filter, until there are enough.
fn draw(
    store: &Store,
    filter: &Filter,
    candidates: Vec<(f32, i64)>,
    records: usize,
    pool: &mut BTreeMap<i64, Passage>,
) -> Result<()> {
    // No score is negative, so their bits sort as they do. The later passage wins a tie.
    let mut queue: BinaryHeap<(u32, i64)> = candidates.into_iter().map(|(score, id)| (score.to_bits(), id)).collect();
    let (mut drawn, mut shown) = (0, HashSet::new());
    while !queue.is_empty() && (drawn < POOL || shown.len() < records) {
        let mut ids: Vec<i64> = std::iter::from_fn(|| queue.pop()).take(POOL).map(|(_, id)| id).collect();
        ids.sort_unstable();
        for passage in store.index().passages(&ids, filter)? {
            drawn += 1;
            shown.insert(passage.memory);
            pool.insert(passage.id, passage);
        }
    }
    Ok(())
}

/// Each as a share of the best.
fn scaled(scores: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let best = scores.clone().fold(f32::MIN_POSITIVE, f32::max);
    scores.map(|score| score / best).collect()
}

fn blended(pool: &[Passage], keywords: &Keywords, closeness: &Closeness) -> Vec<f32> {
    let raw: Vec<f32> = pool.iter().map(|passage| keywords.score(passage)).collect();
    let by_words = scaled(raw.iter().copied());
    let own: Vec<Option<f32>> = pool.iter().map(|passage| closeness.score(passage.id)).collect();
    let mut session_best: HashMap<i64, f32> = HashMap::new();
    for (passage, score) in pool.iter().zip(&own) {
        let best = session_best.entry(ids_beside(passage.id).start).or_default();
        *best = best.max(score.unwrap_or(0.0));
    }
    let with_session = |(passage, own): (&Passage, &Option<f32>)| {
        own.map_or(0.0, |own| own + SESSION * session_best[&ids_beside(passage.id).start])
    };
    let by_meaning = scaled(pool.iter().zip(&own).map(with_session));
    // The less of the query that any passage has, the more it is a paraphrase.
    let found = (raw.iter().copied().fold(0.0, f32::max) / keywords.ideal().max(f32::MIN_POSITIVE) / 2.0).min(1.0);
    let share = MOST_MEANING + (LEAST_MEANING - MOST_MEANING) * found;
    // A passage with no vector, or none yet, is not held back for that.
    let blend = |((words, meaning), own): ((f32, f32), Option<f32>)| {
        (1.0 - share) * words + share * own.map_or(words * 0.8, |_| meaning)
    };
    by_words.into_iter().zip(by_meaning).zip(own).map(blend).collect()
}

/// At least `wanted` records if there are as many, in order, each with its best passage.
pub fn best(
    store: &Store,
    request: &Request,
    wanted: usize,
    keywords: &Keywords,
    closeness: &Closeness,
) -> Result<Vec<(RecordId, i64)>> {
    let by_date = request.order != Order::Relevance;
    let mut pool = BTreeMap::new();
    draw(store, &request.filter, keywords.candidates(), if by_date { usize::MAX } else { wanted }, &mut pool)?;
    let matched: HashSet<i64> = pool.keys().copied().filter(|_| keywords.query.terms.len() == 1).collect();
    draw(store, &request.filter, closeness.candidates(), wanted, &mut pool)?;
    let pool: Vec<Passage> = pool.into_values().collect();
    let mut ranked: Vec<(f32, &Passage)> = blended(&pool, keywords, closeness).into_iter().zip(&pool).collect();
    ranked.sort_by(|(a, one), (b, other)| b.total_cmp(a).then(other.created_at.cmp(&one.created_at)));
    let mut shown = HashSet::new();
    ranked.retain(|(_, passage)| shown.insert(passage.memory));
    if by_date {
        let least = ranked.first().map_or(0.0, |(best, _)| best * WORTH_LISTING);
        ranked.retain(|(score, passage)| *score >= least || matched.contains(&passage.id));
        ranked.sort_by_key(
            |(_, passage)| if request.order == Order::Oldest { passage.created_at } else { -passage.created_at },
        );
    }
    Ok(ranked.into_iter().map(|(_, passage)| (passage.memory, passage.id)).collect())
}
