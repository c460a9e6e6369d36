//! `sync` and `login`.

use super::ingest::catch_up;
use super::output::{self, say};
use super::scope::{Scope, is_agreed};
use crate::base::text::{count, one_line};
use crate::control::syncing;
use crate::domain::content::Key;
use crate::domain::project_name;
use crate::project::{Git, Place, remote_of};
use crate::settings::Settings;
use crate::store::Store;
use crate::transfer::client::{self, Client};
use crate::transfer::remotes::{self, Remote};
use crate::transfer::sync::{self, Outcome, Preview};
use crate::transfer::team::{Shared, is_lesson};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::io::IsTerminal;
use std::path::Path;

#[derive(clap::Args)]
pub struct Sync {
    /// A team server's or git URL, or a bare repository's path, which is remembered [default: all that are]
    remote: Option<String>,
    /// Share only this project's observations and lessons, and none of your prompts
    #[arg(long, requires = "remote")]
    team: bool,
    /// The name that teammates see through git [default: git's user.name]
    #[arg(long, requires = "team")]
    name: Option<String>,
    /// Show what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Stop syncing with it
    #[arg(long, requires = "remote", conflicts_with_all = ["team", "dry_run"])]
    remove: bool,
}

#[derive(clap::Args)]
pub struct Login {
    /// The server's URL. The token is asked for, or read from standard input or DAYBOOK_TOKEN
    url: String,
    /// Delete the saved token
    #[arg(long)]
    remove: bool,
}

fn is_at(remote: &Remote, url: &str) -> bool {
    remote.url == url || remote.project_on_server.is_some() && client::address_of(url).as_ref() == Some(&remote.url)
}

fn is_for(remote: &Remote, place: &Place) -> bool {
    remote.place.as_ref().is_some_and(|its| its.is_same(place))
}

/// Of a server's projects, only this one if it is among them.
fn remove(scope: &Scope, store: &Store, url: &str) -> Result<()> {
    let (place, mut known) = (scope.place(store)?, remotes::all(&scope.home)?);
    known.retain(|it| is_at(it, url));
    if !scope.options.all_projects && known.iter().any(|it| is_for(it, &place)) {
        known.retain(|it| is_for(it, &place));
    }
    ensure!(!known.is_empty(), "that remote is not remembered");
    remotes::remove(&scope.home, |it| {
        is_at(it, url) && known.iter().any(|gone| gone.project_on_server == it.project_on_server)
    })?;
    let projects: Vec<&str> = known.iter().filter_map(|it| it.project_on_server.as_deref()).collect();
    let which = if projects.is_empty() { String::new() } else { format!(" for {}", projects.join(", ")) };
    say(format!("It is no longer synced{which}. What it holds stays there."))
}

/// Its address, if it is a server's. A dry run asks nobody, so it knows a new one only by a login.
fn server_at(scope: &Scope, settings: &Settings, url: &str, sync: &Sync) -> Result<Option<String>> {
    let Some(address) = client::address_of(url) else { return Ok(None) };
    let is_known = remotes::servers(&scope.home)?.contains(&address);
    let is_new = !sync.dry_run && remotes::all(&scope.home)?.iter().all(|known| known.url != url);
    Ok((is_known || is_new && client::is_server(&scope.home, settings, &address)?).then_some(address))
}

/// A git remote would mix two projects' records.
fn check_is_not_anothers(scope: &Scope, store: &Store, url: &str, place: &Place) -> Result<()> {
    let project = |place: &Place| store.projects().settle(place).map(|project| project.id);
    let known = remotes::all(&scope.home)?.into_iter().filter(|it| it.url == url && it.is_teams());
    for other in known.filter_map(|it| it.place) {
        let hint = "hint: give each project its own repository, or use a team server";
        ensure!(project(&other)? == project(place)?, "that remote holds the team memory of {}\n{hint}", other.root);
    }
    Ok(())
}

