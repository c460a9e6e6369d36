//! Makes one observation of each turn, titled by its prompt.

use daybook_guest::field;
use daybook_guest::summarizer::{Event, Guest, Observation, Summary};

pub struct Component;

daybook_guest::export!(summarizer: Component);

fn describe(turn: &[Event], start: usize) -> Option<Observation> {
    let prompt = turn.first().filter(|event| event.kind == "prompt")?;
    let edits = turn.iter().filter(|event| field(&event.fields, "action") == "edited");
    Some(Observation {
        title: prompt.text.trim().lines().next()?.into(),
        subtitle: String::new(),
        narrative: turn.iter().rfind(|event| event.kind == "reply").map(|reply| reply.text.clone()).unwrap_or_default(),
        facts: Vec::new(),
        files: edits.map(|edit| field(&edit.fields, "path").into()).collect(),
        files_read: Vec::new(),
        speaker: "user".into(),
        importance: 50,
        events: (start..start + turn.len()).map(|position| position as u32).collect(),
        extras: Vec::new(),
    })
}

impl Guest for Component {
    fn observe(events: Vec<Event>) -> Result<Vec<Observation>, String> {
        let (mut observations, mut start) = (Vec::new(), 0);
        for turn in events.chunk_by(|_, next| next.kind != "prompt") {
            observations.extend(describe(turn, start));
            start += turn.len();
        }
        Ok(observations)
    }

    fn sum_up(observations: Vec<Observation>, _: Vec<Event>) -> Result<Summary, String> {
        Ok(Summary {
            request: observations.first().map(|first| first.title.clone()).unwrap_or_default(),
            investigated: Vec::new(),
            learned: Vec::new(),
            completed: observations.iter().map(|observation| observation.title.clone()).collect(),
            next_steps: Vec::new(),
            files: observations.into_iter().flat_map(|observation| observation.files).collect(),
            commands: Vec::new(),
            extras: Vec::new(),
        })
    }
}
