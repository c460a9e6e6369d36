//! Filters as people and models type them.

use crate::agent;
use crate::base::clock;
use crate::domain::ids::ProjectId;
use crate::domain::memory::{Kind, Record, Status};
use crate::project::Place;
use crate::store::{Filter, Store};
use anyhow::{Context, Result, ensure};

const MOST_ENTRIES: usize = 100;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Filters (all must hold; a list is written a,b)")]
pub struct Criteria {
    /// observation, summary, lesson or exchange (a prompt and its replies)
    #[arg(long = "record", value_name = "RECORD")]
    pub records: Vec<String>,
    /// Such as bugfix, feature or decision
    #[arg(long = "type", value_name = "TYPE")]
    pub types: Vec<String>,
    /// Such as gotcha, trade-off or how-it-works
    #[arg(long = "kind", value_name = "KIND")]
    pub kinds: Vec<String>,
    /// Such as current, changed or reverted, as of now
    #[arg(long = "status", value_name = "STATUS")]
    pub statuses: Vec<String>,
    /// A concept that the classifier gave it
    #[arg(long = "concept", value_name = "CONCEPT")]
    pub concepts: Vec<String>,
    /// Part of the path of a file that was changed or read
    #[arg(long = "file", value_name = "PATH")]
    pub files: Vec<String>,
    /// The branch that the work was done on
    #[arg(long = "branch", value_name = "BRANCH")]
    pub branches: Vec<String>,
    /// The agent whose session it is from: claude, codex, gemini or opencode
    #[arg(long = "agent", value_name = "AGENT")]
    pub agents: Vec<String>,
    /// From this day (2026-03-01) or time on
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// Up to and including this day or time
    #[arg(long, value_name = "DATE")]
    pub until: Option<String>,
}

fn entries(lists: &[String]) -> Result<Vec<String>> {
    let entries = lists.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|entry| !entry.is_empty());
    let entries: Vec<String> = entries.take(MOST_ENTRIES + 1).map(String::from).collect();
    ensure!(entries.len() <= MOST_ENTRIES, "a filter takes at most {MOST_ENTRIES} values");
    Ok(entries)
}

pub(super) fn record(word: &str) -> Result<Record> {
    match word.to_lowercase().trim_end_matches('s') {
        "observation" => Ok(Record::Observation),
        "summary" | "summarie" | "session" => Ok(Record::Summary),
        "exchange" | "prompt" => Ok(Record::Exchange),
        "lesson" => Ok(Record::Lesson),
        _ => anyhow::bail!("{word:?} is no sort of record\nhint: use observations, sessions, prompts or lessons"),
    }
}

pub fn kind(word: &str) -> Result<Kind> {
    let all = || Kind::ALL.iter().map(|kind| kind.word()).collect::<Vec<_>>().join(", ");
    Kind::from_word(&word.to_lowercase().replace(['_', ' '], "-"))
        .with_context(|| format!("{word:?} is no kind\nhint: use {}", all()))
}

impl Criteria {
    /// A request for the first 20, with no query yet.
    pub fn request(&self, store: &Store, place: Option<&Place>) -> Result<super::Request> {
        let all = || Status::ALL.iter().map(|status| status.word()).collect::<Vec<_>>().join(", ");
        let status = |word: &String| {
            Status::from_word(&word.to_lowercase())
                .with_context(|| format!("{word:?} is no status\nhint: use {}", all()))
        };
        let statuses = entries(&self.statuses)?.iter().map(status).collect::<Result<_>>()?;
        Ok(super::Request { filter: self.filter(store, place)?, statuses, limit: 20, ..Default::default() })
    }

    /// With no place it covers every project; at one that has no memory yet it matches nothing.
    pub fn filter(&self, store: &Store, place: Option<&Place>) -> Result<Filter> {
        let project = place.map(|place| store.projects().find(place)).transpose()?;
        let span =
            |text: &Option<String>| text.as_deref().filter(|text| !text.trim().is_empty()).map(clock::span).transpose();
        let (since, before) = (span(&self.since)?.map(|span| span.start), span(&self.until)?.map(|span| span.end));
        ensure!(
            since.zip(before).is_none_or(|(since, before)| since < before),
            "the dates end before they start\nhint: swap them"
        );
        let relative =
            |file: &String| place.map_or(file.clone(), |place| place.relative(file)).trim_start_matches("./").into();
        Ok(Filter {
            project: project.map(|found| found.map_or(ProjectId::UNRECORDED, |project| project.id)),
            shared: store.projects().shared()?.filter(|_| place.is_some()),
            records: entries(&self.records)?.iter().map(|word| record(word)).collect::<Result<_>>()?,
            kinds: entries(&self.kinds)?.iter().map(|word| kind(word)).collect::<Result<_>>()?,
            types: entries(&self.types)?,
            concepts: entries(&self.concepts)?,
            files: entries(&self.files)?.iter().map(relative).collect(),
            branches: entries(&self.branches)?,
            agents: entries(&self.agents)?
                .iter()
                .map(|name| Ok(agent::named(name)?.name().into()))
                .collect::<Result<_>>()?,
            since,
            before,
            ..Filter::default()
        })
    }
}
