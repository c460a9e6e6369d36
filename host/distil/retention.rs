//! Erases what is older than the user or the policy wants kept.
//!
//! A wrong clock looks like much time having passed. So when far more is due than
//! the time since the last run explains, it waits for some days and says so.

use super::erasure::{self, Request};
use crate::base::clock::{self, DAY, HOUR};
use crate::base::home::Home;
use crate::base::text::count;
use crate::base::{audit, trouble, watchdog};
use crate::capture::known_time::{KnownTime, plausible_step};
use crate::domain::event::Withheld;
use crate::domain::ids::{EventId, SessionId};
use crate::settings::Settings;
use crate::store::Store;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const AREA: &str = "retention";
/// A clock that has kept to its new time for this long is believed.
const LONGEST_DOUBT: i64 = 7 * DAY;
/// With less than this left, a hook leaves the rest to `process`.
const TIME_TO_ANSWER: Duration = Duration::from_millis(1200);

/// Events, by session.
pub type Due = BTreeMap<SessionId, BTreeSet<EventId>>;

/// What has expired by a time. The user's own retention spares pins, and a policy's does not.
pub fn due(store: &Store, settings: &Settings, time: i64) -> Result<Due> {
    let own = Some(i64::from(settings.retention.days)).filter(|&days| days > 0);
    let by_policy = settings.policy.retention_days().map(|days| days as i64);
    let mut due = Due::new();
    for (days, spares_pins) in [(own, true), (by_policy, false)] {
        let old = days.map_or(Ok(Vec::new()), |days| store.events().before(time - days * DAY, spares_pins))?;
        old.into_iter().for_each(|(session, events)| due.entry(session).or_default().extend(events));
    }
    Ok(due)
}

/// Work that has only just resumed after a long gap may itself be dated by a wrong clock, and does not count.
fn last_work(store: &Store, step: i64, now: i64) -> Result<Option<i64>> {
    let Some(earlier) = store.events().latest_until(now - step)? else { return store.events().latest_until(now) };
    let went_on = store.events().latest_until(earlier + step)? > Some(earlier);
    if went_on { store.events().latest_until(now) } else { Ok(Some(earlier)) }
}

/// When retention is new to a store, the user's own goes by the last work in it: all of that
/// being due at once is more likely a wrong clock than their wish.
fn last_known(store: &Store, settings: &Settings, known: KnownTime, now: i64) -> Result<i64> {
    let is_users_own = settings.policy.retention_days().is_none();
    Ok(match known.at {
        Some(at) if known.was_applied || !is_users_own => at,
        at => {
            at.into_iter().chain(last_work(store, plausible_step(settings.retention.days), now)?).min().unwrap_or(now)
        }
    })
}

/// The time to go by, and what is known of it from now on.
fn reckon(store: &Store, settings: &Settings, known: KnownTime, now: i64) -> Result<KnownTime> {
    let believed = KnownTime { at: Some(now), was_applied: true, doubted_since: None };
    let (last, step) = (last_known(store, settings, known, now)?, plausible_step(settings.retention.days));
    if now - last <= step || due(store, settings, now)? == due(store, settings, last + step)? {
        return Ok(believed);
    }
    let wait = step.min(LONGEST_DOUBT);
    // A further leap, in either direction, starts the wait again.
    let since = known.doubted_since.filter(|since| (0..=wait + step).contains(&(now - since))).unwrap_or(now);
    Ok(if now - since >= wait {
        believed
    } else {
        KnownTime { at: Some(last), doubted_since: Some(since), ..believed }
    })
}

fn report_doubt(home: &Home, settings: &Settings, sessions: usize, last: i64, since: i64) {
    let (days, day) = (settings.retention.days, |at| clock::local(at, "%Y-%m-%d"));
    let message = format!(
        "Retention is waiting. The clock says {}, but the last known day is {}, and keeping {days} days would erase all or part of {}. \
         If the clock is right, `daybook prune --older-than {days}` erases now; otherwise that happens from {}.",
        day(clock::now()),
        day(last),
        count(sessions, "session"),
        day(since + plausible_step(days).min(LONGEST_DOUBT))
    );
    trouble::report(home, AREA, &message);
}

/// False if there was nothing to erase.
pub fn apply(home: &Home, store: &Store, settings: &Settings) -> Result<bool> {
    let (before, now, is_on) = (KnownTime::load(home), clock::now(), settings.retention.days > 0);
    let known =
        if is_on { reckon(store, settings, before, now)? } else { KnownTime { at: Some(now), ..KnownTime::default() } };
    let time = known.at.unwrap_or(now);
    if (KnownTime { at: before.at, ..known }) != before || before.at.is_none_or(|at| (time - at).abs() > HOUR) {
        known.save(home)?;
    }
    match known.doubted_since {
        Some(since) => report_doubt(home, settings, due(store, settings, now)?.len(), time, since),
        None if before.doubted_since.is_some() => trouble::resolve(home, AREA),
        None => {}
    }
    if due(store, settings, time)?.is_empty() {
        return Ok(false);
    }
    audit::record(home, "expired", serde_json::json!({ "days": settings.retention.days }))?;
    // What would expire within the hour goes too, so that the file is not rewritten after every turn.
    let due = due(store, settings, time + HOUR)?;
    for (session, events) in
        due.into_iter().take_while(|_| watchdog::remaining().is_none_or(|left| left > TIME_TO_ANSWER))
    {
        store.upkeep().erase([&erasure::plan(store, session, Request::of(events), Withheld::Expired)?.erasure], &[])?;
    }
    Ok(true)
}
