//! The summary of a whole session.

use crate::turn::Turn;
use crate::{WORTH_INDEXING, distinct, next_steps, prompt};
use daybook_guest::field;
use daybook_guest::summarizer::{Observation, Summary};
use daybook_language::clip;

fn last<T>(mut items: Vec<T>, count: usize) -> Vec<T> {
    items.split_off(items.len().saturating_sub(count))
}

pub fn sum_up(observations: &[Observation], turns: &[Turn]) -> Summary {
    let titles = |changed: bool| {
        let worthwhile = observations.iter().filter(|observation| {
            observation.importance >= WORTH_INDEXING && field(&observation.extras, "ending") != "reverted"
        });
        let of_kind = worthwhile.filter(|observation| field(&observation.extras, "changed").is_empty() != changed);
        last(distinct(of_kind.map(|observation| observation.title.clone())), 12)
    };
    let worked =
        || turns.iter().filter(|turn| !(turn.prompt.is_empty() || turn.calls.is_empty() && turn.remarks.is_empty()));
    let request = worked()
        .find(|turn| prompt::substance(turn.prompt) > 0)
        .or_else(|| turns.iter().find(|turn| !turn.is_slash_command));
    let calls = || turns.iter().flat_map(|turn| &turn.calls);
    let ran =
        calls().filter(|call| (call.succeeded || call.field("outcome") == "unknown") && !call.script.only_looks());
    let commands = ran.map(|call| call.command()).filter(|command| !command.contains('\n'));
    let delegated = calls().filter(|call| call.action == "delegated").map(|call| call.field("description").to_owned());
    let read = observations.iter().flat_map(|observation| observation.files_read.clone());
    Summary {
        request: request.map(|turn| prompt::gist(turn.prompt, 240)).unwrap_or_default(),
        investigated: last(distinct(delegated.chain(read)), 12),
        learned: titles(false),
        completed: titles(true),
        next_steps: next_steps::find(turns),
        files: distinct(observations.iter().flat_map(|observation| observation.files.clone())),
        commands: last(distinct(commands.map(|command| clip(command, 120))), 10),
        extras: Vec::new(),
    }
}
