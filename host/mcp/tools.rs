//! What the tools do. Their names and arguments are claude-mem's, with a few more.

use crate::base::home::Home;
use crate::brief::record::{self, Whole};
use crate::brief::{fence, listing};
use crate::control::notes::{self, Note};
use crate::domain::event::Speaker;
use crate::domain::ids::RecordId;
use crate::project::Place;
use crate::search::arguments::Arguments;
use crate::search::criteria::Criteria;
use crate::search::{Hit, Order, Request, Searcher};
use crate::semantic::EmbeddingModel;
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::team_search::{self, Found};
use crate::verdict::Checker;
use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

const FROM_TEAM: usize = 5;
const MOST_ROWS: usize = 100;
/// In bytes. The client swaps a result of over 50,000 characters for a short preview.
const LONGEST_ANSWER: usize = 44_000;
const EVERY_PROJECT: &str = "*";
const NOTHING: &str = "Nothing matches. Try other words, fewer filters, or project \"*\".";

pub struct Tools {
    home: Home,
    project: String,
    searcher: Searcher,
}

impl Tools {
    pub fn new(home: Home, project: String) -> Self {
        Tools { home, project, searcher: Searcher::default() }
    }

    /// `None` if there is no such tool. The store is opened for each call, so it may be replaced between them.
    pub fn call(&mut self, name: &str, arguments: Map<String, Value>) -> Option<Result<String>> {
        let tool = match name {
            "search" => Self::search,
            "timeline" => Self::timeline,
            "get_observations" => Self::get_observations,
            "remember" => Self::remember,
            _ => return None,
        };
        let store = Settings::load(&self.home).and_then(|_| Store::open(&self.home));
        Some(store.and_then(|store| tool(self, &store, Arguments(arguments))))
    }

    /// `None` for every project.
    fn place(&self, store: &Store, named: Option<String>) -> Result<Option<Place>> {
        Some(named.as_deref().unwrap_or(&self.project))
            .filter(|&name| name != EVERY_PROJECT)
            .map(|name| store.projects().place_called(name))
            .transpose()
    }

    fn checker<'a>(&'a self, store: &'a Store) -> Checker<'a> {
        Checker::new(&self.home, store, self.place(store, None).ok().flatten().as_ref())
    }

    /// The model chose these words, so they are not taken for the user's.
    fn remember(&mut self, store: &Store, mut arguments: Arguments) -> Result<String> {
        let text = arguments.text("text").unwrap_or_default();
        let place = self.place(store, arguments.text("project"))?.unwrap_or_else(Place::everywhere);
        arguments.finish()?;
        let id =
            notes::remember(&self.home, &Settings::load(&self.home)?, place, Note::new(&text, Speaker::Assistant))?;
        Ok(format!("Remembered as #{id}."))
    }

    /// The hits, and a line to put before them if the model could not be used.
    fn find(&mut self, store: &Store, request: &Request) -> Result<(Vec<Hit>, String)> {
        let model = EmbeddingModel::chosen(&Settings::load(&self.home)?)
            .and_then(|model| self.searcher.use_model(&self.home, model));
        let here = self.place(store, None).ok().flatten();
        let warning = model.err().map(|error| format!("By keyword only: {error:#}\n")).unwrap_or_default();
        Ok((self.searcher.search(store, &mut Checker::new(&self.home, store, here.as_ref()), request)?, warning))
    }

    /// The team's records that are not among the `known`. A server that is out of reach costs only a remark.
    fn teams_additions(&self, query: &str, known: &[Hit]) -> String {
        let found =
            Settings::load(&self.home).and_then(|it| team_search::search(&self.home, &it, query, 3 * FROM_TEAM));
        match found {
            Ok(mut found) => {
                found.retain(|it| known.iter().all(|hit| hit.row.title != it.title));
                found.truncate(FROM_TEAM);
                if found.is_empty() { String::new() } else { format!("\n{}", listing_of_team(&found)) }
            }
            Err(_) => "\nThe team's server could not be searched.".into(),
        }
    }

