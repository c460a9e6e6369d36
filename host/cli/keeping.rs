//! `backup`, `restore`, `repair` and `prune`. They act on the whole store.

use super::erasing;
use super::ingest::catch_up;
use super::output::{self, say};
use super::scope::Scope;
use crate::base::clock;
use crate::base::text::count;
use crate::control::{backups, pruning};
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::remotes::Remote;
use anyhow::{Result, ensure};
use indicatif::DecimalBytes;
use serde_json::json;
use std::path::{Path, PathBuf};

fn refuse_project(scope: &Scope) -> Result<()> {
    ensure!(scope.options.project.is_none(), "this acts on the whole store\nhint: `daybook export` takes one project");
    Ok(())
}

pub fn backup(scope: &Scope, target: Option<PathBuf>) -> Result<()> {
    refuse_project(scope)?;
    let (settings, store) = scope.open()?;
    let file = backups::back_up(&scope.home, &settings, &store, target)?;
    let bytes = file.metadata()?.len();
    if scope.options.json {
        return output::json(&json!({ "file": file.to_string_lossy(), "bytes": bytes }));
    }
    say(format!("Wrote {} ({}).", file.display(), DecimalBytes(bytes)))
}

pub fn restore(scope: &Scope, file: &Path) -> Result<()> {
    refuse_project(scope)?;
    Settings::load(&scope.home)?;
    let has_content =
        Store::open(&scope.home).and_then(|store| store.sessions().ids(None)).is_ok_and(|ids| !ids.is_empty());
    let question = "Replace the store with this backup? The present one is set aside.";
    let set_aside = backups::restore(&scope.home, file, || if has_content { scope.confirm(question) } else { Ok(()) })?;
    catch_up(&scope.home)?;
    let counts = Store::open(&scope.home)?.activity().counts()?;
    if scope.options.json {
        return output::json(
            &json!({ "sessions": counts.sessions, "observations": counts.observations, "set_aside": set_aside.to_string_lossy() }),
        );
    }
    say(format!(
        "Restored {} with {}. The store that it replaced is in {}.\n`daybook import transcripts` adds the sessions since.",
        count(counts.sessions, "session"),
        count(counts.observations, "observation"),
        set_aside.display()
    ))
}

pub fn repair(scope: &Scope) -> Result<()> {
    refuse_project(scope)?;
    Settings::load(&scope.home)?;
    let repair = backups::repair(&scope.home)?;
    match &repair {
        _ if scope.options.json => output::json(&json!({
            "repaired": repair.is_some(),
            "set_aside": repair.as_ref().map(|repair| repair.set_aside.to_string_lossy()),
            "events": repair.as_ref().map(|repair| repair.salvaged.events),
            "whole": repair.as_ref().is_none_or(|repair| repair.salvaged.is_whole),
        }))?,
        Some(repair) => say(repair.to_string())?,
        None => say("The store is sound, and was left as it is.")?,
    }
    catch_up(&scope.home)
}

pub fn prune(scope: &Scope, older_than: Option<u16>) -> Result<()> {
    let (settings, store) = scope.open()?;
    let project = scope.options.project.as_ref().map(|_| scope.project(&store)).transpose()?;
    catch_up(&scope.home)?;
    let before = pruning::bytes_on_disk(&scope.home);
    let cutoff = older_than.map_or(i64::MIN, |days| clock::now() - i64::from(days) * clock::DAY);
    let plan = pruning::older_than(&scope.home, &settings, &store, project, cutoff)?;
    let (events, extent) = (plan.events(), erasing::extent(&plan));
    if events > 0 {
        let mut remotes = plan.remotes(&scope.home, &store)?;
        // The user's other machines keep what is merely old.
        remotes.retain(Remote::is_teams);
        erasing::show(scope, &plan, &remotes, false)?;
        scope.confirm(&format!("Erase {extent}, for good?"))?;
    }
    store.upkeep().mark_for_rewrite()?;
    plan.carry_out(&scope.home, &settings, &store)?;
    catch_up(&scope.home)?;
    pruning::remove_leftovers(&scope.home, &settings)?;
    let bytes = pruning::bytes_on_disk(&scope.home);
    let freed = before.saturating_sub(bytes);
    if scope.options.json {
        return output::json(&json!({ "events": events, "bytes_freed": freed, "bytes": bytes }));
    }
    let erased = if events > 0 { format!("Erased {extent}. ") } else { String::new() };
    say(format!("{erased}Freed {}; the data folder has {}.", DecimalBytes(freed), DecimalBytes(bytes)))
}
