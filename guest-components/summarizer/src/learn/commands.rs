//! The ways to build, test, lint, format and start the project that worked, and those that no longer do.

use super::pitfalls::WayRound;
use super::run::{Run, Status};
use super::{clue, flag};
use daybook_guest::learner::Clue;
use std::collections::BTreeMap;
use std::path::Path;

/// Anything longer is about one occasion.
const LONGEST: usize = 80;

fn key_of(run: &Run) -> String {
    format!("command {} {}", run.form.folder, run.form.name())
}

/// The source files at the end of a command were that day's work.
fn without_files(mut arguments: &[String]) -> &[String] {
    let is_file = |word: &str| {
        word.contains('/') && !word.starts_with('-') && Path::new(word).extension().is_some_and(|it| !it.is_empty())
    };
    while let [rest @ .., last] = arguments
        && is_file(last)
        && rest.last().is_none_or(|flag| !["-c", "-p", "-f"].contains(&flag.as_str()) && !flag.starts_with("--"))
    {
        arguments = rest;
    }
    arguments
}

/// `passed` are the runs of one command.
fn worked(key: &str, passed: &[&Run], ways_round: &[WayRound]) -> Option<Clue> {
    let last = passed.last()?;
    let mut needed = last.form.clone();
    needed.variables.retain(|variable| passed.iter().all(|run| run.form.variables.contains(variable)));
    let typed: Vec<String> = passed.iter().map(|run| run.form.typed(without_files(&run.form.arguments))).collect();
    // The shortest is the one that does the whole job.
    let usual = typed.iter().min_by_key(|text| text.len());
    let text = usual.filter(|text| text.len() <= LONGEST && !text.contains(" /")).cloned().unwrap_or(needed.bare());
    let is_proven = ways_round.iter().any(|way| way.is_sure && way.fixes_job && key_of(way.right) == key);
    let extras = [
        ("job", needed.job?.into()),
        ("bare", needed.bare()),
        ("script", needed.script()),
        ("proven", flag(is_proven)),
    ];
    (text.len() <= LONGEST).then(|| clue("command", key, text, last.at, extras))
}

pub fn clues(runs: &[Run], ways_round: &[WayRound]) -> Vec<Clue> {
    let mut by_key = BTreeMap::<String, Vec<&Run>>::new();
    for run in runs.iter().filter(|run| run.form.job.is_some() && run.form.is_safe()) {
        by_key.entry(key_of(run)).or_default().push(run);
    }
    let of_command = |(key, runs): (&String, &Vec<&Run>)| {
        let passed: Vec<&Run> = runs.iter().copied().filter(|run| run.status == Status::Passed).collect();
        let names_it =
            |run: &Run| run.complaint().is_some_and(|line| run.form.head.iter().any(|word| line.contains(word)));
        let broken = runs.last().filter(|run| passed.is_empty() && names_it(run));
        let is_replaced = ways_round.iter().any(|way| way.is_sure && key_of(way.wrong) == *key);
        let broken = broken.map(|run| clue("broken", key, String::new(), run.at, [("proven", flag(is_replaced))]));
        broken.or_else(|| worked(key, &passed, ways_round))
    };
    by_key.iter().filter_map(of_command).collect()
}
