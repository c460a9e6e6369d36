//! Follows what was said across sessions: what repeats an earlier rule or decision, and what ends one.

use super::counting::{lesson_of, sessions_by_teammate};
use crate::domain::event::Speaker;
use crate::domain::lesson::{Clue, ClueKind, Lesson, LessonKind, Mark};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A reversal that names nothing is about what was said in its session at most this long before.
const JUST_BEFORE: i64 = 10 * 60 * 1000;

type Words<'a> = BTreeSet<&'a str>;

fn words(clue: &Clue, mark: Mark) -> Words<'_> {
    clue.marks.get(mark).split_whitespace().collect()
}

/// One thing that the user holds, in all the times that they said it.
struct Thread<'a> {
    /// Newest first.
    clues: Vec<&'a Clue>,
    kind: LessonKind,
    subject: Words<'a>,
    rivals: Words<'a>,
    drops: Words<'a>,
    context: Words<'a>,
    is_negative: bool,
    ended_by: Option<&'a Clue>,
    /// What it took the place of, if it makes no sense alone.
    was: Option<&'a Clue>,
}

impl<'a> Thread<'a> {
    fn of(clue: &'a Clue) -> Self {
        let kind = if clue.kind == ClueKind::Decision { LessonKind::Decision } else { LessonKind::Rule };
        let (subject, is_negative) = (words(clue, Mark::Subject), clue.marks.has(Mark::Negative));
        let [rivals, drops, context] = [Mark::Rivals, Mark::Drops, Mark::Context].map(|mark| words(clue, mark));
        Thread { clues: vec![clue], kind, subject, rivals, drops, context, is_negative, ended_by: None, was: None }
    }

    /// One subject is most of the other.
    fn is_about(&self, other: &Thread) -> bool {
        let (shared, sizes) =
            (self.subject.intersection(&other.subject).count(), [self.subject.len(), other.subject.len()]);
        shared > 0 && shared == sizes[0].min(sizes[1]) && shared * 3 >= sizes[0].max(sizes[1]) * 2
    }

    /// Both pick one of the same rivals, for the same purpose.
    fn is_rival_of(&self, old: &Thread) -> bool {
        let rivals = &self.rivals;
        if rivals.is_disjoint(&old.subject) {
            return false;
        }
        let ([picked, rest], [old_picked, old_rest]) =
            ([self, old].map(|it| [&it.subject & rivals, &it.subject - rivals])).into();
        let is_same_purpose = rest.is_subset(&old_rest) || rest.len() == 1 && old_rest.is_empty();
        !old.is_negative && picked.is_disjoint(&old_picked) && is_same_purpose
    }

    fn contradicts(&self, old: &Thread) -> bool {
        let (slot, drops) = (self.clues[0].marks.get(Mark::Slot), &self.drops);
        let answers_anew = !slot.is_empty() && slot == old.clues[0].marks.get(Mark::Slot);
        let is_same_scope = || self.subject.len() <= 1 || (&old.subject - drops).is_subset(&self.subject);
        let gives_up = !drops.is_empty() && drops.is_subset(&old.subject) && !old.is_negative && is_same_scope();
        if self.is_about(old) {
            self.is_negative != old.is_negative
        } else {
            answers_anew || gives_up || self.is_rival_of(old)
        }
    }

    /// How well a reversal, or the agent's reply to it, names an older one. 0 if not at all.
    fn names(&self, old: &Thread) -> usize {
        let named = self.subject.intersection(&old.subject).count();
        let replied = self.context.intersection(&old.subject).count();
        let is_named = named > 0 && named * 2 >= self.subject.len().min(old.subject.len());
        let is_replied = replied > 0 && replied * 3 >= old.subject.len() * 2 && self.subject.len() <= 2;
        if is_named || is_replied { named * 2 + replied } else { 0 }
    }

    fn into_lesson(self) -> (String, Lesson) {
        let mut lesson = lesson_of(self.kind, &self.clues);
        let is_firm = |clue: &&Clue| clue.kind != ClueKind::Correction && !clue.marks.has(Mark::Unsure);
        lesson.is_sure = lesson.sessions > 1 || self.clues.iter().any(is_firm);
        lesson.text.extend(self.was.map(|old| format!(" (was: {})", old.text)));
        lesson.ended = self.ended_by.map(|clue| format!("the {} said otherwise", clue.speaker.word()));
        (self.clues[self.clues.len() - 1].key.clone(), lesson)
    }
}

/// All threads so far, and the way to those few that a new one can bear on.
#[derive(Default)]
struct Threads<'a> {
    all: Vec<Thread<'a>>,
    /// By each word of a subject, each slot and each key that they have had.
    positions: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Threads<'a> {
    /// `position` may be the next one.
    fn put(&mut self, position: usize, thread: Thread<'a>) {
        let Clue { key, marks, .. } = thread.clues[0];
        for name in thread.subject.iter().copied().chain([key, marks.get(Mark::Slot)]).filter(|it| !it.is_empty()) {
            self.positions.entry(name).or_default().push(position);
        }
        if position == self.all.len() { self.all.push(thread) } else { self.all[position] = thread }
    }

    /// Oldest first. One that is about the same shares two thirds of its words, so most need no closer look.
    fn near(&self, new: &Thread) -> Vec<usize> {
        let having = |name: &str| self.positions.get(name).map_or(&[][..], Vec::as_slice);
        let mut by_subject: Vec<&[usize]> = new.subject.iter().map(|word| having(word)).collect();
        by_subject.sort_by_key(|positions| positions.len());
        by_subject.truncate(new.subject.len() / 3 + 1);
        let Clue { key, marks, .. } = new.clues[0];
        let others = new.rivals.iter().chain(&new.drops).copied().chain([key, marks.get(Mark::Slot)]).map(having);
        Vec::from_iter(BTreeSet::from_iter(by_subject.into_iter().chain(others).flatten().copied()))
    }
}

