//! The words around a value, each with its cue and its distance.

use crate::cues::{self, Cue};
use crate::scan::dotted;
use crate::vocabulary::{Entry, List};
use std::cell::OnceCell;
use std::ops::Range;

/// A line break counts as this many words.
const LINE_BREAK: usize = 3;
const LONGEST_NAME: usize = 64;

pub struct Word {
    pub range: Range<usize>,
    /// Its distance from the first word.
    pub place: usize,
    pub line: usize,
    /// Most words are never asked about.
    cue: OnceCell<Cue>,
}

pub struct Words<'a> {
    pub text: &'a str,
    pub all: Vec<Word>,
    stems: &'a [(usize, Cue)],
}

fn is_unspaced(c: char) -> bool {
    c >= '\u{e00}' && !('\u{1e00}'..'\u{2000}').contains(&c)
}

fn is_letter(c: char) -> bool {
    let is_mark = matches!(c, '،' | '\u{200e}'..='\u{2bff}' | '\u{3000}'..='\u{3020}' | '\u{ff00}'..='\u{ff20}');
    if c.is_ascii() { dotted(c as u8) } else { c >= 'À' && !is_mark }
}

impl<'a> Words<'a> {
    /// `stems` are those of the whole text, in order.
    pub fn of(text: &'a str, lines: Range<usize>, stems: &'a [(usize, Cue)]) -> Self {
        let (mut all, mut at, mut place, mut line) = (Vec::new(), lines.start, 0, 0);
        while let Some(first) = text[at..lines.end].chars().next() {
            let rest = &text[at..lines.end];
            if is_letter(first) {
                let length = rest.find(|c| !is_letter(c) || is_unspaced(c) != is_unspaced(first)).unwrap_or(rest.len());
                let range = at..at + rest[..length].trim_end_matches('.').len();
                (at, place) = (at + length, place + 1);
                all.push(Word { range, place, line, cue: OnceCell::new() });
            } else if first == '\n' || rest.starts_with("\\n") {
                let has_words = all.last().is_some_and(|word: &Word| word.line == line);
                (at, line, place) = (
                    at + if first == '\n' { 1 } else { 2 },
                    line + usize::from(has_words),
                    place + LINE_BREAK * usize::from(has_words),
                );
            } else {
                at += first.len_utf8();
            }
        }
        Words { text, all, stems }
    }

    pub fn spelling(&self, index: usize) -> &'a str {
        &self.text[self.all[index].range.clone()]
    }

    pub fn cue(&self, index: usize) -> Cue {
        *self.all[index].cue.get_or_init(|| self.work_out(index))
    }

    /// Like `cue`, but quick, and `Other` for a word that has no stem.
    pub fn hint(&self, index: usize) -> Cue {
        if self.stems_in(index).is_empty() && !self.spelling(index).starts_with('-') {
            Cue::Other
        } else {
            self.cue(index)
        }
    }

    /// A stem may begin with the gap before its word.
    fn stems_in(&self, index: usize) -> &[(usize, Cue)] {
        let Range { start, end } = self.all[index].range;
        let from = &self.stems[self.stems.partition_point(|&(at, _)| at + 1 < start)..];
        &from[..from.iter().take(LONGEST_NAME).take_while(|&&(at, _)| at < end).count()]
    }

    fn work_out(&self, index: usize) -> Cue {
        let (word, range) = (self.spelling(index), &self.all[index].range);
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        let stem = self.stems_in(index).iter().map(|&(_, cue)| cue).min().unwrap_or(Cue::Other);
        let neighbour =
            index.checked_sub(1).filter(|&last| self.all[last].range.end + 1 == range.start && before.ends_with(' '));
        let follows = |lists: &[List]| {
            (index.saturating_sub(3)..index)
                .any(|it| lists.iter().any(|&list| Entry::of(self.spelling(it)).is_in(list)))
        };
        let opens_line = before
            .trim_end_matches([' ', '-', '>', '"', '\''])
            .bytes()
            .next_back()
            .is_none_or(|byte| b"\n{,(".contains(&byte));
        let is_assigned = after.trim_start_matches([' ', '\t']).starts_with('=') || after.starts_with(" :");
        let is_bound = after.starts_with(['=', '"', '\'', '<', '>', '\\'])
            || after.starts_with(':') && !after.starts_with(": ") && !after.starts_with(":\n")
            || is_assigned;
        let is_result = word == "PASS" && !after.starts_with([':', '=']) && !opens_line && !before.ends_with("  ");
        let is_noun = is_bound || opens_line && after.starts_with(':') || follows(&[List::Accounts, List::OfTokens]);
        let is_verb = ["pass", "Pass", "community", "Community"].contains(&word) && !is_noun || is_result;
        match () {
            _ if before.ends_with("</") || word == "key" && before.ends_with('<') => Cue::Filler,
            _ if before.ends_with("[redacted:")
                || word == "PASS" && (before.ends_with("--- ") || before.ends_with('|')) =>
            {
                Cue::Plain
            }
            _ if word == "type" && after.starts_with(' ') && !after.starts_with(" =") && !opens_line => Cue::Other,
            _ if word == "v" && before.ends_with('?') => Cue::Plain,
            _ if word.len() == 1 && before.ends_with('"') && after.starts_with("\":") => Cue::Plain,
            _ if word == "type" && after.starts_with('(') || word == ".type" => Cue::Filler,
            _ if ["p", "rp", "P"].contains(&word) && before.ends_with(" /") => Cue::Flag,
            // The program, which is given a user's name.
            _ if word == "passwd"
                && after.starts_with(' ')
                && !is_assigned
                && (opens_line || before.ends_with("sudo ")) =>
            {
                Cue::Plain
            }
            _ if word == "PWD" && before.ends_with(['$', '{']) => Cue::Plain,
            _ if word.len() > LONGEST_NAME && word.is_ascii() => Cue::Other,
            _ if !word.is_ascii() => stem,
            // "API key", "seed phrase"
            _ => {
                match (cues::of_name(word), neighbour.map(|last| self.spelling(last)).filter(|last| last.is_ascii())) {
                    (own @ (Cue::Key | Cue::Other), Some(last)) if own == Cue::Key || word == "phrase" => {
                        cues::of_name(&format!("{last}_{word}"))
                    }
                    (Cue::Password, _) if is_verb => Cue::Other,
                    (Cue::Token, _) if after.starts_with(" count") => Cue::Other,
                    (Cue::Other, _) if !Entry::of(word).is_in(List::LookAlikes) && !word.contains(['_', '-']) => stem,
                    (Cue::Other, _) if word.ends_with("SecureString") => Cue::Password,
                    (cue, _) => cue,
                }
            }
        }
    }
}
