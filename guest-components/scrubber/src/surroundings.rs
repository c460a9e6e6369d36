//! How much the words around a value say that it is a secret: the one that names it, those near it, and its position.

use crate::candidates::Candidate;
use crate::cues::Cue;
use crate::shape::Shape;
use crate::vocabulary::{Entry, List};
use crate::words::Words;
use crate::{naming, stems};
use std::ops::Range;

/// In words.
const NEAR: usize = 10;
const FAR: usize = 24;

pub struct Surroundings<'a> {
    words: &'a Words<'a>,
    value: &'a Candidate<'a>,
    /// The word that it begins in.
    own: usize,
    earlier: Range<usize>,
    /// On its own line.
    later: Range<usize>,
}

impl<'a> Surroundings<'a> {
    pub fn of(words: &'a Words<'a>, value: &'a Candidate<'a>) -> Option<Self> {
        let all = &words.all;
        let own = all.partition_point(|word| word.range.end <= value.range.start);
        let (place, line) = all.get(own).map(|word| (word.place, word.line))?;
        let next = all.partition_point(|word| word.range.start < value.range.end).max(own);
        let later = next..next + all[next..].iter().take(NEAR).take_while(|word| word.line == line).count();
        let earlier = all.partition_point(|word| word.place + FAR < place)..own;
        Some(Surroundings { words, value, own, earlier, later })
    }

    /// The points, and the cue that they come from.
    pub fn judge(&self) -> (i32, Cue) {
        let label = self.earlier.clone().rfind(|&index| self.words.cue(index) != Cue::Filler);
        let named = label
            .map_or((0, Cue::Other), |it| (naming::points(self.words, it, self.own, self.value), self.words.cue(it)));
        // Such as the name of an option or a variable, or what follows a folder.
        let speaks_of_secrets =
            self.value.shape.is_plain() && self.words.hint(self.own) <= Cue::Access && !self.is_passphrase();
        if speaks_of_secrets && !self.value.is_a_name()
            || self.value.lead().ends_with('/')
                && self.value.text().contains(['/', '@'])
                && !self.value.is_before_host()
        {
            return named;
        }
        if named.0 < 0 && !self.has_false_label() || self.value.is_a_name() {
            return (named.0.min(0), named.1);
        }
        let by_position = (self.position(), Cue::Password);
        let others = [by_position, self.statement(), self.statement_after(), self.nearness()];
        // What holds separators is several things, unless it is pointed at.
        let counted = if self.value.is_compound() { &others[..1] } else { &others[..] };
        counted.iter().fold(named, |best, &other| if other.0 > best.0 { other } else { best })
    }

    /// The word before it is a user's name, as in `-u ci_build:…`, or ends a name that began with the word for a password.
    fn has_false_label(&self) -> bool {
        let words = self.words;
        let mut before = self.earlier.clone().rev().skip(1).take(2).filter(|&it| self.lines_up_to(it) == 0);
        let is_login =
            self.value.is_glued_to_a_name() && before.clone().next().is_some_and(|it| self.is_user_option(it));
        // In English the word that counts comes last, as in "password file".
        let is_foreign =
            |index: usize| !["pass", "pw"].iter().any(|it| words.spelling(index).to_lowercase().contains(it));
        is_login
            || self.value.lead().ends_with(": ") && before.any(|it| words.hint(it) == Cue::Password && is_foreign(it))
    }

    fn is_user_option(&self, index: usize) -> bool {
        self.words.cue(index) == Cue::Account
            && self.words.spelling(index).starts_with('-')
            && self.lines_up_to(index) == 0
    }

    /// Among words drawn by chance, one may be `salt` or `pepper`.
    fn is_passphrase(&self) -> bool {
        let text = self.value.text();
        self.value.shape == Shape::Hyphened
            && text.starts_with(|c: char| c.is_ascii_lowercase())
            && stems::strongest(text.as_bytes()) > Cue::Access
            && !text.contains("key")
            && !text.contains("pass")
    }

    fn lines_up_to(&self, index: usize) -> usize {
        self.words.all[self.own].line - self.words.all[index].line
    }

    fn distance_to(&self, index: usize) -> usize {
        self.words.all[self.own].place - self.words.all[index].place
    }

    fn has_beside(&self, wanted: impl Fn(Cue) -> bool) -> bool {
        let above = self.earlier.clone().filter(|&index| self.lines_up_to(index) <= 2);
        above.chain(self.later.clone()).any(|index| wanted(self.words.hint(index)))
    }

