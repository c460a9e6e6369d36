//! Speaks to a team server.

use super::protocol::{Greeting, Hit, LARGEST_BODY, Membership, Page, Pull, Push, Pushed, Refusal, Search, VERSION};
use super::remotes::{self, TOKEN_VARIABLE};
use crate::base::home::Home;
use crate::base::is_loopback;
use crate::base::text::{clip, one_line};
use crate::net::{self, Net, Request, Response};
use crate::settings::Settings;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::Read;
use std::time::Duration;
use url::Url;

const PATIENCE: Duration = Duration::from_secs(60);
/// For the requests that somebody waits on.
const SHORT_PATIENCE: Duration = Duration::from_secs(5);
const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Without a slash at its end, so that one server has one name. `None` for what can only be git's.
pub fn address_of(typed: &str) -> Option<String> {
    let url = Url::parse(typed.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
    let is_plain = url.username().is_empty() && url.query().is_none() && !url.path().ends_with(".git");
    is_plain.then(|| net::for_display(&url).trim_end_matches('/').into())
}

fn parsed<T: DeserializeOwned>(response: Response) -> Option<T> {
    serde_json::from_reader(std::io::BufReader::new(response.body.take(4 * LARGEST_BODY as u64))).ok()
}

/// It asks without a token. Whatever does not say that it is one is left to git.
pub fn is_server(home: &Home, settings: &Settings, address: &str) -> Result<bool> {
    settings.policy.permit_remote(address)?;
    let request = Request { patience: SHORT_PATIENCE, ..Request::get(Url::parse(&format!("{address}/v1/server"))?) };
    let greeting = Net::open(home, settings, "sync")?.send(request).ok().and_then(parsed::<Greeting>);
    ensure!(greeting.as_ref().is_none_or(|it| it.daybook_server >= VERSION), "the server speaks no known protocol");
    Ok(greeting.is_some())
}

pub struct Client {
    net: Net,
    address: String,
    token: String,
}

impl Client {
    pub fn with_token(home: &Home, settings: &Settings, address: &str, token: String) -> Result<Self> {
        settings.policy.permit_remote(address)?;
        let url = Url::parse(address)?;
        ensure!(
            url.scheme() == "https" || is_loopback(&url),
            "plain HTTP would show your token and your records to the network\nhint: use the server's https:// address"
        );
        let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(is_token, "that is no token\nhint: it is the last line that `daybook-server member add` printed");
        Ok(Client { net: Net::open(home, settings, "team")?, address: address.into(), token })
    }

    pub fn open(home: &Home, settings: &Settings, address: &str) -> Result<Self> {
        let token = remotes::token_from_environment().or(remotes::saved_token(home, address)?).with_context(|| {
            format!("the server needs a token\nhint: run `daybook login {address}`, or set {TOKEN_VARIABLE}")
        })?;
        Self::with_token(home, settings, address, token)
    }

    fn request(&self, route: &str, body: Option<&impl Serialize>) -> Result<Request> {
        let authorization = ("authorization", format!("Bearer {}", self.token));
        Ok(Request {
            url: Url::parse(&format!("{}/v1/{route}", self.address))?,
            headers: vec![authorization, ("content-type", "application/json".into())],
            body: body.map(serde_json::to_vec).transpose()?,
            patience: PATIENCE,
        })
    }

    fn answer<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        let status = response.status;
        if status == 200 {
            return parsed(response).context("the answer was cut short, or is not a team server's");
        }
        let said = parsed::<Refusal>(response).map(|refusal| clip(&one_line(&refusal.error), 300));
        let said = said.unwrap_or(format!("it answered with status {status}"));
        match status {
            401 => {
                bail!("{said}\nhint: get a new token, and run `daybook login {}` or set {TOKEN_VARIABLE}", self.address)
            }
            403 => bail!("{said}\nhint: ask the server's administrator"),
            _ => bail!("{said}"),
        }
    }

    /// Every route may be asked twice, and another instance may answer the second time.
    fn ask_patiently<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let mut failure = anyhow!("the server was not asked");
        for attempt in 0..ATTEMPTS {
            let mut pause = FIRST_PAUSE * 2u32.pow(attempt);
            let answer = match self.net.send(request.clone()) {
                Ok(response) if (400..500).contains(&response.status) && response.status != 429 => {
                    return self.answer(response);
                }
                Ok(response) => {
                    let wanted = response.header("retry-after").and_then(|seconds| seconds.parse().ok());
                    pause = wanted.map_or(pause, Duration::from_secs).min(LONGEST_PAUSE);
                    self.answer(response)
                }
                Err(error) => Err(error),
            };
            match answer {
                Ok(answer) => return Ok(answer),
                Err(error) => failure = error,
            }
            std::thread::sleep(if attempt + 1 < ATTEMPTS { pause } else { Duration::ZERO });
        }
        bail!("{failure:#}\nhint: nothing is lost; run `daybook sync` again")
    }

    pub fn membership(&self) -> Result<Membership> {
        self.answer(self.net.send(self.request("member", None::<&()>)?)?)
    }

    pub fn pull(&self, pull: &Pull) -> Result<Page> {
        self.ask_patiently(&self.request("pull", Some(pull))?)
    }

    pub fn push(&self, push: &Push) -> Result<Pushed> {
        self.ask_patiently(&self.request("push", Some(push))?)
    }

    pub fn search(&self, search: &Search) -> Result<Vec<Hit>> {
        self.answer(self.net.send(Request { patience: SHORT_PATIENCE, ..self.request("search", Some(search))? })?)
    }
}
