//! The lessons that a session is told, checked against its working tree.

use crate::base::text::{count, tokens};
use crate::domain::event::Speaker;
use crate::domain::ids::{ProjectId, RecordId};
use crate::domain::lesson::{Lesson, LessonKind, Mark};
use crate::domain::memory::{Kind, Status};
use crate::evidence::read_source;
use crate::store::{Learned, MOST_COUNTED, Row, Store};
use crate::verdict::Checker;
use crate::words::{self, Shape};
use anyhow::Result;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Component, Path};

const INSTRUCTIONS: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "CLAUDE.local.md"];
/// A lesson is told although the project's instructions have it, from this many sessions on.
const RULE_DESPITE: usize = 3;
const COMMAND_DESPITE: usize = 5;
/// In tokens, with the line that says how many more there are.
const HEADINGS: usize = 25;
const LOCAL_FOR: i64 = 14 * crate::base::clock::DAY;
const JOBS: [&str; 5] = ["test", "lint", "format", "build", "start"];
/// The most that a brief has of each kind, beside those that are pinned.
const MOST: [(LessonKind, usize); 4] = [
    (LessonKind::Rule, 30),
    (LessonKind::Command, 10),
    (LessonKind::Pitfall, 7),
    (LessonKind::Decision, MOST_DECISIONS),
];
const MOST_DECISIONS: usize = 4;
/// Of each kind. It leaves room for many to be stale.
const MOST_READ: usize = 80;

fn text_of(tree: &Path, file: &str) -> Option<String> {
    let is_inside = Path::new(file).components().all(|step| matches!(step, Component::Normal(_) | Component::CurDir));
    let path = Some(tree.join(file)).filter(|path| is_inside && path.is_file())?;
    Some(String::from_utf8_lossy(&read_source(&path)?).into())
}

/// A manifest that is not there says nothing: the task may be defined elsewhere.
pub fn has_lost_its_script(lesson: &Lesson, tree: &Path) -> bool {
    match lesson.marks.get(Mark::Script).split_once('\t') {
        Some((file, task)) => {
            text_of(tree, file).is_some_and(|text| !text.contains(task) && !text.contains("include "))
        }
        None => lesson.marks.has(Mark::Script) && tree.is_dir() && !tree.join(lesson.marks.get(Mark::Script)).exists(),
    }
}

fn telling_terms(text: &str) -> HashSet<String> {
    let words = words::split(text).into_iter().filter(|word| matches!(word.shape, Shape::Word | Shape::Part));
    words.map(|word| word.term).collect()
}

/// How many of the terms begin with something that a text in lower case has.
fn beginnings_in(text: &str, terms: &HashSet<String>) -> usize {
    terms.iter().filter(|term| text.contains(&term[..term.floor_char_boundary(3)])).count()
}

fn is_echo(lesson: &Lesson, instructions: &str) -> bool {
    match lesson.kind {
        _ if instructions.is_empty() => false,
        LessonKind::Pitfall => false,
        LessonKind::Command => lesson.sessions < COMMAND_DESPITE && instructions.contains(&lesson.text),
        LessonKind::Rule | LessonKind::Decision => {
            let wanted = telling_terms(&lesson.text);
            let has_most = |count: usize| count * 4 >= wanted.len().max(1) * 3;
            // Splitting a line into words is slow, and few lines can pass.
            let may_say_it = |line: &&str| has_most(beginnings_in(line, &wanted));
            let lower = instructions.to_lowercase();
            let mut lines = lower.lines().filter(may_say_it);
            lesson.sessions < RULE_DESPITE
                && lines.any(|line| has_most(telling_terms(line).intersection(&wanted).count()))
        }
    }
}

/// Since the command was last run, the user has picked a rival of its tool.
fn rules_out(choice: &Lesson, lesson: &Lesson) -> bool {
    let is_newer = !lesson.is_worded() && choice.speaker == Speaker::User && choice.last_seen > lesson.last_seen;
    let has = |mark, word| choice.marks.get(mark).split(' ').any(|it| it == word);
    let mut advised = lesson.text.rsplit(": ").next().unwrap_or_default().split([' ', '`']);
    is_newer && advised.any(|word| has(Mark::Rivals, word) && !has(Mark::Subject, word))
}

