//! The administrator's policy. No setting or variable loosens it, and one that
//! cannot be read stops Daybook.

use super::{ComponentSettings, Folders, Globs, Limits, Provider, Settings, parse};
use crate::base::home::{Home, read_optional, write_atomically};
use crate::base::text::version_numbers;
use crate::base::{audit, sha256};
use crate::domain::project_name::ProjectPattern;
use anyhow::{Context, Result, anyhow, ensure};
use minisign_verify::{PublicKey, Signature};
use serde::Deserialize;
use serde_json::json;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

/// Fixed, because a user can change any variable that names a system folder.
const SYSTEM_FILE: &str = match () {
    _ if cfg!(windows) => r"C:\Program Files\Daybook\policy.toml",
    _ if cfg!(target_os = "macos") => "/Library/Application Support/Daybook/policy.toml",
    _ => "/etc/daybook/policy.toml",
};
/// Names a second policy, which holds as well as the first.
const FURTHER_FILE: &str = "DAYBOOK_POLICY";

/// A list that is absent allows everything, and an empty one nothing.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    allowed_digests: Option<Vec<Digest>>,
    allowed_sources: Option<Vec<String>>,
    signing_keys: Option<Vec<Key>>,
    required_scrubbers: Vec<RequiredScrubber>,
    allow_scratch: Option<bool>,
    readable_folders: Option<Globs>,
    allow_network: Option<bool>,
    allow_models: Option<bool>,
    allowed_providers: Option<Vec<Provider>>,
    allowed_provider_hosts: Option<Vec<String>>,
    allowed_remotes: Option<Vec<String>>,
    allow_export: Option<bool>,
    allow_no_auth: Option<bool>,
    excluded_folders: Folders,
    excluded_projects: Vec<ProjectPattern>,
    minimum_version: Option<Version>,
    retention_days: Option<NonZeroU32>,
    limits: Ceilings,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    keys: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Ceilings {
    time_ms: Option<NonZeroU32>,
    memory_mb: Option<NonZeroU32>,
    output_mb: Option<NonZeroU32>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequiredScrubber {
    /// Relative to the policy's folder.
    pub path: PathBuf,
    pub sha256: Digest,
    #[serde(default)]
    pub settings: ComponentSettings,
}

impl RequiredScrubber {
    /// No user's component can have it.
    pub fn name(&self) -> String {
        format!("policy.{}", self.path.file_stem().unwrap_or_default().to_string_lossy())
    }
}

/// A SHA-256 in lower-case hex, typed with or without `sha256:`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(pub String);

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hex = text.trim().to_lowercase().replace("sha256:", "");
        let is_valid = hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_valid.then_some(Digest(hex)).ok_or("expected a SHA-256: 64 hexadecimal digits")
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Version(String);

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let version = text.trim().trim_start_matches(['v', 'V']);
        let is_valid = version.split('.').count() <= 3 && version.split('.').all(|part| part.parse::<u64>().is_ok());
        is_valid.then(|| Version(version.into())).ok_or("expected a version, such as \"1.4.0\"")
    }
}

/// A minisign public key: the second line of its `.pub` file.
#[derive(Clone, Deserialize, serde::Serialize)]
#[serde(try_from = "String")]
pub struct Key(pub String);

impl TryFrom<String> for Key {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let line = text.split_whitespace().last().unwrap_or_default();
        PublicKey::from_base64(line)
            .map(|_| Key(line.into()))
            .map_err(|_| "expected a minisign public key: the 56 characters on the last line of its .pub file")
    }
}

impl Key {
    pub fn signed(&self, bytes: &[u8], signature: &str) -> bool {
        let signature = Signature::decode(signature.trim_start_matches('\u{feff}').trim());
        signature.and_then(|signature| PublicKey::from_base64(&self.0)?.verify(bytes, &signature, true)).is_ok()
    }
}

