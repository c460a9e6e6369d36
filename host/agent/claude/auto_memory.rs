//! The notes that Claude Code keeps for itself: one fact in each Markdown file of a project's `memory` folder.

use crate::base::text::one_line;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

const LARGEST: u64 = 1 << 20;
const INDEX: &str = "MEMORY.md";

pub struct Note {
    pub text: String,
    /// It is about how to work, and not about the project.
    pub is_rule: bool,
    pub file: PathBuf,
}

pub fn folder_of(project: &str) -> Result<PathBuf> {
    let name = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    Ok(super::client::config_folder()?.join("projects").join(name).join("memory"))
}

fn notes_in(file: &Path) -> Result<Vec<Note>> {
    ensure!(file.metadata()?.len() <= LARGEST, "it is over 1 MB, which no note is\nhint: move it out of the folder");
    let text = std::fs::read_to_string(file)
        .context("it is not UTF-8\nhint: save it as UTF-8")?
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let (head, body) = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).unwrap_or(("", text));
    let value = |name: &str| {
        let mut pairs = head.lines().filter_map(|line| line.split_once(':'));
        pairs
            .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim().trim_matches(['"', '\'']))
    };
    let is_rule = value("type").is_some_and(|kind| ["feedback", "user"].contains(&kind.to_lowercase().as_str()));
    let note = |text: &str| Note { text: one_line(text), is_rule, file: file.into() };
    let mut lines =
        body.lines().map(str::trim).filter(|line| !line.starts_with('#')).skip_while(|line| line.is_empty());
    let is_list = lines.clone().next().is_some_and(|first| first.starts_with("- "));
    if is_list || file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(INDEX)) {
        // An entry that links to a note is read from that note.
        return Ok(lines
            .filter_map(|line| line.strip_prefix("- "))
            .filter(|it| !it.contains(".md)"))
            .map(note)
            .collect());
    }
    let opening = lines.by_ref().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    Ok([opening.as_str(), value("description").unwrap_or_default()]
        .into_iter()
        .find(|it| !it.is_empty())
        .map(note)
        .into_iter()
        .collect())
}

pub fn read(folder: &Path) -> Result<Vec<Note>> {
    let entries = folder
        .read_dir()
        .with_context(|| format!("cannot read {}\nhint: pass a project's memory folder", folder.display()))?;
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file() && file.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")));
    files.sort();
    let notes = files.iter().map(|file| notes_in(file).with_context(|| format!("cannot read {}", file.display())));
    Ok(notes.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
