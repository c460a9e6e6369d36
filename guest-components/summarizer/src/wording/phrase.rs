//! Trims a sentence to the shape of a title.

use super::cues::{CHANGE_VERB, INTERJECTION, LEAD_IN, STATES};
use daybook_language::{Cues, has_cjk, is_function_word, width};

/// What a title is trimmed to, since each costs tokens in the index.
pub const WIDTH: usize = 80;
/// A title may be this wide rather than lose its sense.
pub const WIDEST: usize = 96;

/// Where one statement ends and another begins.
const BETWEEN_CLAUSES: Cues =
    Cues(" — | – | -- | - |; |, so |, but |, and |, then |, which |, plus |, where | because | once you |；|——");
/// Where a statement can stop and still be one, best first.
const STOPS: [Cues; 3] = [
    Cues(" — | -- |; |, so |, but |, and |, which | because | so that | so |: |、|，"),
    Cues(
        ", | and | while | when | after | before | without | instead of | rather than | by | via | using | which | that | plus | + | based on | covering ",
    ),
    Cues(" with | for | in | on | from | to | as | at "),
];
const POLITE_ENDING: Cues = Cues(
    "しました|しています|されています|されました|します|です|ください|してください|して|했습니다|하였습니다|합니다|입니다|해줘|해 주세요|해주세요",
);

fn is_decoration(c: char) -> bool {
    matches!(c, '`' | '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{1f300}'..='\u{1faff}')
}

/// Drops asides in brackets; `total()` and `docs(specs)` are names and stay.
fn without_asides(text: &str) -> String {
    let mut kept = String::new();
    let (mut depth, mut in_code) = (0, false);
    for c in text.chars() {
        match c {
            '`' => in_code = !in_code,
            '(' | '（'
                if depth > 0
                    || !in_code && !kept.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_') =>
            {
                depth += 1
            }
            ')' | '）' if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    kept.truncate(kept.trim_end().len());
                }
            }
            _ if depth == 0 => kept.push(c),
            _ => {}
        }
    }
    kept
}

/// A long path or URL is known by its end.
fn short_name(word: &str) -> &str {
    let word = word.strip_prefix('@').unwrap_or(word);
    let word = word.strip_prefix("https://").unwrap_or(word);
    let name = word.trim_end_matches('/').rsplit('/').next().unwrap_or(word);
    if word.len() > 32
        && word.is_ascii()
        && !name.starts_with('<')
        && name.trim_end_matches(['.', ',', ':']).contains('.')
    {
        name
    } else {
        word
    }
}

/// Without markup, asides, long paths and closing punctuation.
pub fn plain(text: &str) -> String {
    let text = without_asides(text).replace(is_decoration, "");
    let words: Vec<&str> = text.split_whitespace().map(short_name).collect();
    words.join(" ").trim_end_matches(['.', '!', '?', ':', ',', ';', '。', '！', '？', '：', '、', ' ']).into()
}

/// Without "Done —", "Perfect!" and the like.
pub fn without_opener(mut text: &str) -> &str {
    const PAUSES: [char; 11] = [',', '!', '.', ':', '—', '–', '、', '。', '，', '：', '！'];
    while let Some(rest) = INTERJECTION
        .strip_start(text)
        .map(str::trim_start)
        .filter(|rest| rest.starts_with(PAUSES) || rest.starts_with("- "))
    {
        text = rest.trim_start_matches(PAUSES).trim_start_matches("- ").trim_start();
    }
    text
}

/// Without openers, "I have", "can you" and polite endings.
pub fn core(text: &str) -> &str {
    let numbered = text.split_once(". ").filter(|(number, _)| number.parse::<u8>().is_ok());
    let text = text
        .split_once(": ")
        .filter(|(label, _)| Cues("what|what's|why|how").start(label))
        .map_or(text, |(_, rest)| rest);
    let mut text = without_opener(numbered.map_or(text, |(_, rest)| rest));
    while let Some(rest) = LEAD_IN.strip_start(text).filter(|rest| rest.starts_with(' ') || has_cjk(rest)) {
        text = without_opener(rest.trim_start());
    }
    let text = Cues("ので|ため").strip_end(text).unwrap_or(text);
    POLITE_ENDING.strip_end(text).unwrap_or(text).trim()
}