/// `prefix` must end where a step of the path does: `…/acme` does not allow `…/acme-evil`.
fn is_below(source: &str, prefix: &str) -> bool {
    let is_boundary = |rest: &str| match () {
        _ if rest.is_empty() || prefix.ends_with(['/', '\\']) || rest.starts_with(['/', '\\']) => true,
        _ => prefix.strip_prefix("oci://").is_some_and(|name| name.contains('/')) && rest.starts_with([':', '@']),
    };
    source.strip_prefix(prefix).is_some_and(is_boundary)
}

/// A step back, however it is spelled, would leave the prefix. `git@host:` stands for all that the host has.
fn is_remote_below(remote: &str, prefix: &str) -> bool {
    let (remote, prefix) = (remote.to_lowercase(), prefix.trim().trim_end_matches(['/', '*']).to_lowercase());
    let (remote, prefix) = (remote.trim_end_matches(".git"), prefix.trim_end_matches(".git"));
    let steps_back = remote.replace("%2e", ".").contains("..");
    !steps_back && (is_below(remote, prefix) || prefix.ends_with(':') && remote.starts_with(prefix))
}

#[derive(Clone, Default)]
pub struct Policy(Vec<Rules>);

fn read(file: &Path) -> Result<(Rules, String)> {
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut rules: Rules = parse(&text, file)?;
    for required in &mut rules.required_scrubbers {
        required.path = file.with_file_name("").join(&required.path);
    }
    let keys = parse::<std::collections::BTreeMap<String, serde::de::IgnoredAny>>(&text, file)?.into_keys().collect();
    Ok((Rules { file: file.into(), keys, ..rules }, sha256(text.as_bytes())))
}

impl Policy {
    /// With `audited`, a policy that differs from the last one seen is recorded.
    pub fn load(home: &Home, audited: bool) -> Result<Self> {
        // A link to nowhere, or a folder that may not be entered, is no reason to go without.
        let is_absent =
            Path::new(SYSTEM_FILE).symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
        let further = std::env::var_os(FURTHER_FILE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let files: Vec<PathBuf> = (!is_absent).then(|| SYSTEM_FILE.into()).into_iter().chain(further).collect();
        let read: Vec<_> = files.iter().map(|file| read(file)).collect();
        if audited {
            let state = |(file, read): (&PathBuf, &Result<(Rules, String)>)| json!({ "file": file, "sha256": read.as_ref().ok().map(|(_, digest)| digest) });
            note_change(home, files.iter().zip(&read).map(state).collect())?;
        }
        let rules = read.into_iter().map(|read| read.map(|(rules, _)| rules)).collect::<Result<_>>();
        rules
            .map(Policy)
            .map_err(|error| anyhow!("the managed policy is unusable, so Daybook records and runs nothing: {error:#}"))
    }

    pub fn is_in_force(&self) -> bool {
        !self.0.is_empty()
    }

    /// Each file, with the keys that it sets.
    pub fn describe(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|rules| {
                format!(
                    "{} sets {}",
                    rules.file.display(),
                    if rules.keys.is_empty() { "nothing".into() } else { rules.keys.join(", ") }
                )
            })
            .collect()
    }

    fn demand(&self, refusal: &str, holds: impl Fn(&Rules) -> bool) -> Result<()> {
        self.0.iter().try_for_each(|rules| {
            ensure!(
                holds(rules),
                "the managed policy {refusal}\nhint: ask your administrator about {}",
                rules.file.display()
            );
            Ok(())
        })
    }

    pub fn permit_source(&self, source: &str) -> Result<()> {
        self.demand("does not allow components from that source", |rules| {
            rules
                .allowed_sources
                .as_ref()
                .is_none_or(|sources| sources.iter().any(|prefix| is_below(source, prefix.trim())))
        })
    }

