//! `import` from other tools and from files, and `export`.

use super::ingest::catch_up;
use super::output::{self, say};
use super::scope::Scope;
use crate::base::text::count;
use crate::distil::queue::{self, Needed};
use crate::files::Output;
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::{claude_mem, portable, recall};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::io::{BufReader, BufWriter, IsTerminal};
use std::path::{Path, PathBuf};

/// Runs an import, distils it, and says what it added. `bring_in` returns more to report, as JSON and as lines.
fn import(scope: &Scope, bring_in: impl FnOnce(&Settings, &Store) -> Result<(Value, Vec<String>)>) -> Result<()> {
    let (settings, store) = scope.open()?;
    catch_up(&scope.home)?;
    let before = store.activity().counts()?;
    let brought = bring_in(&settings, &store);
    catch_up(&scope.home)?;
    let ((mut report, remarks), after) = (brought?, store.activity().counts()?);
    let added = [
        ("sessions", "session", after.sessions.saturating_sub(before.sessions)),
        ("prompts", "prompt", after.prompts.saturating_sub(before.prompts)),
        ("observations", "observation", after.observations.saturating_sub(before.observations)),
        ("summaries", "session summary", after.summaries.saturating_sub(before.summaries)),
    ];
    if scope.options.json {
        added.iter().for_each(|&(key, _, number)| report[key] = number.into());
        return output::json(&report);
    }
    say(format!(
        "Added {}.",
        added.map(|(_, noun, number)| count(number, noun).replace("summarys", "summaries")).join(", ")
    ))?;
    remarks.into_iter().try_for_each(say)
}

pub fn from_claude_mem(scope: &Scope, database: Option<PathBuf>) -> Result<()> {
    let database = database.map(|path| if path.is_dir() { path.join("claude-mem.db") } else { path });
    let database = database
        .or_else(claude_mem::default_database)
        .context("there is no home folder\nhint: give the path of claude-mem.db")?;
    import(scope, |settings, store| {
        let report = claude_mem::import(&scope.home, settings, store, &database, &scope.place(store)?)?;
        let unplaced = report.unplaced.iter().map(|name| {
            format!("Could not place {name:?}: no one repository here has that name. The next of that name that you work in takes it over; until then, use --project {name}.")
        });
        Ok((json!(report), unplaced.chain(report.settings.clone()).collect()))
    })
}

pub fn from_recall(scope: &Scope, folder: Option<PathBuf>) -> Result<()> {
    import(scope, |settings, store| {
        let folder = folder.map_or_else(|| scope.folder(store), |folder| Ok(std::path::absolute(folder)?))?;
        // The folder that holds history.md will do as well as the project's.
        let given = folder
            .file_name()
            .filter(|_| folder.join("history.md").is_file())
            .map(|name| name.to_string_lossy().into_owned());
        let mut output =
            Output::at(&scope.home, settings, folder.parent().filter(|_| given.is_some()).unwrap_or(&folder));
        output.layout.output = given.unwrap_or(output.layout.output);
        if scope.options.project.is_some() {
            output.place = scope.place(store)?;
        }
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let sessions = recall::import(&scope.home, settings, store, &output)?;
        let sessions = sessions.with_context(|| {
            format!("there is no history.md in {}\nhint: give the project's folder", output.layout.folder().display())
        })?;
        Ok((json!({ "sessions_in_file": sessions }), output.layout.warnings))
    })
}

pub fn from_file(scope: &Scope, file: &Path) -> Result<()> {
    import(scope, |settings, store| {
        let read = || match file.to_str() {
            Some("-") => portable::import(&scope.home, settings, store, std::io::stdin().lock()),
            _ => {
                let file = std::fs::File::open(file)?;
                let bar = output::progress_bar("Reading", file.metadata()?.len());
                portable::import(&scope.home, settings, store, BufReader::new(bar.wrap_read(file)))
            }
        };
        read().with_context(|| format!("cannot import {}", file.display())).map(|()| (json!({}), Vec::new()))
    })
}

pub fn export(scope: &Scope, file: Option<PathBuf>) -> Result<()> {
    let (settings, workshop) = (Settings::load(&scope.home)?, OnceCell::new());
    settings.policy.permit_export()?;
    let store = match queue::hurry(&scope.home, &settings, Needed::LatestOf(&|_| true)) {
        Ok(()) => Store::open(&scope.home)?,
        Err(error) => {
            let cause = format!("{error:#}");
            output::remark(&format!(
                "warning: exporting the store as it is: {}",
                cause.lines().next().unwrap_or_default()
            ));
            let folder = tempfile::tempdir()?;
            Store::open_copy(&scope.home, workshop.get_or_init(|| folder).path())?
        }
    };
    let project = if scope.options.all_projects { None } else { Some(scope.project(&store)?) };
    let target = file.as_deref().filter(|&file| file != Path::new("-")).map(std::path::absolute).transpose()?;
    let of = if project.is_some() { scope.place(&store)?.root } else { "*".into() };
    settings.policy.audit_copy(&scope.home, "export", json!({ "file": target, "project": of }))?;
    let Some(file) = file.filter(|file| file != Path::new("-")) else {
        let mut out = BufWriter::new(std::io::stdout().lock());
        let mut write = |progress: &dyn Fn(usize, usize)| {
            portable::export(&scope.home, &settings, &store, project, &mut out, progress)
        };
        // On a terminal the bar would stand among the lines.
        let written =
            if std::io::stdout().is_terminal() { write(&|_, _| {}) } else { output::with_progress("Exporting", write) };
        return written.map(drop);
    };
    ensure!(
        portable::may_replace(&file),
        "{} exists already, and is no export\nhint: name another file",
        file.display()
    );
    let mut staged = crate::base::home::stage(&std::path::absolute(&file)?, &[])
        .with_context(|| format!("cannot write {}", file.display()))?;
    let sessions = output::with_progress("Exporting", |progress| {
        portable::export(&scope.home, &settings, &store, project, &mut BufWriter::new(&mut staged), progress)
    })?;
    let hint = "hint: `daybook status` says if the store was damaged; or name another file";
    ensure!(
        sessions > 0 || !file.exists(),
        "the store has no sessions, so {} is left as it is\n{hint}",
        file.display()
    );
    staged.persist(&file).with_context(|| format!("cannot write {}", file.display()))?;
    say(format!("Exported {} to {}.", count(sessions, "session"), file.display()))
}
