//! A command that failed, and another form of it that then did the same job.

use super::form::Form;
use super::run::{Run, Status};
use super::{clue, flag};
use crate::call::reports_failure;
use crate::checks::error_line;
use daybook_guest::learner::Clue;
use daybook_language::clip;
use std::collections::BTreeMap;

/// A way round comes within this many commands.
const SOON: usize = 12;
const ERROR_WIDTH: usize = 48;
const LONGEST: usize = 220;

pub struct WayRound<'a> {
    pub wrong: &'a Run<'a>,
    pub right: &'a Run<'a>,
    /// The failure itself shows that the form was at fault. Otherwise it takes another session to tell.
    pub is_sure: bool,
    /// The right form is how the job is done here, and not only one of its flags.
    pub fixes_job: bool,
    key: String,
    failing: String,
    advice: String,
}

fn form_key(form: &Form) -> String {
    let variables: Vec<&str> = form.variables.iter().map(|(name, _)| name.as_str()).collect();
    format!("form {} {} {}", form.folder, variables.join(","), form.name())
}

fn flag_key(form: &Form, flag: &str) -> String {
    format!("flag {} {}", form.name(), flag.split('=').next().unwrap_or(flag))
}

fn flags_key(form: &Form) -> String {
    format!("flags {} {}", form.name(), form.flags().cloned().collect::<Vec<_>>().join(" "))
}

fn names(line: &str, word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word).trim_start_matches('-');
    line.split(|c: char| !c.is_alphanumeric() && !"-_:".contains(c)).any(|it| it.trim_matches(['-', ':']) == name)
}

impl<'a> WayRound<'a> {
    fn of_form(wrong: &'a Run, right: &'a Run, is_sure: bool) -> Self {
        let (failing, advice) = (wrong.form.bare(), format!("use `{}`", right.form.bare()));
        WayRound { wrong, right, is_sure, fixes_job: true, key: form_key(&wrong.form), failing, advice }
    }

    fn by_flag(wrong: &'a Run, right: &'a Run) -> Option<Self> {
        let (before, after) = (Some(&wrong.form).filter(|form| form.head != ["git"])?, &right.form);
        let added: Vec<&String> = after.arguments.iter().filter(|word| !before.arguments.contains(word)).collect();
        let mut dropped = before.flags().filter(|flag| !after.arguments.contains(flag));
        let of_flags = WayRound { fixes_job: false, ..WayRound::of_form(wrong, right, true) };
        if let Some(bad) = dropped.find(|flag| wrong.complaint().is_some_and(|line| names(line, flag))) {
            let instead: Vec<&String> = after.flags().filter(|flag| added.contains(flag)).collect();
            let advice = match instead[..] {
                [one] if added.len() == 1 => format!("use `{}`", after.typed([one])),
                _ => format!("leave `{bad}` out"),
            };
            return Some(WayRound { key: flag_key(before, bad), failing: before.typed([bad]), advice, ..of_flags });
        }
        let flag = added.first().filter(|word| word.starts_with('-'))?;
        let only_adds = before.arguments.iter().all(|word| after.arguments.contains(word));
        let is_sure = wrong.first_lines().any(|line| line.contains(flag.as_str())) && flag.len() > 2;
        let advice = format!("add `{}`", added.iter().map(|word| word.as_str()).collect::<Vec<_>>().join(" "));
        let is_likely = only_adds && added.len() <= 2 && !wrong.only_looks && !reports_failure(wrong.output);
        is_likely.then(|| WayRound { is_sure, key: flags_key(before), advice, ..of_flags })
    }

    fn by_surroundings(wrong: &'a Run, right: &'a Run) -> Option<Self> {
        let (before, after) = (&wrong.form, &right.form);
        let is_same_call = before.arguments == after.arguments;
        if let Some((name, _)) = after.variables.iter().find(|variable| !before.variables.contains(variable)) {
            let is_named = wrong.output.contains(name.as_str());
            return (is_named || is_same_call)
                .then(|| WayRound::of_form(wrong, right, is_named || after.job.is_some()));
        }
        let has_moved = before.folder != after.folder && after.job.is_some() && !reports_failure(wrong.output);
        let is_lost = wrong.first_lines().any(|line| line.contains("cd:"));
        (has_moved && !is_lost && (is_same_call || wrong.complaint().is_some()))
            .then(|| WayRound::of_form(wrong, right, is_same_call))
    }

