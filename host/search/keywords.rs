//! Ranks passages by a query's terms, in two steps. The index alone says which
//! passages have which terms; only the most promising are read and scored in full.
//!
//! The score is BM25, plus what the passages beside it and its whole session have
//! of the query, plus a bonus for terms that stand together as they were typed.

use super::query::{LONGER_WORD, Query, Term, TermSet};
use crate::store::{Passage, Shelf, Store, Wanted, ids_beside};
use crate::words::stems;
use anyhow::Result;

const FEW_SESSIONS: f32 = 3.0;
const RARE_SHARE: f32 = 0.08;
/// What a term counts for in the passage beside this one.
const NEIGHBOUR: f32 = 0.75;
/// BM25's `k1` for a passage and for a session, and its `b`.
const PATIENCE: f32 = 1.2;
const SESSION_PATIENCE: f32 = 2.5;
const LENGTH_MATTERS: f32 = 0.85;
/// A date counts in full, as it does not repeat in neighbours and sessions as a word does.
const DATE: f32 = 2.5;

/// Terms at most this far apart stand together.
const NEAR: usize = 3;
const MINOR: f32 = 0.4;

/// How common a term is, and where it occurs.
struct Occurrences {
    /// Ascending.
    passages: Vec<i64>,
    /// Also those that only have a longer word.
    with_longer: Vec<i64>,
    /// There were too many to read, and these are the latest.
    is_partial: bool,
    rarity: f32,
    rarity_among_sessions: f32,
    /// Few of the sessions have it.
    is_rare: bool,
}

pub struct Keywords {
    pub query: Query,
    occurrences: Vec<Occurrences>,
    /// The passages that have all of the terms that are too common to read in full.
    common_together: Vec<i64>,
    usual_bytes: f32,
    usual_session: f32,
}

fn rarity(found: f32, among: f32) -> f32 {
    (1.0 + ((among - found).max(0.0) + 0.5) / (found + 0.5)).ln()
}

/// BM25's diminishing returns: 1 for one occurrence, and never `1 + patience`.
fn saturated(count: f32, patience: f32) -> f32 {
    count * (patience + 1.0) / (count + patience)
}

/// BM25's allowance for length.
fn dilution(length: f32, usual: f32) -> f32 {
    1.0 - LENGTH_MATTERS + LENGTH_MATTERS * length / usual
}

impl Occurrences {
    fn read(store: &Store, shelves: &[Shelf], term: &Term, most: usize) -> Result<Self> {
        let (mut passages, mut with_longer, mut is_partial) = (Vec::new(), Vec::new(), false);
        let (mut count, mut sessions) = (0.0, 0.0);
        for shelf in shelves {
            let exact = store.index().postings(shelf, &Wanted::Term(&term.text), most)?;
            let share = if exact.len() == most { store.index().share_from(shelf, exact[0])? } else { 1.0 };
            // A word that is common as it stands needs no longer ones.
            let longer = term.is_word && exact.len() < most / 4;
            let wider =
                if longer { store.index().postings(shelf, &Wanted::Prefix(&term.text), most)? } else { exact.clone() };
            count += (exact.len() as f32 + LONGER_WORD * (wider.len() - exact.len()) as f32) / share;
            sessions += wider.chunk_by(|&a, &b| b < ids_beside(a).end).count() as f32 / share;
            is_partial |= exact.len() == most;
            passages.extend(exact);
            with_longer.extend(wider);
        }
        let among = |size: fn(&Shelf) -> i64| shelves.iter().map(size).sum::<i64>() as f32;
        Ok(Occurrences {
            passages,
            with_longer,
            is_partial,
            is_rare: sessions <= FEW_SESSIONS.max(among(|shelf| shelf.sessions) * RARE_SHARE),
            rarity: term.weight * rarity(count, among(|shelf| shelf.passages)),
            rarity_among_sessions: term.weight * rarity(sessions, among(|shelf| shelf.sessions)),
        })
    }

    /// How many passages within `ids` have it.
    fn within(&self, ids: std::ops::Range<i64>) -> f32 {
        let count = |list: &[i64]| {
            (list.partition_point(|&id| id < ids.end) - list.partition_point(|&id| id < ids.start)) as f32
        };
        (1.0 - LONGER_WORD) * count(&self.passages) + LONGER_WORD * count(&self.with_longer).max(count(&self.passages))
    }
}

/// The indexed term that is another form of this one, or with `may_guess`, that one slip of the finger would turn into it.
fn corrected(store: &Store, term: &str, may_guess: bool) -> Result<Option<String>> {
    if term.len() < 6 || !term.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Ok(None);
    }
    let known = store.index().terms_from(&term[..if may_guess { 3 } else { 5 }])?;
    let slip = || known.iter().find(|known| may_guess && strsim::osa_distance(known, term) == 1);
    Ok(slip().or_else(|| known.iter().find(|known| !known.contains('_') && stems::share_a_stem(known, term))).cloned())
}

fn merged(left: &[(i64, TermSet)], right: &[i64], terms: TermSet) -> Vec<(i64, TermSet)> {
    let mut all = Vec::with_capacity(left.len() + right.len());
    let mut left = left.iter().copied().peekable();
    for &id in right {
        all.extend(std::iter::from_fn(|| left.next_if(|&(other, _)| other < id)));
        all.push((id, terms | left.next_if(|&(other, _)| other == id).map_or(0, |(_, found)| found)));
    }
    all.extend(left);
    all
}

