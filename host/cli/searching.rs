//! `search` and `mcp`.

use super::output;
use super::scope::Scope;
use crate::search::criteria::Criteria;
use crate::search::{Order, Request, Searcher};
use crate::semantic::EmbeddingModel;
use crate::transfer::team_search::{self, Found};
use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct Search {
    /// Plain words, a question, a name or an error; nothing in it is an operator
    #[arg(allow_hyphen_values = true)]
    query: Option<String>,
    #[arg(hide = true)]
    more_words: Vec<String>,
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
    /// Skip the first N results
    #[arg(long, default_value_t = 0, value_name = "N")]
    offset: usize,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    order: Order,
    /// Do not use the embedding model
    #[arg(long)]
    keyword: bool,
    /// Search your team's server, in every project that you may read
    #[arg(long, requires = "query", conflicts_with_all = ["offset", "order"])]
    team: bool,
    #[command(flatten)]
    criteria: Criteria,
}

fn show_teams(scope: &Scope, found: &[Found]) -> Result<()> {
    if scope.options.json {
        return output::json(&found);
    }
    if found.is_empty() {
        output::remark("Nothing matches in the projects that you may read.");
    }
    found.iter().try_for_each(|it| output::say(it.lines()))
}

pub fn search(scope: &Scope, search: Search) -> Result<()> {
    let (settings, store) = scope.open()?;
    store.read_briefly()?;
    let Search { query, more_words, limit, offset, order, keyword, team, criteria } = search;
    let query = query.map(|first| [vec![first], more_words].concat().join(" "));
    if team {
        let request = criteria.request(&store, None)?;
        let is_plain = !request.filter.is_narrow() && request.statuses.is_empty() && scope.options.project.is_none();
        ensure!(is_plain, "a team's server is searched by words alone\nhint: leave out the filters");
        return show_teams(scope, &team_search::search(&scope.home, &settings, &query.unwrap_or_default(), limit)?);
    }
    let request = scope.request(&store, &criteria)?;
    let is_narrow = request.filter.is_narrow() || !request.statuses.is_empty();
    ensure!(query.is_some() || is_narrow, "there is nothing to search for\nhint: give some words or a filter");
    let query = query.filter(|query| !query.trim().is_empty() || !is_narrow);
    crate::base::clock::find_zone_meanwhile();
    let mut searcher = Searcher::default();
    if !keyword
        && query.is_some()
        && let Err(error) = EmbeddingModel::chosen(&settings).and_then(|model| searcher.use_model(&scope.home, model))
    {
        output::remark(&format!("warning: searching by keyword only: {error:#}"));
    }
    let hits =
        searcher.search(&store, &mut scope.checker(&store), &Request { query, order, limit, offset, ..request })?;
    if scope.options.json {
        return output::json(&hits);
    }
    if hits.is_empty() && (offset > 0 || limit == 0) {
        output::remark("This page of results is empty; try another --offset or --limit.");
    } else if hits.is_empty() {
        scope.report_nothing(if is_narrow { "Nothing passes these filters" } else { "Nothing matches" });
    }
    output::table(
        &hits.iter().map(|hit| (&hit.row, Some(&hit.snippet))).collect::<Vec<_>>(),
        scope.options.all_projects,
    )
}

pub fn mcp(Scope { home, options }: Scope) -> Result<()> {
    let named = options.all_projects.then(|| "*".into()).or(options.project);
    let folder = || crate::agent::DEFAULT.project_folder().map_or_else(std::env::current_dir, Ok);
    let project = named.map_or_else(|| folder().map(|folder| folder.to_string_lossy().into()), Ok)?;
    crate::mcp::serve(home, project)
}
