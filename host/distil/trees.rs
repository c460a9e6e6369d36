//! What `process` last saw of each working tree, so that no hook has to ask git.
//! It is only a cache.

use crate::base::digest;
use crate::base::home::{Home, read_optional, write_atomically};
use crate::evidence::{Line, Shape, Text, read_source};
use crate::project::Place;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

const MOST_FILES: usize = 200;

fn file(home: &Home, place: &Place, name: &str) -> PathBuf {
    home.join("trees").join(format!("{}-{name}.json", digest([place.tree.as_os_str().as_encoded_bytes()])))
}

pub fn load<T: DeserializeOwned>(home: &Home, place: &Place, name: &str) -> Option<T> {
    serde_json::from_str(&read_optional(&file(home, place, name)).ok()??).ok()
}

pub fn save(home: &Home, place: &Place, name: &str, value: &impl Serialize) {
    if let Some(bytes) = serde_json::to_vec(value).ok().filter(|_| home.root().is_dir()) {
        let _ = write_atomically(&file(home, place, name), &bytes);
    }
}

pub fn forget_all(home: &Home) {
    let _ = std::fs::remove_dir_all(home.join("trees"));
}

/// The files that were not committed, by the digests of their paths.
#[derive(Default, Deserialize, Serialize)]
pub struct Uncommitted {
    head: Option<String>,
    moves: u64,
    files: Vec<String>,
    #[serde(default)]
    at: i64,
}

/// The lines that those files had.
#[derive(Default, Deserialize, Serialize)]
pub struct Snapshot {
    pub at: i64,
    pub head: Option<String>,
    files: BTreeMap<String, Vec<(Line, Shape)>>,
}

impl Uncommitted {
    /// Nothing, if there has been a commit, a checkout or a stash since.
    pub fn load(home: &Home, place: &Place) -> Self {
        load::<Self>(home, place, "uncommitted")
            .filter(|found| found.head == place.head() && found.moves == place.moves())
            .unwrap_or_default()
    }

    pub fn has(&self, path: &str) -> bool {
        !self.files.is_empty() && self.files.contains(&digest([path]))
    }

    /// Also if it was written since then, as when a session was killed in mid-turn.
    pub fn may_have(&self, place: &Place, path: &str) -> bool {
        let written = place.tree.join(path).metadata().and_then(|file| file.modified()).ok();
        let is_newer = written
            .and_then(|time| jiff::Timestamp::try_from(time).ok())
            .is_some_and(|it| it.as_millisecond() > self.at);
        self.has(path) || is_newer && place.head().is_some() && place.may_be_uncommitted(path)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

impl Snapshot {
    pub fn load(home: &Home, place: &Place) -> Self {
        load(home, place, "snapshot").unwrap_or_default()
    }

    pub fn text_of(&self, path: &str) -> Option<Text> {
        self.files.get(&digest([path])).cloned().map(Text::of_lines)
    }

    pub fn take(home: &Home, place: &Place, uncommitted: &[String]) {
        let (paths, head) = (uncommitted.iter().take(MOST_FILES), place.head());
        save(
            home,
            place,
            "uncommitted",
            &Uncommitted {
                head: head.clone(),
                moves: place.moves(),
                at: crate::base::clock::now(),
                files: paths.clone().map(|path| digest([path])).collect(),
            },
        );
        let files =
            paths.filter_map(|path| Some((digest([path]), Text::of(&read_source(&place.tree.join(path))?).lines)));
        save(home, place, "snapshot", &Snapshot { at: crate::base::clock::now(), head, files: files.collect() });
    }
}
