//! Tells what the user typed from what they pasted.

use daybook_language::{Cues, sentences};

/// Before a colon, these say that someone else's words follow.
const SOURCES: Cues = Cues(
    "bot|review*|comment*|feedback|says|said|wrote|writes|suggest*|output|log|logs|error|docs|readme|issue|ticket|message|\
    email|article|copilot|coderabbit*|bugbot|nit|nitpick|warning|レビュー|コメント|리뷰|评论",
);
const COMMENTING: Cues = Cues("[bot]|commented|left a comment|requested changes|reviewed|wrote|says");
/// Before a colon at the end of a line, only these say that the user goes on.
const OWN_LISTS: Cues =
    Cues("rule*|convention*|remember|from now on|going forward|preference*|ルール|규칙|规则|regel*|règle*|regla*");
const MOST_SENTENCES: usize = 40;
const MOST_PLAIN_LINES: usize = 12;

fn is_prose(line: &str) -> bool {
    let wordy = line.chars().filter(|c| c.is_alphabetic() || *c == ' ').count();
    !line.starts_with(['❯', '$', '>', '[', '{', '#', '|', '<', '⏺', '●', '•']) && wordy * 10 >= line.chars().count() * 6
}

/// What of a line is the user's, and whether all that follows is someone else's.
fn own_part(line: &str) -> (&str, bool) {
    // As a page heads a comment: "lint-bot commented 2 hours ago".
    if !line.ends_with(['.', '?', '!']) && !line.contains(':') && COMMENTING.occur_in(line) {
        return ("", true);
    }
    let mut colons = line.match_indices([':', '：']).map(|(at, colon)| (&line[..at], &line[at + colon.len()..]));
    let opens_paste = |&(before, after): &(&str, &str)| {
        let introduction = sentences(before).pop().unwrap_or_default();
        let is_colon = !after.starts_with(|c: char| c.is_ascii_graphic());
        is_colon
            && (SOURCES.occur_in(introduction) && !Cues("i said|we said").occur_in(introduction)
                || after.trim().is_empty() && !OWN_LISTS.occur_in(introduction))
    };
    let Some((before, _)) = colons.find(opens_paste) else { return (line, false) };
    (&before[..before.trim_end().len() - sentences(before).pop().map_or(0, str::len)], true)
}

pub fn own_sentences(message: &str) -> Vec<&str> {
    let outside_fences = message.split("```").step_by(2).flat_map(str::lines);
    let lines: Vec<&str> = outside_fences.filter(|line| !line.trim().is_empty()).collect();
    // People do not type headings, bold or indented text to an agent, and write before what they paste.
    let is_indented = |line: &str| line.starts_with("  ") && !line.trim_start().starts_with(['-', '*']);
    let is_formatted =
        |line: &&str| line.starts_with(['#', '<', '⚠', '_', '•']) || line.contains("**") || is_indented(line);
    let typed =
        lines.iter().position(is_formatted).unwrap_or(if lines.len() > MOST_PLAIN_LINES { 2 } else { lines.len() });
    let mut own = Vec::new();
    for line in &lines[..typed] {
        let (part, is_last) = own_part(line.trim_end().trim_start_matches(['-', '*', ' ']));
        own.extend(sentences(part).into_iter().filter(|_| is_prose(line.trim())));
        if is_last {
            break;
        }
    }
    own.truncate(MOST_SENTENCES);
    own
}