    fn by_program(wrong: &'a Run, right: &'a Run) -> Option<Self> {
        let (before, after) = (&wrong.form, &right.form);
        let is_wrapped = after.head.len() > before.head.len() && after.head.ends_with(&before.head);
        let rest = |form: &Form| [&form.head[1..], &form.arguments].concat();
        let is_respelled =
            before.arguments == after.arguments && after.name().replace(' ', "-").starts_with(&before.head[0]);
        let is_renamed = is_respelled || rest(before) == rest(after) && rest(before).len() >= 2 && !right.only_looks;
        let is_missing = wrong.complaint().is_some_and(|line| before.head.iter().any(|word| names(line, word)));
        // If a script lacks one of its own programs, another check does not stand in for it.
        let lacking = wrong.complaint().and_then(|line| line.strip_suffix(": command not found")?.rsplit(' ').next());
        let lacks_program = lacking.is_some_and(|name| before.head.iter().all(|word| word != name));
        let is_same_job = before.job.is_some() && before.job == after.job && !lacks_program;
        let is_terse = wrong.output.lines().count() <= 6 && !reports_failure(wrong.output);
        let is_likely = is_wrapped && !reports_failure(wrong.output)
            || is_same_job && (is_missing || is_terse)
            || is_renamed && is_missing && before.head[0] != after.head[0];
        is_likely
            .then(|| WayRound::of_form(wrong, right, is_missing || is_wrapped && before.arguments == after.arguments))
    }

    /// `between` are the commands that came between the two.
    fn by_step(wrong: &'a Run, right: &'a Run, between: &[Run]) -> Option<Self> {
        let mut steps =
            between.iter().filter(|run| run.at > wrong.at && !run.only_looks && run.form.head != wrong.form.head);
        let step = steps
            .next()
            .filter(|step| step.status == Status::Passed && step.form.is_safe() && step.form.head[0] != "git")?;
        let (key, advice) = (
            format!("step {} {}", wrong.form.name(), step.form.name()),
            format!("run `{}` first", step.form.typed(&step.form.arguments)),
        );
        (steps.next().is_none() && wrong.form.job.is_some() && wrong.edits == right.edits).then(|| WayRound {
            key,
            advice,
            fixes_job: false,
            ..WayRound::of_form(wrong, right, false)
        })
    }

    fn between(wrong: &'a Run, right: &'a Run, between: &[Run]) -> Option<Self> {
        match () {
            _ if wrong.form == right.form => Self::by_step(wrong, right, between),
            _ if wrong.form.head == right.form.head => {
                Self::by_surroundings(wrong, right).or_else(|| Self::by_flag(wrong, right))
            }
            _ => Self::by_program(wrong, right),
        }
    }

    fn text(&self) -> String {
        let line =
            self.wrong.complaint().or_else(|| error_line(self.wrong.output)).filter(|it| !it.starts_with("Exit code"));
        // The end of an error's line says what is wrong, and its start only who says so.
        let mut error = line.unwrap_or_default();
        while let Some((_, rest)) =
            error.split_once(": ").filter(|(_, rest)| error.len() > ERROR_WIDTH && rest.len() > 12)
        {
            error = rest;
        }
        let error = clip(&error.replace(['"', '`'], ""), ERROR_WIDTH);
        let with = if error.is_empty() { error } else { format!(" with \"{error}\"") };
        format!("`{}` fails{with}: {}.", self.failing, self.advice)
    }
}

pub fn find<'a>(runs: &'a [Run<'a>]) -> Vec<WayRound<'a>> {
    let of_failure = |(position, wrong): (usize, &'a Run<'a>)| {
        let later = &runs[position + 1..runs.len().min(position + 1 + SOON)];
        // After a plain misuse it is enough that the job ran, even if its tests then failed.
        let is_misuse = wrong.complaint().is_some();
        let ran = |run: &Run| {
            run.status == Status::Passed || is_misuse && run.form.job.is_some() && reports_failure(run.output)
        };
        let tries = later.iter().enumerate().take_while(|(_, run)| run.edits == wrong.edits || is_misuse);
        let mut passed = tries.filter(|(_, run)| run.at > wrong.at && ran(run));
        // Once the same form has worked, nothing later is a way round it.
        let (found, right) = passed.find_map(|(length, right)| {
            let found = WayRound::between(wrong, right, &later[..length]);
            (found.is_some() || right.form == wrong.form).then_some((found, right))
        })?;
        found.filter(|_| right.form.is_safe() && !right.form.flags().any(|flag| flag == "--help"))
    };
    runs.iter().enumerate().filter(|(_, run)| run.status == Status::Failed).filter_map(of_failure).collect()
}

/// For each form, what was last seen of it.
pub fn clues(runs: &[Run], ways_round: &[WayRound]) -> Vec<Clue> {
    let mut last = BTreeMap::<String, Clue>::new();
    for Run { form, at, only_looks, .. } in runs.iter().filter(|run| run.status == Status::Passed) {
        let whole = [form_key(form), flags_key(form)].into_iter().filter(|_| !only_looks);
        for key in
            form.flags().filter(|flag| !only_looks || flag.len() > 2).map(|flag| flag_key(form, flag)).chain(whole)
        {
            last.insert(key.clone(), clue("worked", &key, String::new(), *at, []));
        }
    }
    for way in ways_round.iter().filter(|way| way.text().len() <= LONGEST) {
        if last.get(&way.key).is_none_or(|seen| (seen.event as usize) < way.right.at) {
            let extras = [("unsure", flag(!way.is_sure)), ("fails", way.wrong.form.name())];
            last.insert(way.key.clone(), clue("pitfall", &way.key, way.text(), way.wrong.at, extras));
        }
    }
    last.into_values().collect()
}