impl Keywords {
    /// Reads at most `most` passages for each term and project.
    pub fn look_up(store: &Store, shelves: &[Shelf], mut query: Query, most: usize) -> Result<Self> {
        let read = |term: &Term| Occurrences::read(store, shelves, term, most);
        let mut occurrences = query.terms.iter().map(read).collect::<Result<Vec<_>>>()?;
        // A query that matches nothing at all gets no guesses.
        let may_guess = occurrences.iter().any(|found| !found.with_longer.is_empty());
        let terms = query.terms.iter_mut().zip(&mut occurrences);
        for (term, found) in terms.filter(|(term, found)| term.is_word && found.with_longer.is_empty()) {
            if let Some(known) = corrected(store, &term.text, may_guess)? {
                term.text = known;
                *found = read(term)?;
            }
        }
        let total = |size: fn(&Shelf) -> i64| shelves.iter().map(size).sum::<i64>().max(1) as f32;
        let usual_bytes = total(|shelf| shelf.term_bytes) / total(|shelf| shelf.passages);
        let usual_session = total(|shelf| shelf.passages) / total(|shelf| shelf.sessions);
        Ok(Keywords { query, occurrences, common_together: Vec::new(), usual_bytes, usual_session })
    }

    /// Also reaches further back for the terms that are too common to read in full: to the passages that
    /// have them all, or if none has, to every passage, since an old one may have the most of them.
    pub fn reach_back(store: &Store, shelves: &[Shelf], text: &str, most: usize) -> Result<Self> {
        let mut keywords = Self::look_up(store, shelves, Query::read(text), most)?;
        let common = keywords.query.terms.iter().zip(&keywords.occurrences).filter(|(_, found)| found.is_partial);
        let common: Vec<&str> = common.map(|(term, _)| term.text.as_str()).collect();
        if common.len() < 2 {
            return Ok(keywords);
        }
        for shelf in shelves {
            keywords.common_together.extend(store.index().postings(shelf, &Wanted::All(&common), most / 10)?);
        }
        if keywords.common_together.is_empty() {
            return Self::look_up(store, shelves, Query::read(text), usize::MAX);
        }
        Ok(keywords)
    }

    fn worth(&self, mut terms: TermSet) -> f32 {
        let mut worth = 0.0;
        while terms != 0 {
            worth += self.occurrences[terms.trailing_zeros() as usize].rarity;
            terms &= terms - 1;
        }
        worth
    }

    /// The passages that match, each with a first estimate of its score.
    pub fn candidates(&self) -> Vec<(f32, i64)> {
        let (mut found, mut common) = (Vec::new(), 0);
        for (position, occurrences) in self.occurrences.iter().enumerate() {
            found = merged(&found, &occurrences.with_longer, 1 << position);
            common |= TermSet::from(occurrences.is_partial) << position;
        }
        found = merged(&found, &self.common_together, common);
        let estimate = |(index, &(id, terms)): (usize, &(i64, TermSet))| {
            let beside = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| found.get(index));
            let beside = beside.filter(|(other, _)| other.abs_diff(id) == 1).fold(0, |all, (_, terms)| all | terms);
            (self.worth(terms) + NEIGHBOUR * self.worth(beside & !terms), id)
        };
        found.iter().enumerate().filter(|(_, (_, terms))| self.query.is_matched_by(*terms)).map(estimate).collect()
    }

    /// What a passage would score for having each term once. The real best may be far below it.
    pub fn ideal(&self) -> f32 {
        self.occurrences.iter().map(|found| found.rarity).sum()
    }

    /// Some term has more passages than were read.
    pub fn is_partial(&self) -> bool {
        self.occurrences.iter().any(|found| found.is_partial)
    }

    pub fn is_rare(&self, term: usize) -> bool {
        self.occurrences[term].is_rare
    }

    pub fn rarity(&self, term: usize) -> f32 {
        self.occurrences[term].rarity
    }

    pub fn score(&self, passage: &Passage) -> f32 {
        let terms = &self.query.terms;
        let (mut counts, mut last_seen, mut nearness) =
            (vec![0.0; terms.len()], vec![None; terms.len()], vec![0.0_f32; terms.len()]);
        for (position, found) in passage.terms.split_ascii_whitespace().enumerate() {
            let begins_alike = |term: &Term| term.text.as_bytes().first() == found.as_bytes().first();
            for (index, term) in terms.iter().enumerate().filter(|(_, term)| begins_alike(term)) {
                let likeness = term.likeness(found);
                counts[index] += likeness;
                if likeness < 1.0 || term.is_date {
                    continue;
                }
                last_seen[index] = Some(position);
                for other in [index.wrapping_sub(1), index + 1] {
                    if last_seen.get(other).copied().flatten().is_some_and(|seen| position - seen <= NEAR) {
                        nearness[index.min(other)] = self.rarity(index).min(self.rarity(other));
                    }
                }
            }
        }
        let length = dilution(passage.terms.len() as f32, self.usual_bytes);
        let session_length = dilution(passage.session_passages as f32, self.usual_session);
        let of_term = |((term, found), count): ((&Term, &Occurrences), f32)| {
            if term.is_date {
                return DATE * found.rarity * count;
            }
            let beside = found.within(passage.id - 1..passage.id) + found.within(passage.id + 1..passage.id + 2);
            let in_session = found.within(ids_beside(passage.id)).max(count.min(1.0));
            found.rarity * saturated(count / length + NEIGHBOUR * beside, PATIENCE)
                + found.rarity_among_sessions * saturated(in_session / session_length, SESSION_PATIENCE)
        };
        let score =
            terms.iter().zip(&self.occurrences).zip(counts).map(of_term).sum::<f32>() + nearness.iter().sum::<f32>();

        if passage.is_minor { score * MINOR } else { score }
    }
}
