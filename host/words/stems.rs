//! Stems in the languages other than English.

use super::english;
use rust_stemmers::Algorithm::{self, *};
use rust_stemmers::Stemmer;
use std::ops::RangeInclusive;
use unicode_normalization::UnicodeNormalization;

/// No word shows which of these it is in.
const IN_LATIN_LETTERS: [Algorithm; 13] = [
    Danish, Dutch, Finnish, French, German, Hungarian, Italian, Norwegian, Portuguese, Romanian, Spanish, Swedish,
    Turkish,
];
const SHORTEST_SHARED: usize = 5;
const ARABIC: RangeInclusive<char> = '\u{600}'..='\u{6ff}';
const ARABIC_ARTICLE: &str = "ال";

/// Its alphabet tells the language. One in Latin letters is taken for English.
pub fn stem(word: &str) -> String {
    let language = match word.chars().next() {
        Some('\u{370}'..='\u{3ff}') => Greek,
        Some('\u{400}'..='\u{4ff}') => Russian,
        Some(first) if ARABIC.contains(&first) => Arabic,
        Some('\u{b80}'..='\u{bff}') => Tamil,
        _ => return english::stem(word),
    };
    let composed: String = word.nfc().collect();
    let stem = Stemmer::create(language).stem(&composed);
    // Russian endings are told apart by their й, which people also type as и.
    if stem.is_empty() { composed.clone() } else { stem.replace('й', "и") }
}

/// An Arabic word with the article, if it has none, or else without. The stemmer takes other endings off a word that has it.
pub fn with_other_article(word: &str) -> Option<String> {
    let bare = word.strip_prefix(ARABIC_ARTICLE).unwrap_or(word);
    // No root has fewer letters.
    let may_be_noun = word.starts_with(|c| ARABIC.contains(&c)) && bare.chars().count() >= 3;
    may_be_noun.then(|| if bare == word { format!("{ARABIC_ARTICLE}{word}") } else { bare.into() })
}

/// They are forms of one word in some language that has Latin letters.
pub fn share_a_stem(one: &str, other: &str) -> bool {
    let share_in = |language| {
        let (stemmer, stem) = (Stemmer::create(language), Stemmer::create(language).stem(one));
        stem.len() >= SHORTEST_SHARED && stem == stemmer.stem(other)
    };
    one.get(..SHORTEST_SHARED) == other.get(..SHORTEST_SHARED) && IN_LATIN_LETTERS.into_iter().any(share_in)
}
