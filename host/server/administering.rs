//! The administrator's commands. Whoever has `DATABASE_URL` is one.

use super::audit::{self, ADMINISTRATOR};
use super::database::Database;
use super::erasing::{self, Doomed, Selection};
use super::members;
use crate::base::clock;
use crate::base::text::{clip, count, one_line};
use crate::cli::output::{self, say};
use crate::cli::scope::confirm;
use crate::control::phrase::Phrase;
use crate::domain::content::Key;
use crate::domain::project_name::ProjectPattern;
use crate::transfer::protocol::Eraser;
use anyhow::{Context, Result, ensure};
use deadpool_postgres::Object;
use serde_json::json;

fn pattern(typed: &str) -> Result<ProjectPattern, &'static str> {
    typed.to_owned().try_into()
}

fn member_name(typed: &str) -> Result<String, &'static str> {
    let is_fit = |name: &&str| name.starts_with(char::is_alphanumeric) && name.len() <= 100 && one_line(name) == *name;
    Some(typed.trim())
        .filter(is_fit)
        .map(String::from)
        .ok_or("a name is one short line, and begins with a letter or a digit")
}

fn expiry(typed: &str) -> Result<i64, &'static str> {
    let after =
        |span: jiff::Span| jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).checked_add(span).ok();
    let from_now = typed.trim().parse().ok().and_then(after).map(|then| then.timestamp().as_millisecond());
    let at = from_now.or_else(|| Some(clock::span(typed.trim()).ok()?.start));
    let at = at.ok_or("expected a time from now such as 90d or 12h, or a date such as 2031-06-30")?;
    Some(at).filter(|&at| at > clock::now()).ok_or("that time has passed")
}

#[derive(clap::Subcommand)]
pub enum Member {
    /// Add a member, and print their token last, this once
    Add {
        /// What their records will bear
        #[arg(value_parser = member_name)]
        name: String,
        /// A remote such as git.example/acme/shop or git.example/acme/*; may be repeated
        #[arg(long, required = true, value_name = "PATTERN", value_parser = pattern)]
        project: Vec<ProjectPattern>,
        /// They receive and search, and send nothing
        #[arg(long)]
        read_only: bool,
        /// When the token stops working: a time from now such as 90d, or a date
        #[arg(long, value_name = "WHEN", value_parser = expiry)]
        expires: Option<i64>,
    },
    /// List the members, without their tokens
    List {
        #[arg(long)]
        json: bool,
    },
    /// End a member's token at once; their records stay
    Remove { name: String },
}

fn described(member: &members::Member) -> String {
    let verb = if member.has_expired() { "expired" } else { "expires" };
    let expiry = member.expires_at.map(|at| format!("; {verb} {}", clock::iso(at))).unwrap_or_default();
    let may = if member.read_only { "reads" } else { "reads and writes" };
    format!("{} {may} {}{expiry}", member.name, member.projects.join(", "))
}

pub async fn member(database: &Database, action: Member) -> Result<()> {
    let mut db = database.connection().await?;
    match action {
        Member::Add { name, project, read_only, expires } => {
            let projects = project.into_iter().map(|pattern| pattern.0).collect();
            let member = members::Member { name, projects, read_only, expires_at: expires };
            let token = members::add(&mut db, &member).await?;
            output::remark(&format!("{}. The token is shown only this once:", described(&member)));
            say(token)
        }
        Member::List { json: true } => output::json(&members::all(&db).await?),
        Member::List { json: false } => members::all(&db).await?.iter().try_for_each(|member| say(described(member))),
        Member::Remove { name } => {
            members::remove(&mut db, name.trim()).await?;
            say(format!("Removed {name}. Their records stay; `daybook-server forget --member` erases those."))
        }
    }
}

