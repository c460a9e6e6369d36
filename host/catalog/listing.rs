//! Components as the user sees them.

use super::built_in::{self, BuiltIn};
use super::manage::Candidate;
use super::registry::Installed;
use super::source::Source;
use super::{Catalog, Grant, read_pinned};
use crate::base::trouble;
use crate::domain::component::{Manifest, Role};
use crate::project::Place;
use crate::sandbox::describe;
use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub manifest: Manifest,
    pub role: Role,
    pub digest: String,
    /// It runs in the project that was asked about.
    pub enabled: bool,
    pub built_in: bool,
    pub source: String,
    /// Those in force.
    pub grants: Vec<Grant>,
    /// The projects that chose it for themselves.
    pub projects: Vec<String>,
    pub signed_by: Option<String>,
    /// Why it cannot be loaded, or how it last failed.
    pub problem: Option<String>,
}

impl Listed {
    fn new(manifest: Manifest, role: Role, digest: &str, source: String) -> Self {
        let digest = format!("sha256:{digest}");
        Listed {
            manifest,
            role,
            digest,
            source,
            enabled: false,
            built_in: false,
            grants: Vec::new(),
            projects: Vec::new(),
            signed_by: None,
            problem: None,
        }
    }

    fn of(entry: &Installed) -> Self {
        let source = Source::parse_recorded(&entry.source).map(|source| source.to_string()).unwrap_or_default();
        Listed {
            signed_by: entry.key.clone().map(|key| key.0),
            ..Listed::new(entry.manifest.clone(), entry.role, &entry.digest, source)
        }
    }
}

impl Candidate {
    pub fn listed(&self) -> Listed {
        Listed::of(&self.entry)
    }
}

fn undescribed(name: &str, version: &str) -> Manifest {
    Manifest { name: name.into(), version: version.into(), description: String::new(), asks: Vec::new() }
}

impl Catalog {
    /// It compiles and runs nothing. With no place, `enabled` is for projects that made no choice.
    pub fn list(&self, place: Option<&Place>) -> Vec<Listed> {
        let built_in = built_in::ALL.iter().map(|built_in @ &BuiltIn { name, role, .. }| Listed {
            built_in: true,
            enabled: role == Role::Scrubber && self.redacts(),
            ..Listed::new(undescribed(name, env!("CARGO_PKG_VERSION")), role, built_in.digest(), "built in".into())
        });
        let required = self.settings.policy.required_scrubbers().map(|required| Listed {
            enabled: true,
            problem: read_pinned(&required.name(), &required.path, &required.sha256.0, "tell your administrator")
                .err()
                .map(|error| format!("{error:#}")),
            ..Listed::new(
                undescribed(&required.name(), "-"),
                Role::Scrubber,
                &required.sha256.0,
                required.path.display().to_string(),
            )
        });
        let installed = self.registry.installed.iter().map(|entry| Listed {
            enabled: self.registry.scrubbers().any(|name| name == entry.manifest.name),
            grants: entry
                .grants
                .iter()
                .filter(|grant| self.check_grant(&entry.manifest, grant).is_ok())
                .cloned()
                .collect(),
            problem: self.verified(entry).err().map(|error| format!("{error:#}")),
            ..Listed::of(entry)
        });
        let mut all: Vec<Listed> = built_in.chain(required).chain(installed).collect();
        for listed in &mut all {
            let (name, role) = (listed.manifest.name.as_str(), listed.role);
            listed.enabled |=
                role != Role::Scrubber && self.registry.chosen(role, place).unwrap_or(BuiltIn::of(role).name) == name;
            listed.enabled |= self.settings.llm.provider.is_on() && self.model_summarizer(place) == name;
            let choices = self.registry.choices.iter().filter(|choice| choice.name == name);
            listed.projects = choices.filter_map(|choice| Some(choice.places.first()?.root.clone())).collect();
            listed.problem = listed.problem.take().or_else(|| trouble::last_failure(&self.home, name));
        }
        all.sort_by_key(|listed| listed.role as u8);
        all
    }

    /// As in the list, but the ones that the user did not add are asked about themselves.
    pub fn inspect(&self, name: &str, place: Option<&Place>) -> Result<Option<Listed>> {
        let Some(mut listed) = self.list(place).into_iter().find(|listed| listed.manifest.name == name) else {
            return Ok(None);
        };
        if self.registry.get(name).is_err() && listed.problem.is_none() {
            listed.manifest = Manifest { name: name.into(), ..describe(&self.load_on_trial(name)?, listed.role)? };
        }
        Ok(Some(listed))
    }

    /// What is wrong with the components that are in use anywhere.
    pub fn problems(&self) -> Vec<String> {
        self.list(None)
            .into_iter()
            .filter(|listed| listed.enabled || !listed.projects.is_empty())
            .filter_map(|listed| listed.problem)
            .collect()
    }
}
