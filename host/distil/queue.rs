//! Works off what is pending, and writes it one session at a time.
//!
//! The queue's lock is taken for each session anew, and long work lets a user's
//! command go first: see [`patient_turn`] and [`hurry`].

use super::ahead::{Ahead, Step};
use super::{Components, Source, homing, landing, learning, redo, retention};
use crate::base::home::Home;
use crate::base::lock::{Job, Lock};
use crate::base::trouble;
use crate::capture::backlog::Backlog;
use crate::catalog::has_grants;
use crate::domain::ids::SessionId;
use crate::project::Place;
use crate::settings::Settings;
use crate::store::{self, Session, Store, replacing, spool};
use anyhow::{Context, Error, Result, ensure};
use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

/// A session that is still being written to is left for the run that its next turn starts.
const MOST_ROUNDS: usize = 50;
/// Enough of the latest sessions for a command that shows where a project stands.
const LATEST: usize = 20;
/// Fewer are not worth loading the components again for.
const WORTH_THREADS: usize = 6;

/// The sessions that a command needs distilled. Of the others, only the transcripts are read.
pub enum Needed<'a> {
    All,
    These(&'a HashSet<SessionId>),
    LatestOf(&'a dyn Fn(&Session) -> bool),
}

struct Run<'a> {
    home: &'a Home,
    settings: &'a Settings,
    needed: Needed<'a>,
    progress: &'a dyn Fn(usize, usize),
    components: Option<Components>,
    fingerprinted: HashSet<String>,
    failed: HashSet<SessionId>,
    errors: Vec<Error>,
}

/// Takes the queue's lock once no urgent command is at work.
pub fn patient_turn(home: &Home) -> Result<Lock> {
    drop(Lock::wait(home, Job::URGENT)?);
    Lock::wait(home, Job::QUEUE)
}

/// Does all that is pending now. Returns the errors of the sessions that failed.
pub fn run(home: &Home, settings: &Settings, progress: &dyn Fn(usize, usize)) -> Result<Vec<Error>> {
    let mut run = Run::new(home, settings, Needed::All, progress);
    run.repairing_if_damaged()?;
    Ok(run.errors)
}

/// Does only what a waiting user's command needs, ahead of any other run.
pub fn hurry(home: &Home, settings: &Settings, needed: Needed) -> Result<()> {
    let _first = Lock::shared(home, Job::URGENT)?;
    let mut run = Run::new(home, settings, needed, &|_, _| {});
    run.repairing_if_damaged()?;
    run.errors.pop().map_or(Ok(()), Err)
}

/// Goes on while hooks add work, calling `after_each` whenever it has caught up. Leaves
/// that to another instance if there is one, and then returns false.
pub fn run_unless_running(home: &Home, settings: &Settings, after_each: &dyn Fn() -> Result<()>) -> Result<bool> {
    let mut run = Run::new(home, settings, Needed::All, &|_, _| {});
    for _ in 0..MOST_ROUNDS {
        let Some(only_one) = Lock::within(home, Job::BACKGROUND, Duration::ZERO)? else { return Ok(false) };
        run.repairing_if_damaged()?;
        after_each()?;
        drop(only_one);
        // Whoever found the lock held just now is counting on this instance to look again.
        let waiting = Store::open(home)?.sessions().with_work()?;
        if spool::files(home).is_empty() && waiting.iter().all(|session| run.failed.contains(session)) {
            break;
        }
    }
    Ok(true)
}

impl<'a> Run<'a> {
    fn new(home: &'a Home, settings: &'a Settings, needed: Needed<'a>, progress: &'a dyn Fn(usize, usize)) -> Self {
        let (fingerprinted, failed, errors) = Default::default();
        Run { home, settings, needed, progress, components: None, fingerprinted, failed, errors }
    }

    fn turn(&self) -> Result<Lock> {
        let turn = match self.needed {
            Needed::All => patient_turn(self.home)?,
            _ => Lock::wait(self.home, Job::QUEUE)?,
        };
        ensure!(!replacing::is_under_way(self.home), "a repair or restore of the store was cut short");
        Ok(turn)
    }

    fn repairing_if_damaged(&mut self) -> Result<()> {
        match self.work_off() {
            Err(error) if store::is_damage(&error) || replacing::is_under_way(self.home) => {
                let turn = Lock::wait(self.home, Job::QUEUE)?;
                let repair =
                    replacing::repair(self.home).with_context(|| format!("{error:#}; and repairing it failed"))?;
                repair.iter().for_each(|repair| trouble::report(self.home, "repair", &repair.to_string()));
                drop(turn);
                self.work_off()
            }
            result => result,
        }
    }

