//! Tells later hooks that their turn is private. A file, because it must hold
//! while the database is busy; it exists only for sessions that withheld something.

use crate::base::digest;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::domain::event::Withheld;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnFlag {
    /// Why the current turn is withheld, if it is.
    pub withheld: Option<Withheld>,
    /// The last withheld turn, whose background agents may report after it is over.
    pub turn: Option<String>,
    /// Something in the session was private or paused.
    pub guarded: bool,
}

fn file(home: &Home, session: &str) -> PathBuf {
    home.join("turns").join(digest([session]))
}

impl TurnFlag {
    pub fn load(home: &Home, session: &str) -> Result<Self> {
        let unreadable = TurnFlag { withheld: Some(Withheld::Private), turn: None, guarded: true };
        Ok(read_optional(&file(home, session))?
            .map(|text| serde_json::from_str(&text).unwrap_or(unreadable))
            .unwrap_or_default())
    }

    pub fn save(&self, home: &Home, session: &str) -> Result<()> {
        write_atomically(&file(home, session), &serde_json::to_vec(self)?)
    }
}
