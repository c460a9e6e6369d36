//! `daybook component`.

use super::component_report as report;
use super::output::{self, say};
use super::scope::Scope;
use crate::catalog::contract::Own;
use crate::catalog::manage::Expected;
use crate::catalog::samples;
use crate::catalog::source::Source;
use crate::catalog::{Catalog, Grant, scaffold};
use crate::domain::component::Role;
use crate::settings::Settings;
use crate::settings::policy::{Digest, Key};
use crate::store::Store;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the components, and which of them run in this project
    List,
    /// Show what a component is and what it asks for
    Inspect {
        /// An installed one's name, a file, an HTTPS URL or an OCI reference
        component: String,
    },
    /// Install a component, pin its SHA-256 and enable it
    Add {
        /// A file, an HTTPS URL or an OCI reference
        source: String,
        #[command(flatten)]
        trust: Trust,
        /// Give it what it asks for: scratch, or read:NAME=FOLDER
        #[arg(long)]
        grant: Vec<Grant>,
        /// Install it without enabling it
        #[arg(long)]
        disabled: bool,
    },
    /// Fetch a component again, and move its pin
    Update {
        name: String,
        /// [default: where it came from]
        source: Option<String>,
        #[command(flatten)]
        trust: Trust,
    },
    /// Uninstall a component
    Remove { name: String },
    /// Use a component in all projects, or with --project in one
    Enable {
        name: String,
        /// Give it what it asks for: scratch, or read:NAME=FOLDER
        #[arg(long)]
        grant: Vec<Grant>,
        /// Take a grant back
        #[arg(long, value_name = "CAPABILITY")]
        revoke: Vec<String>,
    },
    /// Stop using a component, or with --project in one
    Disable { name: String },
    /// Check a component against its contract, and time it
    Test {
        /// An installed one's name, or a file
        component: String,
        /// Also show what it makes of this text, prompt or title
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// What a scrubber must mask and must leave [default: ./samples.toml, if the scrubber is a file]
        #[arg(long, value_name = "FILE")]
        samples: Option<PathBuf>,
    },
    /// Write a Rust project for a new component
    New {
        /// Its last part is the component's name
        folder: PathBuf,
        /// scrubber, summarizer or classifier
        #[arg(long, default_value = "scrubber", value_parser = role)]
        role: Role,
    },
}

#[derive(clap::Args)]
pub struct Trust {
    /// Refuse it unless it has this digest
    #[arg(long, value_name = "DIGEST", value_parser = |text: &str| Digest::try_from(text.to_owned()))]
    sha256: Option<Digest>,
    /// Refuse it, and every update, unless signed by this minisign key or .pub file
    #[arg(long, value_parser = key)]
    key: Option<Key>,
    /// The signature [default: the .minisig beside it]
    #[arg(long, value_name = "FILE")]
    signature: Option<PathBuf>,
}

fn role(word: &str) -> Result<Role, &'static str> {
    Role::from_word(&word.to_lowercase()).ok_or("expected scrubber, summarizer or classifier")
}

fn key(text: &str) -> Result<Key, &'static str> {
    std::fs::read_to_string(text).unwrap_or(text.into()).try_into()
}

impl Trust {
    fn expected(self) -> Result<Expected> {
        let read =
            |path: PathBuf| std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()));
        Ok(Expected { digest: self.sha256, key: self.key, signature: self.signature.map(read).transpose()? })
    }
}

fn new(folder: &Path, role: Role) -> Result<()> {
    let wasm = scaffold::write(folder, role)?;
    let (role, folder) = (role.word(), folder.display());
    say(format!(
        "Wrote a {role} in {folder}; its code is src/lib.rs. In that folder:\n\n  rustup target add wasm32-wasip2\n  \
         cargo build --release --target wasm32-wasip2\n  daybook component add {wasm}"
    ))
}

/// A name that is not installed gets that said, and not that it is no file.
fn source_of(text: &str) -> Result<Source> {
    let is_name = crate::domain::component::is_plain_name(&text.replace('_', "-")) && !Path::new(text).is_file();
    anyhow::ensure!(
        !is_name,
        "there is no component or file called {text:?}\nhint: `daybook component list` shows the names"
    );
    Source::parse(text)
}

