//! Edits that were undone within their own turn. Each is a dead end of its own,
//! and no part of the work that followed.

use crate::call::Call;
use crate::wording::phrase;
use crate::{WORTH_INDEXING, checks, distinct, markdown};
use daybook_guest::summarizer::Observation;
use daybook_language::titles::{MAY_STAND, STANDS, merit};
use daybook_language::{Cues, clip, terms, width};
use std::ops::Range;

/// Such lines were never meant to stay.
const PROBING: Cues = Cues("print*|console.log|dbg|debugger|breakpoint|eprintln|puts|var_dump|log.debug|inspect");
const GUESSING: Cues = Cues(
    "let me try|let's try|i'll try|i will try|trying|try|my guess is that|my guess is|i suspect that|i suspect|i think|maybe|perhaps|let me|i'll",
);
/// Without one of these, a remark before an edit is only the next chore.
const SUPPOSING: Cues = Cues("try|trying|guess|suspect|think|maybe|perhaps|might|試|かも|시도|试");
const GIVING_UP: Cues = Cues("revert*|undo*|didn't|did not|wasn't|no luck|wrong|still|戻|ダメ|되돌|撤销|回滚");
/// The edit is only a means to see something, such as a test failing.
const OBSERVING: Cues = Cues("temporar*|prove*|verif*|confirm*|sanity|mutat*|debug*|timing|一時的|임시|临时");
const IMPORTANCE: u8 = 50;

pub struct Attempt<'a> {
    edits: Vec<&'a Call<'a>>,
    guess: Option<&'a str>,
    failure: Option<&'a str>,
    /// A check failed with it, or the agent said that it gave it up.
    has_failed: bool,
    /// The first edit comes first.
    pub events: Vec<usize>,
}

fn undoes(later: &Call, edit: &Call) -> bool {
    let (old, new) = (edit.field("old").trim(), edit.field("new").trim());
    let (later_old, later_new) = (later.field("old").trim(), later.field("new").trim());
    let puts_back = later.edited_file() == edit.edited_file()
        && old != new
        && !(old.is_empty() && edit.is_whole())
        && (later_old == new && later_new == old
            || !new.is_empty() && later_old.replacen(new, old, 1) == later_new && later_old != later_new);
    puts_back || later.succeeded && later.script.restores(edit.field("path"))
}

/// Not a change that was taken out only to see a test fail, and then put back.
fn undoing(all: &[Call], at: usize, end: usize) -> Option<usize> {
    let edit = &all[at];
    edit.edited_file().filter(|_| !PROBING.occur_in(edit.field("new")) || PROBING.occur_in(edit.field("old")))?;
    let mut before_commit = (at + 1..end).take_while(|&later| all[later].new_commit().is_none());
    let undo = before_commit.find(|&later| undoes(&all[later], edit))?;
    let unstashes = |later: &Call| later.script.find(&["git stash pop", "git stash apply"]).is_some();
    let repeats = |later: &Call| later.field("path") == edit.field("path") && later.field("new") == edit.field("new");
    let is_redone = all[undo..end].iter().any(unstashes) || all[undo + 1..end].iter().any(repeats);
    (!is_redone).then_some(undo)
}

