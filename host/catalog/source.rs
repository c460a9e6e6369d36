//! Where a component comes from: a file, an HTTPS URL or an OCI registry.

use super::oci::Reference;
use crate::base::home::{Home, read_optional};
use crate::net::{self, Net, Request};
use crate::settings::Settings;
use anyhow::{Context, Result, bail, ensure};
use std::io::Read;
use std::path::{Path, PathBuf};
use url::Url;

pub(super) const LARGEST: u64 = 64 << 20;
pub(super) const LARGEST_SIGNATURE: u64 = 16 << 10;

pub enum Source {
    File(PathBuf),
    Web(Url),
    Registry(Reference),
}

pub struct Fetched {
    pub wasm: Vec<u8>,
    /// The minisign signature that was beside it.
    pub signature: Option<String>,
}

pub(super) fn read_at_most(input: impl Read, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(most + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= most, "it is over the limit of {}", indicatif::BinaryBytes(most));
    Ok(bytes)
}

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        ensure!(
            path.metadata()?.is_file(),
            "it is not a file\nhint: give the built .wasm, which cargo puts in target/wasm32-wasip2/release"
        );
        read_at_most(std::fs::File::open(path)?, LARGEST)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

impl Source {
    /// A reference needs no `oci://` if it starts with a host and is no file.
    pub fn parse(text: &str) -> Result<Self> {
        let host = text.split_once('/').map_or("", |(host, _)| host);
        let is_host = host.starts_with(char::is_alphanumeric) && host.contains(['.', ':']) && !host.ends_with(':');
        match dunce::canonicalize(text) {
            Ok(path) => Ok(Source::File(path)),
            Err(_) if text.contains("://") => Self::parse_recorded(text),
            Err(_) if is_host && !text.ends_with(".wasm") => Reference::parse(text).map(Source::Registry),
            Err(_) => bail!("there is no file {text}\nhint: give a .wasm file, an https:// URL or an oci:// reference"),
        }
    }

    pub(super) fn parse_recorded(text: &str) -> Result<Self> {
        match text.split_once("://") {
            None => Ok(Source::File(text.into())),
            Some(("oci", reference)) => Reference::parse(reference).map(Source::Registry),
            Some(_) => {
                let url = Url::parse(text).context("the URL is malformed")?;
                let is_secure = url.scheme() == "https" || url.scheme() == "http" && crate::base::is_loopback(&url);
                ensure!(
                    is_secure,
                    "{} is not HTTPS\nhint: use https://, or download it and add the file",
                    net::for_display(&url)
                );
                Ok(Source::Web(url))
            }
        }
    }

    /// With all that an update needs, which may include credentials.
    pub(super) fn to_record(&self) -> String {
        if let Source::Web(url) = self { url.to_string() } else { self.to_string() }
    }

    pub(super) fn fetch(&self, home: &Home, settings: &Settings) -> Result<Fetched> {
        settings.policy.permit_source(&self.to_string())?;
        let net = || Net::open(home, settings, "component");
        match self {
            Source::File(path) => {
                Ok(Fetched { wasm: read_file(path)?, signature: read_optional(&path.with_added_extension("minisig"))? })
            }
            Source::Registry(reference) => reference.pull(&net()?),
            Source::Web(url) => {
                let wasm = read_at_most(net()?.send(Request::get(url.clone()))?.successful()?.body, LARGEST)?;
                let mut beside = url.clone();
                beside.set_path(&format!("{}.minisig", url.path()));
                let signature = net()?
                    .send(Request::get(beside))?
                    .successful()
                    .and_then(|found| read_at_most(found.body, LARGEST_SIGNATURE));
                Ok(Fetched { wasm, signature: signature.ok().map(|bytes| String::from_utf8_lossy(&bytes).into()) })
            }
        }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Source::File(path) => path.display().fmt(out),
            Source::Web(url) => net::for_display(url).fmt(out),
            Source::Registry(reference) => reference.fmt(out),
        }
    }
}
