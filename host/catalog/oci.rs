//! Pulls a component as the OCI distribution specification says: a manifest, then
//! its WebAssembly layer, and a `.minisig` layer if it has one.

use super::source::{Fetched, LARGEST, LARGEST_SIGNATURE, read_at_most};
use crate::base::sha256;
use crate::net::{Net, Request, Response};
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use url::Url;

/// `USER:PASSWORD` for a private registry.
const LOGIN: &str = "DAYBOOK_REGISTRY_LOGIN";
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, application/vnd.docker.distribution.manifest.list.v2+json";
/// An index may list another.
const MOST_INDEXES: usize = 3;
const LARGEST_JSON: u64 = 4 << 20;

pub struct Reference {
    host: String,
    repository: String,
    /// A tag or a digest.
    version: String,
}

/// One `name="value"` of a `WWW-Authenticate` header.
fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    challenge.split_once(&format!("{name}=\""))?.1.split('"').next()
}

fn check_digest(bytes: &[u8], digest: &str) -> Result<()> {
    ensure!(
        digest.strip_prefix("sha256:") == Some(&sha256(bytes)),
        "the registry sent bytes that do not have the digest {digest}"
    );
    Ok(())
}

/// The digest of the manifest for WebAssembly, or else of the first that is for no platform.
fn chosen_in(index: &[Value]) -> Result<&str> {
    let for_wasm = index.iter().find(|entry| entry["platform"]["architecture"] == "wasm");
    let chosen = for_wasm.or_else(|| index.iter().find(|entry| entry["platform"].is_null()));
    chosen
        .and_then(|entry| entry["digest"].as_str())
        .context("it is an index that lists no manifest for the wasm architecture")
}

impl Reference {
    /// `request` brings the headers.
    fn by_digest(&self, net: &Net, request: &Request, kind: &str, digest: &str, most: u64) -> Result<Vec<u8>> {
        ensure!(
            digest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b':'),
            "the manifest has a malformed digest"
        );
        let bytes = body_of(net.send(Request { url: self.url(kind, digest)?, ..request.clone() })?, most)?;
        check_digest(&bytes, digest).map(|()| bytes)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (host, rest) = text.split_once('/').unwrap_or_default();
        let (named, digest) = rest.split_once('@').map_or((rest, None), |(named, digest)| (named, Some(digest)));
        let (repository, tag) = named.split_once(':').unwrap_or((named, "latest"));
        let version = digest.unwrap_or(tag);
        let is_step = |step: &str| {
            step.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '[')
                && step.chars().all(|c| c.is_ascii_alphanumeric() || "._-:[]".contains(c))
        };
        ensure!(
            [host, version].into_iter().chain(repository.split('/')).all(is_step),
            "{text:?} is no OCI reference\nhint: write oci://HOST/NAME:TAG or oci://HOST/NAME@sha256:DIGEST"
        );
        Ok(Reference { host: host.to_lowercase(), repository: repository.into(), version: version.into() })
    }

    /// As with Docker, a registry on this machine speaks plain HTTP.
    fn url(&self, kind: &str, name: &str) -> Result<Url> {
        let host = if self.host == "docker.io" { "registry-1.docker.io" } else { &self.host };
        let with = |scheme: &str| Url::parse(&format!("{scheme}://{host}/v2/{}/{kind}/{name}", self.repository));
        Ok(with(if crate::base::is_loopback(&with("http")?) { "http" } else { "https" })?)
    }

    /// The `Authorization` header that a registry's challenge asks for.
    fn authorize(&self, net: &Net, challenge: &str) -> Result<Option<String>> {
        let login = std::env::var(LOGIN).ok().map(|login| format!("Basic {}", BASE64_STANDARD.encode(login)));
        let Some(realm) = parameter(challenge, "realm").filter(|_| challenge.to_lowercase().starts_with("bearer"))
        else {
            return Ok(login);
        };
        let mut url = Url::parse(realm)?;
        ensure!(
            url.scheme() == "https" || crate::base::is_loopback(&url) && self.url("", "")?.scheme() == "http",
            "the registry's token service is not HTTPS"
        );
        url.query_pairs_mut().extend_pairs(parameter(challenge, "service").map(|service| ("service", service)));
        url.query_pairs_mut().append_pair("scope", &format!("repository:{}:pull", self.repository));
        let request =
            Request { headers: login.map(|login| ("authorization", login)).into_iter().collect(), ..Request::get(url) };
        let answer: Value = serde_json::from_slice(&body_of(net.send(request)?, LARGEST_JSON)?)?;
        Ok(answer["token"].as_str().or(answer["access_token"].as_str()).map(|token| format!("Bearer {token}")))
    }

    pub(super) fn pull(&self, net: &Net) -> Result<Fetched> {
        let mut request = Request {
            headers: vec![("accept", MANIFEST_TYPES.into())],
            ..Request::get(self.url("manifests", &self.version)?)
        };
        let mut response = net.send(request.clone())?;
        if let Some(challenge) = response.header("www-authenticate").filter(|_| response.status == 401) {
            request.headers.extend(self.authorize(net, challenge)?.map(|value| ("authorization", value)));
            response = net.send(request.clone())?;
        }
        let manifest = body_of(response, LARGEST_JSON)?;
        if self.version.contains(':') {
            check_digest(&manifest, &self.version)?;
        }
        let parse =
            |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).context("the registry's manifest is not JSON");
        let mut manifest = parse(&manifest)?;
        for _ in 0..MOST_INDEXES {
            let Some(index) = manifest["manifests"].as_array() else { break };
            manifest = parse(&self.by_digest(net, &request, "manifests", chosen_in(index)?, LARGEST_JSON)?)?;
        }
        let layer = |ending: &str, most: u64| {
            let ends = |value: &Value| value.as_str().is_some_and(|text| text.ends_with(ending));
            let is_wanted = |layer: &&Value| {
                ends(&layer["mediaType"]) || ends(&layer["annotations"]["org.opencontainers.image.title"])
            };
            let Some(digest) = manifest["layers"]
                .as_array()
                .into_iter()
                .flatten()
                .find(is_wanted)
                .and_then(|layer| layer["digest"].as_str())
            else {
                return Ok(None);
            };
            self.by_digest(net, &request, "blobs", digest, most).map(Some)
        };
        let wasm = layer("wasm", LARGEST)?
            .context("it has no layer of type application/wasm\nhint: push the component with `oras` or `wkg`")?;
        Ok(Fetched {
            wasm,
            signature: layer("minisig", LARGEST_SIGNATURE)?.map(|bytes| String::from_utf8_lossy(&bytes).into()),
        })
    }
}

fn body_of(response: Response, most: u64) -> Result<Vec<u8>> {
    ensure!(
        !matches!(response.status, 401 | 403),
        "the registry refuses access\nhint: check the name, or set {LOGIN}=USER:PASSWORD"
    );
    ensure!(response.status != 404, "the registry has no such name or tag");
    read_at_most(response.successful()?.body, most)
}

impl std::fmt::Display for Reference {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "oci://{}/{}{}{}",
            self.host,
            self.repository,
            if self.version.contains(':') { '@' } else { ':' },
            self.version
        )
    }
}
