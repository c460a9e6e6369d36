//! The adapter for version 1 of the three worlds. Generated types stay in here.

use super::guest::{Guest, State};
use crate::agent;
use crate::domain::call::Call;
use crate::domain::component::{Finding, Manifest, Role};
use crate::domain::content::{Content, Key};
use crate::domain::event::{Header, Speaker};
use crate::domain::memory::{Details, Summary};
use crate::domain::tool_names;
use anyhow::{Result, ensure};
use wasmtime::component::{HasSelf, Linker};

mod common {
    wasmtime::component::bindgen!({ path: "wit/component" });
}
mod scrubber {
    wasmtime::component::bindgen!({ path: ["wit/component", "wit/scrubber"], world: "daybook:scrubber/scrubber" });
}
mod summarizer {
    wasmtime::component::bindgen!({ path: ["wit/component", "wit/summarizer"], world: "daybook:summarizer/summarizer" });
}
mod classifier {
    wasmtime::component::bindgen!({ path: ["wit/component", "wit/classifier"], world: "daybook:classifier/classifier" });
}

mod learner {
    wasmtime::component::bindgen!({ path: "wit/learner" });
}

use classifier::exports::daybook::classifier::classify;
use learner::exports::daybook::learner::learn;
use summarizer::exports::daybook::summarizer::summarize;

impl common::daybook::component::settings::Host for State {
    fn all(&mut self) -> Vec<(String, String)> {
        self.terms.settings.clone()
    }
}

impl common::daybook::component::model::Host for State {
    fn complete(&mut self, system: String, prompt: String, max_tokens: u32) -> Result<String, String> {
        match &self.terms.model {
            _ if std::mem::replace(&mut self.has_completed, true) => {
                Err("there is one completion for each call".into())
            }
            _ if system.len() + prompt.len() > 48_000 => Err("the request is over 48,000 bytes".into()),
            Some(model) => {
                (model.complete)(system, prompt, max_tokens.clamp(1, 4000)).ok_or("the provider gave no answer".into())
            }
            // So that `component test` needs no provider.
            None if self.terms.is_trial => Ok("{}".into()),
            None => Err("no model is granted".into()),
        }
    }
}

pub fn offer_imports(linker: &mut Linker<State>) -> Result<()> {
    Ok(common::Common::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?)
}

/// It also checks the types of the role's functions.
pub fn describe(guest: &Guest, role: Role) -> Result<Manifest> {
    guest.call(
        move |store, instance| {
            match role {
                Role::Scrubber => _ = scrubber::Scrubber::new(&mut *store, instance)?,
                Role::Summarizer => _ = summarizer::Summarizer::new(&mut *store, instance)?,
                Role::Classifier => _ = classifier::Classifier::new(&mut *store, instance)?,
            }
            common::Common::new(&mut *store, instance)?.daybook_component_about().call_describe(store).map(Ok)
        },
        |found| {
            Ok(Manifest { name: found.name, version: found.version, description: found.description, asks: found.asks })
        },
    )
}

/// A scrubber component. It only finds; `scrub` does the masking.
pub struct Scanner(pub Guest);

impl Scanner {
    /// Findings for each text, all within it and on character boundaries.
    pub fn scan(&self, texts: &[&str]) -> Result<Vec<Vec<Finding>>> {
        let owned: Vec<String> = texts.iter().map(|&text| text.into()).collect();
        let check = |text: &str, finding: scrubber::exports::daybook::scrubber::scrub::Finding| {
            let range = finding.start as usize..finding.end as usize;
            ensure!(text.get(range.clone()).is_some(), "reported a range outside the text or inside a character");
            Ok(Finding { range, label: finding.label })
        };
        self.0.call(
            move |store, instance| {
                scrubber::Scrubber::new(&mut *store, instance)?.daybook_scrubber_scrub().call_scan(store, &owned)
            },
            |found| {
                ensure!(found.len() == texts.len(), "did not answer for every text");
                texts
                    .iter()
                    .zip(found)
                    .map(|(text, findings)| findings.into_iter().map(|finding| check(text, finding)).collect())
                    .collect()
            },
        )
    }
}

/// An observation that has no labels yet.
pub struct Draft {
    pub title: String,
    pub speaker: Speaker,
    pub importance: u8,
    pub details: Details,
    /// Positions in the batch.
    pub events: Vec<usize>,
}

/// A clue as a component gives it.
pub struct RawClue {
    pub kind: String,
    pub key: String,
    pub text: String,
    /// A position in the batch.
    pub event: usize,
    pub extras: Vec<(String, String)>,
}

pub struct Summarizer(pub Guest);

/// With the neutral action, and under a tool name that a component which knows only names can tell it from.
fn fields_of(content: &Content) -> Vec<(String, String)> {
    let mut shown = content.clone().with(Key::Lines, "").with(Key::Archive, "").with(Key::Whole, "");
    shown.set(Key::Plan, agent::approved_plan(content));
    let Some(call) = Call::of(content) else { return shown.named_fields().to_vec() };
    let tool = match () {
        _ if content.has(Key::Whole) => tool_names::WRITING,
        _ if content.has(Key::Action) => tool_names::known_name(call.tool, call.kind()),
        _ => call.tool,
    };
    if tool != call.tool {
        shown.set(Key::Tool, tool);
    }
    if tool == tool_names::WRITING {
        // Components take a call that has `old` for an edit of a part.
        shown.set(Key::Old, "");
    }
    shown.set(Key::Said, agent::reason_for_refusing(content));
    let is_agents_own = agent::ALL.iter().any(|agent| agent.owns_file(call.path));
    let flags = [("whole", tool_names::replaces_whole(tool)), ("agent-file", is_agents_own)];
    let flags = flags.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| (name.into(), "true".into()));
    shown.with(Key::Action, call.kind().word()).named_fields().iter().cloned().chain(flags).collect()
}