    fn search(&mut self, store: &Store, mut arguments: Arguments) -> Result<String> {
        let (project, team) = (arguments.text("project"), arguments.text("team"));
        let is_open = project.as_ref().is_none_or(|it| it == "*");
        let place = self.place(store, project)?;
        let request = arguments.request(store, place.as_ref(), MOST_ROWS)?;
        arguments.finish()?;
        let is_plain = is_open && request.offset == 0 && !request.filter.is_narrow() && request.statuses.is_empty();
        let for_team = request.query.as_deref().filter(|_| is_plain);
        let for_team = match team.as_deref() {
            Some("true") => {
                let query = for_team.context("the team's server is searched by a query alone, with no filter")?;
                let found = team_search::search(&self.home, &Settings::load(&self.home)?, query, request.limit)?;
                return Ok(if found.is_empty() { NOTHING.into() } else { listing_of_team(&found) });
            }
            Some("false") => None,
            Some(_) => bail!("team is true or false"),
            None => for_team.filter(|_| team_search::has_server(&self.home)),
        };
        let (hits, warning) = self.find(store, &request)?;
        let from_team = for_team.map(|query| self.teams_additions(query, &hits)).unwrap_or_default();
        let answer = if hits.is_empty() { NOTHING.into() } else { fence(&listing::of_hits(&hits, place.is_none())) };
        Ok(warning + &answer + &from_team)
    }

    fn timeline(&mut self, store: &Store, mut arguments: Arguments) -> Result<String> {
        let (anchor, query) = (arguments.number("anchor")?, arguments.text("query"));
        let mut depth = |name| anyhow::Ok(arguments.number(name)?.unwrap_or(5).min(MOST_ROWS));
        let (before, after) = (depth("depth_before")?, depth("depth_after")?);
        let place = self.place(store, arguments.text("project"))?;
        arguments.finish()?;
        let anchor = match (anchor, query) {
            (Some(id), _) => Some(record::find(store, RecordId(id as i64))?.row),
            (None, None) => bail!("give an anchor or a query"),
            (None, query) => {
                let filter = Criteria::default().filter(store, place.as_ref())?;
                self.find(store, &Request { query, filter, limit: 1, ..Request::default() })?.0.pop().map(|hit| hit.row)
            }
        };
        let Some(anchor) = anchor else { return Ok(NOTHING.into()) };
        let mut rows = store.memories().around(&anchor, before, after)?;
        self.checker(store).check_all(&mut rows)?;
        Ok(fence(&listing::around(&rows, anchor.id)))
    }

    fn get_observations(&mut self, store: &Store, mut arguments: Arguments) -> Result<String> {
        let ids = arguments.numbers("ids")?;
        ensure!(ids.len() <= MOST_ROWS, "ask for at most {MOST_ROWS} ids at a time");
        let with_source = arguments.text("source").is_some_and(|text| text == "true");
        let (order, limit) = (arguments.order()?, arguments.number("limit")?.unwrap_or(MOST_ROWS));
        // An id is unique in the store, so only a project that is named narrows it.
        let place = self.place(store, arguments.text("project").or(Some(EVERY_PROJECT.into())))?;
        let project = Criteria::default().filter(store, place.as_ref())?.project;
        arguments.finish()?;

        let (mut found, mut notes) = (Vec::new(), Vec::new());
        for id in ids {
            match store
                .memories()
                .get(RecordId(id as i64))?
                .filter(|stored| project.is_none_or(|project| project == stored.row.project_id))
            {
                Some(stored) => found.push(stored),
                None => notes.push(format!(
                    "There is no record #{id}{}.",
                    if project.is_some() { " in that project" } else { "" }
                )),
            }
        }
        ensure!(!found.is_empty(), "{}", notes.join(" "));
        match order {
            Order::Relevance => {}
            Order::Newest => found.sort_by_key(|stored| -stored.row.created_at),
            Order::Oldest => found.sort_by_key(|stored| stored.row.created_at),
        }
        store.activity().note_reading(&found.iter().take(limit).map(|stored| stored.row.id).collect::<Vec<_>>());
        let (mut text, mut checker) = (String::new(), self.checker(store));
        for stored in found.into_iter().take(limit) {
            let id = stored.row.id;
            let record = Whole::load(store, &mut checker, stored, with_source)?.to_text();
            if text.len() + record.len() > LONGEST_ANSWER {
                notes.push(format!(
                    "#{id} did not fit; {}.",
                    if text.is_empty() { "`daybook get` prints the rest" } else { "ask for it alone" }
                ));
            }
            if text.is_empty() || text.len() + record.len() <= LONGEST_ANSWER {
                text += &format!("{}\n\n", &record[..record.floor_char_boundary(LONGEST_ANSWER)]);
            }
        }
        Ok([fence(&text)].into_iter().chain(notes).collect::<Vec<_>>().join("\n"))
    }
}

fn listing_of_team(found: &[Found]) -> String {
    let lines: Vec<String> = found.iter().map(Found::lines).collect();
    format!("From the team's server. Each is the word of the member it names:\n{}", fence(&lines.join("\n")))
}