    fn work_off(&mut self) -> Result<()> {
        let store = self.turn().and_then(|_turn| Store::open(self.home))?;
        self.visit_each(&store)?;
        if self.turn().and_then(|_turn| retention::apply(self.home, &store, self.settings))? {
            self.visit_each(&store)?;
        }
        if matches!(self.needed, Needed::All) {
            learning::catch_up(self.home, self.settings, &store)?;
            while self.turn().and_then(|_turn| store.index().stem_some())? {}
            self.look_for_commits(&store)?;
            redo::sweep(self.home, &store)?;
            trouble::resolve(self.home, "store");
            if self.failed.is_empty() {
                trouble::resolve(self.home, "process");
            }
        }
        Ok(())
    }

    fn look_for_commits(&self, store: &Store) -> Result<()> {
        for place in store.projects().repositories()?.iter().filter(|place| place.is_live()) {
            if let Some(project) = store.projects().recorded(place)? {
                let _turn = self.turn()?;
                landing::look(self.home, self.settings, store, project.id, &Place::of(&place.tree))?;
            }
        }
        Ok(())
    }

    /// Each session once, so that sessions which go on meanwhile cannot keep it running.
    fn visit_each(&mut self, store: &Store) -> Result<()> {
        let mut visited = self.failed.clone();
        for _ in 0..MOST_ROUNDS {
            self.turn().and_then(|_turn| spool::drain(store, usize::MAX))?;
            let mut sessions = store.sessions().with_work()?;
            sessions.retain(|session| visited.insert(*session));
            if sessions.is_empty() {
                break;
            }
            let to_distil: HashSet<SessionId> = match self.needed {
                Needed::All => sessions.iter().copied().collect(),
                Needed::These(ids) => ids.clone(),
                Needed::LatestOf(is_meant) => {
                    let mut latest = HashSet::new();
                    for &id in sessions.iter().rev() {
                        let is_wanted =
                            latest.len() < LATEST && store.sessions().by_id(id)?.is_some_and(|it| is_meant(&it));
                        latest.extend(is_wanted.then_some(id));
                    }
                    latest
                }
            };
            // A component with a grant can remember, and may count on being called in order.
            if matches!(self.needed, Needed::All) && sessions.len() >= WORTH_THREADS && !has_grants(self.home)? {
                let (home, settings) = (self.home, self.settings);
                store.lessons().hear_later();
                std::thread::scope(|scope| self.visit_ahead(store, &sessions, Ahead::start(scope, home, settings)))?;
            } else {
                for (index, &session) in sessions.iter().enumerate() {
                    (self.progress)(index, sessions.len());
                    self.visit(store, session, to_distil.contains(&session))?;
                }
            }
            log::info!("processed {} sessions", sessions.len());
        }
        self.turn().and_then(|_turn| store.lessons().hear_the_rest())
    }

    fn visit_ahead(&mut self, store: &Store, sessions: &[SessionId], mut ahead: Ahead) -> Result<()> {
        let mut cut_short = None;
        for (index, &session) in sessions.iter().enumerate() {
            (self.progress)(index, sessions.len());
            self.visit(store, session, false)?;
            // An error here comes again when the session is finished, and is reported then.
            let current = store.sessions().by_id(session)?.and_then(|it| Source::of(store, it).ok()).map(Arc::new);
            let mut spans = current.as_ref().map(|source| source.pending()).unwrap_or_default();
            // A summary needs the chapters before it to be in the store.
            spans.truncate(spans.len().saturating_sub(1).max(1));
            for (source, span) in current.iter().cycle().zip(spans) {
                let Ok(reading) = source.read(store, span) else { break };
                ahead.distil(source, reading);
                self.take_steps(store, &mut ahead, false, &mut cut_short)?;
            }
            ahead.then_finish(session);
        }
        self.take_steps(store, &mut ahead, true, &mut cut_short)
    }

    /// After a chapter that was not saved, no later one of its session may be.
    fn take_steps(
        &mut self,
        store: &Store,
        ahead: &mut Ahead,
        all: bool,
        cut_short: &mut Option<SessionId>,
    ) -> Result<()> {
        while let Some(step) = ahead.due(all) {
            match step {
                Step::Save(source, _) if *cut_short == Some(source.session.id) => {}
                Step::Save(source, result) => {
                    let (chapter, _turn) = (result.recv(), self.turn()?);
                    let is_saved = chapter.is_ok_and(|chapter| source.save(store, chapter).unwrap_or(false));
                    *cut_short = (!is_saved).then_some(source.session.id);
                }
                Step::Finish(session) => self.visit(store, session, true)?,
            }
        }
        Ok(())
    }