pub fn run(scope: &Scope, action: Action) -> Result<()> {
    if let Action::New { folder, role } = action {
        return new(&folder, role);
    }
    let (mut catalog, json) = (Catalog::open(&scope.home, &Settings::load(&scope.home)?)?, scope.options.json);
    // Unlike other commands, these are for all projects unless one is named.
    let places = scope
        .options
        .project
        .as_ref()
        .map(|_| scope.places(&Store::open(&scope.home)?))
        .transpose()?
        .unwrap_or_default();
    let here = places.first().cloned().or_else(|| Some(crate::project::Place::of(&std::env::current_dir().ok()?)));
    let here = here.as_ref().filter(|_| !scope.options.all_projects);
    let show = |catalog: &Catalog, name: &str, news: &str| {
        let listed = catalog.inspect(name, here)?.context("it is not installed")?;
        if json { output::json(&listed) } else { report::details(&listed).and_then(|()| say(format!("\n{news}"))) }
    };
    let applies = "It applies from now on; `daybook rebuild` applies it to what is stored.";
    match action {
        Action::List if json => output::json(&catalog.list(here)),
        Action::List => report::table(&catalog.list(here)),
        Action::Inspect { component } => {
            let examined = || {
                anyhow::Ok(
                    catalog
                        .examine(&source_of(&component)?, Expected::default())
                        .context("cannot inspect it")?
                        .listed(),
                )
            };
            let listed = catalog.inspect(&component, here)?.map_or_else(examined, Ok)?;
            if json { output::json(&listed) } else { report::details(&listed) }
        }
        Action::Add { source, trust, grant, disabled } => {
            let source = Source::parse(&source)?;
            let candidate =
                catalog.examine(&source, trust.expected()?).with_context(|| format!("cannot add {source}"))?;
            let name = catalog.add(candidate, grant, (!disabled).then_some(places))?;
            show(
                &catalog,
                &name,
                &if disabled {
                    format!("Added. `daybook component enable {name}` turns it on.")
                } else {
                    format!("Added. {applies}")
                },
            )
        }
        Action::Update { name, source, trust } => {
            let source = source.as_deref().map(Source::parse).transpose()?;
            let is_new =
                catalog.update(&name, source, trust.expected()?).with_context(|| format!("cannot update {name}"))?;
            show(&catalog, &name, &if is_new { format!("Updated. {applies}") } else { "It was up to date.".into() })
        }
        Action::Remove { name } => catalog.remove(&name).and_then(|()| say(format!("Removed {name}."))),
        Action::Enable { name, grant, revoke } => {
            catalog.enable(&name, places, grant, &revoke)?;
            show(&catalog, &name, &format!("Enabled. {applies}"))
        }
        Action::Disable { name } => catalog.disable(&name, places).and_then(|()| say(format!("Disabled {name}."))),
        Action::Test { component, text, samples } => {
            let own = |role: Role, usual: Option<PathBuf>| {
                ensure!(samples.is_none() || role == Role::Scrubber, "only a scrubber takes samples\nhint: use --text");
                let file = samples.clone().or(usual.filter(|file| role == Role::Scrubber && file.exists()));
                Ok(Own { text: text.as_deref(), samples: file.map_or(Ok(Vec::new()), |file| samples::read(&file))? })
            };
            let (listed, checks) = match catalog.list(here).into_iter().find(|listed| listed.manifest.name == component)
            {
                Some(listed) => catalog
                    .test_installed(&component, listed.role, &own(listed.role, None)?)
                    .map(|checks| (listed, checks))?,
                None => {
                    let candidate =
                        catalog.examine(&source_of(&component)?, Expected::default()).context("cannot test it")?;
                    let own = own(candidate.listed().role, Some(samples::USUAL_FILE.into()))?;
                    (candidate.listed(), catalog.test_candidate(&candidate, &own)?)
                }
            };
            report::checks(&listed, &checks, json)
        }
        Action::New { .. } => Ok(()),
    }
}
