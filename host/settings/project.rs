//! A project's `daybook.toml`. It arrives with a clone, so it can shape the index
//! and narrow what is captured, and has no other effect.

use super::{Folders, Globs, OnStart, Settings, Within, parse};
use crate::base::home::read_optional;
use anyhow::{Result, bail};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

const LARGEST: u64 = 64 * 1024;

type Ignored = BTreeMap<String, serde::de::IgnoredAny>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProjectFile {
    on_start: Option<OnStart>,
    context: Context,
    capture: Capture,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Context {
    observations: Option<Within<200>>,
    sessions: Option<Within<50>>,
    types: Option<Vec<String>>,
    concepts: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Capture {
    enabled: Option<bool>,
    skip_tools: Globs,
    exclude_projects: Folders,
}

/// The settings in force in one project.
pub struct ProjectSettings {
    pub settings: Settings,
    /// Says which keys of its file were ignored, if any.
    pub warning: Option<String>,
}

impl Settings {
    pub fn for_project(&self, root: &Path) -> Result<ProjectSettings> {
        let path = root.join("daybook.toml");
        let mut settings = self.clone();
        let Some(metadata) = path.metadata().ok().filter(|_| root.is_absolute()) else {
            return Ok(ProjectSettings { settings, warning: None });
        };
        if !metadata.is_file() || metadata.len() > LARGEST {
            bail!("{} is not a plain file of at most 64 KB\nhint: replace or remove it", path.display());
        }
        let text = read_optional(&path)?.unwrap_or_default();
        let ProjectFile { on_start, context, capture } = parse(&text, &path)?;
        if settings.on_start != OnStart::Off {
            settings.on_start = on_start.unwrap_or(settings.on_start);
        }
        let shape = &mut settings.context;
        shape.observations = context.observations.unwrap_or(shape.observations);
        shape.sessions = context.sessions.unwrap_or(shape.sessions);
        shape.types = context.types.unwrap_or(std::mem::take(&mut shape.types));
        shape.concepts = context.concepts.unwrap_or(std::mem::take(&mut shape.concepts));
        settings.capture.enabled &= capture.enabled.unwrap_or(true);
        settings.capture.skip_tools.extend(capture.skip_tools);
        settings.capture.exclude_projects.extend(capture.exclude_projects);

        let keys = parse::<Ignored>(&text, &path)?.into_keys();
        let ignored: Vec<String> =
            keys.filter(|key| !["on_start", "context", "capture"].contains(&key.as_str())).collect();
        let warning = (!ignored.is_empty()).then(|| {
            format!(
                "{} ignores {:?}: a project can set only on_start, [context] and [capture]",
                path.display(),
                ignored
            )
        });
        Ok(ProjectSettings { settings, warning })
    }
}
