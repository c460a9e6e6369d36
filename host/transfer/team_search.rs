//! Searches every project that the user may read on their team servers. Nothing of it is stored.

use super::client::Client;
use super::protocol::{Hit, LONGEST_QUERY, MOST_HITS, Search};
use super::remotes;
use super::team::is_lesson;
use crate::base::clock;
use crate::base::home::Home;
use crate::base::text::{clip, one_line};
use crate::catalog::Catalog;
use crate::domain::content::{Content, Key, Raw};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use serde::Serialize;

const TEXT_COLUMNS: usize = 400;

#[derive(Serialize)]
pub struct Found {
    id: String,
    pub project: String,
    author: String,
    kind: String,
    pub title: String,
    text: String,
    files: Vec<String>,
    created_at: String,
}

impl From<Hit> for Found {
    fn from(Hit { id, project, at, content }: Hit) -> Self {
        let (kind, facts) = if is_lesson(&content) { (Key::Order, "") } else { (Key::Kind, content.get(Key::Facts)) };
        Found {
            id,
            project,
            author: content.get(Key::Author).into(),
            kind: content.get(kind).into(),
            title: content.get(Key::Title).into(),
            text: format!("{}\n{facts}", content.text).trim().into(),
            files: content.get(Key::Files).lines().map(String::from).collect(),
            created_at: clock::iso(at),
        }
    }
}

impl Found {
    /// With its text, because no other command can fetch that.
    pub fn lines(&self) -> String {
        let Found { id, project, author, kind, title, text, created_at, .. } = self;
        let heading = format!("{project} · {kind} · from {author} · {created_at:.10} · {id}");
        let told = Some(text).filter(|text| !text.is_empty() && *text != title);
        let lines = [&heading, title].into_iter().chain(told).map(|line| clip(&one_line(line), TEXT_COLUMNS));
        lines.collect::<Vec<_>>().join("\n  ")
    }
}

pub fn has_server(home: &Home) -> bool {
    remotes::servers(home).is_ok_and(|servers| !servers.is_empty())
}

/// The query is scrubbed like all that leaves the machine.
pub fn search(home: &Home, settings: &Settings, query: &str, limit: usize) -> Result<Vec<Found>> {
    let servers = remotes::servers(home)?;
    ensure!(!servers.is_empty(), "no team server is known\nhint: run `daybook login URL`");
    ensure!(query.len() <= LONGEST_QUERY, "the query is over {LONGEST_QUERY} bytes\nhint: give its telling words");
    let query = Scrubbers::load(&Catalog::open(home, settings)?)?.scrub_one(Raw(Content::of(query)))?.text.clone();
    let (search, mut found) = (Search { query, limit: limit.min(MOST_HITS) }, Vec::new());
    for server in servers {
        let hits = Client::open(home, settings, &server).and_then(|client| client.search(&search));
        found.extend(hits.with_context(|| format!("cannot search {server}"))?.into_iter().enumerate());
    }
    found.sort_by_key(|&(rank, _)| rank);
    Ok(found.into_iter().take(limit).map(|(_, hit)| hit.into()).collect())
}
