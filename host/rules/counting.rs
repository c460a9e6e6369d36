//! Makes a command or a pitfall of the clues with one key, and applies the user's orders to any lesson.

use crate::domain::event::Speaker;
use crate::domain::lesson::{Clue, ClueKind, Lesson, LessonKind, Mark};
use std::collections::HashSet;

/// A command that failed as a command in this many sessions in a row has ended.
const BROKEN_IN: usize = 2;
/// In bytes.
const FEW_ARGUMENTS: usize = 16;
const MOST_SOURCES: usize = 10;

/// `clues` are newest first, and the first gives the text.
pub fn lesson_of(kind: LessonKind, clues: &[&Clue]) -> Lesson {
    let (latest, sessions) = (clues[0], clues.iter().map(|clue| clue.session).collect::<HashSet<_>>().len());
    Lesson {
        kind,
        text: latest.text.clone(),
        speaker: latest.speaker,
        sessions,
        last_seen: latest.at,
        ended: None,
        is_sure: sessions > 1 || clues.iter().any(|clue| !clue.marks.has(Mark::Unsure)),
        is_pinned: false,
        session: latest.session,
        events: clues.iter().take(MOST_SOURCES).map(|clue| clue.event).collect(),
        orders: Vec::new(),
        marks: latest.marks.clone(),
    }
}

/// The newest clue that has the commonest value, and how many have it.
fn commonest<'a>(clues: &[&'a Clue], value: fn(&Clue) -> &str) -> Option<(usize, &'a Clue)> {
    let times = |clue: &Clue| clues.iter().filter(|other| value(other) == value(clue)).count();
    clues.iter().rev().map(|&clue| (times(clue), clue)).max_by_key(|&(times, _)| times)
}

fn command(worked: &[&Clue], all: &[&Clue]) -> Option<Lesson> {
    let mut lesson = lesson_of(LessonKind::Command, worked);
    let is_proven = |clue: &&Clue| clue.marks.has(Mark::Proven);
    // Its arguments are those that many sessions gave, or else the fewest, unless even those are about one occasion.
    let (times, usual) = commonest(worked, |clue| &clue.text)?;
    let shortest = *worked.iter().min_by_key(|clue| clue.text.len())?;
    let is_usual = times > 1 && times * 4 >= worked.len();
    let chosen = if is_usual { usual } else { shortest };
    let bare = Some(chosen.marks.get(Mark::Bare)).filter(|bare| !bare.is_empty() && !is_usual && worked.len() > 2);
    let text = bare.filter(|bare| chosen.text.len() > bare.len() + FEW_ARGUMENTS).unwrap_or(&chosen.text);
    (lesson.text, lesson.session) = (text.into(), chosen.session);
    let broken: Vec<&Clue> = all.iter().copied().take_while(|clue| clue.kind == ClueKind::Broken).collect();
    lesson.ended = (broken.len() >= BROKEN_IN || broken.iter().any(is_proven)).then(|| "it fails as a command".into());
    (lesson.sessions > 1 || worked.iter().any(is_proven)).then_some(lesson)
}

/// `clues` are newest first. `None` while they do not amount to a lesson.
pub fn counted(clues: &[Clue]) -> Option<Lesson> {
    let all: Vec<&Clue> = clues.iter().filter(|clue| clue.kind.is_counted()).collect();
    let of = |kind| {
        Some(all.iter().copied().filter(|clue| clue.kind == kind).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    };
    if let Some(worked) = of(ClueKind::Command) {
        return command(&worked, &all);
    }
    let ended = (all.first()?.kind == ClueKind::Worked).then(|| "the failing form works again".into());
    Some(Lesson { ended, ..lesson_of(LessonKind::Pitfall, &of(ClueKind::Pitfall)?) }).filter(|lesson| lesson.is_sure)
}

/// `orders` are oldest first. What the user says again after ending it is in force again.
pub fn as_ordered<'a>(mut lesson: Lesson, orders: impl Iterator<Item = &'a Clue>) -> Option<Lesson> {
    let is_said = lesson.kind.is_said() || lesson.speaker == Speaker::User;
    for order in orders {
        match order.kind {
            ClueKind::Retire | ClueKind::Forget if is_said && order.at < lesson.last_seen => {}
            ClueKind::Forget => return None,
            ClueKind::Retire => lesson.ended = Some("it was retired".into()),
            ClueKind::Pin => (lesson.is_pinned, lesson.is_sure, lesson.ended) = (true, true, None),
            ClueKind::Unpin => lesson.is_pinned = false,
            ClueKind::Reword => {
                (lesson.text, lesson.speaker, lesson.is_sure) = (order.text.clone(), order.speaker, true)
            }
            _ => continue,
        }
        lesson.orders.push(order.event);
    }
    Some(lesson)
}
