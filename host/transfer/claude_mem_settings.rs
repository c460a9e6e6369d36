//! claude-mem's settings: where it keeps its data, what it leaves out, and what else the user changed there.

use crate::base::home::{Home, read_optional};
use crate::settings::{Folders, Settings, edit};
use anyhow::{Result, anyhow};
use serde_json::Value;
use std::path::{Path, PathBuf};

const EXCLUDED: &str = "EXCLUDED_PROJECTS";
const OUR_EXCLUDED: &str = "capture.exclude_projects";

/// Its key without `CLAUDE_MEM_`, ours, and the values that it comes with.
pub const KEYS: [(&str, &str, &[&str]); 7] = [
    ("CONTEXT_OBSERVATIONS", "context.observations", &["50"]),
    ("CONTEXT_SESSION_COUNT", "context.sessions", &["10"]),
    ("CONTEXT_OBSERVATION_TYPES", "context.types", &["bugfix,feature,refactor,discovery,decision,change"]),
    (
        "CONTEXT_OBSERVATION_CONCEPTS",
        "context.concepts",
        &["how-it-works,why-it-exists,what-changed,problem-solution,gotcha,pattern,trade-off"],
    ),
    (EXCLUDED, OUR_EXCLUDED, &[]),
    ("SKIP_TOOLS", "capture.skip_tools", &["ListMcpResourcesTool,SlashCommand,Skill,TodoWrite,AskUserQuestion"]),
    ("LOG_LEVEL", "log.level", &["INFO"]),
];

pub struct TheirSettings {
    file: PathBuf,
    text: String,
    values: Value,
}

/// Its variable, or else that key in the settings in its usual folder.
pub fn data_folder() -> Option<PathBuf> {
    let user_home = std::env::home_dir()?;
    let usual = user_home.join(".claude-mem");
    let chosen = || TheirSettings::in_folder(&usual).ok()?.value("DATA_DIR");
    let chosen = variable("DATA_DIR").or_else(chosen).map(PathBuf::from);
    Some(chosen.map_or(usual, |path| path.strip_prefix("~").map_or(path.clone(), |below| user_home.join(below))))
}

fn variable(key: &str) -> Option<String> {
    std::env::var(format!("CLAUDE_MEM_{key}")).ok().filter(|text| !text.trim().is_empty())
}

impl TheirSettings {
    /// With no file, there are only its variables.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let file = folder.join("settings.json");
        let text = read_optional(&file)?.filter(|text| !text.trim().is_empty()).unwrap_or("{}".into());
        let values = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            anyhow!(
                "{} line {} is not valid JSON\nhint: repair it, as it may exclude projects",
                file.display(),
                error.line()
            )
        })?;
        Ok(TheirSettings { file, text, values })
    }

    pub fn find() -> Result<Self> {
        TheirSettings::in_folder(&data_folder().unwrap_or(".claude-mem".into()))
    }

    fn value(&self, key: &str) -> Option<String> {
        let key = format!("CLAUDE_MEM_{key}");
        let text = match self.values.get(&key).or(self.values["env"].get(&key))? {
            Value::String(text) => text.trim().into(),
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","),
            other => other.to_string(),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// In its patterns only `*` and `?` are special. One that names no folder here matched none there either.
    pub fn exclusions(&self) -> Vec<String> {
        let literal = |c: char| if "[]{}".contains(c) { format!("[{c}]") } else { c.into() };
        let lists = variable(EXCLUDED).into_iter().chain(self.value(EXCLUDED)).collect::<Vec<_>>().join(",");
        let patterns = lists.split(',').map(|pattern| pattern.trim().chars().map(literal).collect::<String>());
        patterns.filter(|pattern| !pattern.is_empty() && Folders::try_from(vec![pattern.clone()]).is_ok()).collect()
    }

    /// Adds them to the user's own, and says so.
    pub fn adopt_exclusions(&self, home: &Home) -> Result<Option<String>> {
        let ours = Vec::from(Settings::load(home)?.capture.exclude_projects);
        let new: indexmap::IndexSet<String> = self.exclusions().into_iter().filter(|it| !ours.contains(it)).collect();
        let new = Vec::from_iter(new);
        if new.is_empty() {
            return Ok(None);
        }
        edit::set(home, OUR_EXCLUDED, &serde_json::to_string(&[&ours[..], &new].concat())?)?;
        Ok(Some(format!("Added claude-mem's excluded projects to {OUR_EXCLUDED}: {}.", new.join(", "))))
    }

    /// Takes over what the user changed there and not here. Says what it set, and what it could not.
    pub fn adopt(&self, home: &Home, ours: &Settings) -> Result<Vec<String>> {
        let mut notes = Vec::from_iter(self.adopt_exclusions(home)?);
        for (key, our_key, defaults) in KEYS.into_iter().filter(|(key, ..)| *key != EXCLUDED) {
            let Some(value) = self.value(key).filter(|value| !defaults.contains(&value.as_str())) else { continue };
            if edit::get(ours, our_key)? == edit::get(&Settings::default(), our_key)? {
                let line =
                    self.text.lines().position(|line| line.contains(&format!("CLAUDE_MEM_{key}\""))).unwrap_or(0) + 1;
                notes.push(match edit::set(home, our_key, &value.replace("SILENT", "off")) {
                    Ok(()) => format!("Set {our_key} to {value}."),
                    Err(error) => format!("{} line {line} is not taken over: {error}", self.file.display()),
                });
            }
        }
        if let Some(provider) = self.value("PROVIDER").filter(|it| ["gemini", "openrouter"].contains(&it.as_str())) {
            notes.push(format!(
                "Its provider, {provider}, and its key are not taken over: Daybook calls no model until you set llm.provider."
            ));
        }
        Ok(notes)
    }
}
