//! The routes for sessions and their charts.

use super::call::Call;
use crate::base::clock::{self, DAY};
use crate::brief::record::{self, Whole};
use crate::brief::steps::{self, Step};
use crate::domain::ids::ProjectId;
use crate::store::{DAYS_COUNTED, Row};
use crate::verdict::Checker;
use anyhow::Result;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

const CHART_DAYS: i64 = 90;
/// The rest are in `/api/records?session=`.
const LATEST_TASKS: usize = 6;

/// Adds to a summary what only the rest of the store knows.
pub struct Describer<'a> {
    call: &'a Call,
    checker: Checker<'a>,
    open: BTreeMap<ProjectId, Vec<Step>>,
}

impl<'a> Describer<'a> {
    pub fn new(call: &'a Call) -> Self {
        Describer { call, checker: call.checker(), open: BTreeMap::new() }
    }

    pub fn describe(&mut self, summary: &Row, whole: &mut Value) -> Result<()> {
        let store = &self.call.store;
        if let Entry::Vacant(unknown) = self.open.entry(summary.project_id) {
            let branch = self.call.place_of(summary)?.map(|place| place.branch).unwrap_or_default();
            unknown.insert(steps::of_project(store, &mut self.checker, summary.project_id, &branch)?);
        }
        let open = self.open[&summary.project_id].iter().filter(|step| step.summary == summary.id);
        let mut tasks = store.memories().observations_of(&summary.session_id, LATEST_TASKS)?;
        tasks.reverse();
        self.checker.glance_at(&mut tasks)?;
        let (started_at, task_count) = store.activity().extent_of(&summary.session_id)?;
        whole["open_steps"] = json!(open.collect::<Vec<_>>());
        whole["started_at"] = clock::iso(started_at.unwrap_or(summary.created_at)).into();
        (whole["tasks"], whole["task_count"]) = (json!(tasks), task_count.into());
        Ok(())
    }
}

pub fn list(call: &mut Call) -> Result<Value> {
    call.arguments.0.insert("type".into(), "sessions".into());
    let request = call.request()?;
    let (mut describer, mut sessions) = (Describer::new(call), Vec::new());
    for hit in call.search(&request)? {
        let stored = record::find(&call.store, hit.row.id)?;
        let mut whole = json!(Whole::load(&call.store, &mut describer.checker, stored, false)?);
        describer.describe(&hit.row, &mut whole)?;
        sessions.push(whole);
    }
    Ok(sessions.into())
}

/// Every day of the period that ends with the latest amount.
fn by_day(amounts: Vec<(i64, i64)>) -> Value {
    let last = amounts.iter().map(|&(at, _)| at).max().unwrap_or_else(clock::now);
    let mut days: BTreeMap<String, i64> =
        (0..CHART_DAYS).map(|back| (clock::local(last - back * DAY, "%F"), 0)).collect();
    amounts
        .into_iter()
        .for_each(|(at, amount)| _ = days.entry(clock::local(at, "%F")).and_modify(|total| *total += amount));
    days.into_iter().map(|(day, amount)| json!({ "day": day, "amount": amount })).collect()
}

pub fn activity(call: &mut Call) -> Result<Value> {
    let (project, activity) = (call.request()?.filter.project, call.store.activity());
    Ok(json!({
        "observations": by_day(activity.activity(project, CHART_DAYS)?),
        "tokens": by_day(activity.injections_lately()?),
        "token_days": DAYS_COUNTED,
        "totals": activity.totals(project)?,
    }))
}