pub fn find<'a>(all: &'a [Call<'a>], turn: Range<usize>) -> Vec<Attempt<'a>> {
    let mut attempts: Vec<(Attempt, usize)> = Vec::new();
    let is_remark =
        |at: &usize| *at >= turn.start && all[*at].event.kind == "reply" && all[*at].event.speaker == "assistant";
    for at in turn.clone() {
        let is_taken = attempts.iter().any(|(attempt, _)| attempt.events.contains(&at));
        let Some(undo) = (!is_taken).then(|| undoing(all, at, turn.end)).flatten() else { continue };
        let is_earlier_undo =
            all[turn.start..at].iter().any(|earlier| earlier.edited_file().is_some() && undoes(&all[at], earlier));
        if is_earlier_undo {
            continue;
        }
        if attempts.last().is_none_or(|&(_, end)| end < at) {
            let failure =
                all[at..undo].iter().find(|call| call.failed).and_then(|call| checks::error_line(&call.event.text));
            let guess = at.checked_sub(1).filter(is_remark);
            let attempt = Attempt {
                edits: Vec::new(),
                guess: guess.map(|at| all[at].event.text.as_str()),
                failure,
                has_failed: all[at..undo].iter().any(|call| call.failed && !call.command().is_empty()),
                events: [at].into_iter().chain(guess).collect(),
            };
            attempts.push((attempt, undo));
        }
        let Some((attempt, end)) = attempts.last_mut() else { continue };
        attempt.edits.push(&all[at]);
        let giving_up = Some(undo - 1).filter(|at| is_remark(at) && GIVING_UP.occur_in(&all[*at].event.text));
        attempt.has_failed |= giving_up.is_some();
        attempt.events.extend([at, undo].into_iter().chain(giving_up));
        *end = undo.max(*end);
    }
    attempts.into_iter().map(|(attempt, _)| Attempt { events: distinct(attempt.events.clone()), ..attempt }).collect()
}

/// It only adds or drops a line or two that do nothing, such as an import.
fn is_slight(edit: &Call) -> bool {
    let only_in = |one, other| {
        let is_own = |line: &&str| !line.trim().is_empty() && !edit.field(other).contains(line.trim());
        edit.field(one).lines().filter(is_own).collect::<Vec<_>>()
    };
    let (added, removed) = (only_in("new", "old"), only_in("old", "new"));
    let lines = [&added[..], &removed].concat();
    (added.is_empty() || removed.is_empty()) && lines.len() <= 2 && !lines.iter().any(|line| line.contains(['(', '=']))
}

impl Attempt<'_> {
    /// An idea that failed, and neither a slip nor a check.
    fn is_dead_end(&self) -> bool {
        let is_check = self.guess.is_some_and(|guess| OBSERVING.occur_in(guess));
        self.has_failed && !is_check && !self.edits.iter().all(|edit| is_slight(edit))
    }

    pub fn describe(&self) -> Observation {
        let files = distinct(self.edits.iter().map(|edit| edit.field("path").to_owned()));
        let name = files[0].rsplit('/').next().unwrap_or_default();
        let sentences = markdown::read(self.guess.unwrap_or_default());
        let said = sentences.iter().map(|sentence| phrase::plain(&sentence.text)).rfind(|text| terms(text).len() >= 3);
        let idea = said.as_deref().map(|text| {
            GUESSING.strip_start(phrase::without_opener(text)).unwrap_or(text).trim_matches([' ', ',', ':', '.'])
        });
        let (change, idea) = (self.edits[0].first_difference(), idea.and_then(phrase::fit).map(|(text, _)| text));
        let is_guess = said.as_deref().is_some_and(|text| SUPPOSING.occur_in(text));
        let stands = |idea: &String| {
            merit(idea, &["change", "brief", "reply", "first", "uncut", "one-file"]).stands
                >= if is_guess { MAY_STAND / 2.0 } else { STANDS }
        };
        let spelled_out =
            Some(format!("{change} in {name}")).filter(|it| width(it) <= phrase::WIDEST && !it.contains('…'));
        let is_small =
            matches!(self.edits[..], [edit] if ["old", "new"].iter().all(|it| edit.field(it).lines().count() <= 3));
        let idea = idea.filter(stands);
        let is_listed = self.is_dead_end() && (idea.is_some() || is_small && spelled_out.is_some());
        let title = idea.map(|idea| format!("{idea} ({name})")).or(spelled_out);
        let importance = if is_listed { IMPORTANCE } else { WORTH_INDEXING / 2 };
        let title = title.unwrap_or_else(|| format!("An edit of {name}"));
        let mut facts = vec![format!("Undone in {}: {}", files[0], change)];
        facts.extend(self.failure.map(|error| format!("With it: {}", clip(error, 160))));
        Observation {
            title: phrase::capitalised(&title),
            subtitle: String::new(),
            narrative: "This was tried, and undone in the same turn.".into(),
            facts,
            files,
            files_read: Vec::new(),
            speaker: "assistant".into(),
            importance,
            events: self.events.iter().map(|&position| position as u32).collect(),
            extras: vec![("ending".into(), "reverted".into())],
        }
    }
}
