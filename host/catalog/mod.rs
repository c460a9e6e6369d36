//! Which components there are, which are in use, and on what terms.
//!
//! Invariant: a component is loaded only if its bytes match their pin and the
//! policy allows it, and it gets what it asks, the user grants and the policy
//! allows, all three. Only [`source`] reaches the network, and no hook calls it.

mod built_in;
pub mod contract;
mod grants;
pub mod listing;
pub mod manage;
mod oci;
mod registry;
pub mod samples;
pub mod scaffold;
pub mod source;

use crate::base::home::Home;
use crate::base::sha256;
use crate::domain::component::Role;
use crate::project::Place;
use crate::sandbox::{Completer, Guest, Sandbox, Scanner, Terms};
use crate::settings::{ComponentSettings, Settings};
use anyhow::{Context, Result, ensure};
use built_in::BuiltIn;
use registry::{Installed, Registry};
use serde_json::Value;
use std::path::Path;

pub use grants::{Grant, empty_scratch_folders};

pub struct Catalog {
    pub home: Home,
    settings: Settings,
    sandbox: Sandbox,
    registry: Registry,
}

fn as_pairs(settings: Option<&ComponentSettings>) -> Vec<(String, String)> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let items = settings.into_iter().flatten().flat_map(|(key, value)| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .map(move |item| (key.to_lowercase(), text(item)))
    });
    items.collect()
}

fn read_pinned(name: &str, file: &Path, digest: &str, remedy: &str) -> Result<Vec<u8>> {
    let wasm = source::read_file(file).with_context(|| format!("{name} cannot be loaded"))?;
    ensure!(
        sha256(&wasm) == digest,
        "{name} has changed: {} no longer has its pinned SHA-256 digest\nhint: {remedy}",
        file.display()
    );
    Ok(wasm)
}