/// Each statement in a sentence, with all that follows it.
pub fn clause_starts(sentence: &str) -> Vec<&str> {
    let mut starts = vec![sentence];
    while let Some((_, rest)) = BETWEEN_CLAUSES.split(starts[starts.len() - 1]).filter(|_| starts.len() < 8) {
        starts.push(rest);
    }
    let second_deed = sentence
        .match_indices(" and ")
        .map(|(at, link)| &sentence[at + link.len()..])
        .filter(|rest| CHANGE_VERB.start(rest));
    starts.extend(second_deed.take(3));
    let sets_the_scene = Cues("now that|since|because|after|once|given").start(sentence);
    let main_clause = sentence.split_once(", ").map(|(_, rest)| rest);
    starts.extend(main_clause.filter(|rest| sets_the_scene || Cues(" now ").occur_in(rest)));
    starts
}

pub fn first_clause(text: &str) -> &str {
    let ends_list = |first: &str| {
        text[first.len()..].starts_with(", and ") && first.rsplit_once(", ").is_some_and(|(_, entry)| entry.len() < 16)
    };
    BETWEEN_CLAUSES.split(text).map(|(first, _)| first).filter(|first| !ends_list(first)).unwrap_or(text)
}

/// Words that a title can lose without changing what it says.
fn without_padding(text: &str) -> String {
    const PADDING: Cues = Cues(
        "the|a|an|both|proper|properly|successfully|actually|just|also|indeed|comprehensive|explicitly|various|simply|entirely",
    );
    let words: Vec<&str> = text.split(' ').collect();
    // "from A to B" is mostly about B.
    let from = words.iter().position(|&word| word == "from").filter(|_| width(text) > WIDTH + 12);
    let origin = from
        .and_then(|from| Some(from..from + words[from..].iter().position(|&word| word == "to")?))
        .unwrap_or_default();
    let kept = words
        .iter()
        .enumerate()
        .filter(|&(index, word)| !origin.contains(&index) && PADDING.strip_start(word) != Some(""));
    kept.map(|(_, &word)| word).collect::<Vec<_>>().join(" ")
}

/// Ends on a word that needs another after it.
pub fn dangles(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or_default();
    is_function_word(last)
        || Cues("based|covering|including|using|containing|called|named|existing|following|due|able|ready").end(last)
}

/// The longest start of `text` that fits and ends at one of `stops`.
fn cut_at(text: &str, stops: Cues) -> Option<&str> {
    let (mut best, mut rest) = (None, text);
    while let Some((before, after)) = stops.split(rest) {
        let start = &text[..text.len() - rest.len() + before.len()];
        if width(start) > WIDTH {
            break;
        }
        let is_whole =
            !dangles(start) && [['"', '"'], ['「', '」']].iter().all(|pair| start.matches(pair).count() % 2 == 0);
        // "a, b, or c" cannot stop after b.
        let splits_list = text[start.len()..].starts_with(", ")
            && Cues(", or |, and ").split(&text[start.len()..]).is_some_and(|(items, _)| {
                !items.is_empty() && items.len() < 30 || items.is_empty() && start.contains(", ")
            });
        best = Some(start).filter(|start| width(start) >= WIDTH * 2 / 5 && is_whole && !splits_list).or(best);
        rest = after;
    }
    best
}

/// A Japanese clause that was to go on, made to end.
fn closed(text: &str) -> &str {
    let text = text.trim_end_matches([',', ' ']);
    let open =
        Cues("ので|ため|から|が|で|し|して|され|により").strip_end(text).filter(|rest| !rest.ends_with(['な', '外']));
    open.unwrap_or(text).trim_end()
}

