//! One HTTP exchange. Proxies come from the usual variables, and certificates
//! are checked against the system's own store.

use super::{Request, Response};
use crate::base::is_loopback;
use anyhow::{Result, ensure};
use std::sync::Arc;
use std::time::Duration;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

const TO_CONNECT: Duration = Duration::from_secs(30);
/// For downloads. A model is silent for as long as it writes.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

/// The library passes over a value that it cannot use, and would then connect directly.
fn proxy_for(request: &Request) -> Result<Option<Proxy>> {
    if is_loopback(&request.url) {
        return Ok(None);
    }
    let names = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    let mut set = names.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?)));
    if let Some((name, value)) = set.find(|(_, value)| !value.is_empty()) {
        ensure!(Proxy::new(&value).is_ok(), "{name} is no http://, https://, socks4:// or socks5:// proxy address");
    }
    Ok(Proxy::try_from_env())
}

#[expect(
    deprecated,
    reason = "the provider with post-quantum key exchange needs more than a C compiler on some systems"
)]
pub fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn agent(request: &Request, proxy: Option<Proxy>) -> Agent {
    let tls =
        TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(cryptography());
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy)
        .user_agent(concat!("daybook/", env!("CARGO_PKG_VERSION")))
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(Some(TO_CONNECT))
        .timeout_per_read(request.body.is_none().then_some(LONGEST_SILENCE))
        .timeout_global(Some(request.patience))
        .build()
        .into()
}

pub fn send(request: &Request) -> Result<Response> {
    let mut builder = ureq::http::Request::builder().uri(request.url.as_str());
    for (name, value) in &request.headers {
        builder = builder.header(*name, value);
    }
    let agent = agent(request, proxy_for(request)?);
    let response = match &request.body {
        Some(body) => agent.run(builder.method("POST").body(body.as_slice())?)?,
        None => agent.run(builder.body(())?)?,
    };
    let headers =
        response.headers().iter().filter_map(|(name, value)| Some((name.as_str().into(), value.to_str().ok()?.into())));
    Ok(Response {
        status: response.status().as_u16(),
        headers: headers.collect(),
        body: Box::new(response.into_body().into_reader()),
    })
}
