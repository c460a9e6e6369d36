//! Reads the most promising passages that pass the filter, and blends their scores.

use super::keywords::Keywords;
use super::meaning::Closeness;
use super::{Order, Request};
use crate::domain::ids::RecordId;
use crate::store::{Filter, Passage, Store, ids_beside};
use anyhow::Result;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

/// Passages are read this many at a time.
const POOL: usize = 160;
/// Beyond a full pool, passages that look as good as the best are read, up to this many.
const MOST_TIED: usize = 1000;
/// In date order, a match must score this share of the best to be listed.
const WORTH_LISTING: f32 = 0.5;

/// What the closest passage of its session adds to a passage's own closeness.
const SESSION: f32 = 0.7;
/// Meaning's share of the score, from when no keyword is found to when they all are.
const MOST_MEANING: f32 = 0.6;
const LEAST_MEANING: f32 = 0.45;

/// How far one round of a search looks. It never depends on the page that was asked for.
#[derive(Clone, Copy)]
pub struct Depth {
    /// For each term and project, the latest this many passages.
    pub postings: usize,
    records: usize,
}

impl Depth {
    pub fn first(request: &Request) -> Self {
        match request.order {
            Order::Relevance if request.filter.is_narrow() => Depth { postings: usize::MAX, records: 40 },
            Order::Relevance => Depth { postings: 2000, records: 40 },
            Order::Newest | Order::Oldest => Depth { postings: usize::MAX, records: usize::MAX },
        }
    }

    pub fn deeper(self) -> Self {
        Depth { postings: self.postings.saturating_mul(16), records: self.records.saturating_mul(16) }
    }
}

pub struct Ranked {
    /// In order, each with its best passage.
    pub records: Vec<(RecordId, i64)>,
    /// A deeper look would add none.
    pub is_all: bool,
}

/// Adds the best candidates that pass the filter, until there are enough. True if none is left.
fn draw(
    store: &Store,
    filter: &Filter,
    candidates: Vec<(f32, i64)>,
    records: usize,
    pool: &mut BTreeMap<i64, Passage>,
) -> Result<bool> {
    // No score is negative, so their bits sort as they do. The later passage wins a tie.
    let mut queue: BinaryHeap<(u32, i64)> = candidates.into_iter().map(|(score, id)| (score.to_bits(), id)).collect();
    let (mut drawn, mut shown, best) = (0, HashSet::new(), queue.peek().map(|&(score, _)| score));
    while let Some(&(next, _)) = queue.peek() {
        let is_tied = Some(next) == best && drawn < MOST_TIED;
        if drawn >= POOL && shown.len() >= records && !is_tied {
            return Ok(false);
        }
        let mut ids: Vec<i64> = std::iter::from_fn(|| queue.pop()).take(POOL).map(|(_, id)| id).collect();
        ids.sort_unstable();
        for passage in store.index().passages(&ids, filter)? {
            drawn += 1;
            shown.insert(passage.memory);
            pool.insert(passage.id, passage);
        }
    }
    Ok(true)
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

pub fn best(
    store: &Store,
    request: &Request,
    depth: Depth,
    keywords: &Keywords,
    closeness: &Closeness,
) -> Result<Ranked> {
    let by_date = request.order != Order::Relevance;
    let mut pool = BTreeMap::new();
    let has_all_words = draw(store, &request.filter, keywords.candidates(), depth.records, &mut pool)?;
    let matched: HashSet<i64> = pool.keys().copied().filter(|_| keywords.query.terms.len() == 1).collect();
    let closest = if by_date { POOL } else { depth.records };
    let has_all_close = draw(store, &request.filter, closeness.candidates(), closest, &mut pool)?;
    let is_all = by_date || has_all_words && has_all_close && !keywords.is_partial();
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
    // The tail of a pool is no better than what was left unread.
    let kept = ranked.into_iter().take(if is_all { usize::MAX } else { depth.records });
    Ok(Ranked { records: kept.map(|(_, passage)| (passage.memory, passage.id)).collect(), is_all })
}
