use crate::{is_han, is_hangul, is_hiragana, is_katakana};
use rust_stemmers::{Algorithm, Stemmer};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

static FUNCTION_WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    "a about actually after again all already also am an and any anything are aren as at be because been before being both but \
     by can could couldn did didn do does doesn don each either else even ever every everything for from get got had has hasn have \
     haven he here how however i if in instead into is isn it its just let like ll me might more most much must my need no nor \
     not nothing now of off on once one only or other our out over own please re really same see she should since so some \
     something still such than that the their them then there these they thing things think this those through to too under up us \
     ve very via want was wasn way we well were weren what when where whether which while who why will with without won would \
     yet you your ok okay yes yeah yep sure maybe bit lot"
        .split(' ')
        .collect()
});

pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.contains(word)
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Word,
    Han,
    Katakana,
    Hangul,
    Gap,
}

fn script(c: char) -> Script {
    match c {
        _ if is_han(c) => Script::Han,
        _ if is_katakana(c) => Script::Katakana,
        _ if is_hangul(c) => Script::Hangul,
        _ if c.is_alphanumeric() && !is_hiragana(c) => Script::Word,
        _ => Script::Gap,
    }
}

fn stem(word: String) -> String {
    thread_local! {
        /// Stemming is most of the cost of reading a text, and words repeat.
        static KNOWN: RefCell<BTreeMap<String, String>> = RefCell::default();
    }
    let stem = |word: &String| Stemmer::create(Algorithm::English).stem(word).into_owned();
    KNOWN.with_borrow_mut(|known| known.entry(word).or_insert_with_key(stem).clone())
}

/// The words that carry meaning, in order. Hiragana is mostly grammar and is left
/// out; Han text has no spaces and gives pairs; Korean words lose their particles
/// by keeping two syllables.
pub fn terms(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    let mut found = Vec::new();
    for run in chars.chunk_by(|&a, &b| script(a) == script(b)) {
        match script(run[0]) {
            _ if run.len() < 2 => {}
            Script::Word => {
                let word = run.iter().collect::<String>().to_lowercase();
                if !is_function_word(&word) {
                    found.push(stem(word));
                }
            }
            Script::Han => found.extend(run.windows(2).map(String::from_iter)),
            Script::Katakana => found.push(String::from_iter(run)),
            Script::Hangul => found.push(String::from_iter(&run[..2])),
            Script::Gap => {}
        }
    }
    found
}

#[test]
fn every_script_gives_terms() {
    assert_eq!(terms("Renamed the cache"), terms("renaming caches"));
    assert_eq!(terms("キャッシュを修正 캐시를 缓存失效"), ["キャッシュ", "修正", "캐시", "缓存", "存失", "失效"]);
}
