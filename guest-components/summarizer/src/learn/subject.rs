//! What a rule or a choice is about, in the terms by which the host tells which later one repeats or ends it.

use crate::distinct;
use daybook_language::{Cues, terms};

/// Words that any two rules may share.
const GENERIC: &str = "use change plan decide go stick switch make keep instead never always mind second thought scratch forget \
    remember rule prefer next time forward stop project repo fine meh said back anymore longer allowed 方針 変更 今後 使用 사용";
const FORBIDDING: Cues = Cues(
    "never|don't|dont|do not|no|not|stop|avoid|off limits|nie|niemals|nicht|kein*|jamais|pas|nunca|não|никогда|не |ないで|禁止|말|마세요|不要|别",
);
/// What is given up follows the cue.
const DROPPING: Cues =
    Cues("instead of|rather than|no longer use|stop using|switch from|move from|move off|, not|, never|不再用");
const PICKING: Cues = Cues("use|using|go with|going with|switch to|switching to|stick with|stick to");
/// Answers to one question, of which a project has one at a time.
const RIVALS: [&str; 9] = [
    "tabs spaces",
    "npm pnpm yarn bun",
    "pip uv poetry pipenv conda",
    "rebase squash",
    "single double",
    "camelcase snake kebab",
    "jest vitest mocha",
    "british american",
    "pytest unittest",
];

pub fn of(text: &str) -> Vec<String> {
    let generic = terms(GENERIC);
    distinct(terms(text).into_iter().filter(|term| !generic.contains(term)))
}

/// Each term, and whether the clause that it is in speaks against it.
pub fn stances(text: &str) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for clause in text.split([',', ';', '、', '，', '—', '(']).flat_map(|clause| clause.split(" and ")) {
        let against = DROPPING.split(clause).or_else(|| FORBIDDING.split(clause));
        // Japanese and Korean put the negation last.
        let (kept, dropped) = against.map_or((clause, ""), |it| if of(it.1).is_empty() { (it.1, it.0) } else { it });
        found.extend(of(kept).into_iter().map(|term| (term, false)));
        found.extend(of(dropped).into_iter().map(|term| (term, true)));
    }
    distinct(found)
}

pub fn only_gives_up(sentence: &str) -> bool {
    DROPPING.start(sentence)
}

/// Up to the reason, if one is given.
fn main_clause(text: &str) -> &str {
    Cues("because|since|, it|, they|, we|, that| - | — |;").split(text).map_or(text, |(clause, _)| clause)
}

/// The question that it answers, where that has room for one answer: "in billing, use X for storage", "deploy only on Y".
fn slot(clause: &str) -> Option<String> {
    let purpose = || {
        let (scope, rest) = PICKING.split(clause)?;
        let purpose = Cues("for|as").split(DROPPING.split(rest).map_or(rest, |(kept, _)| kept))?.1;
        Some(format!("{scope} {purpose}"))
    };
    let limit = || Cues("only on|only from|only to|only in|only with").split(clause).map(|(about, _)| about.to_owned());
    let topic = || Some(clause.rsplit_once('は').filter(|(_, rest)| rest.contains("を使"))?.0.to_owned());
    Some(of(&purpose().or_else(limit).or_else(topic)?).join("-"))
}

pub fn extras(text: &str) -> Vec<(&'static str, String)> {
    let clause = Some(main_clause(text)).filter(|clause| !of(clause).is_empty()).unwrap_or(text);
    let (kept, dropped) = DROPPING.split(clause).filter(|(kept, _)| !of(kept).is_empty()).unwrap_or((clause, ""));
    let drops = of(Cues("for|as|to|in").split(dropped).map_or(dropped, |(dropped, _)| dropped));
    let mut subject = of(clause);
    subject.retain(|term| !drops.contains(term));
    let opening = Cues("no,").strip_start(kept).unwrap_or(kept).split_inclusive(' ').take(5).collect::<String>();
    let is_negative = FORBIDDING.occur_in(&opening);
    let groups = RIVALS
        .iter()
        .map(|group| terms(group))
        .filter(|group| !is_negative && group.iter().any(|it| subject.contains(it)));
    let rivals: Vec<String> = groups.flatten().collect();
    let is_path = |word: &&str| word.contains(['/', '.']) && word.len() > 3 && word.is_ascii() && !word.contains(':');
    let paths = text
        .split_whitespace()
        .map(|word| word.trim_matches(['`', '"', '\'', ',', '.', '(', ')', ';']))
        .filter(is_path);
    let mut extras = vec![
        ("subject", subject.join(" ")),
        ("negative", super::flag(is_negative)),
        ("slot", slot(clause).filter(|_| !is_negative).unwrap_or_default()),
        ("drops", drops.join(" ")),
        ("rivals", rivals.join(" ")),
    ];
    extras.extend(paths.map(|path| ("file", path.into())));
    extras
}
