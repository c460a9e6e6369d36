//! Endless Mode: a large result gives way to a digest of it, once the whole is safely
//! stored. On any doubt the result passes unchanged.

use crate::agent::{HookEvent, own};
use crate::capture::live::Captured;
use crate::domain::content::{Key, Raw};
use crate::domain::event::Speaker;
use crate::settings::{Channel, Settings};
use crate::shell::{self, Joint, Simple};
use crate::store::{Entry, Payload};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// In bytes. More than this could not be scrubbed within the deadline.
const SHORTENED: RangeInclusive<usize> = 3000..=1 << 20;
const LINE_BYTES: usize = 200;
/// Their output is a file's text, or a search of it, which the model asked for in order to read it.
const READERS: &str =
    "cat head tail sed awk less more bat nl grep rg diff jq xxd od type Get-Content show blame find ls tree";
const ALARMS: &str = "error|err!|fail|panic|exception|traceback|fatal|assert|segmentation fault|core dumped|abort|killed|\
                      denied|refused|timed out|not found|no such|cannot|can't|could not|unable to|undefined|✗|✕|×|●";

fn reads_files(command: &Simple) -> bool {
    let is_reader = |word: &str| READERS.split(' ').any(|reader| reader == word);
    let has_subcommand = matches!(command.program(), "git" | "gh");
    let reads =
        is_reader(command.program()) || has_subcommand && command.arguments().iter().take(3).any(|it| is_reader(it));
    // A reader at the end of a pipe only trims what came before it.
    reads && (command.before != Joint::Pipe || command.words[0] == "xargs")
}

/// Has the whole output stored with its event, if it is one to shorten.
pub fn archive(settings: &Settings, event: &mut HookEvent) {
    let is_on = settings.endless.enabled && settings.channel == Channel::Beta && own::is_on_shells_path();
    // A subagent may have no shell to fetch the rest with.
    let sighting = event.sightings.first_mut().filter(|call| is_on && call.header.speaker == Speaker::Assistant);
    let Some(Raw(call)) = sighting.map(|call| &mut call.content) else { return };
    let is_fit = SHORTENED.contains(&call.text.len()) && !call.text.to_lowercase().contains("<private");
    if is_fit && !shell::read(call.get(Key::Command)).iter().any(reads_files) {
        call.set(Key::Archive, call.text.clone());
    }
}

fn is_alarming(line: &str) -> bool {
    let lower = line.trim().to_lowercase();
    // A test that passes may well have "error" in its name.
    let passes = lower.ends_with("... ok")
        || ["... skipped", "... ignored"].iter().any(|outcome| lower.contains(outcome))
        || ["ok ", "--- pass", "=== run", "✓", "compiling "].iter().any(|start| lower.starts_with(start))
        || line.contains(" PASSED");
    // Nor is a compiler's `-Werror` or `-fno-exceptions` one.
    let words = lower.split_whitespace().filter(|word| !word.trim_start_matches(['\'', '"']).starts_with('-'));
    let said = words.collect::<Vec<_>>().join(" ");
    !passes
        && (line.starts_with("E  ")
            || said.starts_with("not ok")
            || ALARMS.split('|').any(|alarm| said.contains(alarm)))
}

/// Its start, its end and every alarming line with the one after it. `None` unless that is far shorter.
fn digest(text: &str, is_log: bool, id: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let (head, tail) = if is_log { (2, 5) } else { (12, 3) };
    let alarming = (0..lines.len()).filter(|&at| is_alarming(lines[at])).flat_map(|at| [at, at + 1]);
    let kept: BTreeSet<usize> = (0..head)
        .chain(lines.len().saturating_sub(tail)..lines.len())
        .chain(alarming)
        .filter(|&at| at < lines.len())
        .collect();
    let mut digest = format!(
        "[Daybook shortened this from {} lines. The rest: `daybook archive {id}`, with --lines A-B or --grep PATTERN.]\n",
        lines.len()
    );
    let mut next = 0;
    for at in kept {
        digest += &if at > next { format!("[… {}-{at}]\n", next + 1) } else { String::new() };
        // An alarming line is never cut: the cut could take a test's name.
        let end = if is_alarming(lines[at]) {
            lines[at].len()
        } else {
            lines[at].floor_char_boundary(if lines.len() < 10 { 6 * LINE_BYTES } else { LINE_BYTES })
        };
        digest += &format!("{}{}\n", &lines[at][..end], if end < lines[at].len() { "…" } else { "" });
        next = at + 1;
    }
    (digest.len() * 2 <= text.len()).then_some(digest)
}

pub fn digest_of(captured: &Captured) -> Option<String> {
    let Some(Entry { header, payload: Payload::Kept(call) }) = &captured.entry else { return None };
    digest(call.get(Key::Archive), call.has(Key::Command), header.call.as_deref()?)
}