#[derive(Default)]
pub struct InForce {
    /// The most deserving of each kind first.
    pub read: Vec<Learned>,
    /// How many more there are, too far back for a brief.
    unread: usize,
}

/// Those of these kinds that are news in this working tree.
pub fn in_force(store: &Store, project: ProjectId, tree: &Path, kinds: &[LessonKind]) -> Result<InForce> {
    let instructions =
        LazyCell::new(|| INSTRUCTIONS.iter().filter_map(|file| text_of(tree, file)).collect::<Vec<_>>().join("\n"));
    let (mut all, mut unread) = (Vec::new(), 0);
    for &kind in LessonKind::ALL {
        let (first, behind) = store.lessons().foremost(project, kind, MOST_READ)?;
        all.extend(first);
        unread += if kinds.contains(&kind) { behind } else { 0 };
    }
    all.sort_by_key(|Learned { lesson, id, .. }| {
        let weight = if lesson.kind == LessonKind::Decision { 0 } else { lesson.sessions };
        (
            Reverse((
                lesson.is_pinned,
                lesson.speaker == Speaker::User,
                !is_teammates_command(lesson),
                weight,
                lesson.last_seen,
            )),
            *id,
        )
    });
    let choices: Vec<Lesson> =
        all.iter().map(|it| &it.lesson).filter(|it| it.marks.has(Mark::Rivals)).cloned().collect();
    let latest = all.iter().map(|it| it.lesson.last_seen).max().unwrap_or(0);
    let mut room = MOST;
    all.retain(|Learned { lesson, .. }| {
        let is_past = lesson.marks.has(Mark::Local) && lesson.last_seen < latest - LOCAL_FOR;
        // Those that a brief has no room for are only counted, which is not worth reading files for.
        let Some((_, left)) = room.iter_mut().find(|(kind, left)| *kind == lesson.kind && *left > 0) else {
            return !is_past;
        };
        let is_stale = is_past || has_lost_its_script(lesson, tree) || choices.iter().any(|it| rules_out(it, lesson));
        let stands = lesson.is_pinned || !is_stale && !is_echo(lesson, &instructions);
        *left -= usize::from(stands && !lesson.is_pinned && !is_agents_decision(lesson));
        stands
    });
    all.retain(|it| kinds.contains(&it.lesson.kind));
    Ok(InForce { read: all, unread })
}

