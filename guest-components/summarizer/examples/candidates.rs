//! Reads sessions from stdin, each a line of JSON with its events. For each piece of work it prints one
//! with the positions of its events, and every candidate for its title with its traits and merit.

use daybook_guest::summarizer::Event;
use daybook_language::titles::merit;
use serde_json::json;

type Given = (String, String, String, Vec<(String, String)>);

fn main() -> std::io::Result<()> {
    for (session, line) in std::io::stdin().lines().enumerate() {
        let given: Vec<Given> = serde_json::from_str(&line?)?;
        let event = |(kind, speaker, text, fields)| Event { kind, speaker, time_ms: 0, text, fields };
        summarizer::title_candidates(&given.into_iter().map(event).collect::<Vec<_>>(), |events, candidates| {
            let judged =
                |(text, traits): &(String, Vec<&str>)| json!([text, traits.join(" "), merit(text, traits).rank]);
            let candidates: Vec<_> = candidates.iter().map(judged).collect();
            println!("{}", json!({ "session": session, "events": events, "candidates": candidates }));
        });
    }
    Ok(())
}