    /// After an option such as `-p`, before an `@`, after a user's name, or on its way into a program.
    fn position(&self) -> i32 {
        let (words, value) = (self.words, self.value);
        let before =
            |steps: usize| self.own.checked_sub(steps).filter(|&it| self.lines_up_to(it) == 0).map(|it| words.cue(it));
        let is_flagged = value.lead().ends_with("-p")
            || value.lead().ends_with("-P")
            || [" /p:", " /p "].iter().any(|windows_option| value.lead().ends_with(windows_option))
            || before(1) == Some(Cue::Flag) && value.lead().ends_with(' ');
        let has_access = || self.has_beside(|cue| cue <= Cue::Access);
        let has_account = || self.has_beside(|cue| cue == Cue::Account);
        let is_phrase = value.shape == Shape::Phrase;
        match () {
            // There the next word is the database, and the password is asked for.
            _ if value.lead().ends_with("-p ")
                && self.earlier.clone().any(|it| words.spelling(it).starts_with("mysql")) =>
            {
                0
            }
            _ if is_flagged && self.earlier.clone().rev().take(3).any(|it| self.is_user_option(it)) => 7,
            _ if is_flagged && has_access() => {
                6 + i32::from(has_account() || value.is_quoted || !value.lead().ends_with(' '))
            }
            _ if is_flagged => {
                3 + 2 * i32::from(has_account() || value.shape == Shape::Random && value.range.len() >= 24)
            }
            _ if is_phrase || value.is_compound() && value.shape != Shape::Ornate => 0,
            _ if value.is_before_protocol() => 10,
            _ if value.is_before_host() => 7,
            _ if value.is_piped() && self.later.clone().any(|it| words.hint(it) <= Cue::Access) => 7,
            _ if value.is_glued_to_a_name()
                && (before(2) == Some(Cue::Account) || before(3) == Some(Cue::Account))
                && self.own >= 2
                && (words.spelling(self.own - 2).starts_with('-') || value.lead().ends_with(':')) =>
            {
                7
            }
            _ if value.is_glued_to_a_name()
                && before(1) == Some(Cue::Account)
                && (has_access() || value.lead().ends_with(" / ")) =>
            {
                7
            }
            _ if value.is_glued_to_a_name()
                && self.has_beside(|cue| {
                    cue == Cue::Password || cue <= Cue::Access && value.lead().ends_with(['%', ' '])
                }) =>
            {
                7
            }
            _ if self.follows_a_users_name() => 7,
            _ if value.is_later_argument()
                && value.shape >= Shape::Numbered
                && value.shape != Shape::Random
                && has_access() =>
            {
                5
            }
            _ if value.lead().ends_with("<<< ") => {
                if has_access() {
                    7
                } else {
                    4
                }
            }
            _ if value.shape >= Shape::Numbered && value.ends_line() && before(3) == Some(Cue::Account) => 5,
            _ if value.is_glued_to_a_name() && (has_access() || has_account()) => 5,
            _ if value.is_later_argument()
                && (value.range.len() >= 8 || !value.shape.is_plain())
                && self.is_in_call_for_access() =>
            {
                7
            }
            _ if before(2) == Some(Cue::Account)
                && value.shape != Shape::Hex
                && value.lead().ends_with(' ')
                && value.ends_line()
                && self.words.spelling(self.own - 2).len() > 2 =>
            {
                5
            }
            _ => 0,
        }
    }

    /// As in `add_user NAME VALUE`, on a line that is no sentence.
    fn follows_a_users_name(&self) -> bool {
        let Some(verb) = self.own.checked_sub(2).filter(|&it| self.lines_up_to(it) == 0) else { return false };
        let gap = &self.words.text[self.words.all[verb].range.end..self.value.range.start];
        let is_short = self.earlier.clone().filter(|&it| self.lines_up_to(it) == 0).count() <= 3;
        let is_marked = self.value.is_quoted || self.value.shape >= Shape::Hyphened || self.value.ends_line();
        self.words.spelling(verb).ends_with("user")
            && is_short
            && is_marked
            && gap.split(' ').count() == 3
            && !gap.contains([':', '=', ',', '(', '.'])
    }

    fn is_in_call_for_access(&self) -> bool {
        let is_called = |&index: &usize| {
            let (range, text) = (&self.words.all[index].range, self.words.text);
            // A method of an earlier argument is not the call that this one is in.
            (text[range.end..].starts_with('(') || text[range.end..].starts_with("=("))
                && !text[..range.start].ends_with('"')
        };
        let mut above = self.earlier.clone().rev().filter(|&index| self.lines_up_to(index) <= 4);
        let has_login = |index| self.words.hint(index) <= Cue::Access;
        let owner_of =
            |callee: usize| callee - usize::from(self.words.text[..self.words.all[callee].range.start].ends_with("::"));
        above.find(is_called).is_some_and(|callee| (owner_of(callee.max(1))..=callee).chain([callee]).any(has_login))
    }

