//! Reads a query as plain text: which terms it has, and which of them make a match.

use crate::words::{self, Shape, Word, dates, stems};

/// One bit for each term.
pub type TermSet = u64;

pub struct Term {
    pub text: String,
    pub weight: f32,
    /// It may be the start of a longer word, or be misspelt.
    pub is_word: bool,
    pub is_date: bool,
}

#[derive(Default)]
pub struct Query {
    /// In the order they were typed.
    pub terms: Vec<Term>,
    /// A passage matches if it has all the terms of any one of these.
    pub ways_to_match: Vec<TermSet>,
}

const DATE_WEIGHT: f32 = 2.0;
/// A name already counts as a whole.
const PART_WEIGHT: f32 = 0.6;
const SLIGHT_WEIGHT: f32 = 0.25;

impl Query {
    pub fn read(text: &str) -> Self {
        let words = words::split(text);
        let dates = dates::named_in(text, &words);
        let is_dated = |position: &usize| dates.iter().any(|(named_by, _)| named_by == position);
        let mut query = Query::default();
        let mut position = 0;
        for unit in words.chunk_by(|a, b| a.unit == b.unit) {
            let names_date = (position..position + unit.len()).any(|position| is_dated(&position));
            position += unit.len();
            query.add_unit(unit, !names_date);
        }
        let other_forms = words.iter().filter_map(|word| stems::with_other_article(&text[word.range.clone()]));
        for form in other_forms.flat_map(|form| words::split(&form)) {
            let term = query.add(&form.term, 1.0, false);
            query.ways_to_match.push(term);
        }
        let dates: Vec<TermSet> = dates.into_iter().map(|(_, term)| query.add(&term, DATE_WEIGHT, false)).collect();
        if query.ways_to_match.is_empty() {
            // Nothing but a date or slight words, as in "what did we do yesterday" or "NOT".
            let slight = words.iter().filter(|word| dates.is_empty() || word.shape != Shape::Slight);
            let all = slight.fold(0, |all, word| all | query.add(&word.term, 1.0, false));
            query.ways_to_match = vec![all, dates.iter().fold(0, |all, date| all | date)];
        }
        // Characters and particles of a script without spaces break ties.
        for word in words.iter().filter(|word| word.shape == Shape::Slight && !word.term.is_ascii()) {
            query.add(&word.term, SLIGHT_WEIGHT, false);
        }
        query.ways_to_match.retain(|&terms| terms != 0);
        query
    }

    /// A name matches by all of its parts, or as a whole; a path also by its last two steps.
    fn add_unit(&mut self, unit: &[Word], can_match: bool) {
        let (mut parts, mut whole) = (0, 0);
        for word in unit {
            match word.shape {
                Shape::Word => {
                    parts |= self.add(&word.term, if unit.len() > 1 { PART_WEIGHT } else { 1.0 }, unit.len() == 1)
                }
                Shape::Part => parts |= self.add(&word.term, PART_WEIGHT, false),
                Shape::Joined => whole = self.add(&word.term, 1.0, false),
                Shape::Slight => {}
            }
        }
        // "a.rs" is not just any "rs".
        let lost_a_part = unit.iter().any(|word| word.shape == Shape::Slight);
        self.ways_to_match.extend(
            [if lost_a_part && whole != 0 { 0 } else { parts }, whole]
                .into_iter()
                .filter(|&terms| can_match && terms != 0),
        );
    }

    /// Past 64 terms, a query has said enough.
    fn add(&mut self, text: &str, weight: f32, is_word: bool) -> TermSet {
        let position = self.terms.iter().position(|term| term.text == text).unwrap_or(self.terms.len());
        let Some(bit) = TermSet::checked_shl(1, position as u32) else { return 0 };
        if position == self.terms.len() {
            let is_word = is_word && text.chars().count() >= 4;
            self.terms.push(Term { text: text.into(), weight, is_word, is_date: text.starts_with('@') });
        }
        bit
    }

    pub fn is_matched_by(&self, terms: TermSet) -> bool {
        self.ways_to_match.iter().any(|&needed| needed & !terms == 0)
    }
}

impl Term {
    /// How much a passage's term counts as this one.
    pub fn likeness(&self, found: &str) -> f32 {
        match found.strip_prefix(&self.text) {
            Some("") => 1.0,
            Some(rest) if self.is_word && !rest.contains('_') => LONGER_WORD,
            _ => 0.0,
        }
    }
}

/// What "authentication" is worth to a query for "auth".
pub const LONGER_WORD: f32 = 0.3;
