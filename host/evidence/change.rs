//! The change to one file, and the net change of a piece of work.

use super::{Line, Text};
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

const CONTEXT: usize = 2;
/// Past this many lines, a change is kept in part and can never be called current.
const MOST_LINES: usize = 4000;
/// After this, the diff is still right but no longer the shortest.
const TO_DIFF: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Context,
    Added,
    Removed,
}

#[derive(Clone, Copy)]
pub(super) struct Marked {
    pub mark: Mark,
    /// The file also has it elsewhere, so only its neighbours can identify it.
    pub is_common: bool,
    pub line: Line,
}

const SIGNS: [(char, Mark, bool); 5] = [
    ('=', Mark::Context, false),
    ('+', Mark::Added, false),
    ('*', Mark::Added, true),
    ('-', Mark::Removed, false),
    ('~', Mark::Removed, true),
];

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub struct Change {
    pub(super) hunks: Vec<Vec<Marked>>,
    /// Its lines may be only parts of the file's.
    pub(super) is_fragment: bool,
    pub is_partial: bool,
}

pub(super) fn joined<'a>(lines: impl IntoIterator<Item = &'a Marked>) -> Line {
    lines.into_iter().fold(Line::default(), |run, marked| run.join(marked.line))
}

impl Change {
    pub fn between(before: &Text, after: &Text) -> Self {
        let mut counts: HashMap<Line, usize> = HashMap::new();
        after.lines.iter().for_each(|&line| *counts.entry(line).or_default() += 1);
        let marked = |lines: &[Line], mark: Mark| {
            let others = |line| counts.get(line).map_or(0, |count| count - usize::from(mark == Mark::Added));
            lines
                .iter()
                .map(|line| Marked { mark, is_common: mark != Mark::Context && others(line) > 0, line: *line })
                .collect::<Vec<_>>()
        };
        let steps = similar::capture_diff_slices_deadline(
            Algorithm::Patience,
            &before.lines,
            &after.lines,
            Some(Instant::now() + TO_DIFF),
        );
        let (mut change, mut room) = (Change::default(), MOST_LINES);
        for group in similar::group_diff_ops(steps, CONTEXT) {
            let mut hunk = Vec::new();
            for (tag, old, new) in group.iter().map(similar::DiffOp::as_tag_tuple) {
                let (removed, added) =
                    (marked(&before.lines[old], Mark::Removed), marked(&after.lines[new.clone()], Mark::Added));
                let is_rewrapped = tag == DiffTag::Equal || joined(&removed) == joined(&added);
                hunk.extend(if is_rewrapped {
                    marked(&after.lines[new], Mark::Context)
                } else {
                    [removed, added].concat()
                });
            }
            change.is_partial |= hunk.len() > room;
            hunk.truncate(room);
            room -= hunk.len();
            change.hunks.push(hunk);
        }
        change.tidied()
    }

    /// From an edit's two strings alone.
    pub fn of_fragment(old: &str, new: &str) -> Self {
        let mut change = Change::between(&Text::of(old.as_bytes()), &Text::of(new.as_bytes()));
        change.hunks.iter_mut().for_each(|hunk| hunk.retain(|marked| !Line::EDGES.contains(&marked.line)));
        Change { is_fragment: true, ..change }
    }

    pub fn unknown() -> Self {
        Change { is_partial: true, ..Change::default() }
    }

    fn tidied(mut self) -> Self {
        self.hunks.retain(|hunk| hunk.iter().any(|marked| marked.mark != Mark::Context));
        self
    }

    pub fn has_lines(&self) -> bool {
        !self.hunks.is_empty()
    }

    pub fn lines_added(&self) -> usize {
        self.hunks.iter().flatten().filter(|marked| marked.mark == Mark::Added).count()
    }

    pub fn is_empty(&self) -> bool {
        self.hunks.is_empty() && !self.is_partial
    }