fn team_remote(scope: &Scope, settings: &Settings, store: &Store, url: String, sync: &Sync) -> Result<Remote> {
    let (place, server) = (scope.place(store)?, server_at(scope, settings, &url, sync)?);
    let git = Git::bare(Path::new(place.git_folder.as_ref().unwrap_or(&place.root)));
    let name = sync.name.clone().or_else(|| git.first_line(&["config", "user.name"]));
    let Some(url) = server else {
        check_is_not_anothers(scope, store, &url, &place)?;
        let name =
            name.or(sync.dry_run.then(String::new)).context("your teammates need a name for you\nhint: pass --name")?;
        return Ok(Remote { url, place: Some(place), author: Some(name), project_on_server: None });
    };
    let origin = remote_of(&place).context(
        "a server knows a project by its git remote, and this one has none\nhint: run `git remote add origin URL`",
    )?;
    let project_on_server = Some(project_name::of_remote(&origin));
    Ok(Remote { url, place: Some(place), author: Some(name.unwrap_or_default()), project_on_server })
}

fn chosen(scope: &Scope, settings: &Settings, store: &Store, url: Option<String>, sync: &Sync) -> Result<Vec<Remote>> {
    let (mut known, options) = (remotes::all(&scope.home)?, &scope.options);
    ensure!(!(sync.team && options.all_projects), "a team's remote is for one project\nhint: leave out --all-projects");
    let place = (sync.team || options.project.is_some()).then(|| scope.place(store)).transpose()?;
    match (url, place) {
        (Some(url), _) if sync.team => Ok(vec![team_remote(scope, settings, store, url, sync)?]),
        (Some(url), place) => {
            // Named again with no options, it stays what it was.
            let is_kept = |it: &Remote| match &place {
                Some(place) => it.project_on_server.is_some() && is_for(it, place),
                None => !options.all_projects || it.is_teams(),
            };
            known.retain(|it| is_at(it, &url) && is_kept(it));
            if known.is_empty() {
                let is_server = server_at(scope, settings, &url, sync)?.is_some();
                ensure!(!is_server, "it is a team's server, and your prompts must not go there\nhint: pass --team");
                known.push(Remote { url, place, author: None, project_on_server: None });
            }
            Ok(known)
        }
        (None, Some(place)) => {
            known.retain(|it| is_for(it, &place));
            ensure!(
                !known.is_empty(),
                "no remote is for that project alone\nhint: run `daybook sync URL --project PROJECT`"
            );
            Ok(known)
        }
        (None, None) => {
            ensure!(!known.is_empty(), "there is no remote to sync with\nhint: run `daybook sync URL`");
            Ok(known)
        }
    }
}

fn lines_of(Shared { content, .. }: &Shared) -> Vec<String> {
    if is_lesson(content) {
        return vec![format!("{}: {}", content.get(Key::Order), content.get(Key::Title))];
    }
    let told = Some(one_line(&content.text)).filter(|text| text != content.get(Key::Title));
    let facts = content.get(Key::Facts).lines().map(|fact| format!("- {fact}"));
    let labels =
        [("Files", Key::Files), ("Files read", Key::FilesRead), ("Concepts", Key::Concepts), ("Branch", Key::Branch)];
    let lists = labels.into_iter().filter(|&(_, key)| content.has(key));
    let lists = lists.map(|(label, key)| format!("{label}: {}", content.get(key).replace('\n', ", ")));
    let all = [one_line(content.get(Key::Title))].into_iter().chain(told).chain(facts).chain(lists);
    all.filter(|line| !line.is_empty()).collect()
}

fn show(Preview { remote, records, withdrawn, sessions }: &Preview) -> Result<()> {
    for (id, record) in records {
        say(format!("#{id:<5} {}", lines_of(record).join("\n       ")))?;
    }
    sessions.iter().try_for_each(|session| say(format!("session {}", &**session)))?;
    say(match sessions.len() {
        0 => format!("{remote} would get {}, and {withdrawn} would be taken back.", count(records.len(), "record")),
        some => format!("{remote} would get {}, with their prompts and tool output.", count(some, "session")),
    })
}

fn dry_run(scope: &Scope, previews: Vec<Preview>) -> Result<()> {
    if !scope.options.json {
        return previews.iter().try_for_each(show);
    }
    let as_json = |Preview { remote, records, withdrawn, sessions }| {
        let records = records.into_iter().map(|(id, it)| json!({ "id": id, "at": it.at, "content": it.content }));
        json!({ "remote": remote, "records": records.collect::<Vec<_>>(), "withdrawn": withdrawn, "sessions": sessions })
    };
    output::json(&previews.into_iter().map(as_json).collect::<Vec<_>>())
}

