//! Asks the chosen provider: scrubbed text only, within the daily cap, at most three times.

use super::{Answer, Failure, Question, claude_cli, http};
use crate::base::home::Home;
use crate::base::text::tokens;
use crate::base::{clock, digest};
use crate::catalog::Catalog;
use crate::domain::content::{Content, Raw};
use crate::net::Net;
use crate::scrub::Scrubbers;
use crate::settings::{Provider, Settings};
use crate::store::Store;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const ATTEMPTS: u32 = 3;
/// A longer Retry-After is left to a later run.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const METER: &str = "model-meter";

/// Today's use, by the local day.
#[derive(Default, Deserialize, Serialize)]
pub struct Meter {
    day: String,
    pub tokens: u64,
    pub requests: u64,
}

impl Meter {
    pub fn read(store: &Store) -> Result<Self> {
        let day = clock::local(clock::now(), "%F");
        let stored: Option<Meter> = serde_json::from_str(&store.property(METER)?).ok();
        Ok(stored.filter(|meter| meter.day == day).unwrap_or(Meter { day, ..Meter::default() }))
    }

    fn add(store: &Store, tokens: u64) -> Result<()> {
        let meter = Meter::read(store)?;
        store.set_property(
            METER,
            &serde_json::to_string(&Meter {
                tokens: meter.tokens.saturating_add(tokens),
                requests: meter.requests + 1,
                ..meter
            })?,
        )
    }
}

#[derive(Clone)]
pub struct Client {
    home: Home,
    settings: Settings,
    net: Net,
}

impl Client {
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        settings.policy.permit_models()?;
        Ok(Client { home: home.clone(), settings: settings.clone(), net: Net::open(home, settings, "model")? })
    }

    /// Changes with any setting that may be why it failed.
    pub(super) fn setup(&self) -> String {
        let llm = &self.settings.llm;
        digest([
            format!("{:?} {} {}", llm.provider, llm.daily_tokens.0, llm.timeout_seconds.0),
            llm.model.clone(),
            llm.base_url.clone(),
            http::key(llm).unwrap_or_default(),
        ])
    }

    pub(super) fn patience(&self) -> Duration {
        (Duration::from_secs(self.settings.llm.timeout_seconds.0 as u64) + LONGEST_WAIT) * ATTEMPTS
    }

    fn attempt(&self, store: &Store, question: &Question) -> Result<Answer, Failure> {
        let llm = &self.settings.llm;
        let sent = (tokens(&question.system.text) + tokens(&question.prompt.text)) as u64;
        if Meter::read(store).map_err(Failure::passing)?.tokens + sent + u64::from(question.max_tokens)
            > llm.daily_tokens.0 as u64
        {
            return Err(Failure::lasting(format!(
                "today's cap of {} tokens is reached (llm.daily_tokens)",
                llm.daily_tokens.0
            )));
        }
        let answer = if llm.provider == Provider::Claude {
            claude_cli::ask(&self.net, llm, question)
        } else {
            http::ask(&self.net, llm, question)
        };
        let cost = match &answer {
            Ok(answer) => {
                Some(answer.tokens.filter(|&tokens| tokens > 0).unwrap_or(sent + tokens(&answer.text) as u64))
            }
            Err(failure) => failure.may_have_cost.then_some(sent),
        };
        cost.map_or(Ok(()), |cost| Meter::add(store, cost)).map_err(Failure::lasting)?;
        answer
    }

    pub fn ask(&self, system: String, prompt: String, max_tokens: u32, attempts: u32) -> Result<String, Failure> {
        let prepare = || {
            let mut texts = Scrubbers::load(&Catalog::open(&self.home, &self.settings)?)?
                .scrub_uncut(vec![Raw(Content::of(system)), Raw(Content::of(prompt))])?;
            anyhow::Ok((
                Store::open(&self.home)?,
                Question { system: texts.remove(0), prompt: texts.remove(0), max_tokens },
            ))
        };
        let ((store, question), mut attempt) = (prepare().map_err(Failure::lasting)?, 0);
        loop {
            attempt += 1;
            let failure = match self.attempt(&store, &question) {
                Ok(answer) => return Ok(answer.text),
                Err(failure) => failure,
            };
            let wait = failure.retry_after.unwrap_or_default().max(Duration::from_millis(250 << attempt));
            if !failure.is_passing || attempt >= attempts.min(ATTEMPTS) || wait > LONGEST_WAIT {
                return Err(failure);
            }
            std::thread::sleep(wait);
        }
    }
}
