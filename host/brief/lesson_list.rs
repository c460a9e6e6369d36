//! Every lesson, for the user to look over.

use super::lessons::{has_lost_its_script, is_undone, line};
use crate::base::clock;
use crate::base::text::tokens;
use crate::domain::event::Speaker;
use crate::domain::ids::{ProjectId, RecordId};
use crate::domain::lesson::{LessonKind, Mark};
use crate::project::Place;
use crate::store::{Learned, Store};
use crate::verdict::Checker;
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Listed {
    pub id: RecordId,
    pub kind: LessonKind,
    pub text: String,
    /// What its line costs in a brief.
    tokens: usize,
    pub speaker: Speaker,
    pub sessions: usize,
    last_seen: String,
    pub active: bool,
    sources: Vec<RecordId>,
    pinned: bool,
    /// Why it is not in force.
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    job: String,
    /// Whose it is, if nothing of the user's is behind it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// How many of its sessions are each teammate's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    team: BTreeMap<String, usize>,
    /// A sync with a team sends it.
    pub shared: bool,
}

/// Of one project or all. With a place, a command whose script is gone from there has ended.
pub fn of(
    store: &Store,
    checker: &mut Checker,
    project: Option<ProjectId>,
    place: Option<&Place>,
) -> Result<Vec<Listed>> {
    let mut all = store.lessons().of(project)?;
    all.sort_by_key(|it| (LessonKind::ALL.iter().position(|&kind| kind == it.lesson.kind), it.id));
    all.into_iter().map(|learned| Listed::of(store, checker, learned, place)).collect()
}

impl Listed {
    pub fn of(store: &Store, checker: &mut Checker, learned: Learned, place: Option<&Place>) -> Result<Self> {
        let (tokens, Learned { id, lesson, .. }) = (tokens(&line(&learned)), learned);
        let is_lost = !lesson.is_pinned && place.is_some_and(|place| has_lost_its_script(&lesson, &place.tree));
        let doubt = (!lesson.is_sure).then(|| "it may not be meant to last".into());
        let lost = is_lost.then(|| format!("its {} is gone", if lesson.is_worded() { "file" } else { "script" }));
        let undone = is_undone(store, checker, &lesson)?.then(|| "its work was reverted".into());
        let reason = lesson.ended.clone().or(lost).or(undone).or(doubt);
        Ok(Listed {
            id,
            kind: lesson.kind,
            tokens,
            speaker: lesson.speaker,
            sessions: lesson.sessions,
            last_seen: clock::iso(lesson.last_seen),
            active: reason.is_none(),
            sources: store.lessons().sources(&lesson)?,
            pinned: lesson.is_pinned,
            reason,
            job: lesson.marks.get(Mark::Job).into(),
            author: lesson.is_teammates().then(|| lesson.teammates()),
            shared: lesson.for_team().is_some(),
            team: lesson.team,
            text: lesson.text,
        })
    }

    pub fn line(&self) -> String {
        if self.kind == LessonKind::Command { format!("{}: `{}`", self.job, self.text) } else { self.text.clone() }
    }
}

/// To append to CLAUDE.md or AGENTS.md.
pub fn markdown(lessons: &[Listed]) -> String {
    let headings = ["Rules", "Decisions", "Commands", "Pitfalls"];
    let section = |(kind, heading): (&LessonKind, &str)| {
        // In those files, `@path` would pull a file in.
        let item = |it: &Listed| {
            let whose = match &it.author {
                Some(author) => format!(" (from {author})"),
                None if it.speaker == Speaker::Assistant => " (the assistant's note)".into(),
                None => String::new(),
            };
            format!("-{}\n", format!(" {}{whose}", it.line()).replace(" @", " \\@"))
        };
        let items: String = lessons.iter().filter(|it| it.kind == *kind).map(item).collect();
        if items.is_empty() { items } else { format!("\n## {heading}\n\n{items}") }
    };
    LessonKind::ALL.iter().zip(headings).map(section).collect()
}
