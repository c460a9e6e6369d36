//! The latest time that is known to have really come. Retention goes by it, so that a
//! clock that leaps ahead erases nothing. It is a file, because the gate has no store.

use crate::base::clock::DAY;
use crate::base::home::{Home, read_optional, write_atomically};
use anyhow::Result;
use serde::{Deserialize, Serialize};

const FILE: &str = "clock.json";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
pub struct KnownTime {
    pub at: Option<i64>,
    /// Retention was on then.
    pub was_applied: bool,
    /// When the clock was first found far ahead of it, by that clock.
    pub doubted_since: Option<i64>,
}

/// How far time may move on between two runs without being doubted, given the days that are kept.
pub fn plausible_step(days: u16) -> i64 {
    i64::from(days / 2).clamp(3, 30) * DAY
}

impl KnownTime {
    pub fn load(home: &Home) -> Self {
        let text = read_optional(&home.join(FILE)).ok().flatten();
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        write_atomically(&home.join(FILE), &serde_json::to_vec(self)?)
    }

    /// Events from before this time are not taken in. `None` without retention.
    pub fn kept_since(home: &Home, days: u16, now: i64) -> Option<i64> {
        let known = (days > 0).then(|| KnownTime::load(home))?.at.unwrap_or(now);
        Some(if now - known > plausible_step(days) { known } else { now } - i64::from(days) * DAY)
    }
}
