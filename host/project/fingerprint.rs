use super::Place;
use crate::base::digest;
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

/// `host/owner/name`, whether the URL was for HTTPS or SSH.
fn normalised(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.rsplit_once('@').map_or(address, |(_, rest)| rest);
    address.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}

impl Fingerprint {
    pub fn of(place: &Place) -> Self {
        let Some(folder) = place.git_folder.as_deref() else { return Fingerprint::default() };
        let is_whole = !Path::new(folder).join("shallow").exists();
        let origin = git(folder, &["config", "--local", "--get", "remote.origin.url"]);
        let url = origin.or_else(|| {
            Some(git(folder, &["config", "--local", "--get-regexp", r"^remote\..*\.url$"])?.split_once(' ')?.1.into())
        });
        Fingerprint {
            root_commit: is_whole
                .then(|| git(folder, &["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]))
                .flatten(),
            remote: url.map(|url| digest([normalised(&url)])),
        }
    }
}
