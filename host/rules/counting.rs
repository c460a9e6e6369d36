//! Makes a command or a pitfall of the clues with one key, and applies the user's orders to any lesson.

use crate::domain::event::Speaker;
use crate::domain::lesson::{Clue, ClueKind, Lesson, LessonKind, Mark, Sharing};
use std::collections::{BTreeMap, HashSet};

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
        team: BTreeMap::new(),
        sharing: Sharing::default(),
        reworded_at: None,
    }
}

/// One person's machines may all have the same sessions, so only their highest count is taken.
pub fn sessions_by_teammate<'a>(clues: impl Iterator<Item = &'a Clue>) -> BTreeMap<String, usize> {
    let mut team = BTreeMap::<String, usize>::new();
    for Clue { marks, .. } in clues {
        let sessions = team.entry(marks.get(Mark::Author).into()).or_default();
        *sessions = (*sessions).max(marks.get(Mark::Sessions).parse::<u16>().unwrap_or(1).into());
    }
    team
}

/// The newest clue that has the commonest value, and how many have it.
fn commonest<'a>(clues: &[&'a Clue], value: fn(&Clue) -> &str) -> Option<(usize, &'a Clue)> {
    let times = |clue: &Clue| clues.iter().filter(|other| value(other) == value(clue)).count();
    clues.iter().rev().map(|&clue| (times(clue), clue)).max_by_key(|&(times, _)| times)
}

fn command(worked: &[&Clue], all: &[&Clue], is_teams: bool) -> Option<Lesson> {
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
    (is_teams || lesson.sessions > 1 || worked.iter().any(is_proven)).then_some(lesson)
}

/// `clues` are newest first. `None` while they do not amount to a lesson.
pub fn counted(clues: &[Clue]) -> Option<Lesson> {
    let (theirs, mut all): (Vec<&Clue>, Vec<&Clue>) =
        clues.iter().filter(|clue| clue.kind.is_counted()).partition(|clue| clue.speaker == Speaker::Teammate);
    let team = sessions_by_teammate(theirs.iter().copied());
    // Teammates give the text only where this machine has none, and what happened here has the last word.
    if !all.iter().any(|clue| matches!(clue.kind, ClueKind::Command | ClueKind::Pitfall)) {
        all.extend(theirs);
    }
    let of = |kind| {
        Some(all.iter().copied().filter(|clue| clue.kind == kind).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    };
    if let Some(worked) = of(ClueKind::Command) {
        return command(&worked, &all, !team.is_empty()).map(|lesson| Lesson { team, ..lesson });
    }
    let ended = (all.first()?.kind == ClueKind::Worked).then(|| "the failing form works again".into());
    let pitfall = lesson_of(LessonKind::Pitfall, &of(ClueKind::Pitfall)?);
    (pitfall.is_sure || !team.is_empty()).then_some(Lesson { ended, team, is_sure: true, ..pitfall })
}

/// `orders` are oldest first. What the user says again after ending it is in force again.
/// `said_by` gives the text that the lesson had at a time.
pub fn as_ordered(mut lesson: Lesson, orders: &[Clue], said_by: impl Fn(i64) -> Option<String>) -> Option<Lesson> {
    let is_said = lesson.kind.is_said() || lesson.speaker == Speaker::User;
    for order in orders {
        match order.kind {
            ClueKind::Retire | ClueKind::Forget if is_said && order.at < lesson.last_seen => {}
            ClueKind::Forget => return None,
            ClueKind::Retire => lesson.ended = Some("it was retired".into()),
            ClueKind::Pin => (lesson.is_pinned, lesson.is_sure, lesson.ended) = (true, true, None),
            ClueKind::Unpin => lesson.is_pinned = false,
            ClueKind::Reword => {
                (lesson.text, lesson.speaker, lesson.is_sure) = (order.text.clone(), order.speaker, true);
                lesson.reworded_at = Some(order.at);
                if let (Sharing::As { text, .. }, Speaker::User) = (&mut lesson.sharing, order.speaker) {
                    text.clone_from(&order.text);
                }
            }
            ClueKind::Share if lesson.kind.is_said() => {
                let is_as_then = order.at >= lesson.last_seen || lesson.reworded_at.is_some();
                let text = if is_as_then { Some(lesson.text.clone()) } else { said_by(order.at) };
                lesson.sharing = text.map_or(Sharing::Never, |text| Sharing::As { text, at: order.at });
            }
            ClueKind::Share => lesson.sharing = Sharing::ByKind,
            ClueKind::Unshare => lesson.sharing = Sharing::Never,
            _ => continue,
        }
        lesson.orders.push(order.event);
    }
    Some(lesson)
}
