//! Checks each part by using it, and names the way to put it right.

use super::install;
use super::layout::{self, Receipt};
use crate::agent::{self, Agent};
use crate::base::home::{Home, stage};
use crate::base::text::count;
use crate::base::{clock, trouble};
use crate::capture::is_recorded;
use crate::capture::pauses::Pauses;
use crate::catalog::Catalog;
use crate::control::configure;
use crate::distil::Components;
use crate::distil::retention::{self, Due};
use crate::domain::content::{Content, Raw};
use crate::files::{HISTORY, Output};
use crate::project::{Git, Place};
use crate::semantic::{Embedder, EmbeddingModel};
use crate::settings::Settings;
use crate::settings::policy::Policy;
use crate::store::{self, Store, replacing};
use crate::transfer::{claude_mem, recall};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Daybook works, but perhaps not as the user expects.
    Warning,
    Problem,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub verdict: Health,
    pub detail: String,
}

pub fn examine(home: &Home, place: &Place) -> Vec<Check> {
    let check = |name, on_failure, result: Result<String>| match result {
        Ok(detail) => Check { name, verdict: Health::Ok, detail },
        Err(error) => Check { name, verdict: on_failure, detail: format!("{error:#}") },
    };
    let settings = Settings::load(home);
    let usable = settings.as_ref().ok().cloned().unwrap_or_default();
    let mut checks = vec![
        check("data folder", Health::Problem, data_folder(home)),
        check(
            "settings",
            Health::Problem,
            settings
                .and_then(|settings| settings.for_project(&place.tree))
                .map(|_| home.config().display().to_string()),
        ),
        check("policy", Health::Warning, policy(home, &usable)),
        check("store", Health::Problem, store(home)),
        check("components", Health::Problem, components(home, &usable, place)),
        check("search", Health::Warning, search(home, &usable)),
    ];
    let (present, installed) = (install::present(), install::footprints(home));
    let is_in_use = |agent: &&&dyn Agent| {
        installed.contains_key(agent.name()) || present.iter().any(|it| it.name() == agent.name())
    };
    let (first, others): (Vec<&dyn Agent>, Vec<&dyn Agent>) =
        agent::ALL.iter().filter(is_in_use).partition(|it| it.name() == agent::DEFAULT.name());
    if !first.is_empty() || others.is_empty() {
        checks.push(check("plugin", Health::Warning, plugin(home)));
        checks.push(check("client", Health::Warning, agent::DEFAULT.check_version()));
    }
    checks.extend(others.into_iter().map(|agent| check(agent.name(), Health::Warning, other_agent(home, agent))));
    checks.push(check("git", Health::Warning, git(place)));
    checks.push(check("this project", Health::Warning, project(home, &usable, place)));
    checks.extend(crate::llm::key_route(&usable.llm).map(|route| {
        let verdict = if route.deserves_warning { Health::Warning } else { Health::Ok };
        Check { name: "model key", verdict, detail: route.description }
    }));
    checks.extend(usable.llm.provider.is_on().then(|| check("model", Health::Problem, model(home, &usable))));
    let files = Output::at(home, &usable, &place.tree);
    let warning = |name, detail| Check { name, verdict: Health::Warning, detail };
    checks.extend(
        files
            .layout
            .warnings
            .iter()
            .cloned()
            .chain(files.existing().err().map(|error| format!("{error:#}")))
            .map(|detail| warning("project files", detail)),
    );
    checks.extend(other_tools(home, &usable, place).into_iter().map(|detail| warning("other tools", detail)));
    checks.extend(trouble::list(home).into_iter().map(|detail| Check {
        name: "recent fault",
        verdict: Health::Warning,
        detail,
    }));
    checks
}

/// Offers to import what claude-mem or Recall has, until that is done.
pub fn other_tools(home: &Home, settings: &Settings, place: &Place) -> Vec<String> {
    let Ok(store) = Store::open(home) else { return Vec::new() };
    let database = claude_mem::default_database()
        .filter(|path| path.is_file() && store.property(claude_mem::IMPORTED).is_ok_and(|done| done.is_empty()));
    let layout = Output::at(home, settings, &place.tree).layout;
    let has_history = layout.is_recall
        && layout.folder().join(HISTORY).is_file()
        && store.property(&recall::imported(&layout)).is_ok_and(|done| done.is_empty());
    let of_claude_mem = database
        .map(|path| format!("claude-mem has memory in {}. `daybook import claude-mem` brings it in.", path.display()));
    of_claude_mem
        .into_iter()
        .chain(has_history.then(|| "This project has Recall's history. `daybook import recall` brings it in.".into()))
        .collect()
}

fn data_folder(home: &Home) -> Result<String> {
    let root = home.root().display();
    stage(&home.config(), b"probe")
        .with_context(|| format!("cannot write in {root}\nhint: free some space, or set DAYBOOK_HOME"))?;
    Ok(format!("{root} (log: {})", home.log().display()))
}

fn policy(home: &Home, settings: &Settings) -> Result<String> {
    // When the settings cannot be loaded, those given here are the defaults, which have no policy.
    let policy = Policy::load(home, false)?;
    policy.check_version(env!("CARGO_PKG_VERSION"))?;
    let rules = policy.describe().join("\n");
    let expiring = Store::open(home).map_or(Ok(Due::new()), |store| retention::due(&store, settings, clock::now()))?;
    ensure!(
        expiring.is_empty(),
        "{rules}\nkeeping {} days will erase all or part of {} for good",
        settings.retention.days,
        count(expiring.len(), "session")
    );
    Ok(if rules.is_empty() { "none in force".into() } else { rules })
}

