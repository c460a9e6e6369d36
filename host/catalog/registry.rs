//! `components.json`: what the user installed and chose. A file, because a hook
//! must know its scrubbers even when the database cannot be read.

use super::Grant;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::domain::component::{Manifest, Role};
use crate::project::Place;
use crate::settings::policy::Key;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const FILE: &str = "components.json";

#[derive(Clone, Deserialize, Serialize)]
pub struct Installed {
    #[serde(flatten)]
    pub manifest: Manifest,
    pub role: Role,
    pub digest: String,
    pub source: String,
    pub signature: Option<String>,
    /// The key that every update must be signed with.
    pub key: Option<Key>,
    pub grants: Vec<Grant>,
}

impl Installed {
    /// Named by its digest, so that an update that is cut short leaves the old one whole.
    pub fn file(&self, home: &Home) -> PathBuf {
        home.join("components").join(format!("{}-{:.12}.wasm", self.manifest.name, self.digest))
    }
}

#[derive(Deserialize, Serialize)]
pub struct Choice {
    pub name: String,
    pub role: Role,
    /// Every known place of one project; none for all projects.
    pub places: Vec<Place>,
}

impl Choice {
    /// `None` asks whether it is the choice for all projects.
    pub fn is_for(&self, place: Option<&Place>) -> bool {
        place.map_or(self.places.is_empty(), |place| self.places.iter().any(|known| known.is_same(place)))
    }
}

#[derive(Default, Deserialize, Serialize)]
pub struct Registry {
    pub installed: Vec<Installed>,
    pub choices: Vec<Choice>,
}

impl Registry {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.join(FILE);
        let parsed = read_optional(&path)?.map(|text| serde_json::from_str(&text)).transpose().ok();
        let damaged = || format!("{} is damaged\nhint: remove it, and add your components again", path.display());
        Ok(parsed.with_context(damaged)?.unwrap_or_default())
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        write_atomically(&home.join(FILE), &serde_json::to_vec_pretty(self)?)
    }

    pub fn get(&self, name: &str) -> Result<&Installed> {
        let found = self.installed.iter().find(|installed| installed.manifest.name == name);
        found.with_context(|| {
            format!("no component called {name:?} is installed\nhint: `daybook component list` shows them")
        })
    }

    pub fn scrubbers(&self) -> impl Iterator<Item = &str> {
        self.choices.iter().filter(|choice| choice.role == Role::Scrubber).map(|choice| choice.name.as_str())
    }

    /// The project's own choice, or else the one for all projects.
    pub fn chosen(&self, role: Role, place: Option<&Place>) -> Option<&str> {
        let find = |place| self.choices.iter().find(|choice| choice.role == role && choice.is_for(place));
        find(place).or_else(|| find(None)).map(|choice| choice.name.as_str())
    }
}
