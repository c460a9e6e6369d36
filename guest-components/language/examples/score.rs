//! Scores `speech` on lines like those that it is trained on. With `--misses` it prints them too.

use daybook_language::speech::{agent_act, user_act};
use daybook_language::{decides, unquoted};
use std::collections::BTreeMap;

fn main() -> std::io::Result<()> {
    let shows_misses = std::env::args().any(|argument| argument == "--misses");
    // For each label: how many were right, were given it, and have it.
    let mut counts = BTreeMap::<String, [usize; 3]>::new();
    let mut count = |given: &str, label: &str| {
        counts.entry(given.into()).or_default()[0] += usize::from(given == label);
        counts.entry(given.into()).or_default()[1] += 1;
        counts.entry(label.into()).or_default()[2] += 1;
    };
    for line in std::io::stdin().lines() {
        let line = line?;
        let [speaker, label, sentence] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else { continue };
        let (user, agent) = (user_act(&unquoted(sentence)), agent_act(sentence));
        let (act, probability) = match speaker {
            "user" => (format!("{:?}", user.0), user.1),
            _ => (format!("{:?}", agent.0), agent.1),
        };
        let given = if probability >= daybook_language::speech::SURE { act.to_lowercase() } else { "other".into() };
        count(&format!("{speaker} {given}"), &format!("{speaker} {label}"));
        if shows_misses && given != label {
            println!("{label} as {act} {probability:.2}: {sentence}");
        }
        if speaker == "user" {
            let lasting = |is_lasting| if is_lasting { "user settles" } else { "user settles nothing" };
            count(lasting(decides(sentence)), lasting(["rule", "decision", "reversal"].contains(&label)));
        }
    }
    for (label, [right, given, all]) in counts {
        println!("{label:28} found {right} of {all}, and {} wrongly", given - right);
    }
    Ok(())
}
