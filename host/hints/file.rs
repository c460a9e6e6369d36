//! A file's gotchas, decisions and dead ends, when it is first opened.

use super::Hinter;
use crate::domain::call::{Call, Outcome};
use crate::domain::memory::{Status, WORTH_INDEXING};
use crate::shell::{Joint, Simple};
use crate::store::Lead;
use anyhow::Result;

const CONSIDERED: usize = 30;
/// Of plain changes, only the latest few are checked for having been reverted.
const CHECKED: usize = 6;
const MOST_TOLD: usize = 3;
/// Work on more files than this is not about any one of them.
const MOST_FILES: usize = 6;

pub fn opened_by<'a>(call: &Call<'a>, commands: &'a [Simple]) -> Option<&'a str> {
    let is_one_pipeline =
        commands.iter().all(|it| it.writes.is_empty() && matches!(it.after, Joint::Pipe | Joint::Edge));
    let showing = commands.first().filter(|first| is_one_pipeline && first.is_any(&["cat", "head", "tail", "sed -n"]));
    let shown = showing.and_then(|command| command.arguments().last()).map_or(call.path, String::as_str);
    (!shown.is_empty() && call.outcome == Outcome::Ok).then_some(shown)
}

impl Hinter<'_> {
    pub(super) fn on_file(&mut self, path: &str) -> Result<Option<String>> {
        let lead = Lead::file(self.project, path);
        if self.store.activity().was_considered(self.session, lead)? {
            return Ok(None);
        }
        let (mut found, mut plain) = (self.store.memories().led_to(lead, CONSIDERED)?, 0);
        if found.is_empty() {
            return Ok(None);
        }
        found.retain(|stored| {
            let is_notable = stored.row.kind.is_durable() || stored.row.pinned || stored.row.status == Status::Reverted;
            plain += usize::from(!is_notable);
            stored.row.importance >= WORTH_INDEXING
                && stored.memory.details.files.len() <= MOST_FILES
                && (is_notable || plain <= CHECKED)
        });
        let mut found = self.fresh(found)?;
        found.retain(|stored| {
            stored.row.kind.is_durable() || stored.row.pinned || stored.row.status == Status::Reverted
        });
        found.sort_by_key(|stored| {
            (!stored.row.pinned, matches!(stored.row.status, Status::Changed | Status::OtherBranch))
        });
        found.truncate(MOST_TOLD);
        Ok(self.tell("file", Some(lead), "from earlier work on this file.", &found))
    }
}
