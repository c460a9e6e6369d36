//! Which known project a new place is another copy or a new home of.

use crate::domain::ids::ProjectId;
use crate::project::{Fingerprint, Place};

/// A place at which a project has been seen.
pub struct Known {
    pub project: ProjectId,
    pub print: Fingerprint,
    pub place: Place,
}

/// `known` are newest first.
pub fn project_of(place: &Place, print: &Fingerprint, known: &[Known]) -> Option<ProjectId> {
    let has_same_remote = |it: &&Known| print.remote.is_some() && it.print.remote == print.remote;
    let has_same_history = |it: &&Known| print.root_commit.is_some() && it.print.root_commit == print.root_commit;
    let places_of = |project| known.iter().filter(move |it| it.project == project).map(|it| &it.place);

    let is_same_folder = |it: &&Known| {
        let was_moved = !place.stamp.is_empty() && it.place.stamp == place.stamp;
        let may_be_it = it.print.root_commit.is_none() || place.git_folder.is_none() || has_same_remote(it);
        was_moved || it.place.root == place.root && may_be_it
    };
    // A shallow clone does not know its first commit.
    let is_clone = |it: &&Known| {
        has_same_remote(it) && (has_same_history(it) || print.root_commit.is_none() || it.print.root_commit.is_none())
    };
    // A fork shares the first commit too, so that counts only if the other is gone.
    let is_successor = |it: &&Known| has_same_history(it) && !places_of(it.project).any(Place::is_live);
    let unplaced = Place::unplaced(place.name());
    let has_only_a_name = |it: &&Known| it.place.root == unplaced.root && places_of(it.project).all(Place::is_unplaced);

    let tests: [&dyn Fn(&&Known) -> bool; 4] = [&is_same_folder, &is_clone, &is_successor, &has_only_a_name];
    tests.into_iter().find_map(|fits| known.iter().find(fits)).map(|it| it.project)
}

#[test]
fn a_shallow_clone_goes_by_its_remote_and_a_stranger_is_new() {
    let print = |root: Option<&str>, remote: &str| Fingerprint {
        root_commit: root.map(String::from),
        remote: Some(remote.into()),
    };
    let known = [Known { project: ProjectId(7), print: print(Some("first"), "shop"), place: Place::unplaced("old") }];
    let found = |print| project_of(&Place::unplaced("new"), &print, &known);
    assert_eq!([found(print(None, "shop")), found(print(Some("other"), "shop"))], [Some(ProjectId(7)), None]);
}
