//! `steps`.

use super::output::{self, say};
use super::scope::Scope;
use crate::brief::steps;
use crate::control;
use crate::domain::step::StepId;
use anyhow::{Result, ensure};
use serde_json::json;

#[derive(clap::Args)]
pub struct Steps {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Take steps off the list
    Close {
        #[arg(required = true, value_name = "ID", value_delimiter = ',')]
        ids: Vec<String>,
    },
    /// Give a step new words
    Edit { id: String, text: String },
}

fn list(scope: &Scope) -> Result<()> {
    ensure!(!scope.options.all_projects, "steps are listed for one project\nhint: pass --project");
    let (_, store) = scope.open()?;
    let (project, place) = (scope.project(&store)?, scope.place(&store)?);
    let open = steps::of_project(&store, &mut scope.checker(&store), project, &place.branch)?;
    if scope.options.json {
        return output::json(&open);
    }
    if open.is_empty() {
        output::remark("No step is open.");
    }
    for on_branch in open.chunk_by(|one, next| one.branch == next.branch) {
        say(if on_branch[0].branch.is_empty() { "No branch" } else { &on_branch[0].branch })?;
        on_branch.iter().try_for_each(|step| say(format!("  {:11}{}", step.id, step.text)))?;
    }
    Ok(())
}

fn change(scope: &Scope, ids: &[String], words: Option<&str>) -> Result<()> {
    let ((settings, store), mut found) = (scope.open()?, Vec::new());
    for id in ids {
        let id = StepId::parse(id)?;
        found.push((control::steps::find(&store, &id)?, id));
    }
    found.dedup();
    for (_, id) in &found {
        control::steps::change(&scope.home, &settings, &store, id, words)?;
    }
    let (key, verb) =
        if words.is_some() { ("edited", "Reworded, with a new id. It was") } else { ("closed", "Closed") };
    if scope.options.json {
        return output::json(&json!({ key: ids }));
    }
    found.iter().try_for_each(|(text, _)| say(format!("{verb}: {text}")))
}

pub fn run(scope: &Scope, Steps { action }: Steps) -> Result<()> {
    match action {
        None => list(scope),
        Some(Action::Close { ids }) => change(scope, &ids, None),
        Some(Action::Edit { id, text }) => change(scope, &[id], Some(&text)),
    }
}
