//! Drives the `claude` command, and tidies what it leaves in its settings.

use crate::agent::installed::{self, UsersFile};
use crate::base::home::read_optional;
use crate::base::text::{one_line, version_numbers};
use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const MARKETPLACE: &str = "daybook";
const PLUGIN: &str = "daybook@daybook";
/// The settings in which the client lists plugins and marketplaces.
const PLUGIN_KEYS: [&str; 2] = ["enabledPlugins", "extraKnownMarketplaces"];

/// The first that passes a hook its `args`, and so runs it without a shell.
const OLDEST: &str = "2.1.139";

pub struct Client(PathBuf);

impl Client {
    pub fn find() -> Result<Self> {
        which::which("claude")
            .map(Client)
            .ok()
            .context("there is no `claude` on PATH\nhint: install Claude Code, or add its folder to PATH")
    }

    /// Returns its name and version.
    pub fn check_version(&self) -> Result<String> {
        let version = installed::version_of("claude").with_context(|| format!("Daybook needs {OLDEST} or later"))?;
        ensure!(
            version_numbers(&version) >= version_numbers(OLDEST),
            "Claude Code {version} is older than {OLDEST}: it runs hooks through a shell, so they are slower, \
             and record nothing if their path has a space\nhint: run `claude update`"
        );
        Ok(format!("Claude Code {version}"))
    }

    fn plugin(&self, arguments: &[&str], path: Option<&Path>) -> Result<()> {
        let all = ["plugin"].iter().chain(arguments).map(OsStr::new).chain(path.map(Path::as_os_str));
        let output = Command::new(&self.0)
            .args(all)
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot run {}", self.0.display()))?;
        let said = one_line(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
        ensure!(output.status.success(), "`claude plugin {}` failed: {said}", arguments.join(" "));
        Ok(())
    }

    /// `claude -p`, with no tools, hooks, plugins, memory or transcript. `system` is a file, because
    /// Windows cannot pass a line break to `claude.cmd`.
    pub fn headless(&self, model: &str, system: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command.args(["-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--output-format", "json"]);
        command.arg(format!("--model={model}")).arg("--system-prompt-file").arg(system);
        // Otherwise `@path` in the text would send that file along, unscrubbed.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        // Either would be billed in place of the subscription.
        command.env_remove("ANTHROPIC_API_KEY").env_remove("ANTHROPIC_AUTH_TOKEN");
        command.env("CLAUDE_CODE_MAX_RETRIES", "0").env_remove("CLAUDE_PROJECT_DIR");
        command
    }

    pub fn register(&self, marketplace: &Path) -> Result<()> {
        let add = || self.plugin(&["marketplace", "add"], Some(marketplace));
        // The name may be taken by the same marketplace from another source.
        add().or_else(|error| {
            self.plugin(&["marketplace", "remove", MARKETPLACE], None).map_err(|_| error).and_then(|()| add())
        })?;
        self.plugin(&["install", PLUGIN], None)
    }

    pub fn unregister(&self) -> Result<()> {
        let settings = settings()?;
        if settings["enabledPlugins"].get(PLUGIN).is_some() {
            self.plugin(&["uninstall", PLUGIN], None)?;
        }
        let removed = self.plugin(&["marketplace", "remove", MARKETPLACE], None);
        if settings["extraKnownMarketplaces"].get(MARKETPLACE).is_some() { removed } else { Ok(()) }
    }
}

/// The client's own folder, which holds its settings and transcripts.
pub fn config_folder() -> Result<PathBuf> {
    installed::folder("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn settings_file() -> Result<PathBuf> {
    Ok(config_folder()?.join("settings.json"))
}

/// `Null` if there are none.
fn settings() -> Result<Value> {
    let path = settings_file()?;
    let text = read_optional(&path)?.filter(|text| !text.trim().is_empty());
    let parsed = text.map(|text| serde_json::from_str(text.trim_start_matches('\u{feff}'))).transpose();
    Ok(parsed
        .with_context(|| format!("{} is not valid JSON\nhint: repair it first", path.display()))?
        .unwrap_or_default())
}

pub fn plugin_is_enabled() -> Result<bool> {
    let settings = settings()?;
    Ok(settings["enabledPlugins"][PLUGIN] == true && settings["disableAllHooks"] != true)
}

/// Which of the plugin settings exist; `None` if the file does not.
pub fn plugin_keys_present() -> Result<Option<Vec<String>>> {
    let settings = settings()?;
    let present = PLUGIN_KEYS.into_iter().filter(|key| settings.get(key).is_some()).map(String::from);
    Ok(settings_file()?.exists().then(|| present.collect()))
}

/// Removes the empty tables, and the empty file, that were not there `before`.
pub fn remove_leftovers(before: Option<&[String]>) -> Result<()> {
    let path = settings_file()?;
    let Some(text) = read_optional(&path)? else { return Ok(()) };
    let mut settings: IndexMap<String, Box<RawValue>> = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let count = settings.len();
    settings.retain(|key, value| {
        !PLUGIN_KEYS.contains(&key.as_str()) || value.get() != "{}" || before.is_some_and(|keys| keys.contains(key))
    });
    if settings.is_empty() && before.is_none() {
        std::fs::remove_file(&path)?;
    } else if settings.len() < count {
        UsersFile::open(path)?.save(&format!("{}\n", serde_json::to_string_pretty(&settings)?))?;
    }
    Ok(())
}