fn to_events(events: &[(&Header, &Content)]) -> Vec<summarize::Event> {
    let convert = |&(header, content): &(&Header, &Content)| summarize::Event {
        kind: header.kind.word().into(),
        speaker: header.speaker.word().into(),
        time_ms: header.at,
        text: content.text.clone(),
        fields: fields_of(content),
    };
    events.iter().map(convert).collect()
}

impl Summarizer {
    pub fn observe(&self, events: &[(&Header, &Content)]) -> Result<Vec<Draft>> {
        let batch = to_events(events);

        let convert = |found: summarize::Observation| {
            let summarize::Observation { title, subtitle, narrative, facts, files, files_read, extras, .. } = found;
            let positions: Vec<usize> = found.events.into_iter().map(|position| position as usize).collect();
            let is_grounded = positions.iter().max().is_some_and(|&last| last < events.len());
            ensure!(is_grounded && !title.trim().is_empty(), "gave an observation without a title or events");
            Ok(Draft {
                title,
                speaker: Speaker::from_word(&found.speaker).unwrap_or(Speaker::Assistant),
                importance: found.importance.min(100),
                details: Details { subtitle, narrative, facts, files, files_read, extras, ..Details::default() },
                events: positions,
            })
        };
        self.0.call(
            move |store, instance| {
                summarizer::Summarizer::new(&mut *store, instance)?
                    .daybook_summarizer_summarize()
                    .call_observe(store, &batch)
            },
            |observations| observations.into_iter().map(convert).collect(),
        )
    }

    /// `None` if it does not export `daybook:learner`.
    pub fn clues(&self, events: &[(&Header, &Content)]) -> Result<Option<Vec<RawClue>>> {
        let same = |summarize::Event { kind, speaker, time_ms, text, fields }| learn::Event {
            kind,
            speaker,
            time_ms,
            text,
            fields,
        };
        let batch: Vec<learn::Event> = to_events(events).into_iter().map(same).collect();
        let convert = |learn::Clue { kind, key, text, event, extras }| {
            ensure!((event as usize) < events.len(), "gave a clue for no event");
            Ok(RawClue { kind, key, text, event: event as usize, extras })
        };
        self.0.call(
            move |store, instance| {
                let Ok(bindings) = learner::Learner::new(&mut *store, instance) else { return Ok(Ok(None)) };
                Ok(bindings.daybook_learner_learn().call_clues(store, &batch)?.map(Some))
            },
            |found| found.map(|clues| clues.into_iter().map(convert).collect()).transpose(),
        )
    }

    pub fn sum_up(&self, observations: Vec<Draft>, events: &[(&Header, &Content)]) -> Result<Details> {
        let batch = to_events(events);
        let convert = |draft: Draft| {
            let Details { subtitle, narrative, facts, files, files_read, extras, .. } = draft.details;
            let (title, speaker, importance) = (draft.title, draft.speaker.word().into(), draft.importance);
            summarize::Observation {
                title,
                subtitle,
                narrative,
                facts,
                files,
                files_read,
                speaker,
                importance,
                events: Vec::new(),
                extras,
            }
        };
        let observations: Vec<_> = observations.into_iter().map(convert).collect();
        let summarize::Summary { request, investigated, learned, completed, next_steps, files, commands, extras } =
            self.0.call(
                move |store, instance| {
                    let bindings = summarizer::Summarizer::new(&mut *store, instance)?;
                    bindings.daybook_summarizer_summarize().call_sum_up(store, &observations, &batch)
                },
                Ok,
            )?;
        let summary = Summary { request, investigated, learned, completed, next_steps, commands };
        Ok(Details { files, extras, summary: Some(summary), ..Details::default() })
    }
}

/// A draft and the evidence for it.
pub struct Work<'a> {
    pub draft: &'a Draft,
    pub prompts: Vec<String>,
    pub commands: Vec<String>,
    pub errors: Vec<String>,
}

pub struct Labels {
    pub kind: String,
    pub work_type: String,
    pub concepts: Vec<String>,
    pub extras: Vec<(String, String)>,
}

pub struct Classifier(pub Guest);

impl Classifier {
    pub fn label(&self, work: &[Work]) -> Result<Vec<Labels>> {
        let convert = |work: &Work| {
            let Details { narrative, facts, files, extras, .. } = work.draft.details.clone();
            let (prompts, commands, errors) = (work.prompts.clone(), work.commands.clone(), work.errors.clone());
            classify::Work {
                title: work.draft.title.clone(),
                narrative,
                facts,
                files,
                prompts,
                commands,
                errors,
                extras,
            }
        };
        let batch: Vec<_> = work.iter().map(convert).collect();
        let labels = self.0.call(
            move |store, instance| {
                classifier::Classifier::new(&mut *store, instance)?
                    .daybook_classifier_classify()
                    .call_label(store, &batch)
            },
            |labels| {
                ensure!(labels.len() == work.len(), "did not label every observation");
                Ok(labels)
            },
        )?;
        let convert =
            |classify::Labels { kind, type_, concepts, extras }| Labels { kind, work_type: type_, concepts, extras };
        Ok(labels.into_iter().map(convert).collect())
    }
}
