//! Keeps the lessons in step with their clues. Each is also a record, with an id and a passage for search.

use super::passages::ids_of_session;
use super::{Lessons, from_json};
use crate::base::text::tokens;
use crate::domain::ids::{ProjectId, RecordId, SessionId};
use crate::domain::lesson::{Clue, Lesson, LessonKind};
use crate::domain::memory::{Details, Status};
use crate::rules::{counting, hearing};
use anyhow::Result;
use rusqlite::params;
use std::collections::{BTreeMap, BTreeSet};

/// No session has this id, so its range of passages is free for a project's lessons.
pub(super) const SHELF: SessionId = SessionId(0);
/// Passages that stand close together lift each other's scores.
const SPACING: i64 = 8;
pub const MOST_COUNTED: usize = 1000;
/// Both are as their indexes have them.
const RANK: &str = "json_extract(lesson, '$.is_pinned') DESC, json_extract(lesson, '$.speaker') = 'user' DESC,
    iif(json_extract(lesson, '$.kind') = 'decision', 0, json_extract(lesson, '$.sessions')) DESC,
    json_extract(lesson, '$.last_seen') DESC";
const HAS_CUE: &str = "instr(lesson, '[\"file\",') + instr(lesson, '[\"fails\",') > 0";

pub struct Learned {
    pub id: RecordId,
    pub project: ProjectId,
    pub key: String,
    pub lesson: Lesson,
}

fn details_of(lesson: &Lesson) -> Details {
    let seen = format!("Seen in {}.", crate::base::text::count(lesson.sessions, "session"));
    let ended = lesson.ended.as_ref().map(|reason| format!("It has ended: {reason}."));
    Details { facts: [seen].into_iter().chain(ended).collect(), ..Details::default() }
}