    pub fn permit_component(&self, wasm: &[u8], digest: &str, signature: Option<&str>) -> Result<()> {
        self.demand(&format!("does not allow the digest sha256:{digest}"), |rules| {
            rules.allowed_digests.as_ref().is_none_or(|allowed| allowed.iter().any(|allowed| allowed.0 == digest))
        })?;
        self.demand("requires a signature, and there is none", |rules| {
            rules.signing_keys.is_none() || signature.is_some()
        })?;
        self.demand("rejects the signature: it is not from one of its keys, or not of this file", |rules| {
            rules
                .signing_keys
                .as_ref()
                .is_none_or(|keys| keys.iter().any(|key| key.signed(wasm, signature.unwrap_or_default())))
        })
    }

    pub fn permit_scratch(&self) -> Result<()> {
        self.demand("allows no scratch folders", |rules| rules.allow_scratch != Some(false))
    }

    /// `folder` has no links in it.
    pub fn permit_reading(&self, folder: &Path) -> Result<()> {
        self.demand("does not let components read that folder", |rules| {
            rules.readable_folders.as_ref().is_none_or(|folders| folders.cover(folder))
        })
    }

    pub fn permit_network(&self) -> Result<()> {
        self.demand("allows no network access", |rules| rules.allow_network != Some(false))
    }

    pub fn permit_models(&self) -> Result<()> {
        self.demand("allows no model providers", |rules| rules.allow_models != Some(false))
    }

    pub fn permit_provider(&self, provider: Provider) -> Result<()> {
        self.permit_models()?;
        self.demand("does not allow that model provider", |rules| {
            rules.allowed_providers.as_ref().is_none_or(|allowed| allowed.contains(&provider))
        })
    }

    /// `None` for what is no URL.
    pub fn permit_provider_at(&self, url: Option<&url::Url>) -> Result<()> {
        let host = url.and_then(url::Url::host_str).unwrap_or_default();
        let with_port = format!("{host}:{}", url.and_then(url::Url::port_or_known_default).unwrap_or_default());
        let is_it = |allowed: &String| [host, &with_port].iter().any(|it| it.eq_ignore_ascii_case(allowed.trim()));
        self.demand(&format!("does not allow a model provider at {host:?}"), |rules| {
            rules.allowed_provider_hosts.as_ref().is_none_or(|allowed| allowed.iter().any(is_it))
        })
    }

    pub fn permit_remote(&self, remote: &str) -> Result<()> {
        self.demand("does not allow that remote", |rules| {
            rules.allowed_remotes.as_ref().is_none_or(|allowed| allowed.iter().any(|it| is_remote_below(remote, it)))
        })
    }

    pub fn permit_export(&self) -> Result<()> {
        self.demand("allows no export, and no backup outside the data folder", |rules| {
            rules.allow_export != Some(false)
        })
    }

    /// Without a policy, a full or read-only data folder must not keep its owner from saving what it holds.
    pub fn audit_copy(&self, home: &Home, event: &str, details: serde_json::Value) -> Result<()> {
        let recorded = audit::record(home, event, details);
        if self.is_in_force() { recorded } else { Ok(()) }
    }

    /// It sends all that an export holds.
    pub fn permit_personal_sync(&self) -> Result<()> {
        self.demand("allows no export, and lists no remote for a personal sync", |rules| {
            rules.allow_export != Some(false) || rules.allowed_remotes.is_some()
        })
    }

    pub fn check_version(&self, running: &str) -> Result<()> {
        for Version(least) in self.0.iter().filter_map(|rules| rules.minimum_version.as_ref()) {
            ensure!(
                version_numbers(running) >= version_numbers(least),
                "the managed policy requires Daybook {least} or later, and this is {running}\nhint: upgrade Daybook"
            );
        }
        Ok(())
    }

    pub fn excluded_folders(&self) -> impl Iterator<Item = &Folders> {
        self.0.iter().map(|rules| &rules.excluded_folders)
    }

    pub fn excluded_projects(&self) -> Vec<&ProjectPattern> {
        self.0.iter().flat_map(|rules| &rules.excluded_projects).collect()
    }

