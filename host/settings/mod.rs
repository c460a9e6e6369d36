//! Settings: the user's `config.toml`, narrowed by a project's `daybook.toml`.
//!
//! A file that cannot be understood is an error, never a default: it may be the
//! one that excludes a project.

mod document;
pub mod edit;
mod folders;
mod layout;
mod optional;
pub mod policy;
mod project;
mod values;

use crate::base::home::{Home, read_optional, stage};
use crate::base::watchdog;
use anyhow::{Context, Result, anyhow};
pub use folders::Folders;
pub use layout::Layout;
pub use optional::{Channel, LlmSettings, Provider};
use optional::{EndlessSettings, NoteSettings};
use policy::Policy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
pub use values::{Globs, LogLevel, OnStart, Within};

const TEMPLATE: &str = include_str!("config.toml");

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub on_start: OnStart,
    pub channel: Channel,
    pub context: ContextSettings,
    pub hints: HintSettings,
    pub notes: NoteSettings,
    pub capture: CaptureSettings,
    pub files: FileSettings,
    pub process: ProcessSettings,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub components: BTreeMap<String, ComponentSettings>,
    pub limits: Limits,
    pub retention: RetentionSettings,
    pub sync: SyncSettings,
    pub semantic: SemanticSettings,
    pub llm: LlmSettings,
    pub endless: EndlessSettings,
    pub log: LogSettings,
    #[serde(skip)]
    pub policy: Policy,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ContextSettings {
    pub observations: Within<200>,
    pub sessions: Within<50>,
    pub types: Vec<String>,
    pub concepts: Vec<String>,
}

impl Default for ContextSettings {
    fn default() -> Self {
        Self { observations: Within(50), sessions: Within(10), types: Vec::new(), concepts: Vec::new() }
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaptureSettings {
    pub enabled: bool,
    /// Whether the built-in scrubber runs.
    pub redact: bool,
    pub skip_tools: Globs,
    pub exclude_projects: Folders,
    /// Empty for all.
    pub only_projects: Folders,
}

impl Default for CaptureSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            redact: true,
            skip_tools: Globs::default(),
            exclude_projects: Folders::default(),
            only_projects: Folders::default(),
        }
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProcessSettings {
    pub background: bool,
}

impl Default for ProcessSettings {
    fn default() -> Self {
        Self { background: true }
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(from = "WrittenHints")]
pub struct HintSettings {
    pub lessons: bool,
    pub errors: bool,
    pub files: bool,
    pub prompts: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenHints {
    lessons: Option<bool>,
    errors: Option<bool>,
    files: Option<bool>,
    prompts: Option<bool>,
}

impl From<WrittenHints> for HintSettings {
    fn from(WrittenHints { lessons, errors, files, prompts }: WrittenHints) -> Self {
        // Who switched off both occasions for a lesson wants silence.
        let lessons = lessons.unwrap_or([errors, files] != [Some(false); 2]);
        // A new file switches these off. One that does not name them keeps its meaning.
        let [errors, files, prompts] = [errors, files, prompts].map(|it| it.unwrap_or(true));
        Self { lessons, errors, files, prompts }
    }
}

impl Default for HintSettings {
    fn default() -> Self {
        WrittenHints::default().into()
    }
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileSettings {
    pub enabled: bool,
    pub folder: String,
    /// The folder does not ignore itself, and may hold tracked files.
    pub commit: bool,
}

impl Default for FileSettings {
    fn default() -> Self {
        Self { enabled: true, folder: ".daybook".into(), commit: false }
    }
}

/// One component's own settings.
pub type ComponentSettings = BTreeMap<String, serde_json::Value>;

/// For one call into a component.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub time_ms: Within<600_000>,
    pub memory_mb: Within<2048>,
    pub output_mb: Within<256>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time_ms: Within(10_000), memory_mb: Within(256), output_mb: Within(16) }
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RetentionSettings {
    /// 0 keeps everything. Once loaded, it is the lesser of the user's and the policy's.
    pub days: u16,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SyncSettings {
    pub after_session: bool,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    pub level: LogLevel,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SemanticSettings {
    /// Empty when search is by keyword alone.
    pub model: String,
}

impl Settings {
    /// The user's settings within the policy. It applies the log level, and on
    /// first use creates the data folder and a commented file.
    pub fn load(home: &Home) -> Result<Self> {
        let mut settings = Self::of_user(home)?;
        // A hook leaves the audit to the `process` that follows it.
        settings.policy = Policy::load(home, watchdog::remaining().is_none())?;
        settings.policy.cap(&mut settings.limits);
        for folders in settings.policy.excluded_folders() {
            settings.capture.exclude_projects.extend(folders.clone());
        }
        settings.capture.redact |= settings.policy.is_in_force();
        let own = Some(settings.retention.days).filter(|&days| days > 0);
        settings.retention.days = own
            .into_iter()
            .chain(settings.policy.retention_days().map(|days| days.min(65_535) as u16))
            .min()
            .unwrap_or(0);
        Ok(settings)
    }

    fn of_user(home: &Home) -> Result<Self> {
        let path = home.config();
        let Some(text) = read_optional(&path)? else {
            home.create()?;
            let staged =
                stage(&path, TEMPLATE.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
            // Another first start may have won the race, which is as good.
            let _ = staged.persist_noclobber(&path);
            return parse(TEMPLATE, &path);
        };
        let settings: Settings = parse(&text, &path)?;
        log::set_max_level(settings.log.level.0);
        Ok(settings)
    }
}

/// The error names the line but does not quote it, because it may reach the log.
pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml_edit::de::from_str(text).map_err(|error| {
        let line =
            error.span().map_or(1, |span| 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        anyhow!("{} line {line}: {}\nhint: correct or remove that line", path.display(), error.message())
    })
}

#[test]
fn the_commented_file_shows_every_default() {
    let uncommented: Vec<&str> = TEMPLATE
        .lines()
        .map(|line| line.strip_prefix("# ").filter(|rest| rest.contains(" = ")).unwrap_or(line))
        .collect();
    let shown: serde_json::Value = parse(&uncommented.join("\n"), Path::new("config.toml")).unwrap();
    let new: Settings = parse(TEMPLATE, Path::new("config.toml")).unwrap();
    assert_eq!(shown, serde_json::to_value(new).unwrap());
}
