//! `status` and `doctor`.

use super::output::{self, say};
use super::scope::Scope;
use crate::base::text::{count, printable};
use crate::project::Place;
use crate::setup::doctor::{self, Health};
use crate::setup::status::Status;
use crate::store::{Injected, NoteUse, Store};
use anstyle::AnsiColor;
use anyhow::{Result, ensure};

pub fn status(scope: &Scope) -> Result<()> {
    let (settings, store) = scope.open()?;
    let status = Status::of(&scope.home, &settings, &store)?;
    if scope.options.json {
        return output::json(&status);
    }
    let counts = &status.counts;
    let numbers = [
        ("Projects", counts.projects),
        ("Sessions", counts.sessions),
        ("Prompts", counts.prompts),
        ("Tool calls", counts.tool_calls),
        ("Observations", counts.observations),
        ("Summaries", counts.summaries),
        ("Pending", counts.pending),
        ("Failed", counts.failed),
    ];
    let mut lines: Vec<(&str, String)> =
        numbers.into_iter().map(|(label, number)| (label, number.to_string())).collect();
    lines.extend(counts.skipped.iter().map(|(reason, number)| ("Skipped", format!("{number} ({reason})"))));
    lines.extend(
        status.paused.iter().map(|root| ("Paused", if root == "*" { "all projects".into() } else { root.clone() })),
    );
    lines.extend((!status.safeguards.capture).then(|| ("Recording", "off (capture.enabled)".into())));
    lines.extend((!status.safeguards.masking).then(|| ("Masking", "off (capture.redact)".into())));
    let Injected { days, indexes, hints, tokens, records_offered, records_read } = status.injected;
    lines.push((
        "Injected",
        format!("{tokens} tokens in {days} days: {indexes} at session starts, {}", count(hints as usize, "hint")),
    ));
    lines.push(("Then read", format!("{records_read} of the {} offered", count(records_offered as usize, "record"))));
    let NoteUse { turns_with_note, tokens_asking, tokens_written } = status.notes.so_far;
    let notes = format!(
        "{} had one; {tokens_asking} tokens to ask, and about {tokens_written} written",
        count(turns_with_note, "turn")
    );
    lines.extend((status.notes.by_agent || turns_with_note > 0).then_some(("Agent's notes", notes)));
    let llm = &status.llm;
    let meter = format!(
        "{} of {} tokens today, in {}; {} waiting",
        llm.tokens_today,
        llm.daily_tokens,
        count(llm.requests_today as usize, "request"),
        count(llm.sessions_waiting, "session")
    );
    lines.extend(llm.provider.is_on().then_some(("Model", meter)));
    lines.push(("Data", status.data_folder));
    lines.extend(status.trouble.into_iter().map(|message| ("Trouble", message)));
    lines
        .into_iter()
        .try_for_each(|(label, value)| say(format!("{label:14}{}", value.replace('\n', "\n              "))))
}

pub fn doctor(scope: &Scope) -> Result<()> {
    let place = match scope.options.project {
        Some(_) => scope.place(&Store::open(&scope.home)?)?,
        None => Place::of(&std::env::current_dir()?),
    };
    let checks = doctor::examine(&scope.home, &place);
    if scope.options.json {
        output::json(&checks)?;
    }
    for check in checks.iter().filter(|_| !scope.options.json) {
        let (word, colour) = match check.verdict {
            Health::Ok => ("ok", AnsiColor::Green),
            Health::Warning => ("warning", AnsiColor::Yellow),
            Health::Problem => ("problem", AnsiColor::Red),
        };
        let (style, detail) = (colour.on_default(), printable(&check.detail).replace('\n', &format!("\n{:23}", "")));
        output::styled(&format!("{style}{word:9}{style:#}{:14}{detail}", check.name))?;
    }
    let problems = checks.iter().filter(|check| check.verdict == Health::Problem).count();
    ensure!(problems == 0, "found {}", count(problems, "problem"));
    Ok(())
}
