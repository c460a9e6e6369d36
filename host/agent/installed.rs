//! An agent as it is installed on this machine: its program, its folders and its files.

use crate::base::home::{read_optional, unless_missing, write_atomically};
use crate::base::text::{one_line, version_numbers};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The first word of `PROGRAM --version` that is one.
pub fn version_of(program: &str) -> Result<String> {
    let path = which::which(program).ok().with_context(|| format!("there is no `{program}` on PATH"))?;
    let output = Command::new(&path).arg("--version").stdin(Stdio::null()).output();
    let said =
        one_line(&String::from_utf8_lossy(&output.with_context(|| format!("cannot run {}", path.display()))?.stdout));
    let mut words = said.split(' ').map(|word| word.trim_start_matches('v'));
    let version = words.find(|word| version_numbers(word).len() >= 3);
    Ok(version.with_context(|| format!("`{program} --version` names no version"))?.into())
}

/// The folder that a variable names, or else this one in the home folder.
pub fn folder(variable: &str, usual: &str) -> Result<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    let found = chosen.or_else(|| Some(std::env::home_dir()?.join(usual)));
    found.with_context(|| format!("there is no home folder\nhint: set {variable}"))
}

/// An agent may start an MCP server with few of the user's variables.
pub fn server_variables() -> Vec<(&'static str, String)> {
    let set = |name| Some((name, std::env::var(name).ok().filter(|value| !value.is_empty())?));
    [crate::base::home::VARIABLE, "XDG_DATA_HOME"].into_iter().filter_map(set).collect()
}

/// For a POSIX shell. A program that is gone must not fail the hook, which some agents take for a veto.
pub fn posix_hook_command(program: &Path, agent: &str) -> String {
    format!("'{}' hook --agent {agent} || true", program.to_string_lossy().replace('\'', r"'\''"))
}

/// One of the user's files, which keeps its byte order mark, line ends, permissions and links.
pub struct UsersFile {
    pub path: PathBuf,
    saved: Option<String>,
}

impl UsersFile {
    pub fn open(path: PathBuf) -> Result<Self> {
        Ok(UsersFile { saved: read_optional(&path)?, path })
    }

    pub fn exists(&self) -> bool {
        self.saved.is_some()
    }

    pub fn has_byte_order_mark(&self) -> bool {
        self.saved.as_ref().is_some_and(|saved| saved.starts_with('\u{feff}'))
    }

    pub fn text(&self) -> String {
        self.saved.as_deref().unwrap_or_default().trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    pub fn save(&self, text: &str) -> Result<()> {
        let Some(saved) = &self.saved else { return write_atomically(&self.path, text.as_bytes()) };
        if text == self.text() {
            return Ok(());
        }
        let mark = if self.has_byte_order_mark() { "\u{feff}" } else { "" };
        let text = if saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() };
        let real = dunce::canonicalize(&self.path)?;
        let permissions = real.metadata()?.permissions();
        ensure!(!permissions.readonly(), "{} is read-only\nhint: make it writable, and try again", real.display());
        write_atomically(&real, format!("{mark}{text}").as_bytes())?;
        Ok(std::fs::set_permissions(&real, permissions)?)
    }

    pub fn remove(&self) -> Result<()> {
        unless_missing(std::fs::remove_file(&self.path))
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }
}
