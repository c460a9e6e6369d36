//! Follows what was said across sessions: what repeats an earlier rule or decision, and what ends one.

use super::counting::{lesson_of, sessions_by_teammate};
use crate::domain::event::Speaker;
use crate::domain::lesson::{Clue, ClueKind, Lesson, LessonKind, Mark};
use std::collections::{BTreeMap, BTreeSet};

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
    is_negative: bool,
    ended_by: Option<&'a Clue>,
    /// What it took the place of, if it makes no sense alone.
    was: Option<&'a Clue>,
}

impl<'a> Thread<'a> {
    fn of(clue: &'a Clue) -> Self {
        let kind = if clue.kind == ClueKind::Decision { LessonKind::Decision } else { LessonKind::Rule };
        let (subject, is_negative) = (words(clue, Mark::Subject), clue.marks.has(Mark::Negative));
        Thread { clues: vec![clue], kind, subject, is_negative, ended_by: None, was: None }
    }

    /// One subject is most of the other.
    fn is_about(&self, other: &Thread) -> bool {
        let (shared, sizes) =
            (self.subject.intersection(&other.subject).count(), [self.subject.len(), other.subject.len()]);
        shared > 0 && shared == sizes[0].min(sizes[1]) && shared * 3 >= sizes[0].max(sizes[1]) * 2
    }

    /// Both pick one of the same rivals, for the same purpose.
    fn is_rival_of(&self, old: &Thread) -> bool {
        let rivals = words(self.clues[0], Mark::Rivals);
        let ([picked, rest], [old_picked, old_rest]) =
            ([self, old].map(|it| [&it.subject & &rivals, &it.subject - &rivals])).into();
        let is_same_purpose = rest.is_subset(&old_rest) || rest.len() == 1 && old_rest.is_empty();
        !old.is_negative && !old_picked.is_empty() && picked.is_disjoint(&old_picked) && is_same_purpose
    }

    fn contradicts(&self, old: &Thread) -> bool {
        let (new, drops) = (&self.clues[0].marks, words(self.clues[0], Mark::Drops));
        let answers_anew = new.has(Mark::Slot) && new.get(Mark::Slot) == old.clues[0].marks.get(Mark::Slot);
        let is_same_scope = self.subject.len() <= 1 || (&old.subject - &drops).is_subset(&self.subject);
        let gives_up = !drops.is_empty() && drops.is_subset(&old.subject) && !old.is_negative && is_same_scope;
        if self.is_about(old) {
            self.is_negative != old.is_negative
        } else {
            answers_anew || gives_up || self.is_rival_of(old)
        }
    }

    /// How well a reversal, or the agent's reply to it, names an older one. 0 if not at all.
    fn names(&self, old: &Thread) -> usize {
        let named = self.subject.intersection(&old.subject).count();
        let replied = words(self.clues[0], Mark::Context).intersection(&old.subject).count();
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
    let mut threads: Vec<Thread> = Vec::new();
    let (theirs, own): (Vec<&Clue>, Vec<&Clue>) = clues.iter().partition(|clue| clue.speaker == Speaker::Teammate);
    for clue in own {
        let mut new = Thread::of(clue);
        let is_users = clue.speaker == Speaker::User;
        if clue.kind == ClueKind::Reversal {
            let Some(old) = reversed(&new, &threads).map(|position| &mut threads[position]) else { continue };
            (old.ended_by, new.kind, new.was) =
                (Some(clue), old.kind, Some(old.clues[0]).filter(|_| new.subject.len() <= 2));
            let picks_another = new.is_rival_of(old)
                || clue.marks.has(Mark::Drops)
                || (1..=2).contains(&new.subject.len()) && new.subject.is_disjoint(&old.subject) && !new.is_negative;
            threads.extend(
                (picks_another && threads.iter().all(|it| it.clues[it.clues.len() - 1].key != clue.key)).then_some(new),
            );
            continue;
        }
        if is_users {
            // However it is put, forbidding the very thing is enough: a wrong lesson is worse than none.
            let is_firm = clue.kind != ClueKind::Correction && !clue.marks.has(Mark::Unsure);
            let ends =
                |old: &Thread| new.contradicts(old) && (is_firm || new.is_negative && new.subject == old.subject);
            let earlier = threads.iter_mut().filter(|old| old.ended_by.is_none() && old.clues[0].event != clue.event);
            earlier.filter(|old| ends(old)).for_each(|old| old.ended_by = Some(clue));
        } else {
            // The agent can take back its own word, and never the user's.
            for old in threads.iter_mut().filter(|old| old.ended_by.is_none() && old.clues[0].event != clue.event) {
                match old.clues[0].speaker {
                    _ if !new.contradicts(old) => {}
                    Speaker::User => new.ended_by = Some(old.clues[0]),
                    _ => old.ended_by = Some(clue),
                }
            }
        }
        let is_repeated = |old: &&mut Thread| {
            let says_same = old.ended_by.is_none() && new.is_about(old) && new.is_negative == old.is_negative;
            old.clues.iter().any(|said| said.key == clue.key) || says_same
        };
        match threads.iter_mut().rfind(is_repeated) {
            // The agent repeating a lesson is no new evidence.
            Some(_) if !is_users => {}
            Some(old) => {
                *old = Thread { clues: [clue].into_iter().chain(old.clues.clone()).collect(), kind: old.kind, ..new }
            }
            None => threads.push(new),
        }
    }
    let shared = shared(&theirs, &threads);
    threads.into_iter().map(Thread::into_lesson).chain(shared).collect()
}
