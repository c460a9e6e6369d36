//! Words and names in scripts that have spaces.

use super::{Shape, Word, english, stems};
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;

/// Anything longer is data, not a word.
const LONGEST: usize = 64;
const MOST_PARTS: usize = 8;

/// Lower case, without accents and underscores.
fn folded(word: &str) -> String {
    let is_kept = |c: &char| c.is_ascii_alphanumeric() || !c.is_ascii() && !matches!(c, '\u{300}'..='\u{36f}');
    if word.is_ascii() {
        return word.chars().filter(is_kept).take(LONGEST).map(|c| c.to_ascii_lowercase()).collect();
    }
    let letters = word.nfkd().flat_map(char::to_lowercase).collect::<String>().replace("и\u{306}", "й");
    letters.chars().filter(is_kept).take(LONGEST).collect::<String>().replace('ß', "ss")
}

/// Cuts at underscores and humps, and between letters and a number unless they alternate as in a hash.
fn parts(name: &str) -> Vec<Range<usize>> {
    let chars: Vec<(usize, char)> = name.char_indices().collect();
    let meets_number = |a: char, b: char| a.is_alphabetic() && b.is_numeric() || a.is_numeric() && b.is_alphabetic();
    let has_one_number = chars.windows(2).filter(|pair| meets_number(pair[0].1, pair[1].1)).count() <= 2;
    let mut parts: Vec<Range<usize>> = Vec::new();
    for (index, &(at, c)) in chars.iter().enumerate().filter(|(_, (_, c))| *c != '_') {
        let before = index.checked_sub(1).map_or('_', |index| chars[index].1);
        // "IDs" and "URLs" are plurals, not "I" and "Ds".
        let opens_word = chars.get(index + 1).is_some_and(|&(at, next)| next.is_lowercase() && &name[at..] != "s");
        let is_hump = c.is_uppercase() && (before.is_lowercase() || before.is_uppercase() && opens_word);
        match parts.last_mut().filter(|_| !(before == '_' || is_hump || has_one_number && meets_number(before, c))) {
            Some(part) => part.end = at + c.len_utf8(),
            None => parts.push(at..at + c.len_utf8()),
        }
    }
    parts
}

/// Remembers the last word, which the next may be joined to.
#[derive(Default)]
pub struct Names {
    last: Option<Word>,
}

impl Names {
    pub fn add(&mut self, text: &str, mut range: Range<usize>, words: &mut Vec<Word>) {
        let name = &text[range.clone()];
        let mut whole = folded(name);
        if whole.is_empty() {
            return;
        }
        if let Some(sign) = ["++", "#"].into_iter().find(|sign| whole.len() == 1 && text[range.end..].starts_with(sign))
        {
            whole += sign;
            range.end += sign.len();
        }
        let is_link =
            |last: &Word| matches!(text.get(last.range.end..range.start), Some("-" | "." | "/" | "\\" | "::"));
        let last = self.last.take().filter(is_link);
        let unit = last.as_ref().map_or(range.start, |last| last.unit);
        let word = |plain: &str, shape, range| Word { term: stems::stem(plain), shape, range, unit };

        let mut shape = if english::is_slight(&whole) { Shape::Slight } else { Shape::Word };
        let may_have_parts = name.len() <= LONGEST && name.bytes().skip(1).any(|byte| !byte.is_ascii_lowercase());
        if let Some(parts) = may_have_parts.then(|| parts(name)).filter(|parts| (2..=MOST_PARTS).contains(&parts.len()))
        {
            let pieces = parts.into_iter().map(|part| (folded(&name[part.clone()]), part));
            for (piece, part) in pieces.filter(|(piece, _)| !piece.is_empty()) {
                words.push(word(&piece, Shape::Part, range.start + part.start..range.start + part.end));
            }
            shape = Shape::Joined;
        }
        let own = word(&whole, shape, range.clone());
        let pair = last.map(|last| Word {
            term: format!("{}_{}", last.term, own.term),
            shape: Shape::Joined,
            range: last.range.start..range.end,
            unit,
        });
        self.last = Some(Word { term: own.term.clone(), shape, range, unit });
        words.push(own);
        words.extend(pair);
    }
}
