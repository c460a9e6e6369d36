//! Projects, and the places at which they have been seen.

use super::Projects;
use crate::domain::ids::ProjectId;
use crate::project::{Fingerprint, Place};
use crate::rules::belonging::{self, Known};
use anyhow::{Result, bail};
use rusqlite::params;
use std::path::Path;

#[derive(Clone)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
}

pub(super) fn read_place(row: &rusqlite::Row) -> rusqlite::Result<Place> {
    let root: String = row.get(0)?;
    Ok(Place { tree: root.clone().into(), root, stamp: row.get(1)?, git_folder: row.get(2)?, branch: String::new() })
}

fn read_project(row: &rusqlite::Row) -> rusqlite::Result<Project> {
    Ok(Project { id: row.get(0)?, name: row.get(1)? })
}

impl Projects<'_> {
    pub(super) fn place_id(&self, place: &Place) -> Result<i64> {
        let upsert = "INSERT INTO places (root, stamp, git_folder) VALUES (?1, ?2, ?3)
                      ON CONFLICT DO UPDATE SET git_folder = coalesce(excluded.git_folder, git_folder) RETURNING id";
        Ok(self.db.query_row(upsert, params![place.root, place.stamp, place.git_folder], |row| row.get(0))?)
    }

    pub fn places_of(&self, project: ProjectId) -> Result<Vec<Place>> {
        self.all(
            "SELECT root, stamp, git_folder FROM places WHERE project_id = ?1 ORDER BY id DESC",
            [project],
            read_place,
        )
    }

    pub fn repositories(&self) -> Result<Vec<Place>> {
        self.all(
            "SELECT root, stamp, git_folder FROM places WHERE git_folder IS NOT NULL ORDER BY id DESC",
            [],
            read_place,
        )
    }

    /// One place for each project of that name.
    pub fn places_called(&self, wanted: &str) -> Result<Vec<Place>> {
        let mut named = Vec::new();
        let by_name = "SELECT id FROM projects WHERE name = ?1 COLLATE NOCASE AND (name = ?1
                       OR ?1 NOT IN (SELECT name FROM projects))";
        for project in self.all(by_name, [wanted], |row| row.get(0))? {
            named.extend(self.places_of(project)?.into_iter().min_by_key(|place| !place.is_live()));
        }
        Ok(named)
    }

    /// The place that a user means by a project's name or path.
    pub fn place_called(&self, wanted: &str) -> Result<Place> {
        let mut named = self.places_called(wanted)?;
        if named.len() > 1 {
            let roots: Vec<String> = named.into_iter().map(|place| place.root).collect();
            bail!(
                "{} projects are called {wanted:?}\nhint: give one of their paths: {}",
                roots.len(),
                roots.join(", ")
            );
        }
        if let Some(place) = named.pop() {
            return Ok(place.refreshed());
        }
        if Path::new(wanted).is_dir() {
            return Ok(Place::of(&std::path::absolute(wanted)?));
        }
        let gone = "SELECT root, stamp, git_folder FROM places WHERE root = ?1 ORDER BY id DESC";
        if let Some(place) = self.one(gone, [wanted.trim_end_matches(['/', '\\'])], read_place)? {
            return Ok(place);
        }
        let names: Vec<String> =
            self.all("SELECT DISTINCT name FROM projects ORDER BY id DESC LIMIT 20", [], |row| row.get(0))?;
        let known =
            if names.is_empty() { "nothing is recorded yet".into() } else { format!("there are {}", names.join(", ")) };
        bail!("{wanted:?} is neither a folder nor a project's name\nhint: {known}")
    }

    /// The project that holds the notes for all projects, once there are any.
    pub fn shared(&self) -> Result<Option<ProjectId>> {
        Ok(self.recorded(&Place::everywhere())?.map(|project| project.id))
    }

    /// Unlike `find_project`, it never runs git.
    pub fn recorded(&self, place: &Place) -> Result<Option<Project>> {
        let sql = "SELECT projects.id, name FROM places JOIN projects ON projects.id = project_id WHERE root = ?1
                   AND stamp = ?2";
        self.one(sql, [&place.root, &place.stamp], read_project)
    }

    fn related_project(&self, place: &Place, print: &Fingerprint) -> Result<Option<Project>> {
        let sql = "SELECT root, stamp, git_folder, project_id, root_commit, remote
                   FROM places JOIN projects ON projects.id = project_id ORDER BY places.id DESC";
        let known = self.all(sql, [], |row| {
            let print = Fingerprint { root_commit: row.get(4)?, remote: row.get(5)? };
            Ok(Known { project: row.get(3)?, print, place: read_place(row)? })
        })?;
        let Some(id) = belonging::project_of(place, print, &known) else { return Ok(None) };
        self.one("SELECT id, name FROM projects WHERE id = ?1", [id], read_project)
    }

    /// The project at a place, if anything is known of it. Writes nothing.
    pub fn find(&self, place: &Place) -> Result<Option<Project>> {
        match self.recorded(place)? {
            Some(project) => Ok(Some(project)),
            None => self.related_project(place, &Fingerprint::of(place)),
        }
    }

    /// The project at a place, which is created if need be.
    pub fn settle(&self, place: &Place) -> Result<Project> {
        if let Some(project) = self.recorded(place)? {
            return Ok(project);
        }
        let print = Fingerprint::of(place);
        let transaction = self.write()?;
        let known = match self.recorded(place)? {
            None => self.related_project(place, &print)?,
            settled_meanwhile => settled_meanwhile,
        };
        if known.is_none() {
            self.run("INSERT INTO projects (name) VALUES (?1)", [place.name()])?;
        }
        let id = known.map_or(ProjectId(self.db.last_insert_rowid()), |project| project.id);
        if place.is_live() && !self.places_of(id)?.iter().any(Place::is_live) {
            self.run("UPDATE projects SET name = ?2 WHERE id = ?1", params![id, place.name()])?;
        }
        self.set_fingerprint(id, &print)?;
        self.run("UPDATE places SET project_id = ?2 WHERE id = ?1", (self.place_id(place)?, id))?;
        let project = self.db.query_row("SELECT id, name FROM projects WHERE id = ?1", [id], read_project)?;
        transaction.commit()?;
        Ok(project)
    }

    pub(super) fn set_fingerprint(&self, project: ProjectId, print: &Fingerprint) -> Result<()> {
        let sql =
            "UPDATE projects SET root_commit = coalesce(root_commit, ?2), remote = coalesce(remote, ?3) WHERE id = ?1";
        self.run(sql, params![project, print.root_commit, print.remote]).map(drop)
    }

    /// A new repository gets its first commit and its remote some time after its first session.
    pub fn complete_fingerprint(&self, project: ProjectId, place: &Place) -> Result<()> {
        let lacking = "SELECT 1 FROM projects WHERE id = ?1 AND (root_commit IS NULL OR remote IS NULL)";
        if place.is_live() && self.one(lacking, [project], |_| Ok(()))?.is_some() {
            self.set_fingerprint(project, &Fingerprint::of(place))?;
        }
        Ok(())
    }
}