impl Lessons<'_> {
    fn learned_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Learned>> {
        let sql = format!("SELECT id, project_id, key, lesson FROM lessons WHERE lesson IS NOT NULL AND {condition}");
        self.all(&sql, params, |row| {
            Ok(Learned { id: row.get(0)?, project: row.get(1)?, key: row.get(2)?, lesson: from_json(row, 3)? })
        })
    }

    /// Of one project or all, the ended and the unsure too.
    pub fn of(&self, project: Option<ProjectId>) -> Result<Vec<Learned>> {
        self.learned_where("(?1 IS NULL OR project_id = ?1)", [project])
    }

    /// The few of each kind that come first in a brief, and how many there are behind those, up to [`MOST_COUNTED`].
    pub fn foremost(&self, project: ProjectId, kind: LessonKind, most: usize) -> Result<(Vec<Learned>, usize)> {
        let of_kind = "project_id = ?1 AND is_told AND json_extract(lesson, '$.kind') = ?2";
        let first = self.learned_where(&format!("{of_kind} ORDER BY {RANK} LIMIT ?3"), (project, kind, most as i64))?;
        if first.len() < most {
            return Ok((first, 0));
        }
        let count = format!("SELECT count(*) FROM (SELECT 1 FROM lessons WHERE {of_kind} LIMIT ?3)");
        let all = self.one(&count, (project, kind, (most + MOST_COUNTED) as i64), |row| row.get::<_, u32>(0))?;
        let behind = (all.unwrap_or(0) as usize).saturating_sub(first.len());
        Ok((first, behind))
    }

    /// Those that name a file or a command, which a hint can go by.
    pub fn to_hint_at(&self, project: ProjectId) -> Result<Vec<Learned>> {
        self.learned_where(&format!("project_id = ?1 AND is_told AND {HAS_CUE}"), [project])
    }

    pub fn to_tell(&self, project: ProjectId) -> Result<Vec<Learned>> {
        self.learned_where("project_id = ?1 AND is_told", [project])
    }

    /// The texts of the latest rules and decisions that have ended.
    pub fn ended(&self, project: ProjectId) -> Result<Vec<String>> {
        let sql = "SELECT lesson ->> 'text' FROM lessons WHERE project_id = ?1 AND is_said AND NOT is_told
                   AND json_extract(lesson, '$.ended') IS NOT NULL ORDER BY id DESC LIMIT 30";
        self.all(sql, [project], |row| row.get(0))
    }

    pub fn get(&self, id: RecordId) -> Result<Option<Learned>> {
        Ok(self.learned_where("id = ?1", [id])?.pop())
    }

    /// The records that hold its events.
    pub fn sources(&self, lesson: &Lesson) -> Result<Vec<RecordId>> {
        let holder = "SELECT m.id FROM events CROSS JOIN memories AS m USING (session_id) CROSS JOIN json_each(m.events)
                      WHERE events.id = ?1 AND value = ?1 AND m.record IN ('exchange', 'observation') ORDER BY m.record";
        let mut ids = Vec::new();
        for event in &lesson.events {
            ids.extend(self.one(holder, [event], |row| row.get::<_, RecordId>(0))?.filter(|id| !ids.contains(id)));
        }
        Ok(ids)
    }

    /// Those that hold the event which gives its text.
    pub fn observations_behind(&self, lesson: &Lesson) -> Result<Vec<RecordId>> {
        let sql = "SELECT m.id FROM memories AS m CROSS JOIN json_each(m.events)
                   WHERE m.session_id = ?1 AND m.record = 'observation' AND value = ?2";
        self.all(sql, (lesson.session, lesson.events.first()), |row| row.get(0))
    }

    /// The lessons that a project would have without some clues, for those that this changes.
    pub fn without(&self, project: ProjectId, gone: &[&Clue]) -> Result<Vec<(Learned, Option<Lesson>)>> {
        let mut changed = Vec::new();
        for (key, new) in self.work_out(project, gone, gone, false)? {
            let old = self.learned_where("project_id = ?1 AND key = ?2", (project, key))?.pop();
            changed.extend(old.filter(|old| new.as_ref() != Some(&old.lesson)).map(|old| (old, new)));
        }
        changed.sort_by_key(|(old, _)| old.id);
        Ok(changed)
    }

    /// By key, each lesson that the `changed` clues bear on, as if the `ignored` were not there.
    pub(super) fn work_out(
        &self,
        project: ProjectId,
        changed: &[&Clue],
        ignored: &[&Clue],
        all_said: bool,
    ) -> Result<BTreeMap<String, Option<Lesson>>> {
        let kept = |clues: Vec<Clue>| clues.into_iter().filter(|clue| !ignored.contains(&clue)).collect::<Vec<_>>();
        let mut lessons = BTreeMap::new();
        let keys: BTreeSet<&String> =
            changed.iter().filter(|it| it.kind.bears_on_lessons() && !it.kind.is_said()).map(|it| &it.key).collect();
        for key in keys {
            // A teammate chooses the keys of their commands, and must not get at the user's rules by them.
            if self.is_key_of_said(project, key)? {
                continue;
            }
            let mut lesson = counting::counted(&kept(self.counted(project, key)?));
            if let Some(lesson) = lesson.as_mut().filter(|_| ignored.is_empty()) {
                lesson.sessions = self.sessions_showing(project, key)? + lesson.team.values().sum::<usize>();
            }
            lessons.insert(key.clone(), lesson);
        }
        let mut said = Vec::new();
        if all_said || changed.iter().any(|clue| clue.kind.bears_on_lessons() && !clue.kind.is_counted()) {
            let known =
                self.all("SELECT key FROM lessons WHERE project_id = ?1 AND is_said", [project], |row| row.get(0))?;
            lessons.extend(known.into_iter().map(|key| (key, None)));
            said = kept(self.said(project)?);
            lessons.extend(hearing::heard(&said).into_iter().map(|(key, lesson)| (key, Some(lesson))));
        }
        for (key, lesson) in lessons.iter_mut().filter(|(_, lesson)| lesson.is_some()) {
            let said_by = |at| {
                let mut then = hearing::heard(&said[..said.partition_point(|clue| clue.at <= at)]).into_iter();
                then.find(|(its, _)| its == key).map(|(_, lesson)| lesson.text)
            };
            let orders = kept(self.orders(project, key)?);
            *lesson = lesson.take().and_then(|lesson| counting::as_ordered(lesson, &orders, said_by));
        }
        Ok(lessons)
    }

    pub(super) fn refresh(&self, project: ProjectId, changed: &[&Clue]) -> Result<()> {
        self.save_all(project, self.work_out(project, changed, &[], false)?)
    }

    pub(super) fn save_all(&self, project: ProjectId, lessons: BTreeMap<String, Option<Lesson>>) -> Result<()> {
        let mut lessons = Vec::from_iter(lessons);
        lessons.sort_by_key(|(_, lesson)| lesson.as_ref().map(|it| it.last_seen));
        for (key, new) in lessons {
            let sql = "SELECT id, passage_id, lesson FROM lessons WHERE project_id = ?1 AND key = ?2";
            let known = self.one(sql, (project, &key), |row| Ok((row.get(0)?, row.get(1)?, from_json(row, 2)?)))?;
            match (known, new) {
                (Some((_, _, old)), new) if new == old => {}
                (known, Some(lesson)) => self.save(
                    project,
                    &key,
                    known.map(|(id, passage, _): (_, _, Option<Lesson>)| (id, passage)),
                    &lesson,
                )?,
                (Some((id, passage, _)), None) => {
                    self.index().remove_passage_of_lesson(project, passage)?;
                    self.run("UPDATE lessons SET lesson = NULL, is_told = 0 WHERE id = ?1", [id])?;
                    self.memories().retire(id, None)?;
                }
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn save(&self, project: ProjectId, key: &str, known: Option<(RecordId, i64)>, lesson: &Lesson) -> Result<()> {
        let Lesson { kind, text, speaker, last_seen, is_pinned, session, events, orders, .. } = lesson;
        let shelf = ids_of_session(project, SHELF);
        let next = "SELECT coalesce(max(passage_id) + ?3, ?2) FROM lessons WHERE project_id = ?1";
        let passage = known.map_or_else(
            || self.db.query_row(next, (project, shelf.start, SPACING), |row| row.get(0)),
            |it| Ok(it.1),
        )?;
        let status = if lesson.ended.is_some() { Status::Superseded } else { Status::Unverified };
        let (details, events) =
            (serde_json::to_string(&details_of(lesson))?, serde_json::to_string(&[&events[..], orders].concat())?);
        // No event has a negative id, so nothing that goes by a record's first event finds a lesson.
        let upsert =
            "INSERT OR REPLACE INTO memories (id, project_id, session_id, record, first_event, created_at, kind, type,
                          status, pinned, importance, speaker, branch, tokens, title, details, events, author)
                      VALUES (?1, ?2, ?3, 'lesson', -?4, ?5, ?6, ?7, ?8, ?9, 0, ?10, '', ?11, ?12, ?13, ?14, ?15)";
        let (id, cost) = (known.map(|it| it.0), tokens(text) as i64 + 25);
        self.run(
            upsert,
            params![
                id,
                project,
                session,
                passage,
                last_seen,
                kind.label(),
                kind,
                status,
                is_pinned,
                speaker,
                cost,
                text,
                details,
                events,
                lesson.is_teammates().then(|| lesson.teammates())
            ],
        )?;
        let id = id.unwrap_or(RecordId(self.db.last_insert_rowid()));
        let (is_said, is_told) = (kind.is_said(), lesson.is_sure && lesson.ended.is_none());
        let values = params![id, project, key, is_said, is_told, serde_json::to_string(lesson)?, passage];
        self.run("INSERT OR REPLACE INTO lessons VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", values)?;
        if shelf.contains(&passage) { self.index().put_passage(project, passage, id, *last_seen, text) } else { Ok(()) }
    }

    /// A key would let someone test a guess at what was erased.
    pub(super) fn drop_unused_keys(&self) -> Result<()> {
        let sql = "DELETE FROM lessons WHERE lesson IS NULL AND NOT EXISTS (SELECT 1 FROM clues
                   WHERE (clues.project_id, clues.key) = (lessons.project_id, lessons.key))
                   AND NOT EXISTS (SELECT 1 FROM sessions WHERE pending_from IS NOT NULL AND holds_from IS NOT NULL AND pending_from < holds_from)";
        self.run(sql, []).map(drop)
    }
}
