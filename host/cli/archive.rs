//! `archive`: an output that Endless Mode shortened.

use super::output::say;
use super::scope::Scope;
use crate::domain::content::Key;
use crate::store::spool;
use anyhow::{Context, Result};
use regex::Regex;

#[derive(clap::Args)]
pub struct Archive {
    /// As the digest gives it
    id: String,
    /// Only these lines, counted from 1
    #[arg(long, value_name = "A-B", value_parser = range)]
    lines: Option<(usize, usize)>,
    /// Only the lines that match this regular expression, with their numbers
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    grep: Option<Regex>,
}

fn range(text: &str) -> Result<(usize, usize), &'static str> {
    let (first, last) = text.split_once(['-', ':', ',']).unwrap_or((text, text));
    let last = if last.is_empty() { Some(usize::MAX) } else { last.trim().parse().ok() };
    first.trim().parse().ok().zip(last).filter(|(first, last)| first <= last).ok_or("expected a range such as 40-80")
}

pub fn print(scope: &Scope, Archive { id, lines, grep }: Archive) -> Result<()> {
    let (_, store) = scope.open()?;
    spool::drain(&store, usize::MAX)?;
    let call = store.events().called(&id)?.map(|event| event.content).filter(|call| call.has(Key::Archive));
    let call = call.with_context(|| {
        format!("no output is archived as {id:?}\nhint: it may have been forgotten; run the command again")
    })?;
    let (first, last) = lines.unwrap_or((1, usize::MAX));
    let wanted = (1..).zip(call.get(Key::Archive).lines()).filter(|(number, _)| (first..=last).contains(number));
    let shown = wanted.filter_map(|(number, line)| {
        grep.as_ref().map_or(Some(line.into()), |pattern| pattern.is_match(line).then(|| format!("{number}:{line}")))
    });
    say(shown.collect::<Vec<String>>().join("\n"))
}
