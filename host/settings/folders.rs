//! Folders as people type them. An entry matches the folder that it means, by whichever
//! name that is reached, or else it is refused.

use super::Globs;
use serde::{Deserialize, Serialize};
use std::path::{Component, Path, PathBuf};

const HOME_VARIABLES: [&str; 5] = ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Folders {
    entries: Vec<String>,
    globs: Globs,
    existing: Vec<PathBuf>,
}

fn escaped(path: &Path) -> String {
    globset::escape(&path.to_string_lossy().replace('\\', "/"))
}

/// Where it starts, if not at any depth, and the steps from there.
fn split(entry: &str) -> Result<(Option<PathBuf>, Vec<String>), String> {
    let slashed = entry.trim().replace('\\', "/");
    let (first, rest) = slashed.split_once('/').unwrap_or((&slashed, ""));
    let is_in_home = HOME_VARIABLES.iter().any(|name| name.eq_ignore_ascii_case(first));
    if !is_in_home && (first.starts_with(['~', '$']) || first.starts_with('%') && first.ends_with('%')) {
        return Err(format!("{first:?} is not expanded; write the whole path, or begin it with ~/"));
    }
    let mut start = is_in_home.then(|| std::env::home_dir().ok_or("there is no home folder for ~")).transpose()?;
    let mut steps = Vec::new();
    for component in Path::new(if is_in_home { rest.trim_start_matches('/') } else { &slashed }).components() {
        match component {
            Component::Prefix(_) | Component::RootDir => start.get_or_insert_default().push(component),
            Component::CurDir => {}
            Component::ParentDir => {
                _ = steps.pop().is_some() || start.as_mut().map(PathBuf::pop).ok_or_else(relative)?
            }
            Component::Normal(step) => steps.push(step.to_string_lossy().into_owned()),
        }
    }
    if start.is_none() && steps.is_empty() { Err(relative()) } else { Ok((start, steps)) }
}

fn relative() -> String {
    "a folder cannot be named from the working directory, which changes; write its whole path".into()
}

impl Folders {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// True for a matching folder and all that is in it.
    pub fn cover(&self, path: &Path) -> bool {
        self.globs.cover(path)
    }

    /// The real paths of those that are named in full and are there.
    pub fn existing(&self) -> &[PathBuf] {
        &self.existing
    }

    pub fn extend(&mut self, more: Folders) {
        self.entries.extend(more.entries);
        self.globs.extend(more.globs);
        self.existing.extend(more.existing);
    }

    /// Sessions report real paths, so a pattern must also hold with its links followed.
    fn real_patterns(&mut self, start: &Path, steps: &[String]) -> Vec<String> {
        let is_there =
            |count: &usize| steps[..*count].iter().fold(start.to_owned(), |path, step| path.join(step)).is_dir();
        let (known, rest) = steps.split_at((0..=steps.len()).rfind(is_there).unwrap_or(0));
        let Ok(real) = dunce::canonicalize(start.join(known.join("/"))) else { return Vec::new() };
        let below = |folder: &Path, rest: &[String]| [&[escaped(folder)], rest].concat().join("/");
        let mut patterns = vec![below(&real, rest)];
        match rest.split_first() {
            None => self.existing.push(real),
            Some((wild, rest)) if wild.contains(WILDCARDS) => {
                let names = Globs::try_from(vec![wild.clone()]).unwrap_or_default();
                let children = real.read_dir().into_iter().flatten().flatten();
                let links = children.filter(|child| child.file_type().is_ok_and(|kind| kind.is_symlink()));
                let matching =
                    links.filter(|link| wild == "**" || names.match_name(&link.file_name().to_string_lossy()));
                patterns.extend(matching.filter_map(|link| Some(below(&dunce::canonicalize(link.path()).ok()?, rest))));
            }
            Some(_) => {}
        }
        patterns
    }
}

impl TryFrom<Vec<String>> for Folders {
    type Error = String;

    fn try_from(mut entries: Vec<String>) -> Result<Self, String> {
        entries.retain(|entry| !entry.trim().is_empty());
        let (mut folders, mut patterns) = (Folders::default(), Vec::new());
        for entry in &entries {
            let (start, steps) = split(entry)?;
            let root = start.as_deref().map(|start| escaped(start).trim_end_matches('/').to_owned() + "/");
            patterns.push(root.unwrap_or_default() + &steps.join("/"));
            // One that matches at any depth was most likely typed in the home folder.
            let is_plain = |step: &String| !step.contains(WILDCARDS);
            if let Some(start) = start.or_else(|| std::env::home_dir().filter(|_| is_plain(&steps[0]))) {
                patterns.extend(folders.real_patterns(&start, &steps));
            }
        }
        Ok(Folders { entries, globs: patterns.try_into()?, ..folders })
    }
}

impl From<Folders> for Vec<String> {
    fn from(folders: Folders) -> Self {
        folders.entries
    }
}
