//! Adding, updating, removing and choosing components. A change is made only when
//! every check has passed, and it is in the audit log first.

use super::built_in::BuiltIn;
use super::grants::scratch_folder;
use super::registry::{Choice, Installed, Registry};
use super::source::{Fetched, Source};
use super::{Catalog, Grant};
use crate::base::home::write_atomically;
use crate::base::lock::{Job, Lock};
use crate::base::text::{clip, one_line};
use crate::base::{audit, sha256, trouble};
use crate::domain::component::{Role, is_plain_name};
use crate::project::Place;
use crate::sandbox::{self, Terms};
use crate::settings::policy::{Digest, Key};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// What the user expects of a component's bytes.
#[derive(Default)]
pub struct Expected {
    pub digest: Option<Digest>,
    pub key: Option<Key>,
    /// In place of the one beside the component.
    pub signature: Option<String>,
}

/// A component that has passed every check, and is not installed yet.
pub struct Candidate {
    pub(super) entry: Installed,
    pub(super) wasm: Vec<u8>,
}

impl Catalog {
    pub fn examine(&self, source: &Source, expected: Expected) -> Result<Candidate> {
        let Fetched { wasm, signature } = source.fetch(&self.home, &self.settings)?;
        let (digest, signature) = (sha256(&wasm), expected.signature.or(signature));
        if let Some(Digest(wanted)) = expected.digest {
            ensure!(wanted == digest, "its SHA-256 digest is {digest}, not {wanted}\nhint: check both with its author");
        }
        if let Some(key) = &expected.key {
            let signature = signature
                .as_deref()
                .context("it has no signature\nhint: put its .minisig beside it, or pass --signature")?;
            ensure!(
                key.signed(&wasm, signature),
                "its signature is wrong: not from that key, or not of this file\nhint: check both with its author"
            );
        }
        let role = sandbox::role_of(&wasm)?;
        self.settings.policy.permit_component(&wasm, &digest, signature.as_deref())?;
        let terms = Terms { limits: self.settings.limits, is_trial: true, ..Terms::default() };
        let mut manifest = sandbox::describe(&self.sandbox.load("it", &wasm, &digest, terms)?, role)?;
        ensure!(
            is_plain_name(&manifest.name),
            "its name is not up to 48 of a-z, 0-9 and -, starting with a letter\nhint: rename its package"
        );
        ensure!(manifest.asks.len() <= 16, "it asks for more than 16 things");
        for (text, columns) in manifest
            .asks
            .iter_mut()
            .chain([&mut manifest.version])
            .map(|text| (text, 60))
            .chain([(&mut manifest.description, 160)])
        {
            *text = clip(&one_line(text), columns);
        }
        let entry = Installed {
            manifest,
            role,
            digest,
            source: source.to_record(),
            signature,
            key: expected.key,
            grants: Vec::new(),
        };
        Ok(Candidate { entry, wasm })
    }

    /// Takes the lock and reads the registry afresh, so that two commands cannot undo each other.
    fn change(&mut self, event: &str, name: &str, change: impl FnOnce(&mut Self) -> Result<Value>) -> Result<()> {
        let _lock = Lock::wait(&self.home, Job::COMPONENTS)?;
        self.registry = Registry::load(&self.home)?;
        let before = self.registry.get(name).ok().cloned();
        let mut details = change(self)?;
        let after = self.registry.get(name).ok();
        details["name"] = name.into();
        if let Some(entry) = after.or(before.as_ref()) {
            (details["version"], details["digest"], details["grants"]) =
                (json!(entry.manifest.version), json!(format!("sha256:{}", entry.digest)), json!(entry.grants));
        }
        audit::record(&self.home, event, details)?;
        self.registry.save(&self.home)?;
        if let Some(old) = before.filter(|old| after.is_none_or(|new| new.digest != old.digest)) {
            let _ = std::fs::remove_file(old.file(&self.home));
            self.drop_unused_compiled();
        }
        if after.is_none_or(|entry| entry.grants.iter().all(|grant| grant.capability != "scratch")) {
            let _ = std::fs::remove_dir_all(scratch_folder(&self.home, name));
        }
        trouble::absolve(&self.home, name);
        Ok(())
    }

    fn put(&mut self, entry: Installed, wasm: &[u8]) -> Result<Value> {
        write_atomically(&entry.file(&self.home), wasm)?;
        let details = json!({ "source": Source::parse_recorded(&entry.source)?.to_string() });
        self.registry.installed.retain(|other| other.manifest.name != entry.manifest.name);
        self.registry.installed.push(entry);
        Ok(details)
    }

