//! Tokens from a company's OpenID Connect issuer, whose groups stand for projects.

use super::access::Asker;
use crate::base::is_loopback;
use crate::base::text::{clip, one_line};
use crate::domain::project_name::ProjectPattern;
use crate::net::{Net, Request};
use anyhow::{Context, Result, ensure};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;
use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;
use url::Url;

/// Keys are fetched again after this long, and after the shorter time for a token that names an unknown one.
const KEYS_LAST: Duration = Duration::from_secs(600);
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const LARGEST_DOCUMENT: u64 = 1024 * 1024;
const CLOCK_SKEW_SECONDS: u64 = 30;

#[derive(Clone)]
struct Grant {
    group: String,
    pattern: ProjectPattern,
}

fn grant(typed: &str) -> Result<Grant, &'static str> {
    // A directory's group names have `=` in them.
    let (group, pattern) = typed.rsplit_once('=').ok_or("expected GROUP=PATTERN")?;
    Ok(Grant { group: group.trim().into(), pattern: pattern.to_owned().try_into()? })
}

#[derive(clap::Args)]
pub struct Options {
    /// Also accept tokens that this issuer has signed
    #[arg(long, value_name = "URL", requires = "oidc_audience")]
    oidc_issuer: Option<String>,
    /// The `aud` that they must have
    #[arg(long, value_name = "NAME", requires = "oidc_issuer")]
    oidc_audience: Option<String>,
    /// Let a group read and write projects; may be repeated
    #[arg(long, value_name = "GROUP=PATTERN", value_parser = grant, requires = "oidc_issuer")]
    oidc_group: Vec<Grant>,
    /// Let a group only read projects; may be repeated
    #[arg(long, value_name = "GROUP=PATTERN", value_parser = grant, requires = "oidc_issuer")]
    oidc_reader_group: Vec<Grant>,
    /// The claim that lists a person's groups
    #[arg(long, value_name = "CLAIM", default_value = "groups")]
    oidc_groups_claim: String,
}

#[derive(Default)]
struct Keys {
    /// `None` until the issuer has answered once.
    all: Option<Arc<Vec<Jwk>>>,
    asked_at: Option<Instant>,
}

pub struct Issuer {
    name: String,
    options: Options,
    net: Net,
    keys: Mutex<Keys>,
}

fn safe_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "https" || is_loopback(url));
    url.with_context(|| format!("the issuer's {text:?} is no https:// URL"))
}

fn fetch_keys(net: &Net, issuer: &str) -> Result<Vec<Jwk>> {
    let document = |url: &str| -> Result<Value> {
        let response = net.send(Request { patience: BETWEEN_FETCHES, ..Request::get(safe_url(url)?) })?.successful()?;
        Ok(serde_json::from_reader(std::io::BufReader::new(response.body.take(LARGEST_DOCUMENT)))?)
    };
    let discovery = document(&format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))?;
    ensure!(discovery["issuer"] == issuer, "it calls itself {}; --oidc-issuer must be just that", discovery["issuer"]);
    let set = document(discovery["jwks_uri"].as_str().context("it names no jwks_uri")?)?;
    // A key of an unknown kind must not cost the others.
    let keys = set["keys"].as_array().context("its key set has no keys")?.iter().filter(|key| key["use"] != "enc");
    Ok(keys.filter_map(|key| serde_json::from_value(key.clone()).ok()).collect())
}

impl Issuer {
    pub fn of(options: Options, net: impl FnOnce() -> Result<Net>) -> Result<Option<Self>> {
        let Some(name) = options.oidc_issuer.clone() else { return Ok(None) };
        safe_url(&name)?;
        Ok(Some(Issuer { name, options, net: net()?, keys: Mutex::default() }))
    }

    /// While the issuer is down, the keys that it last gave still count.
    async fn keys(&self, wanted: Option<&String>) -> Result<Arc<Vec<Jwk>>> {
        let mut keys = self.keys.lock().await;
        let has_it =
            |all: &Arc<Vec<Jwk>>| wanted.is_none() || all.iter().any(|key| key.common.key_id.as_ref() == wanted);
        let lasts = if keys.all.as_ref().is_some_and(has_it) { KEYS_LAST } else { BETWEEN_FETCHES };
        if keys.asked_at.is_none_or(|at| at.elapsed() > lasts) {
            let (net, name) = (self.net.clone(), self.name.clone());
            match tokio::task::spawn_blocking(move || fetch_keys(&net, &name)).await? {
                Ok(all) => keys.all = Some(Arc::new(all)),
                Err(error) => eprintln!("cannot get the keys of {}: {error:#}", self.name),
            }
            keys.asked_at = Some(Instant::now());
        }
        keys.all.clone().context("the issuer's keys are not known yet")
    }

    fn asker(&self, claims: &Value) -> Option<Asker> {
        let Options { oidc_group, oidc_reader_group, oidc_groups_claim, .. } = &self.options;
        let groups = &claims[oidc_groups_claim];
        let is_in =
            |group: &str| groups == group || groups.as_array().is_some_and(|all| all.iter().any(|it| it == group));
        let granted = |grants: &[Grant]| -> Vec<ProjectPattern> {
            grants.iter().filter(|grant| is_in(&grant.group)).map(|grant| grant.pattern.clone()).collect()
        };
        let subject = claims["sub"].as_str()?;
        // At many issuers people choose their other names themselves.
        let email = claims["email"].as_str().filter(|_| claims["email_verified"] != false);
        Some(Asker {
            identity: format!("oidc {subject}"),
            name: clip(&one_line(email.unwrap_or(subject)), 100),
            readable: [granted(oidc_group), granted(oidc_reader_group)].concat(),
            writable: granted(oidc_group),
        })
    }

    /// `None` if the token is not good.
    pub async fn holder_of(&self, token: &str) -> Result<Option<Asker>> {
        // With a shared secret, whoever knows the public key could sign.
        let is_signed_in_public =
            |it: &Algorithm| !matches!(it, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512);
        let header = jsonwebtoken::decode_header(token).ok().filter(|header| is_signed_in_public(&header.alg));
        let Some(header) = header else { return Ok(None) };
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.name]);
        validation.set_audience(self.options.oidc_audience.as_slice());
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.validate_nbf, validation.leeway) = (true, CLOCK_SKEW_SECONDS);
        let keys = self.keys(header.kid.as_ref()).await?;
        let mut named = keys.iter().filter(|key| header.kid.is_none() || key.common.key_id == header.kid);
        let verified = named
            .find_map(|key| jsonwebtoken::decode::<Value>(token, &DecodingKey::from_jwk(key).ok()?, &validation).ok());
        Ok(verified.and_then(|token| self.asker(&token.claims)))
    }
}