    /// "The password for the server is …", and a `value` or a `default` that follows a name.
    fn statement(&self) -> (i32, Cue) {
        let (words, value) = (self.words, self.value);
        let Some(last) = self.earlier.clone().next_back() else { return (0, Cue::Other) };
        let cued = self.earlier.clone().rev().map(|it| (it, words.hint(it)));
        let Some((cued, cue)) = cued.filter(|&(_, cue)| cue <= Cue::Key).min_by_key(|&(_, cue)| cue) else {
            return (0, Cue::Other);
        };
        let (spelling, lead) = (words.spelling(last), value.lead().trim_end());
        let is_linked = Entry::of(spelling).is_in(List::Links)
            || !spelling.is_ascii() && (value.ends_clause() || spelling.len() <= 9)
            || value.lead().ends_with(": ")
            || lead.ends_with('—');
        let may_be_verb =
            value.shape == Shape::Compound && !value.ends_clause() && ["to", "be", "now"].contains(&spelling);
        let is_said = is_linked
            && !may_be_verb
            && self.lines_up_to(cued) == 0
            && self.distance_to(cued) <= NEAR
            && (words.cue(last) != Cue::Plain || spelling == "type");
        let is_field = ["value", "default"].iter().any(|it| spelling.trim_start_matches('-').eq_ignore_ascii_case(it));
        let is_pin = self.earlier.clone().any(|it| words.spelling(it).eq_ignore_ascii_case("pin"));
        let points = match cue {
            Cue::Password if is_said && value.is_quoted && !value.is_in_backticks() && !lead.ends_with(':') => 9,
            _ if is_said && value.shape == Shape::Digits && (is_pin || cue == Cue::Password && value.ends_clause()) => {
                8
            }
            Cue::Password if is_said || is_field => 7,
            Cue::Token if (is_said || is_field) && !value.shape.is_plain() && value.range.len() >= 10 => 6,
            Cue::Key
                if is_said
                    && value.range.len() >= 16
                    && value.shape != Shape::Numbered
                    && self.distance_to(cued) <= 5 =>
            {
                6
            }
            _ => 0,
        };
        (points, cue)
    }

    /// "… is the root password", and "use … as the token".
    fn statement_after(&self) -> (i32, Cue) {
        let (words, value) = (self.words, self.value);
        let mut later = self.later.clone().take(5);
        let is_link = |index: usize| Entry::of(words.spelling(index)).is_in(List::Links);
        let link = later.next();
        let is_used_as =
            link.is_some_and(|it| words.spelling(it) == "as") && self.earlier.clone().next_back().is_some_and(is_link);
        let is_linked = is_used_as || link.is_some_and(is_link);
        let Some(cued) = later.find(|&it| words.cue(it) <= Cue::Token).filter(|_| is_linked) else {
            return (0, Cue::Other);
        };
        let rest = &words.text[words.all[cued].range.end..];
        let is_whole_name = rest.is_empty() || rest.starts_with([',', '.', '\n']) || rest.starts_with(" for ");
        let may_be_one = words.cue(cued) == Cue::Password || !value.shape.is_plain();
        let opens_clause = value.opens_line() || value.lead().trim_end().ends_with([',', '.', ':']);
        (if may_be_one && (is_used_as || is_whole_name && opens_clause) { 7 } else { 0 }, words.cue(cued))
    }

    /// The strongest cue within reach, before it or after it.
    fn nearness(&self) -> (i32, Cue) {
        let (words, value) = (self.words, self.value);
        let last = self.earlier.clone().next_back().map(|it| words.spelling(it));
        let is_keylike =
            value.shape == Shape::Hex && !value.opens_line() || value.shape > Shape::Numbered || value.is_alone();
        let worth = |cue: Cue, distance: usize| match cue {
            _ if last == Some("for") && value.shape == Shape::Numbered => 0,

            Cue::Password if value.shape == Shape::Hex && !is_keylike => 0,
            Cue::Password if distance <= NEAR => 6 + i32::from(value.is_alone() || distance <= 2),
            Cue::Token if distance <= NEAR && is_keylike || distance <= 2 && value.ends_line() => 6,
            Cue::Key | Cue::Access if distance <= NEAR => {
                4 + i32::from(value.is_quoted && value.shape == Shape::Numbered && distance <= 4)
            }
            Cue::Password | Cue::Token => 4,
            Cue::Key | Cue::Access | Cue::Account if distance <= NEAR + 4 => 3,
            _ => 0,
        };
        let before = self.earlier.clone().map(|it| (words.hint(it), self.distance_to(it)));
        // What is said after a hash is mostly about its commit.
        let later = self.later.clone().filter(|_| value.shape != Shape::Hex || value.range.len() != 40);
        let after = later.map(|it| (words.hint(it), it - self.later.start + 3));
        let best =
            before.chain(after).map(|(cue, distance)| (worth(cue, distance), cue)).max_by_key(|&(points, _)| points);
        let (points, cue) = best.unwrap_or((0, Cue::Other));
        let is_long = value.shape == Shape::Random && value.range.len() >= 24;
        let is_bare_word = value.shape == Shape::Compound
            && !value.is_alone()
            && !value.is_quoted
            && !last.is_some_and(|it| {
                words.hint(self.own - 1) == Cue::Password
                    && (value.ends_line() || !it.to_ascii_lowercase().starts_with("pass") && !it.ends_with("-pass"))
            });
        (points + i32::from(is_long) - i32::from(is_bare_word), cue)
    }
}
