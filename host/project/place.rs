use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

const UNPLACED: &str = "unplaced/";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// The main working tree, which all worktrees share; outside git, the folder.
    pub root: String,
    /// The repository's common git folder.
    pub git_folder: Option<String>,
    /// Tells this git folder from a later one at the same path, and survives a move.
    pub stamp: String,
    /// This working tree, spelled as the client spells it.
    #[serde(skip)]
    pub tree: PathBuf,
    #[serde(skip)]
    pub branch: String,
}

/// The start of a small file of git's. A repository could have put a pipe there.
pub(super) fn first_line(path: &Path) -> Option<String> {
    let mut text = String::new();
    path.is_file().then(|| File::open(path))?.ok()?.take(4096).read_to_string(&mut text).ok()?;
    text.lines().next().map(|line| line.trim().to_owned())
}

pub(super) fn own_git_folder(tree: &Path) -> Option<PathBuf> {
    let entry = tree.join(".git");
    if entry.is_dir() { Some(entry) } else { Some(tree.join(first_line(&entry)?.strip_prefix("gitdir:")?.trim())) }
}

fn stamp(git_folder: &Path) -> String {
    let Ok(metadata) = fs::metadata(git_folder) else { return String::new() };
    let born = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;
    // Inode numbers are reused, so one without a birth time identifies nothing.
    born.map(|born| format!("{inode}-{}", born.as_nanos())).unwrap_or_default()
}

fn agents_worktrees() -> impl Iterator<Item = &'static str> {
    crate::agent::ALL.iter().filter_map(|agent| agent.worktree_folder())
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn with_slashes(path: &str) -> String {
    path.replace('\\', "/")
}

impl Place {
    const EVERYWHERE: &str = "*";

    pub fn of(folder: &Path) -> Place {
        let Some(real) = dunce::canonicalize(folder).ok().filter(|_| folder.is_absolute()) else {
            let spelled = text_of(folder);
            return match agents_worktrees().find_map(|folder| with_slashes(&spelled).find(folder)) {
                Some(end) => Place::of(Path::new(&spelled[..end])),
                None => Place::plain(&folder.components().collect::<PathBuf>(), folder),
            };
        };
        let found = real.ancestors().enumerate().find_map(|(depth, tree)| {
            let spelled = folder
                .ancestors()
                .nth(depth)
                .filter(|spelled| *spelled == tree || dunce::canonicalize(spelled).is_ok_and(|real| real == tree));
            Place::repository(tree, spelled.unwrap_or(tree))
        });
        found.unwrap_or_else(|| Place::plain(&real, folder))
    }

    fn plain(root: &Path, tree: &Path) -> Place {
        Place { root: text_of(root), git_folder: None, stamp: String::new(), tree: tree.into(), branch: String::new() }
    }

    /// For a project that another tool knew only by name. The first repository of that name adopts it.
    pub fn unplaced(name: &str) -> Place {
        let root = PathBuf::from(format!("{UNPLACED}{name}"));
        Place::plain(&root, &root)
    }

    pub fn is_unplaced(&self) -> bool {
        self.root.starts_with(UNPLACED)
    }

    pub fn is_everywhere(&self) -> bool {
        self.root == Place::EVERYWHERE
    }

    /// Where notes for all projects are kept.
    pub fn everywhere() -> Place {
        Place::plain(Path::new(Place::EVERYWHERE), Path::new(Place::EVERYWHERE))
    }

    fn repository(tree: &Path, spelled: &Path) -> Option<Place> {
        let own = own_git_folder(tree)?;
        let head = first_line(&own.join("HEAD"))?;
        let shared = first_line(&own.join("commondir"));
        let common = dunce::canonicalize(own.join(shared.as_deref().unwrap_or("."))).ok()?;
        let root = match shared {
            Some(_) if common.file_name()?.to_string_lossy().starts_with('.') => common.parent()?,
            Some(_) => &common,
            None => tree,
        };
        Some(Place {
            root: text_of(root),
            stamp: stamp(&common),
            git_folder: Some(text_of(&common)),
            tree: spelled.into(),
            // The reftable format leaves this dummy in HEAD.
            branch: head.strip_prefix("ref: refs/heads/").filter(|&name| name != ".invalid").unwrap_or_default().into(),
        })
    }

    pub fn name(&self) -> &str {
        self.root.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(&self.root)
    }

    /// The repository is still where it was recorded.
    pub fn is_live(&self) -> bool {
        self.git_folder
            .as_ref()
            .is_some_and(|folder| Path::new(folder).is_dir() && stamp(Path::new(folder)) == self.stamp)
    }

    /// Its working tree, its main checkout, and a folder within it.
    pub fn folders<'a>(&'a self, within: Option<&'a str>) -> Vec<&'a Path> {
        let inner = within.map(Path::new).filter(|folder| folder.starts_with(&self.tree));
        [&*self.tree, Path::new(&self.root)].into_iter().chain(inner).filter(|folder| folder.is_absolute()).collect()
    }

    /// A place that was stored has no branch.
    pub fn refreshed(self) -> Place {
        self.is_live().then(|| Place::of(self.root.as_ref())).filter(|now| now.is_same(&self)).unwrap_or(self)
    }

    pub fn is_submodule(&self) -> bool {
        self.git_folder.as_deref().is_some_and(|folder| with_slashes(folder).contains(".git/modules/"))
    }

    /// When this clone was made, if the file system tells.
    pub fn born_at(&self) -> Option<i64> {
        Some((self.stamp.split_once('-')?.1.parse::<i128>().ok()? / 1_000_000) as i64)
    }

    pub fn is_same(&self, other: &Place) -> bool {
        self.root == other.root || !self.stamp.is_empty() && self.stamp == other.stamp
    }

    /// A path within any of the project's worktrees, relative to it. Others stay as they are.
    pub fn relative(&self, path: &str) -> String {
        let slashed = with_slashes(path);
        let below = |base: &str| {
            Some(slashed.strip_prefix(with_slashes(base).trim_end_matches('/'))?).filter(|rest| rest.starts_with('/'))
        };
        let owner = Path::new(path).parent().filter(|_| self.git_folder.is_some()).map(Place::of);
        let worktree = owner.filter(|owner| owner.git_folder == self.git_folder).map(|owner| text_of(&owner.tree));
        let Some(rest) = worktree.iter().chain([&text_of(&self.tree), &self.root]).find_map(|base| below(base)) else {
            return path.into();
        };
        let in_client_worktree = agents_worktrees().find_map(|folder| rest.strip_prefix(folder)?.split_once('/'));
        in_client_worktree.map_or(&rest[1..], |(_, rest)| rest).into()
    }
}
