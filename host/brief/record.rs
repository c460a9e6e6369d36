//! One whole record, as JSON and as text.

use crate::base::clock;
use crate::domain::event::Speaker;
use crate::domain::ids::RecordId;
use crate::domain::memory::{Memory, Record, Status, Summary};
use crate::store::{Row, Store, Stored};
use crate::verdict::Checker;
use anyhow::{Context, Result};
use serde::Serialize;

#[derive(Serialize)]
pub struct Whole {
    #[serde(flatten)]
    row: Row,
    status_reason: String,
    superseded_by: Option<RecordId>,
    subtitle: String,
    narrative: String,
    facts: Vec<String>,
    concepts: Vec<String>,
    files: Vec<String>,
    files_read: Vec<String>,
    speaker: Speaker,
    branch: String,
    #[serde(flatten)]
    summary: Option<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip)]
    body: String,
}

/// The prompts and replies behind a memory.
fn source(store: &Store, memory: &Memory) -> Result<String> {
    let events = store.events().conversation(&memory.events)?;
    Ok(events
        .iter()
        .map(|event| format!("[{}] {}", event.header.speaker.word(), event.content.text))
        .collect::<Vec<_>>()
        .join(if memory.record == Record::Summary { "\n\n[…]\n\n" } else { "\n\n" }))
}

/// The error for an id that leads nowhere.
#[derive(Debug)]
pub enum Missing {
    Unknown(RecordId),
    Gone(RecordId),
}

impl std::fmt::Display for Missing {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Missing::Unknown(id) => write!(out, "there is no record #{id}")?,
            Missing::Gone(id) => write!(out, "there is no record #{id} any more: it is gone")?,
        }
        write!(out, "\nhint: `daybook list` and `daybook search` show ids")
    }
}

pub fn find(store: &Store, id: RecordId) -> Result<Stored> {
    let found = store.memories().get(id)?;
    let is_gone = found.is_none() && store.memories().was_issued(id)?;
    found.context(if is_gone { Missing::Gone(id) } else { Missing::Unknown(id) })
}

impl Whole {
    pub fn load(
        store: &Store,
        checker: &mut Checker,
        Stored { mut row, mut memory }: Stored,
        with_source: bool,
    ) -> Result<Self> {
        checker.check(&mut row)?;
        if let Some(summary) = &mut memory.details.summary {
            checker.qualify(&row.session_id, summary)?;
        }
        let source = (with_source || memory.record == Record::Exchange).then(|| source(store, &memory)).transpose()?;
        if memory.record == Record::Exchange {
            memory.details.narrative = source.clone().unwrap_or_default();
        }
        let body = memory.body();
        let Memory { details, speaker, branch, .. } = memory;
        Ok(Whole {
            status_reason: row.reason.clone(),
            superseded_by: row.superseded_by,
            row,
            subtitle: details.subtitle,
            narrative: details.narrative,
            facts: details.facts,
            concepts: details.concepts,
            files: details.files,
            files_read: details.files_read,
            speaker,
            branch,
            summary: details.summary,
            source: source.filter(|_| with_source),
            body,
        })
    }

    pub fn to_text(&self) -> String {
        let row = &self.row;
        let said_by = format!("said by {}{}", self.speaker.word(), row.attribution());
        let status = if row.status == Status::Unverified {
            row.status.word().into()
        } else {
            format!("{}: {}", row.status.word(), row.reason)
        };
        let when = clock::local(row.created_at, "%Y-%m-%d %H:%M");
        let labels = [&when, &row.project, &self.branch, &row.work_type, &status, &said_by];
        let labels: Vec<&str> = labels.into_iter().map(String::as_str).filter(|label| !label.is_empty()).collect();
        let mut text = format!(
            "#{} {} {}\n{}\n{}",
            row.id,
            row.kind.icon(),
            row.status.qualify(&row.title),
            labels.join(" · "),
            self.body
        );
        if let Some(source) = self.source.as_ref().filter(|_| row.record != Record::Exchange) {
            text += &format!("\nSource:\n{source}");
        }
        text
    }
}
