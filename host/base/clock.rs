//! Times are milliseconds since the Unix epoch, and become local only for display.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use std::ops::Range;

pub const HOUR: i64 = 3_600_000;
pub const DAY: i64 = 24 * HOUR;
/// Two machines' clocks may differ by this much without either being wrong.
pub const SKEW: i64 = HOUR / 4;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn parse(text: &str) -> Option<i64> {
    text.parse().ok().map(Timestamp::as_millisecond)
}

fn timestamp(at: i64) -> Timestamp {
    Timestamp::from_millisecond(at).unwrap_or_default()
}

pub fn iso(at: i64) -> String {
    format!("{:.3}", timestamp(at))
}

/// Finding the time zone reads its whole database's folder, which other work need not wait for.
pub fn find_zone_meanwhile() {
    let _ = std::thread::Builder::new().spawn(TimeZone::system);
}

/// `format` is as for `strftime`.
pub fn local(at: i64, format: &str) -> String {
    timestamp(at).to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

/// The times that a user means by a local day, a local time, an instant or epoch milliseconds.
pub fn span(text: &str) -> Result<Range<i64>> {
    let text = text.trim().replace('/', "-");
    let local = |time: DateTime| Some(time.to_zoned_datetime(TimeZone::system()).ok()?.timestamp().as_millisecond());
    let day = || {
        let day = Date::strptime("%Y-%m-%d", &text).ok().filter(|day| day.year() >= 1970)?;
        Some(local(day.into())?..local(day.tomorrow().ok()?.into())?)
    };
    let milliseconds = || text.parse::<i64>().ok().filter(|_| (12..=14).contains(&text.len()));
    let instant = || parse(&text).or_else(milliseconds).or_else(|| local(text.parse().ok()?)).map(|at| at..at + 1);
    day()
        .or_else(instant)
        .with_context(|| format!("{text:?} is no date\nhint: write it as 2026-03-01 or 2026-03-01T14:30"))
}
