//! `daybook hook`: one event from the client.
//!
//! Invariant: it exits 0 within its deadline, whatever happens. Faults go to
//! [`trouble`], and the user hears of them at the next start.

mod commands;
mod endless;
mod session_start;

use crate::base::home::Home;
use crate::base::{clock, logging, trouble, watchdog};
use crate::capture::live;
use crate::claude::hook::{self, Moment};
use crate::distil::queue;
use crate::hints;
use crate::settings::Settings;
use anyhow::{Context, Result};
use std::io::{BufRead, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A second, less what starting and ending the process may take.
const DEADLINE: Duration = Duration::from_millis(900);
const EXTRA_FOR_SESSION_START: Duration = Duration::from_secs(1);

static IS_STARTING: AtomicBool = AtomicBool::new(false);

/// Claude Code before 2.1.139 drops a hook's arguments. A usage error would then block every prompt.
pub fn is_called_bare() -> bool {
    let has_event = || {
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            sender.send(std::io::stdin().lock().fill_buf().is_ok_and(|bytes| !bytes.is_empty()))
        });
        receiver.recv_timeout(DEADLINE).unwrap_or(false)
    };
    !std::io::stdin().is_terminal() && (std::env::var_os("CLAUDE_PROJECT_DIR").is_some() || has_event())
}

pub fn run() {
    let Some(home) = Home::locate().ok().filter(|_| std::env::var_os(crate::llm::NESTED).is_none()) else { return };
    logging::start(&home);
    let (on_expiry, on_panic) = (home.clone(), home.clone());
    watchdog::start(DEADLINE, move || {
        // The next start may be as slow, and would never get to say so.
        if IS_STARTING.load(Ordering::Relaxed) {
            let notice = "Daybook ran out of time, so this session starts without its notes. See `daybook doctor`.";
            return print(hook::output("SessionStart", None, Some(notice.into())));
        }
        trouble::report(
            &on_expiry,
            "hook",
            "A hook ran out of time. What it missed is read from the session's transcript.",
        );
    });
    // The message is left out: it may quote the text being handled.
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        trouble::report(&on_panic, "hook", &format!("A hook crashed at {place}. Please report this as a bug."));
    }));
    if let Ok(Err(error)) = std::panic::catch_unwind(|| handle(&home)) {
        trouble::report(
            &home,
            "hook",
            &format!("{error:#}\nAn event was not recorded; `daybook import transcripts` recovers it."),
        );
    }
}

fn handle(home: &Home) -> Result<()> {
    let Some(mut event) =
        hook::read(std::io::stdin().lock(), clock::now()).context("a hook could not read its event")?
    else {
        return Ok(());
    };
    if let Moment::Start(start) = event.moment {
        watchdog::extend(EXTRA_FOR_SESSION_START);
        IS_STARTING.store(true, Ordering::Relaxed);
        let answer = session_start::answer(home, &event, start);
        IS_STARTING.store(false, Ordering::Relaxed);
        print(answer);
        return Ok(());
    }
    let settings = Settings::load(home)?;
    let (at_rest, name) = (event.moment == Moment::Rest, event.name.clone());
    let noted = commands::answer(home, &settings, &event);
    endless::archive(&settings, &mut event);
    let replaceable = event.replaceable.take();
    let captured = live::capture(home, &settings, event).inspect_err(|error| {
        // With the disk full, no report can be kept for the next start.
        let notice = format!("Daybook is not recording: {error:#}\nOnce that is put right, `daybook import transcripts` recovers the turn.");
        print((name == "UserPromptSubmit").then(|| hook::output(&name, None, Some(notice))).flatten());
    })?;
    if at_rest && captured.is_some() {
        process_later(home, &settings);
    }
    // The event is safe by now, and a hint that fails is no trouble to the user.
    let hint = || {
        hints::for_event(home, &settings, captured.as_ref()?)
            .inspect_err(|error| log::warn!("no hint: {error:#}"))
            .ok()?
    };
    let context = noted.or_else(hint);
    print(match replaceable.zip(captured.as_ref().and_then(endless::digest_of)) {
        Some((result, digest)) => Some(result.with(digest, context)),
        None => hook::output(&name, context, None),
    });
    Ok(())
}

fn print(output: Option<String>) {
    if let Some(output) = output {
        let _ = writeln!(std::io::stdout(), "{output}");
    }
}

fn process_later(home: &Home, settings: &Settings) {
    let start = || queue::start_in_background(&std::env::current_exe()?, home);
    if let Some(Err(error)) = settings.process.background.then(start) {
        trouble::report(home, "process", &format!("`daybook process` could not be started: {error:#}"));
    }
}