impl Catalog {
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        Ok(Catalog {
            home: home.clone(),
            settings: settings.clone(),
            sandbox: Sandbox::new(home, &settings.limits)?,
            registry: Registry::load(home)?,
        })
    }

    /// The name of the summarizer or classifier for a place, and of the built-in to fall back on.
    pub fn chosen(&self, role: Role, place: &Place) -> (&str, &'static str) {
        let built_in = BuiltIn::of(role).name;
        (self.registry.chosen(role, Some(place)).filter(|name| !self.uses_model(name)).unwrap_or(built_in), built_in)
    }

    fn uses_model(&self, name: &str) -> bool {
        let is_granted = |entry: &Installed| {
            entry
                .grants
                .iter()
                .any(|grant| grant.capability == "model" && self.check_grant(&entry.manifest, grant).is_ok())
        };
        name == built_in::MODEL_SUMMARIZER || self.registry.get(name).is_ok_and(is_granted)
    }

    /// The summarizer that improves on the offline one: the user's own if it was granted a model.
    pub fn model_summarizer(&self, place: Option<&Place>) -> &str {
        self.registry
            .chosen(Role::Summarizer, place)
            .filter(|name| self.uses_model(name))
            .unwrap_or(built_in::MODEL_SUMMARIZER)
    }

    pub fn load_with_model(&self, name: &str, model: Completer) -> Result<Guest> {
        let mut terms = self.terms(name, false);
        terms.settings.push(("language".into(), self.settings.llm.language.clone()));
        terms.settings.extend(self.settings.llm.context().map(|tokens| ("context_tokens".into(), tokens.to_string())));
        self.load_on(name, Terms { model: Some(model), ..terms })
    }

    pub fn redacts(&self) -> bool {
        self.settings.capture.redact
    }

    /// The built-in first, then those that the policy requires, then the user's.
    pub fn scrubbers(&self) -> Result<Vec<Scanner>> {
        let mut guests = vec![self.load(BuiltIn::of(Role::Scrubber).name)?];
        for required in self.settings.policy.required_scrubbers() {
            guests.push(self.load_required(required, false)?);
        }
        for name in self.registry.scrubbers() {
            guests.push(self.load(name)?);
        }
        Ok(guests.into_iter().map(Scanner).collect())
    }

    /// Changes whenever the scrubbers may come to find something else.
    pub fn digest_of_scrubbers(&self) -> String {
        let required = self.settings.policy.required_scrubbers().map(|it| (&it.sha256.0, Some(&it.settings)));
        let added = self.registry.scrubbers().filter_map(|name| self.registry.get(name).ok());
        let added = added.map(|it| (&it.digest, self.settings.components.get(&it.manifest.name)));
        let built_in = BuiltIn::of(Role::Scrubber);
        let own = (built_in.digest(), self.redacts(), self.settings.components.get(built_in.name));
        crate::base::digest([format!("{:?}", (own, required.chain(added).collect::<Vec<_>>()))])
    }

    pub fn load(&self, name: &str) -> Result<Guest> {
        self.load_on(name, self.terms(name, false))
    }

    fn load_on_trial(&self, name: &str) -> Result<Guest> {
        let required = self.settings.policy.required_scrubbers().find(|required| required.name() == name);
        required
            .map_or_else(|| self.load_on(name, self.terms(name, true)), |required| self.load_required(required, true))
    }

    /// Compiles the built-in components now, so that no hook has to.
    pub fn warm_up(&self) -> Result<()> {
        Role::ALL.iter().try_for_each(|&role| self.load(BuiltIn::of(role).name).map(drop))
    }

    pub fn drop_unused_compiled(&self) {
        let required = self.settings.policy.required_scrubbers().map(|required| required.sha256.0.as_str());
        let installed = self.registry.installed.iter().map(|installed| installed.digest.as_str());
        let built_in = built_in::ALL.iter().map(|built_in| built_in.digest());
        self.sandbox.keep_compiled(&built_in.chain(required).chain(installed).collect::<Vec<_>>());
    }

    /// No grants yet.
    fn terms(&self, name: &str, is_trial: bool) -> Terms {
        Terms {
            limits: self.settings.limits,
            settings: as_pairs(self.settings.components.get(name)),
            is_trial,
            ..Terms::default()
        }
    }

    fn load_on(&self, name: &str, mut terms: Terms) -> Result<Guest> {
        if let Some(built_in) = BuiltIn::named(name) {
            return self.sandbox.load(name, built_in.wasm, built_in.digest(), terms);
        }
        let installed = self.registry.get(name)?;
        let wasm = self.verified(installed)?;
        self.grant_to(installed, &mut terms);
        self.sandbox.load(name, &wasm, &installed.digest, terms)
    }

    /// The policy may have changed since it was added, and so may the file.
    fn verified(&self, installed: &Installed) -> Result<Vec<u8>> {
        let (name, policy) = (&installed.manifest.name, &self.settings.policy);
        let remedy = format!("run `daybook component update {name}`, or remove it");
        let wasm = read_pinned(name, &installed.file(&self.home), &installed.digest, &remedy)?;
        let permitted = source::Source::parse_recorded(&installed.source)
            .and_then(|source| policy.permit_source(&source.to_string()))
            .and_then(|()| policy.permit_component(&wasm, &installed.digest, installed.signature.as_deref()));
        permitted.with_context(|| format!("{name} may not run"))?;
        Ok(wasm)
    }

    fn load_required(&self, required: &crate::settings::policy::RequiredScrubber, is_trial: bool) -> Result<Guest> {
        let name = required.name();
        let wasm = read_pinned(&name, &required.path, &required.sha256.0, "tell your administrator")?;
        // The user's limits could be set too low for it, but that only stops recording.
        let terms = Terms { settings: as_pairs(Some(&required.settings)), ..self.terms(&name, is_trial) };
        self.sandbox.load(&name, &wasm, &required.sha256.0, terms)
    }
}

pub fn digest_of_built_in_scrubber() -> &'static str {
    BuiltIn::of(Role::Scrubber).digest()
}

/// Some added component may keep or read files, or ask a model.
pub fn has_grants(home: &Home) -> Result<bool> {
    Ok(Registry::load(home)?.installed.iter().any(|it| !it.grants.is_empty()))
}
