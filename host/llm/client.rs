//! Asks the chosen provider: scrubbed text only, within the daily cap, at most three times.

use super::meter::Meter;
use super::{Allowance, Answer, Failure, Fault, Question, Thinking, claude_cli, request};
use crate::base::digest;
use crate::base::home::Home;
use crate::base::text::tokens;
use crate::catalog::Catalog;
use crate::domain::content::{Content, Raw};
use crate::net::Net;
use crate::scrub::Scrubbers;
use crate::settings::{Provider, Settings};
use crate::store::Store;
use anyhow::Result;
use std::time::Duration;

const ATTEMPTS: u32 = 3;
/// A longer Retry-After is left to a later run.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// The store's property that says what helped when this setup's model ran out while thinking.
const THINKING: &str = "model-thinking";
const CUT_OFF: &str = "its reply is cut off, even with room to think; choose another llm.model";

#[derive(Clone)]
pub struct Client {
    home: Home,
    settings: Settings,
    net: Net,
}

impl Client {
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        settings.policy.permit_provider(settings.llm.provider)?;
        settings.policy.permit_provider_at(super::request::destination(&settings.llm).as_ref())?;
        Ok(Client { home: home.clone(), settings: settings.clone(), net: Net::open(home, settings, "model")? })
    }

    /// Changes with any setting that may be why it failed.
    pub(super) fn setup(&self) -> String {
        let llm = &self.settings.llm;
        digest([
            format!("{:?} {} {} {}", llm.provider, llm.daily_tokens.0, llm.timeout_seconds.0, llm.context_tokens.0),
            llm.model.clone(),
            llm.base_url.clone(),
            request::key(llm).unwrap_or_default(),
        ])
    }

    /// A question may be put a second time with room to think, and be followed by a probe.
    pub(super) fn patience(&self) -> Duration {
        (Duration::from_secs(self.settings.llm.timeout_seconds.0 as u64) + LONGEST_WAIT) * (2 * ATTEMPTS + 2)
    }

    /// The answer's tokens and room to think, within the day's cap and a context that the user has set.
    fn allowance(&self, store: &Store, question: &Question, thinking: Thinking) -> Result<Allowance, Failure> {
        let (cap, context) = (self.settings.llm.daily_tokens.0 as u64, self.settings.llm.context_tokens.0 as u64);
        let spent = Meter::read(store).map_err(Failure::passing)?.tokens;
        let (left_today, needed) = (cap.saturating_sub(spent + question.tokens()), u64::from(question.max_tokens));
        if left_today < needed {
            return Err(Failure::lasting(format!("today's cap of {cap} tokens is reached (llm.daily_tokens)")));
        }
        // Code takes more tokens than prose.
        let densely = (question.system.text.len() + question.prompt.text.len()) as u64 * 2 / 5;
        let left_in_context = if context == 0 { u64::MAX } else { context.saturating_sub(densely) };
        if left_in_context < needed {
            return Err(Failure::of(
                Fault::OfRequest,
                format!("it does not fit {context} tokens (llm.context_tokens)"),
            ));
        }
        let tokens = (needed + u64::from(thinking.room())).min(left_today).min(left_in_context);
        Ok(Allowance { tokens: u32::try_from(tokens).unwrap_or(u32::MAX), thinking })
    }

    fn attempt(&self, store: &Store, question: &Question, thinking: Thinking) -> Result<Answer, Failure> {
        let (llm, allowance) = (&self.settings.llm, self.allowance(store, question, thinking)?);
        let answer = if llm.provider == Provider::Claude {
            claude_cli::ask(&self.net, llm, question)
        } else {
            request::ask(&self.net, llm, question, allowance)
        };
        let estimate = |answer: &Answer| question.tokens() + tokens(&answer.text) as u64;
        let cost = match &answer {
            Ok(answer) => Some(answer.tokens.filter(|&tokens| tokens > 0).unwrap_or_else(|| estimate(answer))),
            Err(failure) => failure.may_have_cost.then(|| question.tokens()),
        };
        cost.map_or(Ok(()), |cost| Meter::add(store, cost)).map_err(Failure::lasting)?;
        answer
    }

    fn persist(
        &self,
        store: &Store,
        question: &Question,
        thinking: Thinking,
        attempts: u32,
    ) -> Result<Answer, Failure> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let failure = match self.attempt(store, question, thinking) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let wait = failure.retry_after.unwrap_or_default().max(Duration::from_millis(250 << attempt));
            if failure.fault != Fault::Passing || attempt >= attempts || wait > LONGEST_WAIT {
                return Err(failure);
            }
            std::thread::sleep(wait);
        }
    }

    /// A model that spends its limit on thinking is asked once more, and from then on, in a way that suits it.
    fn answer(&self, system: String, prompt: String, max_tokens: u32, attempts: u32) -> Result<Answer, Failure> {
        let prepare = || {
            let mut texts = Scrubbers::load(&Catalog::open(&self.home, &self.settings)?)?
                .scrub_uncut(vec![Raw(Content::of(system)), Raw(Content::of(prompt))])?;
            let store = Store::open(&self.home)?;
            let known = serde_json::from_str::<(String, Thinking)>(&store.property(THINKING)?).ok();
            let thinking = known.filter(|(setup, _)| *setup == self.setup()).unwrap_or_default().1;
            anyhow::Ok((store, Question { system: texts.remove(0), prompt: texts.remove(0), max_tokens }, thinking))
        };
        let (store, question, thinking) = prepare().map_err(Failure::lasting)?;
        let first = self.persist(&store, &question, thinking, attempts)?;
        let remedy = first.thought.or(first.text.trim().is_empty().then_some(Thinking::GivenRoom));
        let Some(remedy) = remedy.filter(|_| first.is_cut_off && thinking == Thinking::LeftAlone) else {
            return Ok(first);
        };
        let second = self.persist(&store, &question, remedy, attempts)?;
        if !second.is_cut_off {
            let known = serde_json::json!([self.setup(), remedy]).to_string();
            store.set_property(THINKING, &known).map_err(Failure::lasting)?;
        }
        Ok(second)
    }

    /// A question that holds nothing of the user's.
    fn probe(&self) -> Result<Answer, Failure> {
        self.answer("Answer in one word.".into(), "Ready?".into(), 16, 1).map_err(|failure| match failure.fault {
            Fault::Refused => {
                Failure::lasting(format!("{}; check llm.model, llm.base_url, the key and its credit", failure.cause))
            }
            _ => failure,
        })
    }

    /// Fails unless a whole answer comes back.
    pub fn check(&self) -> Result<(), Failure> {
        match self.probe()? {
            Answer { is_cut_off: true, .. } => Err(Failure::lasting(CUT_OFF)),
            Answer { text, .. } if text.trim().is_empty() => {
                Err(Failure::lasting("its reply is empty; check llm.model and llm.base_url"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn ask(&self, system: String, prompt: String, max_tokens: u32) -> Result<String, Failure> {
        match self.answer(system, prompt, max_tokens, ATTEMPTS) {
            Ok(answer) if answer.is_cut_off && answer.text.trim().is_empty() => {
                Err(Failure::of(Fault::OfRequest, CUT_OFF))
            }
            Ok(answer) if answer.text.trim().is_empty() => Err(Failure::of(Fault::OfRequest, "its reply is empty")),
            Ok(answer) => Ok(answer.text),
            // Providers give the same statuses for flagged text, a bad key and an empty account.
            Err(failure) if failure.fault == Fault::Refused => {
                self.probe()?;
                Err(Failure { fault: Fault::OfRequest, ..failure })
            }
            Err(failure) => Err(failure),
        }
    }
}