fn store(home: &Home) -> Result<String> {
    ensure!(!replacing::is_under_way(home), "a repair or restore has not ended\nhint: `daybook repair` finishes it");
    let store = Store::open(home).map_err(store::with_way_forward)?;
    if let Some(damage) = store.damage().map_err(store::with_way_forward)? {
        bail!("{damage}\n{}", store::HOW_TO_REPAIR);
    }
    let counts = store.activity().counts()?;
    ensure!(
        counts.failed == 0,
        "{} failed\nhint: `daybook process` tries again and shows why",
        count(counts.failed, "event")
    );
    Ok(format!(
        "{}, {}, {} pending",
        count(counts.sessions, "session"),
        count(counts.observations, "observation"),
        counts.pending
    ))
}

fn components(home: &Home, settings: &Settings, place: &Place) -> Result<String> {
    let components = Components::load(home, settings)?;
    let secret = uuid::Uuid::new_v4().simple().to_string();
    let scrubbed = components.scrubbers.scrub_one(Raw(Content::of(format!("API_KEY={secret}"))))?;
    ensure!(!scrubbed.text.contains(&secret), "the scrubbers let a made-up key through\nhint: reinstall Daybook");
    components.summarize(place, |summarizer| summarizer.observe(&[]))?;
    components.classify(place, |classifier| classifier.label(&[]))?;
    let problems = Catalog::open(home, settings)?.problems();
    ensure!(
        problems.is_empty(),
        "{}\nhint: `daybook component test NAME` says more, and clears the record if it passes",
        problems.join("\n")
    );
    Ok("compiled; they run, and a made-up key is masked".into())
}

fn search(home: &Home, settings: &Settings) -> Result<String> {
    let Some(model) = EmbeddingModel::chosen(settings)? else {
        return Ok("by keyword; `daybook semantic enable` adds search by meaning".into());
    };
    Embedder::load(home, model)?.embed("probe")?;
    let waiting = count(Store::open(home)?.index().count_unembedded()?, "passage");
    Ok(format!("by keyword and with {}; {waiting} to index", model.name))
}

fn model(home: &Home, settings: &Settings) -> Result<String> {
    crate::llm::client::Client::open(home, settings)?.check().map_err(|failure| anyhow::anyhow!(failure.cause))?;
    let fitting = match (settings.llm.context(), settings.llm.context_tokens.0) {
        (None, _) => String::new(),
        (Some(tokens), 0) => format!(
            "\nrequests are fitted to a context of {tokens} tokens, Ollama's default; if the server has more, set llm.context_tokens"
        ),
        (Some(tokens), _) => format!("\nrequests are fitted to a context of {tokens} tokens (llm.context_tokens)"),
    };
    Ok(format!("the provider answers{fitting}"))
}

fn git(place: &Place) -> Result<String> {
    let program = which::which("git").ok();
    let program = program
        .context("not on PATH, so two clones are two projects, and work that is not in the code is `unverified`")?;
    if let Some(cause) = place.git_folder.as_ref().and_then(|_| Git::of(place).refusal().map(String::from)) {
        bail!("it will not read this repository, so work that is not in the code is `unverified`\n{cause}");
    }
    Ok(program.display().to_string())
}

fn plugin(home: &Home) -> Result<String> {
    let receipt = Receipt::load(home).filter(|receipt| receipt.footprints().contains_key(agent::DEFAULT.name()));
    agent::DEFAULT.diagnose(home, receipt.is_some())?;
    let Some(receipt) = receipt else { return Ok("enabled".into()) };
    has_program(home)?;
    Ok(format!("enabled, version {}", receipt.version))
}

fn has_program(home: &Home) -> Result<()> {
    ensure!(layout::program(home).is_file(), "its files are missing from the data folder\nhint: run `daybook install`");
    Ok(())
}

/// These agents skip a hook without a word, so only an event shows that theirs work.
fn other_agent(home: &Home, agent: &dyn Agent) -> Result<String> {
    let version = agent.check_version()?;
    agent.diagnose(home, true).and_then(|()| has_program(home)).context(version.clone())?;
    ensure!(
        Store::open(home)?.sessions().has_heard_from(agent.name())?,
        "{version}: it is set up, but its hooks have never fired\nhint: send it a prompt in a recorded project, and look again"
    );
    Ok(format!("{version}; its hooks fire"))
}

fn project(home: &Home, settings: &Settings, place: &Place) -> Result<String> {
    let in_force = settings.for_project(&place.tree)?;
    ensure!(
        is_recorded(&in_force.settings, place),
        "{} is not recorded\nhint: see [capture] in config.toml and daybook.toml",
        place.root
    );
    ensure!(!Pauses::load(home)?.hold(place), "recording is paused\nhint: run `daybook resume`");
    if let Some(notice) = Output::at(home, settings, &place.tree).layout.pause_notice() {
        bail!(notice);
    }
    // A store that does not open has its own check.
    Store::open(home).map_or(Ok(()), |store| configure::check_index_filter(&in_force.settings, &store))?;
    in_force.warning.map_or_else(|| Ok(format!("{} is recorded", place.root)), |warning| bail!(warning))
}
