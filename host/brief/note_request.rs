//! Asks the session's own model to close its replies with a note. The summarizer reads those.

use crate::base::home::Home;
use crate::capture::is_recorded;
use crate::capture::pauses::Pauses;
use crate::project::Place;
use crate::settings::{OnStart, Settings};
use anyhow::Result;

pub const REQUEST: &str = r#"When a reply concludes something lasting, end it with this line, in the user's language, under 15 words, clear alone a month later:
Daybook: <what is true now, and why>
Only where there is one, add a line "Daybook pitfall: …", "Daybook decision: …", "Daybook rule: <user's standing wish>" or "Daybook open: …"."#;

/// A resumed session still has the request in its context.
pub const WITHDRAWAL: &str = "A program may read your replies from here on, so end none with a note for Daybook.";

/// `settings` are those in force at the place. A note that would not be recorded is not worth its tokens.
pub fn is_wanted(home: &Home, settings: &Settings, place: &Place) -> Result<bool> {
    let is_on = settings.notes.by_agent && settings.on_start != OnStart::Off;
    Ok(is_on && is_recorded(settings, place) && !Pauses::load(home)?.hold(place))
}

/// It stands after the brief, outside the fence: it alone is an instruction.
pub fn after(brief: Option<String>, request: Option<&str>) -> Option<String> {
    match (brief, request) {
        (Some(brief), Some(request)) => Some(format!("{brief}\n\n{request}")),
        (brief, request) => brief.or(request.map(String::from)),
    }
}

#[test]
fn the_request_takes_at_most_eighty_tokens() {
    assert!(crate::base::text::tokens(REQUEST) <= 80 && REQUEST.chars().count() <= 320);
}
