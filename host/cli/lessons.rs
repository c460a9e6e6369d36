//! `lessons`, and `import auto-memory`.

use super::ingest::catch_up;
use super::output::{self, say};
use super::scope::{Scope, record_id};
use crate::agent::claude::auto_memory;
use crate::base::text::count;
use crate::brief::lesson_list::{self, Listed};
use crate::control::lessons::{self, NewLesson};
use crate::domain::event::Speaker;
use crate::domain::ids::RecordId;
use crate::domain::lesson::ClueKind;
use crate::search::criteria::Criteria;
use crate::store::Learned;
use anyhow::{Result, ensure};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Lessons {
    #[command(subcommand)]
    action: Option<Action>,
    /// Also those that have ended, or are too doubtful for the brief
    #[arg(long)]
    all: bool,
    /// Ready to append to CLAUDE.md or AGENTS.md
    #[arg(long, conflicts_with_all = ["json", "all"])]
    markdown: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a lesson in your own words
    Add {
        text: String,
        /// rule, decision, command or pitfall
        #[arg(long, default_value = "rule")]
        kind: String,
        /// What a command is for, such as test or deploy
        #[arg(long)]
        job: Option<String>,
    },
    /// End lessons, and keep their history; `pin` brings one back
    Retire(Ids),
    /// Let rules or decisions go to your team, in the words that they have now
    Share(Ids),
    /// Keep lessons from your team, and take back those that it has
    Unshare(Ids),
}

#[derive(clap::Args)]
struct Ids {
    #[arg(required = true, value_name = "ID", value_parser = record_id, value_delimiter = ',')]
    ids: Vec<RecordId>,
}

fn add(scope: &Scope, new: NewLesson) -> Result<()> {
    ensure!(!scope.options.all_projects, "a lesson belongs to one project\nhint: for all, use `daybook remember`");
    let (settings, store) = scope.open()?;
    let id = lessons::add(&scope.home, &settings, &store, scope.place(&store)?, new)?;
    if scope.options.json { output::json(&serde_json::json!({ "id": id })) } else { say(format!("Added #{id}.")) }
}

/// `done` says what became of them.
fn order(scope: &Scope, Ids { ids }: Ids, kind: ClueKind, done: &str) -> Result<()> {
    let (settings, store) = scope.open()?;
    let all = ids.iter().map(|&id| lessons::find(&store, id)).collect::<Result<Vec<_>>>()?;
    for Learned { id, lesson, .. } in all.iter().filter(|_| kind != ClueKind::Retire) {
        ensure!(lesson.speaker != Speaker::Teammate, "#{id} is a teammate's\nhint: to be rid of it here, retire it");
        ensure!(
            lesson.ended.is_none() || kind != ClueKind::Share,
            "#{id} has ended\nhint: `daybook pin {id}` brings it back"
        );
    }
    for learned in &all {
        lessons::order(&scope.home, &settings, &store, learned, kind, (Speaker::User, ""))?;
    }
    if scope.options.json {
        return output::json(&serde_json::json!({ done.to_lowercase(): ids }));
    }
    all.iter().try_for_each(|learned| say(format!("{done} #{}: {}", learned.id, learned.lesson.text)))
}

pub fn run(scope: &Scope, Lessons { action, all, markdown }: Lessons) -> Result<()> {
    match action {
        Some(Action::Add { text, kind, job }) => {
            return add(scope, NewLesson { kind: lessons::kind_called(&kind)?, text, job });
        }
        Some(Action::Retire(ids)) => return order(scope, ids, ClueKind::Retire, "Retired"),
        Some(Action::Share(ids)) => return order(scope, ids, ClueKind::Share, "Shared"),
        Some(Action::Unshare(ids)) => return order(scope, ids, ClueKind::Unshare, "Unshared"),
        None => {}
    }
    let (_, store) = scope.open()?;
    let place = (!scope.options.all_projects).then(|| scope.place(&store)).transpose()?;
    let project = scope.request(&store, &Criteria::default())?.filter.project;
    let mut found = lesson_list::of(&store, &mut scope.checker(&store), project, place.as_ref())?;
    found.retain(|lesson| all || lesson.active);
    if scope.options.json {
        return output::json(&found);
    }
    if found.is_empty() {
        scope.report_nothing("There are no lessons");
        return Ok(());
    }
    if markdown {
        return say(lesson_list::markdown(&found).trim_end());
    }
    found.iter().try_for_each(|lesson @ Listed { id, kind, speaker, sessions, reason, .. }| {
        let whose = match &lesson.author {
            Some(author) => format!("; from {author}"),
            None if *speaker == Speaker::Assistant => "; the assistant's".into(),
            None if kind.is_said() && lesson.shared => "; shared".into(),
            None => String::new(),
        };
        let ended = reason.as_ref().map(|reason| format!("; not in force: {reason}")).unwrap_or_default();
        say(format!("#{id:<5} {:9}{} ({}{whose}{ended})", kind.word(), lesson.line(), count(*sessions, "session")))
    })
}

pub fn from_auto_memory(scope: &Scope, folder: Option<PathBuf>) -> Result<()> {
    let (settings, store) = scope.open()?;
    let place = scope.place(&store)?;
    let folder = folder.map_or_else(|| auto_memory::folder_of(&place.root), Ok)?;
    let folder = Some(folder.join("memory")).filter(|inner| inner.is_dir()).unwrap_or(folder);
    let notes = auto_memory::read(&folder)?;
    let (read, before) = (notes.len(), store.lessons().of(None)?.len());
    lessons::import(&scope.home, &settings, &store, place, notes)?;
    let added = store.lessons().of(None)?.len().saturating_sub(before);
    catch_up(&scope.home)?;
    if scope.options.json {
        return output::json(&serde_json::json!({ "notes": read, "lessons": added }));
    }
    say(format!("Read {} in {}, and added {}.", count(read, "note"), folder.display(), count(added, "lesson")))
}
