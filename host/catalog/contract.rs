//! `component test`: runs a component on sample input and holds it to its WIT's promises.

use super::Catalog;
use super::manage::Candidate;
use super::samples::Sample;
use crate::domain::call::{Action, Call, Outcome};
use crate::domain::component::Role;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header, Speaker};
use crate::domain::memory::{Details, Kind};
use crate::sandbox::{Classifier, Draft, Guest, Scanner, Summarizer, Work};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::time::Instant;

const AWKWARD: [&str; 6] = ["", " ", "\n\n", "認証を修正 · 토큰 갱신 · 缓存 · café 👩‍💻", "\"'\\<>{}[]%s\t", "é"];
const ORDINARY: &str = "Ran 42 tests in 0.31s: test_cart.py::test_coupon failed at line 17 (commit 3f2a9c1).\n";
const RUNS: usize = 5;

/// What the author brings to the test.
pub struct Own<'a> {
    pub text: Option<&'a str>,
    /// Only for a scrubber.
    pub samples: Vec<Sample>,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub passed: bool,
    pub detail: String,
    /// The median of one call, with its instance's start.
    pub milliseconds: Option<f64>,
}

/// `run` says what it got. Once one check has failed, a hung guest is not waited for again.
fn checks(cases: &[(&'static str, &dyn Fn() -> Result<String>)]) -> Vec<Check> {
    let mut done: Vec<Check> = Vec::new();
    for &(name, run) in cases {
        let timed = |_| {
            let started = Instant::now();
            run().map(|detail| (started.elapsed(), detail))
        };
        match (0..RUNS).map(timed).collect::<Result<Vec<_>>>() {
            Ok(mut runs) => {
                runs.sort();
                let (time, detail) = runs.swap_remove(RUNS / 2);
                done.push(Check { name, passed: true, detail, milliseconds: Some(time.as_secs_f64() * 1000.0) });
            }
            Err(error) => {
                done.push(Check { name, passed: false, detail: format!("{error:#}"), milliseconds: None });
                break;
            }
        }
    }
    done
}

fn scrubber(scanner: &Scanner, own: &Own) -> Vec<Check> {
    let scan = |texts: &[&str]| {
        let findings: Vec<_> = scanner.scan(texts)?.into_iter().flatten().collect();
        let is_plain = |label: &str| {
            (1..=32).contains(&label.len())
                && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        };
        ensure!(findings.iter().all(|finding| is_plain(&finding.label)), "a label is not 1 to 32 of a-z, 0-9 and -");
        Ok(crate::base::text::count(findings.len(), "finding"))
    };
    let (small, large) = (ORDINARY.repeat(24), ORDINARY.repeat(720));
    let mut done = checks(&[
        ("no texts", &|| scan(&[])),
        ("awkward texts", &|| scan(&AWKWARD)),
        ("2 KB, as in a hook", &|| scan(&[&small])),
        ("60 KB", &|| scan(&[&large])),
        ("512 texts", &|| scan(&[ORDINARY; 512])),
    ]);
    if let Some(text) = own.text {
        let found = || {
            scan(&[text])?;
            let each: Vec<String> = scanner
                .scan(&[text])?
                .remove(0)
                .into_iter()
                .map(|found| format!("{:?} as {}", &text[found.range], found.label))
                .collect();
            Ok(if each.is_empty() { "finds nothing".into() } else { format!("finds {}", each.join(", ")) })
        };
        done.extend(checks(&[("your text", &found)]));
    }
    let is_sound = done.iter().all(|check| check.passed);
    for sample in own.samples.iter().filter(|_| is_sound) {
        done.extend(checks(&[("your sample", &|| sample.check(scanner))]));
    }
    done
}

fn event(kind: EventKind, speaker: Speaker, content: Content) -> (Header, Content) {
    (Header::new(kind, speaker, 1_700_000_000_000), content)
}

fn turn(prompt: &str) -> Vec<(Header, Content)> {
    let tool = |action, path, outcome, output| {
        let call = Call { path, outcome, output, ..Call::begun("a_later_tool", action) };
        event(EventKind::Tool, Speaker::Assistant, call.to_content(String::new()))
    };
    vec![
        event(EventKind::Prompt, Speaker::User, Content::of(prompt).with(Key::Branch, "main")),
        tool(Action::Ran { command: "pytest" }, "", Outcome::Error, ORDINARY),
        tool(Action::Edited { old: "total", new: "subtotal" }, "cart.py", Outcome::Ok, ""),
        tool(Action::Ran { command: "pytest" }, "", Outcome::Ok, "42 passed"),
        event(EventKind::Reply, Speaker::Assistant, Content::of("Coupons now discount the subtotal before shipping.")),
    ]
}

fn summarizer(summarizer: &Summarizer, own_text: Option<&str>) -> Vec<Check> {
    let distil = |events: &[(Header, Content)]| {
        let parts: Vec<(&Header, &Content)> = events.iter().map(|(header, content)| (header, content)).collect();
        let drafts = summarizer.observe(&parts)?;
        let first = drafts.first().map(|draft| format!(", first {:?}", draft.title)).unwrap_or_default();
        let detail = format!("{}{first}", crate::base::text::count(drafts.len(), "observation"));
        summarizer.clues(&parts)?;
        summarizer.sum_up(drafts, &parts).map(|_| detail)
    };
    let usual = turn(own_text.unwrap_or("Customers with a coupon are charged too little. Fix it."));
    let kinds =
        EventKind::ALL.iter().rev().flat_map(|&kind| AWKWARD.map(|text| event(kind, Speaker::User, Content::of(text))));
    let (awkward, long): (Vec<_>, Vec<_>) = (kinds.collect(), usual.iter().cycle().take(500).cloned().collect());
    checks(&[
        ("no events", &|| distil(&[])),
        ("one turn", &|| distil(&usual)),
        ("a turn with no prompt", &|| distil(&usual[1..])),
        ("awkward events", &|| distil(&awkward)),
        ("500 events", &|| distil(&long)),
    ])
}

fn classifier(classifier: &Classifier, own_text: Option<&str>) -> Vec<Check> {
    let label = |titles: &[&str]| {
        let draft = |title: &&str| Draft {
            title: (*title).into(),
            speaker: Speaker::Assistant,
            importance: 50,
            details: Details { files: vec!["cart.py".into()], ..Details::default() },
            events: vec![0],
        };
        let drafts: Vec<Draft> = titles.iter().map(draft).collect();
        let work = drafts.iter().map(|draft| Work {
            draft,
            prompts: vec![draft.title.clone()],
            commands: vec![format!("git commit -m '{}'", draft.title)],
            errors: Vec::new(),
        });
        let labels = classifier.label(&work.collect::<Vec<_>>())?;
        ensure!(
            labels.iter().all(|labels| Kind::from_word(&labels.kind).is_some()),
            "a kind is not one of the nine in the WIT"
        );
        ensure!(labels.iter().all(|labels| !labels.work_type.trim().is_empty()), "a type is empty");
        Ok(labels
            .first()
            .map_or("no labels".into(), |first| format!("{}, {}, {:?}", first.kind, first.work_type, first.concepts)))
    };
    let usual = own_text.unwrap_or("fix(cart): discount the subtotal before shipping");
    checks(&[
        ("no work", &|| label(&[])),
        ("one piece of work", &|| label(&[usual])),
        ("awkward work", &|| label(&AWKWARD)),
        ("100 pieces", &|| label(&[usual; 100])),
    ])
}

fn run(guest: Guest, role: Role, own: &Own) -> Vec<Check> {
    match role {
        Role::Scrubber => scrubber(&Scanner(guest), own),
        Role::Summarizer => summarizer(&Summarizer(guest), own.text),
        Role::Classifier => classifier(&Classifier(guest), own.text),
    }
}

impl Catalog {
    /// With its settings and its grants.
    pub fn test_installed(&self, name: &str, role: Role, own: &Own) -> Result<Vec<Check>> {
        let checks = run(self.load_on_trial(name)?, role, own);
        if checks.iter().all(|check| check.passed) {
            crate::base::trouble::absolve(&self.home, name);
        }
        Ok(checks)
    }

    /// With the settings under its name, and no grants.
    pub fn test_candidate(&self, Candidate { entry, wasm }: &Candidate, own: &Own) -> Result<Vec<Check>> {
        let name = &entry.manifest.name;
        Ok(run(self.sandbox.load(name, wasm, &entry.digest, self.terms(name, true))?, entry.role, own))
    }
}
