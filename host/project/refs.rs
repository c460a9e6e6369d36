//! Commits and branches. They are read from git's files, which is cheap enough for
//! any hook; only a repository that keeps them in a reftable needs git itself.

use super::place::{first_line, own_git_folder};
use super::{Git, Place};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// The references of one working tree.
pub struct Refs {
    place: Place,
    /// `None` where they are files.
    table: Option<Vec<Listed>>,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Empty on a detached HEAD.
    pub branch: String,
}

struct Listed {
    name: String,
    commit: String,
    worktree: Option<PathBuf>,
}

fn commit_id(text: &str) -> Option<String> {
    ([40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.into())
}

fn listed(line: &str) -> Option<Listed> {
    let (name, rest) = line.split_once(' ')?;
    let (commit, worktree) = rest.split_once(' ')?;
    Some(Listed { name: name.into(), commit: commit.into(), worktree: (!worktree.is_empty()).then(|| worktree.into()) })
}

impl Refs {
    /// `None` if that takes git, and there is none or it fails.
    pub fn read(place: &Place, git: Option<&Git>) -> Option<Self> {
        if !place.has_reftable() {
            return Some(Refs { place: place.clone(), table: None, head: place.head(), branch: place.branch.clone() });
        }
        let (git, format) = (git?, "--format=%(refname) %(objectname) %(worktreepath)");
        let lines = git.lines(&["for-each-ref", format, "refs/heads", "refs/remotes/origin", "refs/stash"])?;
        let refs = Refs {
            place: place.clone(),
            table: Some(lines.iter().filter_map(|line| listed(line)).collect()),
            head: git.first_line(&["rev-parse", "--verify", "--quiet", "HEAD"]),
            branch: git.first_line(&["branch", "--show-current"]).unwrap_or_default(),
        };
        (!git.is_stuck()).then_some(refs)
    }

    fn commit_of(&self, reference: &str) -> Option<String> {
        match &self.table {
            Some(table) => table.iter().find(|listed| listed.name == reference).map(|listed| listed.commit.clone()),
            None => self.place.commit_of(reference),
        }
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.commit_of(&format!("refs/heads/{branch}"))
            .or_else(|| self.commit_of(&format!("refs/remotes/origin/{branch}")))
    }

    pub fn stash(&self) -> Option<String> {
        self.commit_of("refs/stash")
    }

    /// The working tree that has this branch checked out.
    pub fn worktree_of(&self, branch: &str) -> Option<PathBuf> {
        let reference = format!("refs/heads/{branch}");
        if let Some(table) = &self.table {
            return table.iter().find(|listed| listed.name == reference)?.worktree.clone();
        }
        let common = Path::new(self.place.git_folder.as_ref()?);
        let is_on_it = |folder: &Path| first_line(&folder.join("HEAD")) == Some(format!("ref: {reference}"));
        if is_on_it(common) {
            return Some(self.place.root.clone().into());
        }
        let mut linked = common.join("worktrees").read_dir().ok()?.flatten().map(|entry| entry.path());
        let linked = linked.find(|folder| is_on_it(folder))?;
        Some(linked.join(first_line(&linked.join("gitdir"))?).parent()?.into())
    }
}

impl Place {
    /// The commit of a reference such as `refs/heads/main`.
    fn commit_of(&self, reference: &str) -> Option<String> {
        let common = Path::new(self.git_folder.as_ref().filter(|_| !reference.contains(".."))?);
        first_line(&common.join(reference)).and_then(|line| commit_id(&line)).or_else(|| {
            let packed =
                std::fs::read_to_string(Some(common.join("packed-refs")).filter(|file| file.is_file())?).ok()?;
            packed.lines().find_map(|line| commit_id(line.strip_suffix(reference)?.strip_suffix(' ')?))
        })
    }

    /// `None` before the first commit, and with a reftable.
    pub fn head(&self) -> Option<String> {
        let head = first_line(&own_git_folder(&self.tree)?.join("HEAD"))?;
        head.strip_prefix("ref: ").map_or_else(|| commit_id(&head), |reference| self.commit_of(reference))
    }

    pub fn has_reftable(&self) -> bool {
        self.git_folder.as_ref().is_some_and(|folder| Path::new(folder).join("reftable").is_dir())
    }

    /// With a reftable, the files that git writes anew whenever a reference changes.
    fn table_lists(&self) -> impl Iterator<Item = Metadata> {
        let folders = self.git_folder.iter().map(PathBuf::from).chain(own_git_folder(&self.tree));
        folders.filter_map(|folder| folder.join("reftable/tables.list").metadata().ok())
    }

    fn log_of_head(&self) -> Option<Metadata> {
        own_git_folder(&self.tree)?.join("logs/HEAD").metadata().ok()
    }

    /// False only if the file was last written before the last commit or checkout.
    pub fn may_be_uncommitted(&self, path: &str) -> bool {
        let times =
            || Some((self.tree.join(path).metadata().ok()?.modified().ok()?, self.log_of_head()?.modified().ok()?));
        times().is_none_or(|(written, moved)| written >= moved)
    }

    /// Changes with every commit, checkout, reset and stash, even one that comes back to where it began.
    pub fn moves(&self) -> u64 {
        let written = |list: Metadata| list.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok();
        let of_table = || Some(self.table_lists().filter_map(written).max()?.as_nanos() as u64);
        self.log_of_head().map(|log| log.len()).or_else(of_table).unwrap_or(0)
    }
}
