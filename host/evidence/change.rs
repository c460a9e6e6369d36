//! The change to one file, and the net change of a piece of work.

use super::{Line, Shape, Text};
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path};
use std::time::{Duration, Instant};

const CONTEXT: usize = 2;
const TELLING_FILES: usize = 3;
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
    pub shape: Shape,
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
        after.lines.iter().for_each(|&(line, _)| *counts.entry(line).or_default() += 1);
        let marked = |lines: &[(Line, Shape)], mark: Mark| {
            let others = |line| counts.get(&line).map_or(0, |count| count - usize::from(mark == Mark::Added));
            let one =
                |&(line, shape)| Marked { mark, is_common: mark != Mark::Context && others(line) > 0, line, shape };
            lines.iter().map(one).collect::<Vec<_>>()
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
                let is_reshaped = removed.iter().map(|it| it.line).eq(added.iter().map(|it| it.line));
                let is_rewrapped = tag == DiffTag::Equal || joined(&removed) == joined(&added) && !is_reshaped;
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
        let mut change = Change::between(&Text::of_fragment(old.as_bytes()), &Text::of_fragment(new.as_bytes()));
        change.hunks.iter_mut().for_each(|hunk| hunk.retain(|marked| !Line::EDGES.contains(&marked.line)));
        // Within a line, only its words can be looked for.
        let words = |source: &str| Text::of(source.as_bytes()).lines.into_iter().map(|(line, _)| line);
        let is_partial = change.is_partial || change.has_lines() && words(old).eq(words(new));
        Change { is_fragment: true, is_partial, ..change }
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

    fn size(&self) -> usize {
        self.hunks.iter().flatten().filter(|marked| marked.mark != Mark::Context).count()
    }

    /// It wrote a file where there was none.
    pub fn creates(&self) -> bool {
        let is_new = |marked: &Marked| marked.mark == Mark::Added || Line::EDGES.contains(&marked.line);
        !self.is_fragment && self.hunks.first().is_some_and(|hunk| hunk.iter().all(is_new))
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
                let Marked { mark, line, shape, .. } = self.hunks[hunk][position];
                let is_added = mark == Mark::Added;
                if mark == Mark::Context {
                } else if hunk < earlier {
                    open.entry((line, is_added)).or_default().push((hunk, position));
                } else if let Some(opposites) = open.get_mut(&(line, !is_added))
                    && let Some(latest) =
                        opposites.iter().rposition(|&(at, within)| self.hunks[at][within].shape.fits(shape))
                {
                    gone.push(opposites.remove(latest));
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
            let (Line(hash, length), shape) =
                (marked.line, u16::from_be_bytes([marked.shape.blocks, marked.shape.brackets]));
            if shape == 0 {
                format!("{sign}{hash:x}.{length:x}")
            } else {
                format!("{sign}{hash:x}.{length:x}.{shape:x}")
            }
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
            let (hash, rest) = word[1..].split_once('.')?;
            let (length, shape) = rest.split_once('.').unwrap_or((rest, "0"));
            let [blocks, brackets] = u16::from_str_radix(shape, 16).ok()?.to_be_bytes();
            Some(Marked {
                mark,
                shape: Shape { blocks, brackets },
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

pub fn is_in_project(path: &str) -> bool {
    Path::new(path).components().all(|step| matches!(step, Component::Normal(_))) && !path.contains(':')
}

/// Each change that a call made to a file within the project.
fn changes_of(call: &Content) -> impl Iterator<Item = (&str, Change)> {
    let paths = Some(call.get(Key::Changed)).filter(|paths| !paths.is_empty()).unwrap_or(call.get(Key::Path));
    let changed = paths.lines().zip(call.get(Key::Lines).lines());
    changed.filter(move |(path, _)| call.outcome() == Some(Outcome::Ok) && is_in_project(path)).map(|(path, lines)| {
        // Under a masked name the file cannot be found.
        (path, if path.contains("[redacted") { Change::unknown() } else { lines.to_owned().into() })
    })
}

impl Evidence {
    /// The net change of tool calls, in their order.
    pub fn of<'a>(calls: impl Iterator<Item = &'a Content>) -> Self {
        let mut all = BTreeMap::<String, Change>::new();
        for (path, change) in calls.flat_map(changes_of) {
            let earlier = all.remove(path).unwrap_or_default();
            all.insert(path.into(), earlier.then(change));
        }
        all.retain(|_, change| !change.is_empty());
        Evidence(all)
    }

    /// For work that was undone: each file's change when it was largest.
    pub fn before_undoing<'a>(calls: impl Iterator<Item = &'a Content>) -> Self {
        let (mut net, mut largest) = (BTreeMap::<&str, Change>::new(), BTreeMap::<String, Change>::new());
        for (path, change) in calls.flat_map(changes_of) {
            let now = net.remove(path).unwrap_or_default().then(change);
            if now.size() > largest.get(path).map_or(0, Change::size) {
                largest.insert(path.into(), now.clone());
            }
            net.insert(path, now);
        }
        Evidence(largest)
    }

    /// The few files by which it is best known, the most telling first.
    pub fn telling(&self) -> Vec<(&str, &Change)> {
        let checkable = self.0.iter().filter(|(_, change)| change.has_lines());
        let mut files: Vec<_> = checkable.map(|(path, change)| (path.as_str(), change)).collect();
        files.sort_by_key(|(_, change)| std::cmp::Reverse(change.lines_added()));
        files.truncate(TELLING_FILES);
        files
    }
}