/// The position of the one that a reversal is about.
fn reversed(reversal: &Thread, threads: &[Thread]) -> Option<usize> {
    let (clue, standing) = (reversal.clues[0], threads.iter().enumerate().filter(|(_, old)| old.ended_by.is_none()));
    let named = standing.clone().filter(|(_, old)| reversal.names(old) > 0).max_by_key(|(_, old)| reversal.names(old));
    let is_just_before = |(_, old): &(usize, &Thread)| {
        let said = old.clues[0];
        said.session == clue.session && (1..JUST_BEFORE).contains(&(clue.at - said.at)) && reversal.subject.len() <= 2
    };
    let found = standing.clone().rfind(|(_, old)| reversal.contradicts(old)).or(named);
    found.or(standing.clone().next_back().filter(is_just_before)).map(|(position, _)| position)
}

fn reverse<'a>(threads: &mut Threads<'a>, clue: &'a Clue) {
    let mut new = Thread::of(clue);
    let Some(old) = reversed(&new, &threads.all).map(|position| &mut threads.all[position]) else { return };
    (old.ended_by, new.kind, new.was) = (Some(clue), old.kind, Some(old.clues[0]).filter(|_| new.subject.len() <= 2));
    let picks_another = new.is_rival_of(old)
        || clue.marks.has(Mark::Drops)
        || (1..=2).contains(&new.subject.len()) && new.subject.is_disjoint(&old.subject) && !new.is_negative;
    if picks_another && threads.all.iter().all(|it| it.clues[it.clues.len() - 1].key != clue.key) {
        threads.put(threads.all.len(), new);
    }
}

fn add<'a>(threads: &mut Threads<'a>, clue: &'a Clue) {
    let (mut new, is_users) = (Thread::of(clue), clue.speaker == Speaker::User);
    let (near, is_firm) = (threads.near(&new), clue.kind != ClueKind::Correction && !clue.marks.has(Mark::Unsure));
    for &position in &near {
        let old = &mut threads.all[position];
        match old.clues[0].speaker {
            _ if old.ended_by.is_some() || old.clues[0].event == clue.event || !new.contradicts(old) => {}
            // However it is put, forbidding the very thing is enough: a wrong lesson is worse than none.
            _ if is_users && !is_firm && !(new.is_negative && new.subject == old.subject) => {}
            // The agent can take back its own word, and never the user's.
            Speaker::User if !is_users => new.ended_by = Some(old.clues[0]),
            _ => old.ended_by = Some(clue),
        }
    }
    let is_repeated = |old: &Thread| {
        let says_same = old.ended_by.is_none() && new.is_about(old) && new.is_negative == old.is_negative;
        says_same || old.clues.iter().any(|said| said.key == clue.key)
    };
    match near.into_iter().rfind(|&position| is_repeated(&threads.all[position])) {
        // The agent repeating a lesson is no new evidence.
        Some(_) if !is_users => {}
        Some(position) => {
            let Thread { clues, kind, .. } = &threads.all[position];
            threads.put(position, Thread { clues: [&[clue], &clues[..]].concat(), kind: *kind, ..new });
        }
        None => threads.put(threads.all.len(), new),
    }
}

/// What teammates have shared stands apart: it ends nothing, and gives way to what the user says.
fn shared(theirs: &[&Clue], threads: &[Thread]) -> Vec<(String, Lesson)> {
    let mut by_key = BTreeMap::<&str, Vec<&Clue>>::new();
    theirs.iter().rev().for_each(|clue| by_key.entry(&clue.key).or_default().push(clue));
    let users = || threads.iter().filter(|it| it.ended_by.is_none() && it.clues[0].speaker == Speaker::User);
    let lesson_from = |clues: Vec<&Clue>| {
        let (team, thread) = (sessions_by_teammate(clues.iter().copied()), Thread::of(clues[0]));
        let is_same = |own: &Thread| {
            own.clues[0].text == clues[0].text || own.is_about(&thread) && own.is_negative == thread.is_negative
        };
        let ended = match () {
            _ if users().any(is_same) => Some("the user has said the same".into()),
            _ if users().any(|own| own.contradicts(&thread)) => Some("the user said otherwise".into()),
            _ => None,
        };
        Lesson { sessions: team.values().sum(), team, ended, ..lesson_of(thread.kind, &clues) }
    };
    by_key.into_iter().map(|(key, clues)| (key.into(), lesson_from(clues))).collect()
}

/// `clues` are oldest first. Each lesson has the key of the first time that it was said.
pub fn heard(clues: &[Clue]) -> Vec<(String, Lesson)> {
    let mut threads = Threads::default();
    let (theirs, own): (Vec<&Clue>, Vec<&Clue>) = clues.iter().partition(|clue| clue.speaker == Speaker::Teammate);
    for clue in own {
        if clue.kind == ClueKind::Reversal { reverse(&mut threads, clue) } else { add(&mut threads, clue) }
    }
    let shared = shared(&theirs, &threads.all);
    threads.all.into_iter().map(Thread::into_lesson).chain(shared).collect()
}
