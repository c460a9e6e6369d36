//! Today's use of the provider, by the local day.

use crate::base::clock;
use crate::store::Store;
use anyhow::Result;
use serde::{Deserialize, Serialize};

const METER: &str = "model-meter";

#[derive(Default, Deserialize, Serialize)]
pub struct Meter {
    day: String,
    pub tokens: u64,
    pub requests: u64,
}

impl Meter {
    pub fn read(store: &Store) -> Result<Self> {
        let day = clock::local(clock::now(), "%F");
        let stored: Option<Meter> = serde_json::from_str(&store.property(METER)?).ok();
        Ok(stored.filter(|meter| meter.day == day).unwrap_or(Meter { day, ..Meter::default() }))
    }

    pub(super) fn add(store: &Store, tokens: u64) -> Result<()> {
        let old = Meter::read(store)?;
        let new = Meter { tokens: old.tokens.saturating_add(tokens), requests: old.requests + 1, ..old };
        store.set_property(METER, &serde_json::to_string(&new)?)
    }
}
