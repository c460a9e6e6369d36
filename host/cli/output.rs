//! Writes to the terminal. Stored text never gets to send it control codes.

use crate::base::clock;
use crate::base::text::{clip, one_line, printable};
use crate::domain::memory::Status;
use crate::search::Snippet;
use crate::store::Row;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use std::io::Write;
use unicode_width::UnicodeWidthStr;

pub const DIM: Style = Style::new().dimmed();
const MATCH: Style = AnsiColor::Yellow.on_default().bold();
const ID: Style = AnsiColor::Cyan.on_default();

pub fn say(text: impl AsRef<str>) -> Result<()> {
    styled(&printable(text.as_ref()))
}

/// Colours are dropped unless stdout is a terminal that wants them.
pub fn styled(text: &str) -> Result<()> {
    Ok(writeln!(anstream::stdout().lock(), "{text}")?)
}

/// A remark beside the data, kept out of a pipe.
pub fn remark(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{}", serde_json::to_string_pretty(value)?)?)
}

/// A cause joined after a hint would read as part of it.
pub fn with_hints_last(error: &anyhow::Error) -> String {
    let links: Vec<String> = error.chain().map(ToString::to_string).collect();
    let (causes, hints): (Vec<&str>, Vec<&str>) =
        links.iter().map(|link| link.split_at(link.find("\nhint: ").unwrap_or(link.len()))).unzip();
    causes.join(": ") + &hints.concat()
}

fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

/// Matching words are bold.
fn highlighted(snippet: &Snippet) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for found in &snippet.matches {
        text += &format!(
            "{DIM}{}{DIM:#}{MATCH}{}{MATCH:#}",
            &snippet.text[done..found.start],
            &snippet.text[found.clone()]
        );
        done = found.end;
    }
    format!("{text}{DIM}{}{DIM:#}", &snippet.text[done..])
}

pub fn table(rows: &[(&Row, Option<&Snippet>)], with_project: bool) -> Result<()> {
    let project =
        |row: &Row| if with_project { format!("{}  ", clip(&one_line(&row.project), 24)) } else { String::new() };
    let widest = |width: &dyn Fn(&Row) -> usize| rows.iter().map(|(row, _)| width(row)).max().unwrap_or(0);
    let id_columns = widest(&|row| row.id.to_string().len() + 1);
    let cost_columns = widest(&|row| row.tokens.to_string().len() + 1);
    let status_columns = widest(&|row| row.status.word().len());
    let project_columns = widest(&|row| project(row).width());
    for (row, snippet) in rows {
        let (id, cost) = (format!("#{}", row.id), format!("~{}", row.tokens));
        let sort = row.record.label();
        let (status, pin) = (row.status.word(), if row.pinned { " 📌" } else { "" });
        let colour = match row.status {
            Status::Current => AnsiColor::Green.on_default(),
            Status::Changed | Status::OtherBranch => AnsiColor::Yellow.on_default(),
            Status::Reverted | Status::Superseded => AnsiColor::Red.on_default(),
            Status::Unverified => DIM,
        };
        let when = clock::local(row.created_at, "%Y-%m-%d %H:%M");
        let (project, icon, title) =
            (padded(&project(row), project_columns), row.kind.icon(), one_line(&row.title) + &row.attribution());
        styled(&format!(
            "{ID}{id:>id_columns$}{ID:#}  {DIM}{when}  {cost:>cost_columns$}{DIM:#}  {colour}{status:status_columns$}{colour:#}  {project}{icon} {sort}{title}{pin}"
        ))?;
        if let Some(snippet) = snippet.filter(|snippet| !snippet.text.is_empty()) {
            styled(&format!("{:id_columns$}  {}", "", highlighted(snippet)))?;
        }
    }
    Ok(())
}

/// Drawn on stderr, and only if that is a terminal.
pub fn progress_bar(label: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:32} {percent}% {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}

/// `work` reports how much is done, and of how much.
pub fn with_progress<T>(label: &'static str, work: impl FnOnce(&dyn Fn(usize, usize)) -> T) -> T {
    let bar = progress_bar(label, 1);
    work(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })
}
