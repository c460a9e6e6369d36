//! `remember`, `pin` and `correct`.

use super::output::{self, say};
use super::scope::Scope;
use crate::brief::record;
use crate::control::amend;
use crate::control::notes::{self, Note};
use crate::domain::event::Speaker;
use crate::domain::ids::RecordId;
use crate::domain::memory::Kind;
use crate::project::Place;
use crate::search::criteria;
use crate::store::Store;
use anyhow::Result;

#[derive(clap::Args)]
pub struct Wording {
    /// A correction with no text leaves the narrative and the facts as they are
    #[arg(required_unless_present_any = ["title", "kind", "files"])]
    text: Vec<String>,
    /// [default: the start of the text]
    #[arg(long)]
    title: Option<String>,
    /// Such as decision or gotcha
    #[arg(long, value_parser = criteria::kind)]
    kind: Option<Kind>,
    /// A file that it is about; it is offered when that file is opened
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
}

impl Wording {
    fn into_note(self) -> Note {
        let speaker = if crate::agent::is_models_shell() { Speaker::Assistant } else { Speaker::User };
        Note { text: self.text.join(" "), title: self.title, speaker, kind: self.kind, files: self.files }
    }
}

fn report(scope: &Scope, store: &Store, id: RecordId, news: &str) -> Result<()> {
    let mut row = record::find(store, id)?.row;
    scope.checker(store).check(&mut row)?;
    if scope.options.json { output::json(&row) } else { say(format!("{news} #{}: {}", row.id, row.title)) }
}

pub fn remember(scope: &Scope, wording: Wording) -> Result<()> {
    let (settings, store) = scope.open()?;
    let place = if scope.options.all_projects { Place::everywhere() } else { scope.place(&store)? };
    report(scope, &store, notes::remember(&scope.home, &settings, place, wording.into_note())?, "Remembered")
}

pub fn pin(scope: &Scope, id: RecordId, is_pinned: bool) -> Result<()> {
    let (settings, store) = scope.open()?;
    amend::pin(&scope.home, &settings, &store, &record::find(&store, id)?, is_pinned)?;
    report(scope, &store, id, if is_pinned { "Pinned" } else { "Unpinned" })
}

pub fn correct(scope: &Scope, id: RecordId, wording: Wording) -> Result<()> {
    let (settings, store) = scope.open()?;
    amend::correct(&scope.home, &settings, &store, &record::find(&store, id)?, wording.into_note())?;
    report(scope, &store, id, "Corrected")
}
