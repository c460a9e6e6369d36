//! What the summarizer and the classifier know about English, Japanese, Korean
//! and Chinese text, with no dictionary, and the small models that judge a sentence.

mod cues;
mod intent;
pub mod linear;
mod sentences;
pub mod speech;
mod terms;
pub mod titles;

pub use cues::Cues;
pub use intent::{WONDERING, decides, unquoted};
pub use sentences::sentences;
pub use terms::{is_function_word, terms};

pub fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{309f}')
}

pub fn is_katakana(c: char) -> bool {
    matches!(c, '\u{30a1}'..='\u{30fa}' | 'ー')
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '々')
}

pub fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7a3}')
}

pub fn is_cjk(c: char) -> bool {
    is_hiragana(c) || is_katakana(c) || is_han(c) || is_hangul(c)
}

pub fn has_cjk(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(is_cjk)
}

/// Columns on a screen: a CJK character takes two, and says about twice as much.
pub fn width(text: &str) -> usize {
    text.chars().map(|c| 1 + usize::from(is_cjk(c))).sum()
}

/// At most `limit` columns of `text`, ending in `…` after a whole word if it is cut.
pub fn clip(text: &str, limit: usize) -> String {
    let mut columns = 0;
    let overflow = text.char_indices().find(|&(_, c)| {
        columns += 1 + usize::from(is_cjk(c));
        columns > limit
    });
    let Some((end, _)) = overflow else { return text.into() };
    let end = text[..end].rfind([' ', '、', '，']).filter(|&space| space > end * 2 / 3).unwrap_or(end);
    format!("{}…", text[..end].trim_end_matches([' ', ',', ';', ':']))
}
