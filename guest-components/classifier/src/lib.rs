//! The built-in classifier: weighs wording and evidence, the title most of all.

mod concepts;
mod cues;

use daybook_guest::classifier::{Guest, Labels, Work};
use daybook_guest::field;
use daybook_language::{Cues, clip, decides, sentences, terms};

pub struct Classifier;
daybook_guest::export!(classifier: Classifier);

impl Guest for Classifier {
    fn label(batch: Vec<Work>) -> Result<Vec<Labels>, String> {
        Ok(batch.iter().map(label).collect())
    }
}

struct Wording {
    headline: String,
    request: String,
    body: String,
}

impl Wording {
    fn of(work: &Work) -> Self {
        Wording {
            headline: format!("{} {}", work.title, field(&work.extras, "commit")),
            request: work.prompts.iter().map(|prompt| clip(prompt, 300)).collect::<Vec<_>>().join("\n"),
            body: format!("{} {}", work.narrative, work.facts.join(" ")),
        }
    }

    /// A cue counts 4 in the title, 3 in the request, and each of up to three counts 1 in the rest.
    fn weigh(&self, cues: Cues) -> usize {
        4 * usize::from(cues.occur_in(&self.headline))
            + 3 * usize::from(cues.occur_in(&self.request))
            + cues.count_in(&self.body).min(3)
    }

    /// The user chose or ruled something about this work, and not in an aside.
    fn user_decided(&self) -> bool {
        // What they paste in a fence or quote is not theirs.
        let typed = self.request.split("```").step_by(2).flat_map(str::lines).filter(|line| !line.starts_with('>'));
        let subject = terms(&self.headline);
        let is_about_it = |sentence| terms(sentence).iter().any(|term| subject.contains(term));
        typed.flat_map(sentences).enumerate().any(|(at, it)| (at == 0 || is_about_it(it)) && decides(it))
    }
}

fn label(work: &Work) -> Labels {
    let wording = Wording::of(work);
    let committed = work.commands.iter().any(|command| command.contains("git commit"));
    let changed = committed || !work.files.is_empty() || !field(&work.extras, "changed").is_empty();
    let (kind, work_type) = match field(&work.extras, "ending") {
        "decided" => ("decision", "decision"),
        "reverted" | "unresolved" => ("gotcha", "discovery"),
        _ if changed => label_change(work, &wording),
        _ => label_finding(work, &wording),
    };
    let concepts = concepts::find(work, &wording, kind);
    Labels { kind: kind.into(), type_: work_type.into(), concepts, extras: Vec::new() }
}

fn label_change(work: &Work, wording: &Wording) -> (&'static str, &'static str) {
    let headline = wording.headline.as_str();
    let commit = field(&work.extras, "commit");
    let is_upkeep = Cues("docs|chore|build|ci|style|test").start(commit)
        || !work.files.is_empty() && work.files.iter().all(|file| concepts::is_document(file));
    let repairs = wording.weigh(cues::REPAIRING) + usize::from(!work.errors.is_empty());
    let answers_failure = cues::REPAIRING.occur_in(&wording.request)
        && (!work.errors.is_empty() || !cues::RESHAPING.occur_in(&wording.request));
    let work_type = match () {
        _ if is_upkeep => "change",
        _ if Cues("feat").start(commit) => "feature",
        _ if cues::RESHAPING.occur_in(headline) && !answers_failure => "refactor",
        _ if repairs >= 4 || cues::REPAIRING.occur_in(&wording.request) && !cues::ADDING.occur_in(&wording.request) => {
            "bugfix"
        }
        _ if cues::ADDING.occur_in(headline) || cues::ADDING.occur_in(&wording.request) => "feature",
        _ if wording.weigh(cues::RESHAPING) >= 3 => "refactor",
        _ => "change",
    };
    match work_type {
        "bugfix" if !wording.user_decided() || repairs >= 7 => ("problem-solution", work_type),
        _ if wording.user_decided() => ("decision", "decision"),
        _ => ("what-changed", work_type),
    }
}

fn label_finding(work: &Work, wording: &Wording) -> (&'static str, &'static str) {
    let warns = cues::WARNING.occur_in(&wording.headline)
        || wording.weigh(cues::WARNING) >= 2 && cues::REPAIRING.occur_in(&wording.request);
    let kind = match () {
        _ if wording.user_decided() || !field(&work.extras, "revises").is_empty() => return ("decision", "decision"),
        _ if work.narrative.is_empty() && work.facts.is_empty() => "session-request",
        _ if wording.weigh(cues::WEIGHING) >= 3 => "trade-off",
        _ if warns => "gotcha",
        _ if cues::REPAIRING.occur_in(&wording.request) => "discovery",
        _ if wording.weigh(cues::JUSTIFYING) >= 3 => "why-it-exists",
        _ if wording.weigh(cues::DESCRIBING) >= 3 => "how-it-works",
        _ => "discovery",
    };
    (kind, "discovery")
}

#[cfg(test)]
mod tests {
    use super::{Work, label};

    #[test]
    fn wording_and_evidence_decide_the_labels() {
        for (prompt, title, file, kind, work_type) in [
            (
                "the login test is failing",
                "Session cookie now survives a redirect",
                "auth.rs",
                "problem-solution",
                "bugfix",
            ),
            ("로그인 버그를 고쳐줘", "세션 만료 오류를 수정", "auth.rs", "problem-solution", "bugfix"),
            ("添加导出功能", "添加了 CSV 导出", "export.py", "what-changed", "feature"),
            ("tidy up", "Renamed Store to Ledger", "store.go", "what-changed", "refactor"),
            ("let's go with SQLite", "Storage uses SQLite", "", "decision", "decision"),
            ("what if we always used Redis?", "Redis keeps its data in memory", "", "discovery", "discovery"),
            ("is a push atomic?", "Push is not atomic", "", "gotcha", "discovery"),
            ("how does paging work?", "Paging follows a cursor", "", "how-it-works", "discovery"),
            ("why do we have two queues?", "The second queue holds retries", "", "why-it-exists", "discovery"),
            ("pros and cons of polling?", "Polling is simpler", "", "trade-off", "discovery"),
        ] {
            let labels = label(&Work {
                title: title.into(),
                narrative: title.into(),
                facts: Vec::new(),
                files: Some(file.to_owned()).filter(|file| !file.is_empty()).into_iter().collect(),
                prompts: vec![prompt.into()],
                commands: Vec::new(),
                errors: Vec::new(),
                extras: Vec::new(),
            });
            assert_eq!((labels.kind.as_str(), labels.type_.as_str()), (kind, work_type), "{prompt}");
        }
    }
}
