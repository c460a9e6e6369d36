//! How much the word just before a value names it as a secret: `NAME=value`, `--name value`, `name("value")`.

use crate::candidates::Candidate;
use crate::cues::Cue;
use crate::shape::Shape;
use crate::stems;
use crate::words::Words;

const LONGEST_GAP: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Tie {
    /// By `=`, `:` or a tag.
    Assigned,
    /// As an option's value, a setting's or the only argument.
    Given,
    /// As the next in a list.
    Listed,
}

fn tie(words: &Words, label: usize, own: usize, value: &Candidate) -> Option<Tie> {
    let (name, range) = (words.spelling(label), &words.all[label].range);
    let gap = words.text.get(range.end..value.range.start).filter(|gap| gap.len() <= LONGEST_GAP)?;
    let is_ternary = gap.contains(" : ") && words.text[..range.start].trim_end_matches(['"', '\'']).ends_with("? ");
    if is_ternary || gap.contains([';', '}']) || gap.contains(" | ") && value.is_quoted || gap.contains("::") {
        return None;
    }
    let is_assigned = gap.contains(['=', ':', '>', '：']);
    if words.all[label].line < words.all[own].line {
        let (first, rest) = gap.split_once('\n')?;
        let goes_on =
            rest.contains(['=', ':', '>']) || first.trim_end().ends_with(" =") || first.trim_end().ends_with('(');
        if name.starts_with("--") && !gap.contains(char::is_alphanumeric) {
            return Some(Tie::Given);
        }
        return Some(Tie::Assigned).filter(|_| is_assigned && goes_on && words.cue(label) <= Cue::Key);
    }
    let before = words.text[..range.start].trim_end_matches([' ', '\t', '"', '-', '>']);
    let is_setting = (before.is_empty() || before.ends_with('\n')) && value.ends_line();
    let is_spaced = gap.trim_matches([' ', '\t', '0']).is_empty();
    match () {
        _ if is_assigned => Some(Tie::Assigned),
        _ if value.is_quoted && gap.contains(',') => Some(Tie::Listed),
        _ if value.is_quoted || is_spaced && (name.starts_with('-') || is_setting || name.contains('_')) => {
            Some(Tie::Given)
        }
        _ => None,
    }
}

/// Below 0 if the label says that the value is something else.
pub fn points(words: &Words, label: usize, own: usize, value: &Candidate) -> i32 {
    let (cue, name, text) = (words.cue(label), words.spelling(label), value.text());
    let gap = words.text.get(words.all[label].range.end..value.range.start).unwrap_or_default();
    let Some(tie) = tie(words, label, own, value) else {
        return -i32::from(cue == Cue::Plain && gap == " " && value.shape != Shape::Ornate && name != "type");
    };
    let is_variable = name.is_ascii() && !name.contains(char::is_lowercase);
    let is_in_quotes = value.is_quoted && !value.is_in_backticks();
    // The less it could be an expression, the more.
    let written_out = match tie {
        Tie::Listed if is_variable && words.cue(label) == Cue::Token && !gap.starts_with('"') => 1,
        Tie::Listed => -1,
        Tie::Assigned if is_in_quotes || is_variable && gap == "=" => 2,
        Tie::Assigned => i32::from(
            gap == "=" && !value.is_argument()
                || value.ends_line() && !gap.contains(" = ") && !text.starts_with(char::is_uppercase),
        ),
        Tie::Given => i32::from(is_in_quotes || name.contains('_') && value.ends_line()),
    };
    let speaks_of_secrets = || {
        stems::strongest(text.to_lowercase().as_bytes()) <= Cue::Token
            || text.contains("Pass") && value.shape.is_plain()
    };
    let is_label = value.shape.is_plain()
        && !(is_variable && gap == "=")
        && (value.shape == Shape::Phrase
            || tie == Tie::Listed
            || text.starts_with(char::is_uppercase)
            || !is_in_quotes
            || text.contains('#')
            || text.contains('_') && is_variable)
        && speaks_of_secrets();
    let is_sentence = value.shape == Shape::Phrase && !text.starts_with(|c: char| c.is_ascii_lowercase());
    let is_long = text.len() >= 12;
    match cue {
        _ if is_label || is_sentence => 0,
        Cue::Password => 8 + written_out,
        Cue::Token | Cue::Key if value.shape == Shape::Phrase || tie == Tie::Given && value.is_compound() => 0,
        Cue::Token | Cue::Key if value.shape.is_plain() && text.matches(['.', '+']).count() >= 2 => 0,
        Cue::Token if tie == Tie::Assigned && written_out == 2 && is_long && !text.contains(['_', '-', '.']) => 10,
        Cue::Token if value.shape.is_plain() => {
            written_out
                + if (is_long || value.shape == Shape::Compound && written_out > 0) && !speaks_of_secrets() {
                    7
                } else {
                    4
                }
        }
        Cue::Token => 7,
        Cue::Key if value.shape == Shape::Digits && name.to_ascii_lowercase().ends_with("pin") => 8,
        Cue::Key | Cue::Access
            if name.to_ascii_lowercase().ends_with("auth")
                && !value.is_compound()
                && (value.shape > Shape::Compound
                    || value.shape == Shape::Compound && (gap == "=" || is_in_quotes && tie == Tie::Given)) =>
        {
            7
        }
        Cue::Key if value.shape != Shape::Numbered && is_long && !value.is_compound() => 6,
        Cue::Access if tie == Tie::Assigned && value.shape == Shape::Hex && text.len() >= 32 && !text.contains('-') => {
            6
        }
        Cue::Access if tie == Tie::Assigned && name == "login" && text.len() < 24 => -1,
        // On a command line, the argument before may be anything.
        Cue::Plain if tie == Tie::Given && value.shape == Shape::Ornate => 0,
        Cue::Plain if tie != Tie::Listed => -1,
        Cue::Account if tie == Tie::Assigned && !value.is_glued_to_a_name() => -1,
        _ => 0,
    }
}