    fn visit(&mut self, store: &Store, session: SessionId, distils: bool) -> Result<()> {
        let _turn = self.turn()?;
        // Another run may have done it while this one waited.
        let current = store.sessions().by_id(session)?.filter(|now| now.pending_from.is_some() || now.unread > 0);
        let Some(session) = current else { return Ok(()) };
        let components = match &self.components {
            Some(loaded) => loaded,
            None => self.components.insert(Components::load(self.home, self.settings)?),
        };
        let backlog = Backlog { home: self.home, settings: self.settings, store, scrubbers: &components.scrubbers };
        match finish(&backlog, distils.then_some(components), &session) {
            Err(error) if store::is_damage(&error) => return Err(error),
            Err(error) => {
                store.sessions().mark_failed(&session)?;
                if !self.failed.insert(session.id) {
                    return Ok(());
                }
                let message = format!("{error:#}. The session is kept; `daybook process` tries it again.");
                trouble::report(self.home, "process", &message);
                self.errors.push(error);
            }
            Ok(()) if self.fingerprinted.insert(session.place.root.clone()) => {
                store.projects().complete_fingerprint(store.projects().settle(&session.place)?.id, &session.place)?;
            }
            Ok(()) => {}
        }
        Ok(())
    }
}

/// Reads the transcript even unasked, because Stop may never have come. With `components`, it distils too.
fn finish(backlog: &Backlog, components: Option<&Components>, session: &Session) -> Result<()> {
    let read = backlog.catch_up(session).and_then(|()| backlog.store.sessions().mark_read(session));
    if let Some(current) = backlog.store.sessions().named(&session.uid)? {
        homing::settle(backlog.settings, backlog.store, &current)?;
    }
    if let Some(current) = backlog.store.sessions().named(&session.uid)? {
        super::witness::record(backlog.home, backlog.store, backlog.scrubbers, &current)?;
    }
    // What the hooks stored is distilled even if the transcript could not be read.
    if let Some(components) = components {
        super::session_called(backlog.store, components, &session.uid)?;
    }
    read
}

/// For a hook, unless the user has turned that off.
pub fn process_later(home: &Home, settings: &Settings) {
    let start = || start_in_background(&std::env::current_exe()?, home);
    if let Some(Err(error)) = settings.process.background.then(start) {
        trouble::report(home, "process", &format!("`daybook process` could not be started: {error:#}"));
    }
}

/// For a hook that has written. It does the work itself only if nothing may run in the background.
pub fn checkpoint_later(home: &Home, settings: &Settings, store: &Store) {
    if store.has_long_wal() {
        let outcome = if settings.process.background { start_checkpoint(home) } else { store.checkpoint() };
        outcome.unwrap_or_else(|error| log::debug!("no checkpoint: {error:#}"));
    }
}

/// It is over in a moment, so it needs no session of its own, and starting it needs no fork.
fn start_checkpoint(home: &Home) -> Result<()> {
    let is_free = Lock::within(home, Job::CHECKPOINT, Duration::ZERO)?.is_some();
    if is_free { Ok(quiet_process(&std::env::current_exe()?, home, "--checkpoint").spawn().map(drop)?) } else { Ok(()) }
}

pub fn checkpoint(home: &Home) -> Result<()> {
    let only_one = Lock::within(home, Job::CHECKPOINT, Duration::ZERO)?.filter(|_| home.database().exists());
    only_one.map_or(Ok(()), |_lock| Store::open(home)?.checkpoint())
}

fn quiet_process(program: &std::path::Path, home: &Home, flag: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["process", flag]).env(crate::base::home::VARIABLE, home.root()).current_dir(home.root());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0200); // CREATE_NO_WINDOW, CREATE_NEW_PROCESS_GROUP
    command
}

/// Starts `program process` detached, so that it outlives the hook and the client.
pub fn start_in_background(program: &std::path::Path, home: &Home) -> Result<()> {
    let mut command = quiet_process(program, home, "--background");
    #[cfg(unix)]
    // SAFETY: `setsid` is async-signal-safe, and the closure touches no memory.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || Ok(rustix::process::setsid().map(drop)?));
    }
    Ok(command.spawn().map(drop)?)
}
