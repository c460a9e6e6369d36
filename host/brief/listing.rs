//! Rows as a model reads them, for few tokens.

use crate::base::clock;
use crate::base::text::{clip, one_line};
use crate::domain::ids::RecordId;
use crate::search::Hit;
use crate::store::Row;

/// Further down, a title is enough.
const HITS_WITH_SNIPPETS: usize = 5;

fn line(row: &Row, time_format: &str, with_project: bool) -> String {
    let project = if with_project { format!(" [{}]", clip(&one_line(&row.project), 40)) } else { String::new() };
    let sort = row.record.label();
    let (when, title) =
        (clock::local(row.created_at, time_format), row.status.qualify(&one_line(&row.title)) + &row.attribution());
    format!("#{} {when}{project} {} {sort}{title} ~{}", row.id, row.kind.icon(), row.tokens)
}

pub fn of_hits(hits: &[Hit], with_project: bool) -> String {
    let mut lines = Vec::new();
    for (rank, hit) in hits.iter().enumerate() {
        lines.push(line(&hit.row, "%Y-%m-%d", with_project));
        lines.extend(
            (rank < HITS_WITH_SNIPPETS && !hit.snippet.text.is_empty()).then(|| format!("  {}", hit.snippet.text)),
        );
    }
    lines.join("\n")
}

pub fn around(rows: &[Row], anchor: RecordId) -> String {
    let marked = |row: &Row| line(row, "%Y-%m-%d %H:%M", false) + if row.id == anchor { " ← anchor" } else { "" };
    rows.iter().map(marked).collect::<Vec<_>>().join("\n")
}
