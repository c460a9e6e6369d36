//! The clone of a remote's branch that `sync` works in. It is only a cache, and only the holder of
//! [`Job::SYNC`](crate::base::lock::Job::SYNC) may touch it.

use crate::base::text::one_line;
use crate::net::{self, Net};
use crate::project::git;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

pub const PERSONAL: &str = "refs/heads/daybook-personal";
pub const TEAM: &str = "refs/heads/daybook-team";

/// What the user set for their own repositories must not change, sign or outlast these commands.
const OVERRIDES: [&str; 13] = [
    "commit.gpgSign=false",
    "core.attributesFile=/dev/null",
    "core.autocrlf=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.symlinks=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "push.followTags=false",
    "push.gpgSign=false",
    "push.recurseSubmodules=no",
    "user.email=daybook@localhost",
    "user.name=Daybook",
];

pub struct Checkout<'a> {
    folder: PathBuf,
    url: &'a str,
    branch: &'static str,
    /// `None` for a folder on this machine.
    net: Option<Net>,
    /// The remote's hash algorithm, once something has shown it.
    object_format: Option<&'static str>,
}

/// Without credentials.
pub fn shown(url: &str) -> String {
    url::Url::parse(url).ok().filter(url::Url::has_host).map_or(url.into(), |url| net::for_display(&url))
}

impl<'a> Checkout<'a> {
    pub fn open(folder: PathBuf, url: &'a str, branch: &'static str, net: Option<Net>) -> Result<Self> {
        let checkout = Checkout { folder, url, branch, net, object_format: None };
        // One that a killed run left locked or half made is of no use.
        if checkout.folder.join(".git/index.lock").exists() || checkout.git(&["rev-parse", "--git-dir"]).is_err() {
            checkout.start_afresh("sha1")?;
        }
        Ok(checkout)
    }

    fn start_afresh(&self, object_format: &str) -> Result<()> {
        let _ = fs::remove_dir_all(&self.folder);
        fs::create_dir_all(&self.folder)?;
        self.git(&["init", "--quiet", "--template=", &format!("--object-format={object_format}")]).map(drop)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        if let Some(net) = self.net.as_ref().filter(|_| arguments.contains(&self.url)) {
            net.announce(&format!("git {}", arguments[0]), &shown(self.url), 0)?;
        }
        let mut command = git::command(&self.folder.join(".git"), Some(&self.folder));
        command.args(OVERRIDES.into_iter().flat_map(|setting| ["-c", setting])).args(arguments);
        // A push to a folder writes the remote's files itself, and teammates must be able to read them.
        #[cfg(unix)]
        if arguments[0] == "push" {
            crate::base::home::restore_umask_for(&mut command);
        }
        let output = command.output().context("cannot run git")?;
        let said = one_line(&String::from_utf8_lossy(&output.stderr)).replace(self.url, &shown(self.url));
        ensure!(output.status.success(), "git {} failed: {said}", arguments[0]);
        Ok(String::from_utf8_lossy(&output.stdout).into())
    }

    fn own_format(&self) -> Result<String> {
        Ok(self.git(&["rev-parse", "--show-object-format"])?.trim().into())
    }

    /// Makes the folder what the remote's branch is, and returns each file's id by its path.
    pub fn fetch(&mut self) -> Result<BTreeMap<String, String>> {
        let branches = self.git(&["ls-remote", "--", self.url, "HEAD", PERSONAL, TEAM])?;
        ensure!(
            self.branch == TEAM || !branches.contains(TEAM),
            "it is a team's remote, and your prompts must not go there\nhint: pass --team, or use a remote of your own"
        );
        if let Some(commit) = branches.split_whitespace().next() {
            self.object_format = Some(if commit.len() == 64 { "sha256" } else { "sha1" });
        }
        if let Some(format) = self.object_format
            && format != self.own_format()?
        {
            self.start_afresh(format)?;
        }
        if branches.contains(self.branch) {
            self.git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", self.url, self.branch])?;
            self.git(&["reset", "--quiet", "--hard", "FETCH_HEAD"])?;
        } else {
            self.git(&["update-ref", "-d", "HEAD"])?;
            self.git(&["read-tree", "--empty"])?;
        }
        self.git(&["clean", "-qfdx"])?;
        let listing = self.git(&["ls-files", "-s", "-z", "machines"])?;
        let entries = listing
            .split('\0')
            .filter_map(|entry| Some((entry.split_once('\t')?.1.to_owned(), entry.split(' ').nth(1)?.to_owned())));
        Ok(entries.filter(|(path, _)| path.ends_with(".jsonl") || path.ends_with(".ndjson")).collect())
    }

    pub fn commit(&self, machine: &str) -> Result<()> {
        self.git(&["add", "--force", "--all", &format!("machines/{machine}")])?;
        self.git(&["commit", "--quiet", "--message", &format!("Sync from {machine}")]).map(drop)
    }

    /// After a failure, fetching again may help.
    pub fn push(&mut self) -> Result<()> {
        let pushed = self.git(&["push", "--quiet", "--", self.url, &format!("HEAD:{}", self.branch)]);
        // An empty remote shows its algorithm only by refusing the other.
        if pushed.as_ref().is_err_and(|error| error.to_string().contains("hash algorithm")) {
            self.object_format = Some(if self.own_format()? == "sha1" { "sha256" } else { "sha1" });
        }
        pushed.map(drop)
    }
}
