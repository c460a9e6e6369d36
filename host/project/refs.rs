//! Commits and branches. They are read from git's files, which is cheap enough for
//! any hook; only a repository that keeps them in a reftable needs git itself.

use super::place::{first_line, own_git_folder};
use super::{Git, Place};
use gix_ref::file::{ReferenceExt, Store};
use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// The references of one working tree.
pub struct Refs {
    place: Place,
    /// `None` where they are files.
    table: Option<HashMap<String, String>>,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Empty on a detached HEAD.
    pub branch: String,
}

impl Refs {
    /// `None` if that takes git, and there is none or it fails.
    pub fn read(place: &Place, git: Option<&Git>) -> Option<Self> {
        if !place.has_reftable() {
            return Some(Refs { place: place.clone(), table: None, head: place.head(), branch: place.branch.clone() });
        }
        let (git, format) = (git?, "--format=%(refname) %(objectname)");
        let lines = git.lines(&["for-each-ref", format, "refs/heads", "refs/remotes/origin", "refs/stash"])?;
        let refs = Refs {
            place: place.clone(),
            table: Some(
                lines
                    .iter()
                    .filter_map(|line| line.split_once(' '))
                    .map(|(name, id)| (name.into(), id.into()))
                    .collect(),
            ),
            head: git.first_line(&["rev-parse", "--verify", "--quiet", "HEAD"]),
            branch: git.first_line(&["branch", "--show-current"]).unwrap_or_default(),
        };
        (!git.is_stuck()).then_some(refs)
    }

    fn commit_of(&self, reference: &str) -> Option<String> {
        match &self.table {
            Some(table) => table.get(reference).cloned(),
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
}

impl Place {
    /// The commit of a reference such as `HEAD` or `refs/heads/main`.
    fn commit_of(&self, reference: &str) -> Option<String> {
        let (own, common) = (own_git_folder(&self.tree)?, PathBuf::from(self.git_folder.as_ref()?));
        // An id of another length does not parse, which spares reading the repository's config.
        gix_hash::Kind::all().iter().find_map(|&hash| {
            let store = Store::for_linked_worktree(own.clone(), common.clone(), hash);
            let packed = store.cached_packed_buffer().ok()?;
            let packed = packed.as_ref().map(|snapshot| &***snapshot);
            let mut found = store.try_find_packed(reference, packed).ok()??;
            Some(found.follow_to_object_packed(&store, packed).ok()?.to_string())
        })
    }

    /// `None` before the first commit, and with a reftable.
    pub fn head(&self) -> Option<String> {
        self.commit_of("HEAD")
    }

    /// The repository's working trees, this one aside.
    pub fn other_trees(&self) -> Vec<PathBuf> {
        let Some(common) = self.git_folder.as_ref().map(Path::new) else { return Vec::new() };
        let linked = common.join("worktrees").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let linked =
            linked.filter_map(|folder| Some(folder.join(first_line(&folder.join("gitdir"))?).parent()?.into()));
        let own = dunce::canonicalize(&self.tree).ok();
        let all = linked.chain([PathBuf::from(&self.root)]);
        all.filter(|tree| dunce::canonicalize(tree).is_ok_and(|real| Some(real) != own)).collect()
    }

    /// Changes when a commit is made or fetched, here or in another working tree, and when a branch comes or goes.
    pub fn state_of_refs(&self) -> String {
        let written = |name: &str| Path::new(self.git_folder.as_ref()?).join(name).metadata().ok()?.modified().ok();
        let times = ["refs/heads", "packed-refs", "FETCH_HEAD", "logs/refs/stash", "worktrees"].map(written);
        format!("{:?}", (self.moves(), self.head(), times))
    }

    /// A merge has put files in the working tree, and is not committed yet.
    pub fn is_merging(&self) -> bool {
        own_git_folder(&self.tree)
            .is_some_and(|folder| ["MERGE_HEAD", "SQUASH_MSG"].iter().any(|it| folder.join(it).exists()))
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