fn confirm_first(scope: &Scope, settings: &Settings, store: &Store, remote: &Remote) -> Result<()> {
    let is_it = |known: &Remote| {
        known.url == remote.url && known.is_teams() && known.place.as_ref().is_some_and(|it| is_for(remote, it))
    };
    let is_first = remote.is_teams() && !remotes::all(&scope.home)?.iter().any(is_it);
    if !is_first || scope.options.yes || scope.options.json || !std::io::stdin().is_terminal() {
        return Ok(());
    }
    show(&sync::preview(&scope.home, settings, store, remote)?)?;
    if remote.project_on_server.is_some() {
        say("What the server's administrator or its retention erases of them is erased here too.")?;
    }
    ensure!(is_agreed("Send these, and what this project adds from now on?")?, "nothing was sent");
    Ok(())
}

fn report(Outcome { remote, project, received, sent, skipped, read_only, erased }: &Outcome) -> Result<()> {
    skipped.iter().for_each(|file| output::remark(&format!("warning: skipped {file}")));
    let why = if *read_only { " Your token may only read." } else { "" };
    let project = project.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
    say(format!("{remote}{project}: received {}, sent {sent}.{why}", count(*received, "session")))?;
    let ids: Vec<String> = erased.iter().map(|id| format!("#{id}")).collect();
    if ids.is_empty() { Ok(()) } else { say(format!("Erased here as on the server: {}.", ids.join(", "))) }
}

pub fn sync(scope: &Scope, mut sync: Sync) -> Result<()> {
    let (home, (settings, store)) = (&scope.home, scope.open()?);
    let url = sync.remote.take().map(|url| dunce::canonicalize(&url).map_or(url, |path| path.to_string_lossy().into()));
    if let Some(url) = url.as_ref().filter(|_| sync.remove) {
        return remove(scope, &store, url);
    }
    let chosen = chosen(scope, &settings, &store, url, &sync)?;
    catch_up(home)?;
    if sync.dry_run {
        return dry_run(
            scope,
            chosen.iter().map(|it| sync::preview(home, &settings, &store, it)).collect::<Result<_>>()?,
        );
    }
    let (mut outcomes, mut failure) = (Vec::new(), None);
    for remote in chosen {
        if let Some(place) = remote.place.as_ref().filter(|_| scope.options.project.is_some()) {
            output::remark(&format!("{} gets the project in {}, and no other.", remote.shown(), place.root));
        }
        confirm_first(scope, &settings, &store, &remote)?;
        let outcome = syncing::run(home, &settings, &store, &remote);
        catch_up(home)?;
        // One remote's trouble must not keep the others waiting.
        match outcome {
            Ok(outcome) => remotes::remember(home, &remote).map(|()| outcomes.push(outcome))?,
            Err(error) => failure
                .replace(error)
                .iter()
                .for_each(|it| output::remark(&format!("error: {}", output::with_hints_last(it)))),
        }
    }
    match scope.options.json {
        true if failure.is_none() => output::json(&outcomes)?,
        true => {}
        false => outcomes.iter().try_for_each(report)?,
    }
    failure.map_or(Ok(()), Err)
}

fn typed_token() -> Result<String> {
    if std::io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password("Token: ")?);
    }
    let piped = std::io::read_to_string(std::io::stdin()).context("cannot read the token")?;
    Ok(piped.split_whitespace().last().unwrap_or_default().trim_start_matches('\u{feff}').into())
}

pub fn login(scope: &Scope, Login { url, remove }: Login) -> Result<()> {
    let (home, settings) = (&scope.home, scope.open()?.0);
    let address =
        client::address_of(&url).context("that is no server's address\nhint: it looks like https://daybook.example")?;
    if remove {
        ensure!(remotes::saved_token(home, &address)?.is_some(), "no token is saved for {address}");
        return remotes::save_token(home, &address, None).and_then(|()| say("The token is deleted."));
    }
    let token = remotes::token_from_environment().map_or_else(typed_token, Ok)?.trim().to_owned();
    let member = Client::with_token(home, &settings, &address, token.clone())?.membership()?;
    remotes::save_token(home, &address, Some(&token))?;
    if scope.options.json {
        return output::json(&member);
    }
    let may = if member.read_only { "read" } else { "read and write" };
    say(format!("Logged in as {}, to {may} {}.", member.name, member.projects.join(", ")))?;
    say(format!("In a project, run `daybook sync {address} --team`."))
}