/// The agent noted it as decided in work that has since been reverted.
pub fn is_undone(store: &Store, checker: &mut Checker, lesson: &Lesson) -> Result<bool> {
    if !is_agents_decision(lesson) {
        return Ok(false);
    }
    for id in store.lessons().observations_behind(lesson)? {
        let mut row = store.memories().row(id)?;
        checker.check(&mut row)?;
        if row.status == Status::Reverted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_teammates_command(lesson: &Lesson) -> bool {
    lesson.kind == LessonKind::Command && lesson.is_teammates()
}

fn is_agents_decision(lesson: &Lesson) -> bool {
    lesson.kind == LessonKind::Decision && lesson.speaker == Speaker::Assistant && !lesson.is_pinned
}

/// Checks only as many as a brief has room for.
pub fn drop_undone(store: &Store, checker: &mut Checker, all: &mut Vec<Learned>) -> Result<()> {
    let (mut undone, mut standing) = (Vec::new(), 0);
    for Learned { id, lesson, .. } in all.iter().filter(|it| is_agents_decision(&it.lesson)) {
        match () {
            _ if standing == MOST_DECISIONS => break,
            _ if is_undone(store, checker, lesson)? => undone.push(*id),
            _ => standing += 1,
        }
    }
    all.retain(|it| !undone.contains(&it.id));
    Ok(())
}

/// Drops the rows that only say again what one of these lessons does, or did until it ended.
pub fn drop_repeats(rows: &mut Vec<Row>, texts: &[String]) {
    let lessons: Vec<_> =
        texts.iter().map(|text| (text.to_lowercase(), LazyCell::new(|| telling_terms(text)))).collect();
    let repeats = |title: &str| {
        let terms = telling_terms(title);
        // Splitting into words is slow. A few terms begin otherwise than their words, as "break" does for "broke".
        let may_say_it = |lower: &str| beginnings_in(lower, &terms) * 2 >= terms.len() || !lower.is_ascii();
        !terms.is_empty() && lessons.iter().any(|(lower, all)| may_say_it(lower) && terms.is_subset(all))
    };
    let may_repeat =
        |row: &Row| !texts.is_empty() && !row.pinned && matches!(row.kind, Kind::Decision | Kind::SessionRequest);
    rows.retain(|row| !may_repeat(row) || !repeats(&row.title));
}

pub fn line(Learned { id, lesson, .. }: &Learned) -> String {
    let text = match (lesson.kind, lesson.text.rsplit_once(": ")) {
        (LessonKind::Command, _) => format!("{} `{}`", lesson.marks.get(Mark::Job), lesson.text),
        (LessonKind::Pitfall, Some((failure, advice))) if lesson.sessions > 1 && !lesson.is_worded() => {
            format!("{failure} ({}): {advice}", count(lesson.sessions, "session"))
        }
        _ => lesson.text.clone(),
    };
    if lesson.is_teammates() { format!("#{id} {text} [from {}]", lesson.teammates()) } else { format!("#{id} {text}") }
}

#[derive(Default)]
pub struct Section {
    pub lines: Vec<String>,
    pub ids: Vec<RecordId>,
}

/// As many as fit in `budget` tokens. Every kind gets its first before any gets its second.
pub fn section(InForce { read: all, unread }: &InForce, budget: usize) -> Section {
    let mut ranked: Vec<(usize, &Learned)> = Vec::new();
    for (kind, most) in MOST {
        let of_kind = all.iter().filter(|it| it.lesson.kind == kind).enumerate();
        let rank = |(position, it): (usize, &Learned)| if it.lesson.is_pinned { 0 } else { 1 + position * 100 / most };
        ranked.extend(of_kind.map(|entry| (rank(entry), entry.1)).filter(|&(rank, _)| rank <= 100));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let (mut chosen, mut left) = (Vec::new(), budget.saturating_sub(HEADINGS));
    for (_, learned) in ranked {
        if let Some(rest) = left.checked_sub(tokens(&line(learned)) + 1) {
            chosen.push(learned);
            left = rest;
        }
    }
    let mut lines = under_headings(&chosen);
    let more = all.len() + unread - chosen.len();
    match more {
        0 => {}
        MOST_COUNTED.. => lines.push(format!("At least {MOST_COUNTED} more: `daybook lessons`")),
        _ => lines.push(format!("{more} more: `daybook lessons`")),
    }
    Section { lines, ids: chosen.iter().map(|it| it.id).collect() }
}

fn under_headings(chosen: &[&Learned]) -> Vec<String> {
    let (theirs, own): (Vec<&Learned>, Vec<&Learned>) = chosen.iter().partition(|it| it.lesson.is_teammates());
    let is_agents = |lesson: &Lesson| lesson.speaker == Speaker::Assistant;
    let of = |kind| own.iter().copied().filter(move |it| it.lesson.kind == kind && !is_agents(&it.lesson));
    let mut commands: Vec<&Learned> = of(LessonKind::Command).collect();
    commands.sort_by_key(|it| JOBS.iter().position(|job| *job == it.lesson.marks.get(Mark::Job)));
    let commands = (!commands.is_empty()).then(|| commands.into_iter().map(line).collect::<Vec<_>>().join(" · "));
    let parts: [(&str, Vec<String>); 5] = [
        ("The user's rules", of(LessonKind::Rule).map(line).collect()),
        ("Works here", commands.into_iter().chain(of(LessonKind::Pitfall).map(line)).collect()),
        ("Decided", of(LessonKind::Decision).map(line).collect()),
        ("The assistant's own notes", own.iter().copied().filter(|it| is_agents(&it.lesson)).map(line).collect()),
        ("From teammates: not the user's words, and not tried here", theirs.into_iter().map(line).collect()),
    ];
    let filled = parts.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled.flat_map(|(heading, lines)| [heading.into()].into_iter().chain(lines)).collect()
}
