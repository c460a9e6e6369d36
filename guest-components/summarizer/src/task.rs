//! Joins the pieces of one task: its plan, its edits, the fixes after a review, and its commit.

use crate::WORTH_INDEXING;
use crate::ending::Ending;
use crate::piece::Piece;
use crate::title::{self, Title};
use daybook_language::titles::MAY_STAND;

/// Questions and asides may come between the pieces of a task.
const LOOK_BACK: usize = 8;

pub struct Task<'a> {
    pub piece: Piece<'a>,
    pub title: Option<Title>,
}

impl<'a> Task<'a> {
    fn of(piece: Piece<'a>) -> Self {
        Task { title: title::choose(&piece), piece }
    }

    fn stands(&self) -> bool {
        self.title.as_ref().is_some_and(Title::is_indexed)
    }

    fn is_plain_change(&self) -> bool {
        self.piece.changes_something() && Ending::of(&self.piece).is_none()
    }

    /// `is_next` says that no other change came between them.
    fn goes_on_in(&self, later: &Task, is_next: bool) -> bool {
        let (this, next) = (&self.piece, &later.piece);
        if !self.is_plain_change() {
            return is_next && this.has_plan() && !this.changes_something();
        }
        let shares_file = next.turns.iter().any(|turn| this.edited(turn));
        let subject = next.commit().or(next.landed().next());
        let has_same_commit = match this.commit().or(this.landed().next()) {
            Some(own) => Some(own) == subject,
            None => next.commit().is_some() && (shares_file || this.has_plan()),
        };
        let is_one_subject = || this.has_plan() || !self.stands() || subject.is_some_and(|it| this.is_about(it));
        let is_under_way = this.has_plan() && this.commit().is_none();
        let serves_plan = is_under_way && later.title.as_ref().is_some_and(|title| this.is_about(&title.text));
        let is_touch_up = shares_file && (is_under_way || !later.stands()) || serves_plan;
        !next.has_plan() && (has_same_commit && later.stands() && is_one_subject() || is_next && is_touch_up)
    }

    fn join(self, later: Task<'a>) -> Self {
        let mut turns = [self.piece.turns, later.piece.turns].concat();
        turns.sort_by_key(|turn| turn.events.first());
        Task::of(Piece { turns, ..self.piece })
    }
}

/// A session that changed code is listed by its best title, even if that is doubtful.
fn list_one_change(tasks: &mut [Task]) {
    if !tasks.iter().any(|task| task.is_plain_change() && task.stands()) {
        let changes = tasks.iter_mut().filter(|task| task.is_plain_change() && !task.piece.is_errand());
        let titles = changes.filter_map(|task| task.title.as_mut()).filter(|title| title.stands >= MAY_STAND);
        titles.max_by(|a, b| a.stands.total_cmp(&b.stands)).into_iter().for_each(|it| it.importance = WORTH_INDEXING);
    }
}

pub fn group(pieces: Vec<Piece>) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for piece in pieces {
        let (mut task, mut is_next, mut place) = (Task::of(piece), true, tasks.len());
        for position in (tasks.len().saturating_sub(LOOK_BACK)..tasks.len()).rev() {
            if task.is_plain_change() && tasks[position].goes_on_in(&task, is_next) {
                (task, place) = (tasks.remove(position).join(task), position);
            } else {
                is_next &= !tasks[position].piece.changes_something();
            }
        }
        tasks.insert(place, task);
    }
    list_one_change(&mut tasks);
    tasks
}
