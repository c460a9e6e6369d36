//! `daybook hook`: one event from the client.
//!
//! Invariant: it exits 0 within its deadline, whatever happens. Faults go to
//! [`trouble`], and the user hears of them at the next start.

mod commands;
mod endless;
mod session_start;

use crate::agent::{self, Agent, Envelope, HookEvent, Moment, Reply};
use crate::base::home::Home;
use crate::base::{clock, logging, trouble, watchdog};
use crate::capture::live;
use crate::distil::queue;
use crate::hints;
use crate::settings::Settings;
use anyhow::{Context, Result};
use session_start::Opening;
use std::io::{BufRead, IsTerminal, Write};
use std::panic::AssertUnwindSafe;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A second, less what starting and ending the process may take.
const DEADLINE: Duration = Duration::from_millis(900);
/// A session start has a second more, whose end is kept for a brief with nothing newly checked.
const EXTRA_FOR_SESSION_START: Duration = Duration::from_millis(700);
const FOR_UNCHECKED_BRIEF: Duration = Duration::from_millis(300);

/// Set if the event is the start of a session.
static START: OnceLock<(Envelope, Opening)> = OnceLock::new();

/// Claude Code before 2.1.139 drops a hook's arguments. A usage error would then block every prompt.
pub fn is_called_bare() -> bool {
    let has_event = || {
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            sender.send(std::io::stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty()))
        });
        receiver.recv_timeout(DEADLINE).unwrap_or(false)
    };
    !std::io::stdin().is_terminal() && (agent::DEFAULT.project_folder().is_some() || has_event())
}

/// By `--agent NAME`. The argument parser is not used, since it would exit with an error.
fn chosen_agent() -> Result<&'static dyn Agent> {
    let arguments: Vec<String> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let after_flag = arguments.iter().skip_while(|argument| *argument != "--agent").nth(1).map(String::as_str);
    let name = after_flag.or(arguments.iter().find_map(|argument| argument.strip_prefix("--agent=")));
    name.map_or(Ok(agent::DEFAULT), agent::named)
}

/// glibc would grow each thread's heap a page at a time, holding up the other threads.
fn grow_heaps_in_large_steps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and locks what it changes.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 1 << 20);
    }
}

pub fn run() {
    grow_heaps_in_large_steps();
    let Some(home) = Home::locate().ok().filter(|_| std::env::var_os(crate::llm::NESTED).is_none()) else { return };
    logging::start(&home);
    let agent = match chosen_agent() {
        Ok(agent) => agent,
        Err(error) => return trouble::report(&home, "hook", &format!("A hook recorded nothing: {error:#}")),
    };
    let (on_expiry, on_panic) = (home.clone(), home.clone());
    watchdog::start(DEADLINE, move || match START.get() {
        Some((envelope, opening)) => start_in_a_hurry(&on_expiry, envelope, opening),
        None => {
            let message = "A hook ran out of time. What it missed is read from the session's transcript.";
            trouble::report(&on_expiry, "hook", message);
        }
    });
    // The message is left out: it may quote the text being handled.
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        trouble::report(&on_panic, "hook", &format!("A hook crashed at {place}. Please report this as a bug."));
    }));
    if let Ok(Err(error)) = std::panic::catch_unwind(AssertUnwindSafe(|| handle(&home, agent))) {
        trouble::report(
            &home,
            "hook",
            &format!("{error:#}\nAn event was not recorded; `{}` recovers it.", importing(agent)),
        );
    }
}

fn importing(agent: &dyn Agent) -> String {
    format!("daybook import {}", if agent.name() == agent::DEFAULT.name() { "transcripts" } else { agent.name() })
}

fn start_in_a_hurry(home: &Home, envelope: &'static Envelope, opening: &Opening) {
    // The next start may be as slow, and would never get to say so.
    let give_up = || {
        let notice = "Daybook ran out of time, so this session starts without its notes. See `daybook doctor`.";
        print(opening.agent, envelope, Reply { notice: Some(notice.into()), ..Reply::default() });
    };
    watchdog::start(FOR_UNCHECKED_BRIEF, give_up);
    match session_start::unchecked(home, opening) {
        Ok(context) => print(opening.agent, envelope, Reply { context, ..Reply::default() }),
        Err(_) => give_up(),
    }
}

fn handle(home: &Home, agent: &'static dyn Agent) -> Result<()> {
    let event = agent.read_hook(&mut std::io::stdin().lock(), clock::now());
    let Some(mut event) = event.context("a hook could not read its event")? else { return Ok(()) };
    let (moment, envelope) = (event.moment, std::mem::take(&mut event.envelope));
    if let Moment::Start(start) = moment {
        watchdog::extend(EXTRA_FOR_SESSION_START);
        let HookEvent { session, project_folder, folder, is_attended, .. } = event;
        let opening = Opening { agent, is_attended, start, session, project_folder, folder };
        let (envelope, opening) = START.get_or_init(|| (envelope, opening));
        print(agent, envelope, session_start::answer(home, opening));
        return Ok(());
    }
    let settings = Settings::load(home)?;
    if moment == Moment::SubagentStart {
        print(
            agent,
            &envelope,
            Reply { context: session_start::for_subagent(home, &settings, &event)?, ..Reply::default() },
        );
        return Ok(());
    }
    let noted = commands::answer(home, &settings, &event);
    if envelope.takes_result() {
        endless::archive(&settings, &mut event);
    }
    let captured = live::capture(home, &settings, agent, event);
    if let (Err(error), Moment::Prompt) = (&captured, moment) {
        // With the disk full, no report can be kept for the next start.
        let way_forward = format!("Once that is put right, `{}` recovers the turn.", importing(agent));
        let notice = Some(format!("Daybook is not recording: {error:#}\n{way_forward}"));
        print(agent, &envelope, Reply { notice, ..Reply::default() });
    }
    let captured = captured?;
    if moment.is_rest() && captured.is_some() {
        queue::process_later(home, &settings);
    } else if let Some(store) = captured.as_ref().and_then(|it| it.store.as_ref()) {
        queue::checkpoint_later(home, &settings, store);
    }
    // The event is safe by now, and a hint that fails is no trouble to the user.
    let hint = || {
        let found = hints::for_event(home, &settings, captured.as_ref()?);
        found.inspect_err(|error| log::warn!("no hint: {error:#}")).ok()?
    };
    let (context, result) = (noted.or_else(hint), captured.as_ref().and_then(endless::digest_of));
    print(agent, &envelope, Reply { context, result, notice: None });
    // All is committed, and ending the process closes the store.
    std::mem::forget(captured);
    Ok(())
}

/// Only the first reply is given, should the deadline pass just then.
fn print(agent: &dyn Agent, to: &Envelope, reply: Reply) {
    static HAS_REPLIED: AtomicBool = AtomicBool::new(false);
    let mut stdout = std::io::stdout().lock();
    if !HAS_REPLIED.swap(true, Ordering::Relaxed)
        && let Some(output) = agent.shape_reply(to, reply)
    {
        let _ = writeln!(stdout, "{output}");
    }
}
