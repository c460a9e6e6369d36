use super::Place;
use crate::base::digest;
use crate::domain::project_name::normalised;
use std::path::Path;

/// What a repository keeps when it is moved or cloned.
#[derive(Default)]
pub struct Fingerprint {
    /// `None` without git, without commits, and in a shallow clone.
    pub root_commit: Option<String>,
    /// A digest, because the URL may hold credentials.
    pub remote: Option<String>,
}

fn git(git_folder: &str, arguments: &[&str]) -> Option<String> {
    super::Git::bare(Path::new(git_folder)).first_line(arguments)
}

/// `origin`, or else the first. It may hold credentials.
pub fn remote_of(place: &Place) -> Option<String> {
    let folder = place.git_folder.as_deref()?;
    git(folder, &["config", "--local", "--get", "remote.origin.url"]).or_else(|| {
        Some(git(folder, &["config", "--local", "--get-regexp", r"^remote\..*\.url$"])?.split_once(' ')?.1.into())
    })
}

pub fn all_remotes_of(place: &Place) -> Vec<String> {
    let git = place.git_folder.as_deref().map(|folder| super::Git::bare(Path::new(folder)));
    let lines = git.and_then(|git| git.lines(&["config", "--local", "--get-regexp", r"^remote\..*\.url$"]));
    lines.iter().flatten().filter_map(|line| Some(line.split_once(' ')?.1.into())).collect()
}

impl Fingerprint {
    pub fn of(place: &Place) -> Self {
        let Some(folder) = place.git_folder.as_deref() else { return Fingerprint::default() };
        let is_whole = !Path::new(folder).join("shallow").exists();
        Fingerprint {
            root_commit: is_whole
                .then(|| git(folder, &["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]))
                .flatten(),
            remote: remote_of(place).map(|url| digest([normalised(&url)])),
        }
    }
}
