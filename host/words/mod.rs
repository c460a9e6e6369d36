//! Splits text into the terms of the search index, the same way for what is
//! stored and for what is asked.
//!
//! Words are folded and stemmed. A name such as `parseConfig` or `std::io` gives
//! its parts and itself. Scripts without spaces give characters and their pairs.
//! A term holds letters, digits and `_+#@` only, so it is never query syntax.

pub mod dates;
mod english;
mod spaced;
pub mod stems;
mod unspaced;

use std::ops::Range;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Word,
    /// Says little alone: "the", a particle, one character of a longer word.
    Slight,
    /// One of the pieces that only together make a word.
    Part,
    /// A name made of parts, or two words with a `-`, `.`, `/` or `::` between them.
    Joined,
}

#[derive(Debug)]
pub struct Word {
    pub term: String,
    pub shape: Shape,
    pub range: Range<usize>,
    /// Where the name or word begins that this belongs to.
    pub unit: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Spaced,
    Unspaced,
    Between,
}

fn class(c: char, previous: Class) -> Class {
    match c {
        _ if c.is_ascii_alphanumeric() || c == '_' => Class::Spaced,
        _ if c.is_ascii() => Class::Between,
        _ if unspaced::script(c).is_some() => Class::Unspaced,
        _ if is_combining_mark(c) => previous,
        _ if c.is_alphanumeric() => Class::Spaced,
        _ => Class::Between,
    }
}

fn runs(text: &str) -> Vec<(Class, Range<usize>)> {
    let mut runs: Vec<(Class, Range<usize>)> = Vec::new();
    for (at, c) in text.char_indices() {
        let class = class(c, runs.last().map_or(Class::Between, |(class, _)| *class));
        match runs.last_mut().filter(|(last, _)| *last == class) {
            Some((_, range)) => range.end = at + c.len_utf8(),
            None => runs.push((class, at..at + c.len_utf8())),
        }
    }
    runs
}

pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut names = spaced::Names::default();
    for (class, range) in runs(text) {
        match class {
            Class::Spaced => names.add(text, range, &mut words),
            Class::Unspaced => unspaced::add(text, range, &mut words),
            Class::Between => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::split;
    use proptest::prelude::*;

    fn terms(text: &str) -> String {
        split(text).into_iter().map(|word| word.term).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn names_give_their_parts_and_themselves() {
        assert_eq!(terms("parse_config"), "pars config parseconfig");
        assert_eq!(terms("parseConfig"), terms("PARSE_CONFIG"));
        assert_eq!(terms("HTTPServer"), "http server httpserver");
        assert_eq!(terms("std::io db-02 C++"), "std io std_io db 02 db_02 c++");
        assert_eq!(terms("3f2a9c1e"), "3f2a9c1e");
    }

    #[test]
    fn other_ways_to_type_a_word_give_the_same_term() {
        for [one, other] in
            [["Café", "cafe\u{301}"], ["café", "cafe"], ["ＡＰＩ", "api"], ["ｶﾞｲﾄﾞ", "ガイド"], ["broke", "breaking"]]
        {
            assert_eq!(terms(one), terms(other));
        }
        assert_eq!(terms("\u{1110}\u{1169}\u{110f}\u{1173}\u{11ab}"), terms("토큰"));
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn no_term_holds_query_syntax(text in "(\\PC|[\"*_:'.+#aA1 \u{301}\u{3099}語をﾞ㈱½ŉ]){0,24}") {
            for word in split(&text) {
                let is_plain = |c: char| !c.is_whitespace() && (!c.is_ascii() || c.is_ascii_alphanumeric() || "_+#".contains(c));
                prop_assert!(!word.term.is_empty() && word.term.chars().all(is_plain), "{:?}", word);
                prop_assert!(text.get(word.range).is_some());
            }
        }
    }
}
