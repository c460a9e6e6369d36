//! A file's dead ends and the notes on it, when it is first opened.

use super::Hinter;
use crate::domain::call::{Call, Outcome};
use crate::domain::memory::{Status, WORTH_INDEXING};
use crate::shell::{Joint, Simple};
use crate::store::{Lead, Row};
use anyhow::Result;

const CONSIDERED: usize = 30;
/// Of plain changes, only the latest few are checked for having been reverted.
const CHECKED: usize = 6;
const MOST_TOLD: usize = 3;
/// Work on more files than this is not about any one of them.
const MOST_FILES: usize = 3;

pub fn opened_by<'a>(call: &Call<'a>, commands: &'a [Simple]) -> Option<&'a str> {
    let is_one_pipeline =
        commands.iter().all(|it| it.writes.is_empty() && matches!(it.after, Joint::Pipe | Joint::Edge));
    let showing = commands.first().filter(|first| is_one_pipeline && first.is_any(&["cat", "head", "tail", "sed -n"]));
    let shown = showing.and_then(|command| command.arguments().last()).map_or(call.path, String::as_str);
    (!shown.is_empty() && call.outcome == Outcome::Ok).then_some(shown)
}

fn is_note(row: &Row) -> bool {
    row.pinned || row.work_type == "note"
}

impl Hinter<'_> {
    /// `names` are the file's own, and then those that it had before.
    pub(super) fn on_file(&mut self, names: &[&str]) -> Result<Option<String>> {
        let lead = Lead::file(self.project, names[0]);
        if self.store.activity().was_considered(self.session, lead)? {
            return Ok(None);
        }
        let (mut found, mut plain) = (Vec::new(), 0);
        for name in names {
            let about = self.store.memories().led_to(Lead::file(self.project, name), CONSIDERED)?.into_iter();
            found.extend(about.filter(|stored| stored.memory.details.files.iter().any(|file| file == name)));
        }
        if found.is_empty() {
            return Ok(None);
        }
        found.retain(|stored| {
            let is_known = is_note(&stored.row) || stored.row.status == Status::Reverted;
            plain += usize::from(!is_known);
            let is_about_it = stored.memory.details.files.len() <= MOST_FILES || is_note(&stored.row);
            stored.row.importance >= WORTH_INDEXING && is_about_it && (is_known || plain <= CHECKED)
        });
        let mut found = self.fresh(found)?;
        found.retain(|stored| is_note(&stored.row) || stored.row.status == Status::Reverted);
        found.sort_by_key(|stored| !stored.row.pinned);
        found.truncate(MOST_TOLD);
        Ok(self.tell("file", Some(lead), "from earlier work on this file.", &found))
    }
}
