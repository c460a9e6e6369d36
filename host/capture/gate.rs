//! The rules for what may be kept of one event.

use super::known_time::KnownTime;
use super::pauses::Pauses;
use crate::agent::own;
use crate::base::clock;
use crate::base::home::Home;
use crate::domain::call::Call;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{Sighting, Withheld};
use crate::domain::project_name;
use crate::domain::tool_names;
use crate::evidence::Change;
use crate::project::Place;
use crate::project::all_remotes_of;
use crate::scrub::private;
use crate::settings::{Folders, Layout, Settings};
use anyhow::Result;
use std::path::{Path, PathBuf};

/// `settings` are those in force at the place.
pub fn is_recorded(settings: &Settings, place: &Place) -> bool {
    is_recorded_anywhere(settings, std::slice::from_ref(place))
}

/// For a project with several places: none is excluded, and one is among the chosen.
pub fn is_recorded_anywhere(Settings { capture, policy, .. }: &Settings, places: &[Place]) -> bool {
    let any_in = |folders: &Folders| {
        places.iter().any(|place| folders.cover(Path::new(&place.root)) || folders.cover(&place.tree))
    };
    let is_for_all = places.iter().all(|place| place.is_everywhere());
    let is_chosen = capture.only_projects.is_empty() || is_for_all || any_in(&capture.only_projects);
    let is_forbidden = || {
        // Git is asked only under a policy that names projects.
        let patterns = policy.excluded_projects();
        let mut remotes = places.iter().filter(|_| !patterns.is_empty()).flat_map(all_remotes_of);
        remotes.any(|remote| patterns.iter().any(|pattern| pattern.covers(&project_name::of_remote(&remote))))
    };
    capture.enabled && is_chosen && !any_in(&capture.exclude_projects) && !is_forbidden()
}

/// claude-mem has a second client read each session, and runs that in a folder of its own.
fn is_observers_folder(folder: &Path) -> bool {
    folder.ends_with("observer-sessions") && !folder.join(".git").exists()
}

/// False if there was none. Hashes of the lines would let someone test a guess at it.
fn strip_private(content: &mut Content) -> bool {
    let (text, fields) = content.fields_mut();
    let had_private = fields.fold(private::strip(text), |found, (_, value)| private::strip(value) | found);
    if had_private && content.has(Key::Lines) {
        content.set(Key::Lines, Change::unknown());
    }
    had_private
}

pub struct Gate {
    settings: Settings,
    pauses: Pauses,
    /// By a file in the project.
    paused_since: Option<i64>,
    /// Events come from hooks as they happen, so a pause counts whatever the clock says.
    is_live: bool,
    kept_since: Option<i64>,
    data_folder: PathBuf,
    pub place: Place,
    /// It has seen something private or paused.
    pub guarded: bool,
}

impl Gate {
    /// `None` where nothing is recorded at all.
    pub fn open(home: &Home, settings: &Settings, place: Place, folder: Option<&Path>) -> Result<Option<Self>> {
        let in_force = settings.for_project(&place.tree)?.settings;
        let layout = Layout::of(settings, &place.tree, folder);
        if !is_recorded(&in_force, &place) || !layout.recall.capture_history || folder.is_some_and(is_observers_folder)
        {
            return Ok(None);
        }
        Ok(Some(Gate {
            is_live: false,
            kept_since: KnownTime::kept_since(home, in_force.retention.days, clock::now()),
            settings: in_force,
            paused_since: layout.paused_since(),
            pauses: Pauses::load(home)?,
            data_folder: home.root().into(),
            place,
            guarded: false,
        }))
    }

    pub fn for_hooks(self) -> Self {
        Gate { is_live: true, ..self }
    }

    fn is_paused(&self, at: i64) -> bool {
        if self.is_live {
            return self.pauses.hold(&self.place) || self.paused_since.is_some();
        }
        self.pauses.cover(&self.place, at) || self.paused_since.is_some_and(|since| since <= at)
    }

    /// Removes private text from the event, and says why the rest must be withheld, if it must.
    pub fn check(&mut self, sighting: &mut Sighting) -> Option<Withheld> {
        let Sighting { header, content: Raw(content), folder } = sighting;
        let had_private = strip_private(content);
        let is_paused = self.is_paused(header.at);
        let is_excluded =
            |path: &str| !path.is_empty() && self.settings.capture.exclude_projects.cover(Path::new(path));
        let is_request = header.kind.is_request();
        let reason = match () {
            _ if is_request && had_private && !content.text.contains(char::is_alphanumeric) => Some(Withheld::Private),
            _ if is_paused => Some(Withheld::Paused),
            _ if Some(header.at) < self.kept_since => Some(Withheld::Expired),
            _ if is_request && own::is_own_command(&content.text) => Some(Withheld::OwnTurn),
            _ if is_excluded(folder.as_deref().unwrap_or_default()) || is_excluded(content.get(Key::Path)) => {
                Some(Withheld::Excluded)
            }
            _ => Call::of(content).and_then(|call| self.check_call(&call)),
        };
        self.guarded |= had_private || is_paused;
        reason
    }

    fn check_call(&self, call: &Call) -> Option<Withheld> {
        let path = Path::new(call.path);
        let reads_own_data = path.starts_with(&self.data_folder) && !self.place.tree.starts_with(&self.data_folder);
        if own::is_own_call(call) || reads_own_data {
            return Some(Withheld::OwnTool);
        }
        let is_listed = |name: &str| self.settings.capture.skip_tools.match_name(name);
        let equivalents = tool_names::equivalents(call.tool, call.kind());
        (is_listed(call.tool) || equivalents.iter().any(|name| is_listed(name))).then_some(Withheld::SkippedTool)
    }

    /// No stored path points into one particular worktree.
    pub fn relocate(&self, content: &mut Content, folder: Option<&str>) {
        if let Some(folder) = folder.filter(|_| content.has(Key::Command)) {
            let within = self.place.relative(&format!("{folder}/_"));
            let within = within.strip_suffix('_').unwrap_or(&within).trim_end_matches('/');
            let tree = folder.replace('\\', "/");
            let tree = tree.strip_suffix(within).unwrap_or_default().trim_end_matches('/');
            content.set(Key::Folder, within);
            if content.get(Key::Command).contains(tree) {
                content.set(Key::Root, tree);
            }
        }
        if content.has(Key::Path) {
            let owner = self.owner_of(Path::new(content.get(Key::Path)));
            content.set(Key::Path, owner.as_ref().unwrap_or(&self.place).relative(content.get(Key::Path)));
            if let Some(Place { root, branch, .. }) = owner {
                content.set(Key::Repository, root);
                if self.is_live {
                    content.set(Key::Branch, branch);
                }
            }
        }
    }

    /// For a session that may turn out to belong to another repository: the one that has this file, if it is recorded.
    fn owner_of(&self, file: &Path) -> Option<Place> {
        let folder = file.parent().filter(|_| self.place.git_folder.is_none() || self.place.is_submodule())?;
        let owner = Place::of(folder.ancestors().find(|folder| folder.is_absolute() && folder.is_dir())?);
        let is_near = owner.tree.starts_with(&self.place.tree)
            || self.place.is_submodule() && self.place.tree.starts_with(&owner.tree);
        let is_allowed = || self.settings.for_project(&owner.tree).is_ok_and(|it| is_recorded(&it.settings, &owner));
        (owner.git_folder.is_some() && is_near && is_allowed()).then_some(owner)
    }
}