    pub fn permit_no_auth(&self) -> Result<()> {
        self.demand("does not allow serving without a token", |rules| rules.allow_no_auth != Some(false))
    }

    /// Refuses a setting that would have no effect. `settings` have its value.
    pub fn permit_setting(&self, key: &str, settings: &Settings) -> Result<()> {
        let at_most = |value: usize, ceiling: fn(&Rules) -> Option<NonZeroU32>| {
            let least = self.least(ceiling).unwrap_or(usize::MAX);
            self.demand(&format!("holds {key} at {least} or less"), |rules| {
                value <= least || ceiling(rules).is_none_or(|own| own.get() as usize > least)
            })
        };
        let Settings { limits, retention, .. } = settings;
        match key {
            "limits.time_ms" => at_most(limits.time_ms.0, |rules| rules.limits.time_ms),
            "limits.memory_mb" => at_most(limits.memory_mb.0, |rules| rules.limits.memory_mb),
            "limits.output_mb" => at_most(limits.output_mb.0, |rules| rules.limits.output_mb),
            "retention.days" if retention.days == 0 => at_most(usize::MAX, |rules| rules.retention_days),
            "retention.days" => at_most(retention.days.into(), |rules| rules.retention_days),
            "capture.redact" => self.demand("keeps the built-in scrubber on", |_| settings.capture.redact),
            "llm.provider" if settings.llm.provider.is_on() => {
                self.permit_provider(settings.llm.provider).and(self.permit_network())
            }
            _ => Ok(()),
        }
    }

    pub fn required_scrubbers(&self) -> impl Iterator<Item = &RequiredScrubber> {
        self.0.iter().flat_map(|rules| &rules.required_scrubbers)
    }

    fn least(&self, ceiling: fn(&Rules) -> Option<NonZeroU32>) -> Option<usize> {
        self.0.iter().filter_map(ceiling).min().map(|least| least.get() as usize)
    }

    pub fn retention_days(&self) -> Option<usize> {
        self.least(|rules| rules.retention_days)
    }

    pub fn cap(&self, limits: &mut Limits) {
        let cap = |value: &mut usize, ceiling| *value = self.least(ceiling).map_or(*value, |least| least.min(*value));
        cap(&mut limits.time_ms.0, |rules| rules.limits.time_ms);
        cap(&mut limits.memory_mb.0, |rules| rules.limits.memory_mb);
        cap(&mut limits.output_mb.0, |rules| rules.limits.output_mb);
    }
}

fn note_change(home: &Home, files: serde_json::Value) -> Result<()> {
    let (path, now) = (home.join("policy-seen.json"), files.to_string());
    if read_optional(&path)?.as_deref().unwrap_or("[]") != now {
        audit::record(home, "policy-changed", json!({ "files": files }))?;
        write_atomically(&path, now.as_bytes())?;
    }
    Ok(())
}

#[test]
fn a_source_is_allowed_only_by_whole_steps() {
    assert!(
        is_below("oci://r.example/acme/pii:1", "oci://r.example/acme")
            && is_below("oci://r.example/pii:1", "oci://r.example/pii")
    );
    assert!(
        !is_below("https://a.example.evil/x", "https://a.example")
            && !is_below("https://a.example@evil/x", "https://a.example")
    );
    assert!(!is_below("oci://r.example/acme-evil/x:1", "oci://r.example/acme"));
}

#[test]
fn a_remote_is_allowed_only_below_its_prefix() {
    let allowed =
        |remote| ["https://git.example/acme/", "git@git.example:"].iter().any(|it| is_remote_below(remote, it));
    assert!(allowed("https://git.example/acme/memory.git") && allowed("git@git.example:me/memory.git"));
    for remote in ["https://git.example/acme-evil/m", "https://git.example/acme/%2E./evil", "git@git.example.evil:m"] {
        assert!(!allowed(remote), "{remote}");
    }
}