/// The text as a whole statement that fits, and the name of what that took. `None` if there is none.
pub fn fit(text: &str) -> Option<(String, &'static str)> {
    if width(text) <= WIDTH {
        return Some((text.into(), "uncut"));
    }
    let terse = without_padding(text);
    let stopped = |level: usize, name| Some((closed(cut_at(&terse, STOPS[level])?).into(), name));
    let within = |limit, name| (width(&terse) <= limit).then(|| (terse.clone(), name));
    within(WIDTH, "terse")
        .or_else(|| stopped(0, "cut-at-clause"))
        .or_else(|| within(WIDEST, "long"))
        .or_else(|| stopped(1, "cut-at-link"))
        .or_else(|| stopped(2, "cut-at-preposition"))
}

/// A Japanese phrase ends in its head, so it loses its opening qualifiers instead.
pub fn head_of(mut phrase: &str, columns: usize) -> &str {
    while let Some((_, rest)) = Cues("ための|際に|際の|、").split(phrase).filter(|_| width(phrase) > columns) {
        phrase = rest.trim_start_matches('、');
    }
    phrase
}

/// Puts the verb first: "X has been fixed" becomes "fixed X".
pub fn active(text: &str) -> String {
    if let Some((subject, rest)) = Cues(" has been | have been | has now been | have now been ").split(text) {
        let (verb, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let subject = Cues("the |all the |all ").strip_start(subject).unwrap_or(subject);
        if CHANGE_VERB.start(verb) && subject.split(' ').count() <= 5 {
            return format!("{verb} {subject} {rest}").trim_end().into();
        }
    }
    let gerund = text.split_once("ing ").map(|(stem, rest)| (format!("{stem}ed"), rest));
    if let Some((past, rest)) = gerund.filter(|(past, _)| CHANGE_VERB.strip_start(past) == Some("")) {
        return if STATES.occur_in(rest) { text.into() } else { format!("{past} {rest}") };
    }
    let noun_phrase = Cues("completed the|completed a").strip_start(text).and_then(|rest| rest.split_once(" of "));
    let verb = noun_phrase.and_then(|(noun, _)| {
        let deeds = [
            ("refactoring", "refactored"),
            ("migration", "migrated"),
            ("rewrite", "rewrote"),
            ("implementation", "implemented"),
        ];
        deeds.into_iter().find(|(deed, _)| noun.ends_with(deed))
    });
    noun_phrase.zip(verb).map_or_else(|| text.into(), |((_, object), (_, verb))| format!("{verb} {object}"))
}

/// A first word that is a name in the code keeps its case.
pub fn capitalised(text: &str) -> String {
    let first = text.split(' ').next().unwrap_or_default();
    if first.is_empty()
        || text.contains(" fails: ")
        || !first.bytes().all(|byte| byte.is_ascii_lowercase())
        || has_cjk(text) && !CHANGE_VERB.start(text)
    {
        return text.into();
    }
    text[..1].to_ascii_uppercase() + &text[1..]
}

/// `feat(api): add paging` without its type.
pub fn without_commit_type(subject: &str) -> &str {
    const TYPES: Cues = Cues("feat|fix|docs|chore|build|ci|test|perf|refactor|style");
    let typed = subject.split_once(": ").filter(|(prefix, _)| {
        TYPES.strip_start(prefix).is_some_and(|scope| scope.is_empty() || scope.starts_with(['(', '!']))
    });
    typed.map_or(subject, |(_, rest)| rest)
}

/// `Add paging (#12)` without its number.
pub fn without_request_number(subject: &str) -> &str {
    let numbered = subject.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (#"));
    numbered.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(subject, |(title, _)| title)
}

/// With no blank line before it, git takes a trailer such as `Signed-off-by: …` for part of the subject.
pub fn without_trailers(subject: &str) -> &str {
    let is_trailer = |word: &&str| word.starts_with(char::is_uppercase) && word.contains('-') && word.ends_with(':');
    let trailer = subject.split(' ').skip(3).find(is_trailer);
    trailer.and_then(|trailer| subject.split_once(trailer)).map_or(subject, |(own, _)| own.trim_end())
}
