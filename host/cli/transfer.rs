//! `import` from other tools and from files, `export` and `sync`.

use super::ingest::catch_up;
use super::output::{self, say};
use super::scope::Scope;
use crate::base::text::count;
use crate::distil::queue::{self, Needed};
use crate::files::Output;
use crate::project::Git;
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::sync::{self, Remote};
use crate::transfer::{claude_mem, portable, recall};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Sync {
    /// A git URL or a bare repository's path, which is remembered [default: all that are]
    remote: Option<String>,
    /// Share only this project's observations, and none of your prompts
    #[arg(long, requires = "remote")]
    team: bool,
    /// The name that teammates see [default: git's user.name]
    #[arg(long, requires = "team")]
    name: Option<String>,
    /// Stop syncing with it
    #[arg(long, requires = "remote", conflicts_with = "team")]
    remove: bool,
}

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
            _ => portable::import(&scope.home, settings, store, BufReader::new(std::fs::File::open(file)?)),
        };
        read().with_context(|| format!("cannot import {}", file.display())).map(|()| (json!({}), Vec::new()))
    })
}

pub fn export(scope: &Scope, file: Option<PathBuf>) -> Result<()> {
    let (settings, workshop) = (Settings::load(&scope.home)?, OnceCell::new());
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
    let Some(file) = file.filter(|file| file != Path::new("-")) else {
        return portable::export(
            &scope.home,
            &settings,
            &store,
            project,
            &mut BufWriter::new(std::io::stdout().lock()),
        )
        .map(drop);
    };
    ensure!(
        portable::may_replace(&file),
        "{} exists already, and is no export\nhint: name another file",
        file.display()
    );
    let mut staged = crate::base::home::stage(&std::path::absolute(&file)?, &[])
        .with_context(|| format!("cannot write {}", file.display()))?;
    let sessions = portable::export(&scope.home, &settings, &store, project, &mut BufWriter::new(&mut staged))?;
    let hint = "hint: `daybook status` says if the store was damaged; or name another file";
    ensure!(
        sessions > 0 || !file.exists(),
        "the store has no sessions, so {} is left as it is\n{hint}",
        file.display()
    );
    staged.persist(&file).with_context(|| format!("cannot write {}", file.display()))?;
    say(format!("Exported {} to {}.", count(sessions, "session"), file.display()))
}

pub fn sync(scope: &Scope, Sync { remote, team, name, remove }: Sync) -> Result<()> {
    let (home, (settings, store)) = (&scope.home, scope.open()?);
    let url = remote.map(|url| dunce::canonicalize(&url).map_or(url, |path| path.to_string_lossy().into()));
    let mut remotes = sync::remotes(home)?;
    if let Some(url) = url {
        if remove {
            ensure!(remotes.iter().any(|known| known.url == url), "that remote is not remembered");
            return sync::set_remote(home, &url, None)
                .and_then(|()| say("It is no longer synced. What it holds stays there."));
        }
        ensure!(
            !(team && scope.options.all_projects),
            "a team's remote is for one project\nhint: leave out --all-projects"
        );
        let place = (team || scope.options.project.is_some()).then(|| scope.place(&store)).transpose()?;
        let by_git = || {
            let place = place.as_ref()?;
            Git::bare(Path::new(place.git_folder.as_ref().unwrap_or(&place.root))).first_line(&["config", "user.name"])
        };
        let author = team
            .then(|| name.or_else(by_git).context("your teammates need a name for you\nhint: pass --name"))
            .transpose()?;
        // Named again with no options, it stays what it was.
        let is_kept = |known: &Remote| place.is_none() && (!scope.options.all_projects || known.author.is_some());
        let known = remotes.into_iter().find(|known| known.url == url && is_kept(known));
        remotes = vec![known.unwrap_or(Remote { url, place, author })];
    } else if scope.options.project.is_some() {
        let place = scope.place(&store)?;
        remotes.retain(|remote| remote.place.as_ref().is_some_and(|its| its.is_same(&place)));
        ensure!(
            !remotes.is_empty(),
            "no remote is for that project alone\nhint: run `daybook sync URL --project PROJECT`"
        );
    }
    ensure!(!remotes.is_empty(), "there is no remote to sync with\nhint: run `daybook sync URL`");
    catch_up(home)?;
    let mut outcomes = Vec::new();
    for remote in remotes {
        if let Some(place) = remote.place.as_ref().filter(|_| scope.options.project.is_some()) {
            output::remark(&format!("{} gets the project in {}, and no other.", remote.shown(), place.root));
        }
        let outcome = sync::run(home, &settings, &store, &remote);
        catch_up(home)?;
        outcomes.push(outcome.with_context(|| format!("cannot sync with {}", remote.shown()))?);
        sync::set_remote(home, &remote.url.clone(), Some(remote))?;
    }
    if scope.options.json {
        return output::json(&outcomes);
    }
    outcomes.iter().try_for_each(|outcome| {
        outcome.skipped.iter().for_each(|file| output::remark(&format!("warning: skipped {file}")));
        say(format!("{}: received {}, sent {}.", outcome.remote, count(outcome.received, "session"), outcome.sent))
    })
}
