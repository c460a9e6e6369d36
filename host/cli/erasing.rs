//! `forget`, and showing what it or `prune` will erase.

use super::output::{self, say};
use super::scope::{Scope, record_id};
use crate::base::text::{clip, count, one_line};
use crate::control::forget::{self, Plan, Target};
use crate::control::phrase::Phrase;
use crate::domain::ids::RecordId;
use crate::domain::memory::Record;
use crate::store::{Row, Store, replacing};
use crate::transfer::remotes::Remote;
use anyhow::{Result, ensure};
use serde_json::json;

/// Of each list, unless it is a dry run.
const MOST_SHOWN: usize = 15;

#[derive(clap::Args)]
pub struct Forget {
    /// A summary's id stands for its whole session
    #[arg(value_name = "ID", value_parser = record_id, value_delimiter = ',', conflicts_with_all = ["session", "matching"])]
    ids: Vec<RecordId>,
    /// A session's id, or the start of it
    #[arg(long, conflicts_with = "matching")]
    session: Option<String>,
    /// Every prompt, reply, tool call, note and correction that has this text, in any case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    matching: Option<String>,
    /// Show what would be erased, and erase nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn extent(plan: &Plan) -> String {
    if plan.sessions() == 0 && !plan.gone().is_empty() {
        return count(plan.gone().len(), "lesson");
    }
    format!("{} in {}", count(plan.events(), "event"), count(plan.sessions(), "session"))
}

fn section(heading: &str, mut lines: Vec<String>, most: usize) -> String {
    if lines.len() > most {
        let rest = lines.split_off(most).len();
        lines.push(format!("and {rest} more"));
    }
    if lines.is_empty() { String::new() } else { format!("{heading}:\n  {}\n", lines.join("\n  ")) }
}

/// With `--json`, it goes to stderr.
pub fn show(scope: &Scope, plan: &Plan, remotes: &[Remote], in_full: bool) -> Result<()> {
    let most = if in_full { usize::MAX } else { MOST_SHOWN };
    let line =
        |row: &Row| format!("#{} [{}] {}{}", row.id, clip(&one_line(&row.project), 24), row.record.label(), row.title);
    let remote = |it: &Remote| format!("{}{}", it.shown(), if it.is_teams() { " (the team's)" } else { "" });
    let text = [
        section("To be erased", plan.gone().into_iter().map(line).collect(), most),
        section("To be worded again from what remains", plan.revised().into_iter().map(line).collect(), most),
        section(
            "Files to be rewritten",
            plan.files.iter().map(|change| change.file.display().to_string()).collect(),
            most,
        ),
        section("The next sync takes back what was sent of it to", remotes.iter().map(remote).collect(), most),
    ];
    match text.concat().trim_end() {
        "" => {}
        text if scope.options.json => output::remark(text),
        text => say(text)?,
    }
    Ok(())
}

fn target(scope: &Scope, store: &Store, Forget { ids, session, matching, .. }: Forget) -> Result<Target> {
    let place = scope.options.project.as_ref().map(|_| scope.place(store)).transpose()?;
    let named = place.map(|place| store.projects().settle(&place)).transpose()?.map(|project| project.id);
    Ok(match (session, matching) {
        _ if !ids.is_empty() => Target::Records(ids),
        (Some(session), _) => Target::Session(session),
        // What must be gone must be gone everywhere, unless a project is named.
        (_, Some(text)) => Target::Matching { phrase: Phrase::new(&text)?, project: named },
        _ => {
            ensure!(
                named.is_some() || scope.options.all_projects,
                "there is nothing to forget\nhint: give ids, --session, --matching or --project"
            );
            Target::Project(named)
        }
    })
}

pub fn forget(scope: &Scope, arguments: Forget) -> Result<()> {
    let (settings, store) = scope.open()?;
    let is_single = |&id: &RecordId| {
        store
            .memories()
            .get(id)
            .ok()
            .flatten()
            .is_some_and(|it| !matches!(it.row.record, Record::Summary | Record::Lesson))
    };
    let (is_dry_run, is_plain) = (arguments.dry_run, !arguments.ids.is_empty() && arguments.ids.iter().all(is_single));
    let plan = forget::plan(&scope.home, &settings, &store, &target(scope, &store, arguments)?)?;
    let ids = |rows: Vec<&Row>| rows.iter().map(|row| row.id).collect::<Vec<_>>();
    let remotes = plan.remotes(&scope.home, &store)?;
    let report = json!({
        "events": plan.events(),
        "sessions": plan.sessions(),
        "erased": ids(plan.gone()),
        "revised": ids(plan.revised()),
        "files": plan.files.iter().map(|change| change.file.to_string_lossy()).collect::<Vec<_>>(),
        "remotes": remotes.iter().map(Remote::shown).collect::<Vec<_>>(),
        "dry_run": is_dry_run,
    });
    let extent = extent(&plan);
    show(scope, &plan, &remotes, is_dry_run)?;
    let outcome = if plan.is_empty() {
        "Nothing matches. A title that Daybook worded is forgotten by its id.".into()
    } else if is_dry_run {
        format!("That is {extent}. Nothing was erased.")
    } else {
        if !is_plain {
            scope.confirm(&format!("Forget {extent}, for good?"))?;
        }
        plan.carry_out(&scope.home, &settings, &store)?;
        for folder in replacing::copies(&scope.home) {
            let folder = folder.display();
            output::remark(&format!("The copies of the store in {folder} may still have it. Delete them to be sure."));
        }
        format!("Forgot {extent}.")
    };
    if scope.options.json { output::json(&report) } else { say(outcome) }
}