    /// Returns its name. `places` are as for [`Catalog::enable`]; with `None` it stays off.
    pub fn add(
        &mut self,
        Candidate { mut entry, wasm }: Candidate,
        grants: Vec<Grant>,
        places: Option<Vec<Place>>,
    ) -> Result<String> {
        let name = entry.manifest.name.clone();
        ensure!(
            !name.starts_with("daybook-"),
            "names that start with daybook- are for the built-in components\nhint: rename its package"
        );
        ensure!(entry.role != Role::Scrubber || places.as_ref().is_none_or(Vec::is_empty), "{EVERYWHERE}");
        grants.iter().try_for_each(|grant| self.check_grant(&entry.manifest, grant))?;
        self.change("component-added", &name, |catalog| {
            let known = catalog.registry.get(&name).ok();
            ensure!(
                known.is_none_or(|known| known.digest == entry.digest),
                "another build of {name} is installed\nhint: `daybook component update {name} SOURCE` replaces it"
            );
            entry.key = entry.key.or(known.and_then(|known| known.key.clone()));
            entry.grants = merged(known.map_or(&[], |known| &known.grants), grants);
            catalog.put(entry, &wasm)
        })?;
        places.map(|places| self.enable(&name, places, Vec::new(), &[])).transpose()?;
        Ok(name)
    }

    /// False if nothing was new. It keeps the grants that it still asks for, and gains none.
    pub fn update(&mut self, name: &str, source: Option<Source>, mut expected: Expected) -> Result<bool> {
        ensure!(BuiltIn::named(name).is_none(), "it is built in\nhint: it is updated with Daybook");
        let old = self.registry.get(name)?.clone();
        expected.key = expected.key.or(old.key.clone());
        let Candidate { mut entry, wasm } =
            self.examine(&source.map_or_else(|| Source::parse_recorded(&old.source), Ok)?, expected)?;
        let (role, manifest) = (entry.role, &entry.manifest);
        ensure!(
            (role, manifest.name.as_str()) == (old.role, name),
            "that is the {} {}\nhint: `daybook component add` installs it",
            role.word(),
            manifest.name
        );
        entry.grants = old.grants.iter().filter(|grant| manifest.asks.contains(&grant.capability)).cloned().collect();
        let is_new = entry.digest != old.digest || self.verified(&old).is_err();
        self.change("component-updated", name, |catalog| catalog.put(entry, &wasm))?;
        Ok(is_new)
    }

    fn ensure_optional(&self, name: &str) -> Result<()> {
        let is_required = self.settings.policy.required_scrubbers().any(|required| required.name() == name);
        ensure!(!is_required, "the managed policy requires {name}");
        ensure!(
            BuiltIn::named(name).is_none(),
            "{name} is built in, and stays\nhint: to use another summarizer or classifier, enable that one"
        );
        self.registry.get(name).map(drop)
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.ensure_optional(name)?;
        self.change("component-removed", name, |catalog| {
            catalog.registry.installed.retain(|installed| installed.manifest.name != name);
            catalog.registry.choices.retain(|choice| choice.name != name);
            Ok(json!({}))
        })
    }

    /// `places` are those of one project, or none for all projects.
    pub fn enable(&mut self, name: &str, places: Vec<Place>, grants: Vec<Grant>, revoked: &[String]) -> Result<()> {
        let role = BuiltIn::named(name)
            .map_or_else(|| self.registry.get(name).map(|entry| entry.role), |built_in| Ok(built_in.role))?;
        ensure!(role != Role::Scrubber || places.is_empty(), "{EVERYWHERE}");
        if let Ok(entry) = self.registry.get(name) {
            self.verified(entry)?;
            grants.iter().try_for_each(|grant| self.check_grant(&entry.manifest, grant))?;
            let unknown = revoked.iter().find(|revoked| !entry.manifest.asks.contains(revoked));
            ensure!(unknown.is_none(), "{name} does not ask for {}", unknown.map_or("", String::as_str));
        } else {
            ensure!(grants.is_empty() && revoked.is_empty(), "{name} takes no grants");
        }
        self.change("component-enabled", name, |Catalog { registry, .. }| {
            if let Some(entry) = registry.installed.iter_mut().find(|entry| entry.manifest.name == name) {
                entry.grants = merged(&entry.grants, grants);
                entry.grants.retain(|grant| !revoked.contains(&grant.capability));
            }
            let details = json!({ "project": places.first().map(|place| &place.root) });
            registry.choices.retain(|choice| {
                choice.role != role || !choice.is_for(places.first()) || role == Role::Scrubber && choice.name != name
            });
            // A default needs no choice, except in a project that departs from the rest.
            if name != BuiltIn::of(role).name || !places.is_empty() {
                registry.choices.push(Choice { name: name.into(), role, places });
            }
            Ok(details)
        })
    }

    /// With no places it is off everywhere; in one project the built-in takes its place.
    pub fn disable(&mut self, name: &str, places: Vec<Place>) -> Result<()> {
        self.ensure_optional(name)?;
        let role = self.registry.get(name)?.role;
        if !places.is_empty() {
            let is_in_use = role == Role::Scrubber || self.registry.chosen(role, places.first()) == Some(name);
            return if is_in_use { self.enable(BuiltIn::of(role).name, places, Vec::new(), &[]) } else { Ok(()) };
        }
        self.change("component-disabled", name, |catalog| {
            catalog.registry.choices.retain(|choice| choice.name != name);
            Ok(json!({}))
        })
    }
}

const EVERYWHERE: &str = "a scrubber runs in every project or in none\nhint: leave out --project";

fn merged(old: &[Grant], new: Vec<Grant>) -> Vec<Grant> {
    let mut all: Vec<Grant> =
        old.iter().filter(|old| new.iter().all(|new| new.capability != old.capability)).cloned().collect();
    all.extend(new);
    all
}
