//! Every outbound request. Policy can forbid them all, and each one, redirects
//! included, is in the audit log before it is made.

#[cfg(feature = "network")]
mod transport;

use crate::base::home::Home;
use crate::base::{audit, is_loopback};
use crate::settings::Settings;
use anyhow::{Context, Result, bail, ensure};
use std::io::Read;
use std::time::Duration;
use url::Url;

#[cfg(feature = "server")]
pub use transport::cryptography;

const MOST_REDIRECTS: usize = 5;
/// Enough for a large model on a slow line.
const TO_DOWNLOAD: Duration = Duration::from_secs(2 * 3600);

/// With a body it is a POST.
#[derive(Clone)]
pub struct Request {
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<Vec<u8>>,
    pub patience: Duration,
}

pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    headers: Vec<(String, String)>,
    pub body: Box<dyn Read>,
}

impl Request {
    pub fn get(url: Url) -> Self {
        Request { url, headers: Vec::new(), body: None, patience: TO_DOWNLOAD }
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }

    pub fn successful(self) -> Result<Self> {
        ensure!(self.status == 200, "the server answered with status {}", self.status);
        Ok(self)
    }
}

/// Without the parts that may hold credentials.
pub fn for_display(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}

#[derive(Clone)]
pub struct Net {
    home: Home,
    purpose: &'static str,
}

impl Net {
    pub fn open(home: &Home, settings: &Settings, purpose: &'static str) -> Result<Self> {
        ensure!(
            cfg!(feature = "network"),
            "this Daybook was built without network code\nhint: bring what it needs as files"
        );
        settings.policy.permit_network()?;
        Ok(Net { home: home.clone(), purpose })
    }

    /// Also for a request that another program makes on Daybook's behalf.
    pub fn announce(&self, method: &str, target: &str, bytes: usize) -> Result<()> {
        let details =
            serde_json::json!({ "purpose": self.purpose, "method": method, "url": target, "bytes_sent": bytes });
        audit::record(&self.home, "request", details)
    }

    /// Any status is an answer. Only a GET follows redirects, and leaves its credentials behind.
    pub fn send(&self, mut request: Request) -> Result<Response> {
        for _ in 0..=MOST_REDIRECTS {
            let method = if request.body.is_some() { "POST" } else { "GET" };
            self.announce(method, &for_display(&request.url), request.body.as_ref().map_or(0, Vec::len))?;
            let response = transport::send(&request)?;
            let is_redirect = matches!(response.status, 301..=303 | 307 | 308) && request.body.is_none();
            let Some(location) = response.header("location").filter(|_| is_redirect) else { return Ok(response) };
            let next = request.url.join(location).context("the server redirects to what is no URL")?;
            let is_same_origin = next.origin() == request.url.origin();
            let is_safe = next.scheme() == "https" || is_same_origin || is_loopback(&next) && is_loopback(&request.url);
            ensure!(is_safe, "the server redirects to {}, which is not HTTPS", for_display(&next));
            request.headers.retain(|&(name, _)| is_same_origin || name == "accept");
            request.url = next;
        }
        bail!("the server redirects more than {MOST_REDIRECTS} times")
    }
}

#[cfg(not(feature = "network"))]
mod transport {
    pub fn send(request: &super::Request) -> anyhow::Result<super::Response> {
        let super::Request { url, patience: _unused, .. } = request;
        anyhow::bail!("this Daybook has no code to reach {}", super::for_display(url))
    }
}