    /// Adds a later change. A line that one adds and the other removes is part of neither.
    pub fn then(mut self, later: Change) -> Self {
        let mut open: HashMap<(Line, bool), Vec<(usize, usize)>> = HashMap::new();
        let (earlier, mut gone) = (self.hunks.len(), Vec::new());
        self.hunks.extend(later.hunks);
        for hunk in 0..self.hunks.len() {
            for position in 0..self.hunks[hunk].len() {
                let Marked { mark, line, .. } = self.hunks[hunk][position];
                let is_added = mark == Mark::Added;
                if mark == Mark::Context {
                } else if hunk < earlier {
                    open.entry((line, is_added)).or_default().push((hunk, position));
                } else if let Some(first) = open.get_mut(&(line, !is_added)).and_then(Vec::pop) {
                    gone.push(first);
                    if is_added { self.hunks[hunk][position].mark = Mark::Context } else { gone.push((hunk, position)) }
                }
            }
        }
        gone.sort_unstable();
        gone.into_iter().rev().for_each(|(hunk, position)| _ = self.hunks[hunk].remove(position));
        Change {
            is_fragment: self.is_fragment || later.is_fragment,
            is_partial: self.is_partial || later.is_partial,
            ..self
        }
        .tidied()
    }
}

impl From<Change> for String {
    fn from(change: Change) -> String {
        let word = |marked: &Marked| {
            let is_common = marked.is_common && marked.mark != Mark::Context;
            let sign = SIGNS
                .iter()
                .find(|&&(_, mark, common)| (mark, common) == (marked.mark, is_common))
                .map_or('=', |found| found.0);
            format!("{sign}{:x}.{:x}", marked.line.0, marked.line.1)
        };
        let flags = [(change.is_fragment, "f"), (change.is_partial, "p")]
            .map(|(is_set, flag)| if is_set { flag } else { "" })
            .concat();
        let hunks = change.hunks.iter().map(|hunk| hunk.iter().map(word).collect::<Vec<_>>().join(" "));
        [flags].into_iter().chain(hunks).collect::<Vec<_>>().join("|")
    }
}

impl From<String> for Change {
    fn from(text: String) -> Self {
        let marked = |word: &str| {
            let &(_, mark, is_common) = SIGNS.iter().find(|(sign, ..)| word.starts_with(*sign))?;
            let (hash, length) = word[1..].split_once('.')?;
            Some(Marked {
                mark,
                is_common,
                line: Line(u32::from_str_radix(hash, 16).ok()?, u32::from_str_radix(length, 16).ok()?),
            })
        };
        let mut parts = text.split('|');
        let flags = parts.next().unwrap_or_default();
        let hunks: Option<Vec<Vec<Marked>>> = parts.map(|hunk| hunk.split(' ').map(marked).collect()).collect();
        hunks.map_or_else(Change::unknown, |hunks| Change {
            hunks,
            is_fragment: flags.contains('f'),
            is_partial: flags.contains('p'),
        })
    }
}

/// By path within the project.
#[derive(Default, Deserialize, Serialize)]
pub struct Evidence(pub BTreeMap<String, Change>);

impl Evidence {
    /// The net change of tool calls, in their order.
    pub fn of<'a>(calls: impl Iterator<Item = &'a Content>) -> Self {
        let mut all = BTreeMap::<String, Change>::new();
        for call in calls.filter(|call| call.outcome() == Some(Outcome::Ok)) {
            let paths = Some(call.get(Key::Changed)).filter(|paths| !paths.is_empty()).unwrap_or(call.get(Key::Path));
            for (path, lines) in paths.lines().zip(call.get(Key::Lines).lines()) {
                let is_inside =
                    std::path::Path::new(path).components().all(|step| matches!(step, std::path::Component::Normal(_)))
                        && !path.contains(':');
                if is_inside {
                    // Under a masked name the file cannot be found.
                    let change = if path.contains("[redacted") { Change::unknown() } else { lines.to_owned().into() };
                    let earlier = all.remove(path).unwrap_or_default();
                    all.insert(path.into(), earlier.then(change));
                }
            }
        }
        all.retain(|_, change| !change.is_empty());
        Evidence(all)
    }
}
