//! Titles put together from parts, for work that no single sentence describes.

use crate::markdown::{self, Place};
use crate::piece::Piece;
use crate::prompt;
use crate::script::Script;
use crate::turn::Turn;
use crate::wording::{cues, phrase};
use daybook_language::{Cues, has_cjk, terms, width};

/// A list's introduction with its first entry, where the first is too bare alone.
pub fn introduced(introduction: &str, entry: &str) -> Option<String> {
    let introduction = phrase::plain(introduction);
    let entry = phrase::plain(entry).replace(" -- ", " → ");
    if let Some(deed) = Cues(" that will| which will| to").strip_end(&introduction) {
        let mut letters = entry.chars();
        return Some(format!("{deed} to {}{}", letters.next()?.to_lowercase(), letters.as_str()));
    }
    let is_label = has_cjk(&introduction)
        && width(&introduction) <= 16
        && Cues("方針|仕様|ルール|規約|방침|규칙|方案|规则").end(&introduction);
    is_label.then(|| format!("{introduction}: {entry}"))
}

/// Japanese, Korean and Chinese replies often give the verb alone ("追加しました"),
/// and leave its object in the request.
pub fn request_fulfilled(turn: &Turn) -> Option<String> {
    let opening = phrase::plain(&turn.answer.first().filter(|_| turn.changes_something)?.text);
    let verb = phrase::core(&opening).trim_start_matches('已').trim_end_matches("完了").trim_end_matches(['了', '好']);
    if cues::CHANGE_VERB_CJK.strip_start(verb) != Some("") {
        return None;
    }
    let request = phrase::plain(prompt::own_sentences(turn.prompt).first()?);
    let request = phrase::core(&request);
    let object = match () {
        _ if opening.ends_with('다') => return Some(format!("{} {verb}", &request[..request.rfind(['을', '를'])?])),
        _ if !request.contains(daybook_language::is_hiragana) => return Some(format!("已{request}")),
        _ => Cues("は欲しい|が欲しい|がほしい|も欲しい|もおねがい|をお願い|もお願い")
            .split(request)
            .map(|(object, _)| object),
    };
    Some(format!("{}を{verb}", object.or_else(|| Some(&request[..request.rfind('を')?]))?))
}

/// "The browser tests pass" is routine, unless their failing was the request.
pub fn checks_repaired(turn: &Turn) -> Option<String> {
    let complaint = prompt::gist(turn.prompt, 400);
    if !turn.changes_something || !Cues("fail*|broke*|red").occur_in(&complaint) {
        return None;
    }
    turn.answer.iter().take(3).find_map(|sentence| {
        let (checks, _) = Cues(" are now passing| is now passing| now pass| now passes| pass again| passes again")
            .split(phrase::without_opener(&sentence.text))?;
        let checks = Cues("all the |all |the ").strip_start(checks).unwrap_or(checks);
        (terms(checks).len() >= 2).then(|| format!("fixed failing {checks}"))
    })
}

/// New documents name their own subject, in their heading or first line.
pub fn documents_written(piece: &Piece) -> Option<String> {
    let edits: Vec<_> = piece.calls().filter(|call| call.edited_file().is_some() && call.changes_something()).collect();
    let first =
        edits.first().filter(|_| edits.iter().all(|call| call.is_whole() && call.field("path").ends_with(".md")))?;
    let first = Some(first).filter(|call| !call.field("path").starts_with('/'))?;
    let heading = first.field("new").lines().find_map(|line| line.strip_prefix("# "))?;
    let opening = markdown::read(first.field("new")).into_iter().find(|sentence| sentence.place != Place::Heading);
    let subject = opening.filter(|_| terms(heading).len() < 3).map_or(heading.into(), |sentence| sentence.text);
    let path: Vec<&str> = first.field("path").rsplit('/').take(2).collect();
    let lead = format!("wrote {}: ", path.into_iter().rev().collect::<Vec<_>>().join("/"));
    Some(format!("{lead}{}", phrase::head_of(&subject, phrase::WIDTH.saturating_sub(width(&lead)))))
}

