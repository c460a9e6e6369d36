//! What `install` puts in the data folder: the program, the agent's files, and a receipt.

use crate::agent;
use crate::base::home::{Home, read_optional, stage, write_atomically};
use crate::domain::ids::FIRST_AGENT;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub version: String,
    /// The program that was installed from, where an upgrade will appear.
    pub source: PathBuf,
    pub source_modified: Option<SystemTime>,
    /// How each agent's settings were before, for `uninstall`.
    agents: Option<Footprints>,
    /// The first agent's, where the first release reads and writes it.
    #[serde(default)]
    client_keys: Value,
}

/// By the names of the agents that Daybook is installed in.
pub type Footprints = BTreeMap<String, Value>;

impl Receipt {
    pub fn file(home: &Home) -> PathBuf {
        home.join("install.json")
    }

    pub fn load(home: &Home) -> Option<Self> {
        serde_json::from_str(&read_optional(&Self::file(home)).ok()??).ok()
    }

    pub fn footprints(&self) -> Footprints {
        self.agents.clone().unwrap_or_else(|| [(FIRST_AGENT.into(), self.client_keys.clone())].into())
    }

    pub fn with(self, agents: Footprints) -> Self {
        Receipt { client_keys: agents.get(FIRST_AGENT).cloned().unwrap_or_default(), agents: Some(agents), ..self }
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        write_atomically(&Self::file(home), &serde_json::to_vec_pretty(self)?)
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn program(home: &Home) -> PathBuf {
    home.join("bin").join(format!("daybook{}", std::env::consts::EXE_SUFFIX))
}

fn copy_program(from: &Path, to: &Path) -> std::io::Result<()> {
    let staged = stage(to, &[])?.into_temp_path();
    fs::copy(from, &staged)?;
    #[cfg(unix)]
    fs::set_permissions(&staged, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    // Windows lets a running program be renamed, but not replaced.
    #[cfg(windows)]
    let _ = fs::rename(to, to.with_extension("old"));
    Ok(staged.persist(to)?)
}

/// Lays out the running program and these agents' plugins.
pub fn write(home: &Home, agents: Footprints) -> Result<()> {
    let (running, installed) = (dunce::canonicalize(std::env::current_exe()?)?, program(home));
    let is_installed_copy = dunce::canonicalize(&installed).is_ok_and(|installed| installed == running);
    if !is_installed_copy {
        copy_program(&running, &installed).with_context(|| format!("cannot write {}", installed.display()))?;
    }
    let mut hooked = agent::ALL.iter().filter(|agent| agents.contains_key(agent.name()));
    hooked.try_for_each(|agent| agent.lay_out(home, &installed))?;
    let source = Receipt::load(home).filter(|_| is_installed_copy).map_or(running, |receipt| receipt.source);
    let (version, source_modified) = (VERSION.into(), modified(&source));
    Receipt { version, source_modified, source, agents: None, client_keys: Value::Null }.with(agents).save(home)
}