#[derive(clap::Args)]
pub struct Forget {
    /// As `daybook search --team` shows them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Only those that hold this text
    #[arg(long, value_name = "TEXT")]
    matching: Option<String>,
    /// Only this member's
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// Only those of these projects
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    project: Option<ProjectPattern>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

/// Prints each, and returns its project's id and its own.
async fn list(db: &Object, selection: &Selection, phrase: Option<&Phrase>) -> Result<Vec<(i32, String)>> {
    let (mut listed, mut after) = (Vec::new(), String::new());
    loop {
        let batch = erasing::select(db, selection, &after).await?;
        let Some(last) = batch.last() else { return Ok(listed) };
        after.clone_from(&last.uid);
        for Doomed { uid, project_id, project, content } in batch {
            if phrase.is_none_or(|phrase| phrase.is_in_content(&content)) {
                let title = clip(&one_line(content.get(Key::Title)), 80);
                say(format!("{uid}  {project}  {}  {title}", content.get(Key::Author)))?;
                listed.push((project_id, uid));
            }
        }
    }
}

fn ask_to_erase(records: usize, yes: bool) -> Result<()> {
    let what = format!("{} and any corrections of them", count(records, "record"));
    confirm(&format!("Erase {what} for good, here and on every machine, their authors' too?"), yes)
}

pub async fn forget(database: &Database, Forget { ids, matching, member, project, yes }: Forget) -> Result<()> {
    let is_narrowed = !ids.is_empty() || matching.is_some() || member.is_some() || project.is_some();
    ensure!(is_narrowed, "nothing is named\nhint: give an id, --matching, --member or --project");
    let (mut db, phrase) = (database.connection().await?, matching.as_deref().map(Phrase::new).transpose()?);
    let all = erasing::projects(&db).await?.into_iter();
    let projects = project.map(|pattern| all.filter(|(_, name)| pattern.covers(name)).map(|(id, _)| id).collect());
    let uids = ids.iter().map(|id| id.trim().to_lowercase()).collect();
    let selection = Selection { uids, member, projects, before: None };
    let doomed = list(&db, &selection, phrase.as_ref()).await?;
    let missing = selection.uids.iter().find(|&wanted| doomed.iter().all(|(_, uid)| uid != wanted));
    ensure!(
        missing.is_none(),
        "there is no such record as {:?}, so nothing was erased",
        missing.cloned().unwrap_or_default()
    );
    if doomed.is_empty() {
        return say("Nothing matches.");
    }
    let number = doomed.len();
    ask_to_erase(number, yes)?;
    erasing::erase(&mut db, doomed, Eraser::Administrator, ADMINISTRATOR).await?;
    say(format!("Erased {}. Each machine follows at its next sync.", count(number, "record")))
}

#[derive(clap::Args)]
pub struct Retention {
    /// 0 keeps everything
    days: Option<u16>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub async fn retention(database: &Database, Retention { days, yes }: Retention) -> Result<()> {
    let mut db = database.connection().await?;
    if let Some(days) = days.map(i32::from) {
        let due =
            list(&db, &Selection { before: Some(erasing::kept_since(days)), ..Selection::default() }, None).await?;
        ask_to_erase(due.len(), yes || due.is_empty())?;
        let transaction = db.transaction().await?;
        transaction.execute("UPDATE retention SET days = $1", &[&days]).await?;
        audit::record(&transaction, ADMINISTRATOR, "retention-set", json!({ "days": days })).await?;
        transaction.commit().await?;
        erasing::expire(&mut db).await.context("it is set, and a running instance will do the erasing")?;
    }
    match erasing::retention_days(&db).await? {
        0 => say("Records are kept until they are forgotten."),
        days => say(format!("Records are kept for {}.", count(days as usize, "day"))),
    }
}

#[derive(clap::Args)]
pub struct Audit {
    /// Only this member's doings
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// Only the latest N
    #[arg(long, value_name = "N", default_value_t = 1000)]
    limit: u32,
}

pub async fn audit(database: &Database, Audit { member, limit }: Audit) -> Result<()> {
    let entries = audit::latest(&database.connection().await?, member.as_deref(), limit.into()).await?;
    entries.iter().try_for_each(|entry| say(entry.to_string()))
}