/// A question that was answered yes or no, with that answer.
pub fn question_settled(turn: &Turn) -> Option<String> {
    let opening = &turn.answer.first().filter(|_| !turn.changes_something)?.text;
    let verdicts = [("yes|right|correct|はい|네|是的", "Yes"), ("no|いいえ|아니요|不是", "No")];
    let says = |cues: &'static str| {
        Cues(cues).strip_start(opening).is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphanumeric))
    };
    let (_, verdict) = verdicts.into_iter().find(|(cues, _)| says(cues))?;
    let question = prompt::own_sentences(turn.prompt).into_iter().find(|sentence| sentence.ends_with(['?', '？']))?;
    let question = phrase::plain(question);
    let question = Cues(", right|, correct").strip_end(&question).unwrap_or(&question);
    let is_open = Cues("what|why|how|where|when|which|who").start(question);
    Some(format!("{}? {verdict}", phrase::without_opener(question)))
        .filter(|text| !is_open && width(text) <= phrase::WIDTH)
}

/// The parts, as many as fit after `lead`; `None` if fewer than `least` do.
fn listed(lead: &str, parts: Vec<String>, least: usize) -> Option<String> {
    let titles = (least..=parts.len().min(4)).map(|count| format!("{lead}: {}", parts[..count].join(", ")));
    titles.take_while(|title| width(title) <= phrase::WIDTH).last()
}

/// A request for a command, with the commands of the code block that meets it best.
pub fn recipe(turn: &Turn) -> Option<String> {
    let asking = Cues("command to |command for |how do i |how can i |how do we |how to ");
    let (_, task) = prompt::own_sentences(turn.prompt).into_iter().find_map(|sentence| asking.split(sentence))?;
    let task = phrase::plain(Cues(" especially | if | when |, ").split(task).map_or(task, |(task, _)| task));
    let wanted = terms(&task);
    let blocks = turn.remarks.last().filter(|_| !turn.changes_something)?.split("```").skip(1).step_by(2);
    let scripts = blocks.filter_map(|block| Cues("bash|sh|shell|zsh|console").strip_start(block));
    let overlap = |script: &&str| terms(script).iter().filter(|term| wanted.contains(term)).count();
    let script = scripts.collect::<Vec<_>>().into_iter().rev().max_by_key(overlap)?;
    let steps = crate::distinct(Script::of(script.trim_end_matches('`')).names().flatten());
    listed(&format!("How to {task}"), steps, 1).filter(|_| wanted.len() >= 2)
}

fn request_of(turn: &Turn) -> String {
    phrase::core(&phrase::plain(prompt::own_sentences(turn.prompt).first().unwrap_or(&""))).into()
}

/// What was to be put right, and what was tried in vain.
pub fn unresolved(piece: &Piece) -> Option<String> {
    let request = piece.turns.iter().find(|turn| prompt::substance(turn.prompt) > 1).map(|turn| request_of(turn));
    let request = request.filter(|request| terms(request).len() >= 2 && !cues::POINTS_BACK.start(request))?;
    let problem = Cues("fix the |fix ").strip_start(&request).unwrap_or(&request);
    let attempt =
        piece.sentences().filter_map(|sentence| Cues("i tried |we tried |tried ").strip_start(&sentence.text)).last();
    let attempt = attempt.map(|attempt| format!("; tried {}", phrase::first_clause(&phrase::plain(attempt))));
    Some(format!("Unresolved: {problem}{}", attempt.unwrap_or_default()))
}

/// "Should we use A or B for C?" and then "B".
pub fn choice_made(piece: &Piece) -> Option<String> {
    let [.., asked, answered] = piece.turns[..] else { return None };
    let question = request_of(asked);
    let (before, after) = question.split_once(" or ")?;
    let (second, purpose) = after.split_at(after.find(' ').unwrap_or(after.len()));
    let first = before.rsplit(' ').next()?;
    let said = terms(answered.prompt);
    let is_named = |option: &str| terms(option).iter().any(|term| said.contains(term));
    let (chosen, other) = if is_named(first) { (first, second) } else { (second, first) };
    let is_plain = is_named(chosen) && !is_named(other) && !Cues("not|never|anything but").occur_in(answered.prompt);
    is_plain.then(|| format!("Chose {chosen} over {other}{purpose}"))
}

/// A request that was turned down, with the reason.
pub fn declined(turn: &Turn) -> Option<String> {
    let opening = phrase::plain(&turn.answer.first().filter(|_| !turn.changes_something)?.text);
    let rest = Cues("i did not |i didn't |i haven't |i have not |i won't |i can't ")
        .strip_start(phrase::without_opener(&opening))?;
    let (deed, reason) = Cues(": | because | — |, since ").split(rest)?;
    let request = request_of(turn);
    let (verb, object) = request.split_once(' ')?;
    terms(deed).first().filter(|&said| terms(verb).contains(said))?;
    Some(format!("did not {} {object}: {reason}", verb.to_lowercase()))
}
