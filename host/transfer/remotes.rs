//! The remotes that `sync` remembers, and the tokens that `login` saves for servers.

use super::checkout::{self, PERSONAL, TEAM};
use crate::base::digest;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::project::Place;
use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const FILE: &str = "sync.json";
const TOKENS: &str = "tokens.json";
pub const TOKEN_VARIABLE: &str = "DAYBOOK_TOKEN";

#[derive(Clone, Deserialize, Serialize)]
pub struct Remote {
    pub url: String,
    /// Only this project travels; with none, all do.
    pub place: Option<Place>,
    /// With a name, it is a team's remote.
    pub author: Option<String>,
    /// With it, the remote is a team server, which has the project under this name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_on_server: Option<String>,
}

impl Remote {
    pub fn shown(&self) -> String {
        checkout::shown(&self.url)
    }

    pub fn is_teams(&self) -> bool {
        self.author.is_some()
    }

    pub(super) fn branch(&self) -> &'static str {
        if self.is_teams() { TEAM } else { PERSONAL }
    }

    /// Its name in the store.
    pub(super) fn key(&self) -> String {
        format!("sync-{}", digest([&self.url, self.project_on_server.as_deref().unwrap_or(self.branch())]))
    }
}

fn read<T: Default + DeserializeOwned>(home: &Home, file: &str, remedy: &str) -> Result<T> {
    let parsed = read_optional(&home.join(file))?.map(|text| serde_json::from_str(&text).ok());
    parsed
        .unwrap_or(Some(T::default()))
        .with_context(|| format!("{} is damaged\nhint: remove it, and {remedy} again", home.join(file).display()))
}

pub fn all(home: &Home) -> Result<Vec<Remote>> {
    read(home, FILE, "name your remotes")
}

fn replace(home: &Home, goes: impl Fn(&Remote) -> bool, new: Option<&Remote>) -> Result<()> {
    let known = all(home)?;
    let kept: Vec<&Remote> = known.iter().filter(|remote| !goes(remote)).chain(new).collect();
    write_atomically(&home.join(FILE), &serde_json::to_vec_pretty(&kept)?)
}

/// A git remote has one scope, and a server one for each project.
pub fn remember(home: &Home, new: &Remote) -> Result<()> {
    replace(home, |old| old.url == new.url && old.project_on_server == new.project_on_server, Some(new))
}

pub fn remove(home: &Home, goes: impl Fn(&Remote) -> bool) -> Result<()> {
    replace(home, goes, None)
}

fn tokens(home: &Home) -> Result<BTreeMap<String, String>> {
    read(home, TOKENS, "log in")
}

pub fn saved_token(home: &Home, server: &str) -> Result<Option<String>> {
    Ok(tokens(home)?.remove(server))
}

/// Those that are synced with, and those that were logged in to.
pub fn servers(home: &Home) -> Result<BTreeSet<String>> {
    let synced = all(home)?.into_iter().filter(|it| it.project_on_server.is_some()).map(|it| it.url);
    Ok(synced.chain(tokens(home)?.into_keys()).collect())
}

pub fn token_from_environment() -> Option<String> {
    std::env::var(TOKEN_VARIABLE).ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
}

pub fn save_token(home: &Home, server: &str, token: Option<&str>) -> Result<()> {
    let mut tokens = tokens(home)?;
    tokens.remove(server);
    tokens.extend(token.map(|token| (server.into(), token.into())));
    write_atomically(&home.join(TOKENS), &serde_json::to_vec_pretty(&tokens)?)
}
