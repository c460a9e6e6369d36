//! `context.md`: where a project stands, in at most 2,000 tokens. Its sections are Recall's.

use super::Output;
use crate::base::clock;
use crate::base::text::{clip, one_line, tokens};
use crate::brief::{recap, steps};
use crate::domain::event::{EventKind, Speaker};
use crate::domain::ids::ProjectId;
use crate::domain::memory::{Record, Status, WORTH_INDEXING};
use crate::project::Git;
use crate::store::{Filter, Store};
use crate::verdict::Checker;
use anyhow::Result;
use indexmap::IndexSet;
use unicode_segmentation::UnicodeSegmentation;

const TITLE: &str = "# Project Context";
const SECTIONS: [&str; 7] = [
    "🎯 Goal",
    "🧭 Summary",
    "⏭️ Next steps / open threads",
    "📂 Files touched",
    "🔧 Commands run",
    "⏱ Where we left off",
    "🌿 Git ground-truth",
];

/// One of the lines that every such file has.
pub fn is_heading(line: &str) -> bool {
    let is_section = line.strip_prefix("## ").is_some_and(|name| SECTIONS.contains(&name.trim_end()));
    is_section || line.starts_with(TITLE) || line.starts_with("_Generated ")
}

/// As many of the entries as fit, as a list.
fn bullets(entries: impl IntoIterator<Item = String>, most_tokens: usize) -> String {
    let mut spent = 0;
    let lines: IndexSet<String> = entries.into_iter().map(|entry| format!("- {}\n", one_line(&entry))).collect();
    let fitting = lines.into_iter().take_while(|line| {
        spent += tokens(line);
        spent <= most_tokens
    });
    Some(fitting.collect::<String>()).filter(|text| !text.is_empty()).unwrap_or("None.\n".into())
}

/// The narrative without the sentence that the title was taken from, unless that says much more.
fn beyond(title: &str, narrative: &str) -> String {
    let words = title.rsplit_once(" (").map_or(title, |(words, _)| words).to_lowercase();
    let repeats = |sentence: &str| sentence.len() < words.len() + 30 && sentence.to_lowercase().contains(&words);
    narrative.split_sentence_bounds().filter(|sentence| !repeats(sentence)).collect()
}

/// The latest work, oldest first, each with its status and as much of its narrative as there is room for.
fn summary(output: &Output, store: &Store, checker: &mut Checker, project: ProjectId) -> Result<String> {
    let keys = &output.layout.recall;
    let most = if output.layout.is_recall { keys.summary_sentences.clamp(1, 40) } else { 12 };
    let (mut entries, mut read) = (Vec::new(), 0);
    let mut rows = store.memories().latest(&Filter::of(Some(project), Record::Observation), most * 3)?;
    let has_worthy = rows.iter().any(|row| row.importance >= WORTH_INDEXING);
    rows.retain(|row| row.superseded_by.is_none() && (row.importance >= WORTH_INDEXING || !has_worthy));
    let mut spare = most.saturating_sub(rows.len());
    for mut row in rows.into_iter().take(most) {
        let narrative = store.memories().get(row.id)?.map(|stored| stored.memory.details.narrative).unwrap_or_default();
        checker.check(&mut row)?;
        read += row.title.chars().count() + narrative.chars().count();
        if read > keys.max_input_chars && !entries.is_empty() {
            break;
        }
        let title = row.status.qualify(&row.title);
        // Recall's setting counts sentences, of which a narrative has about two.
        let has_room = !output.layout.is_recall || spare >= 2;
        spare = spare.saturating_sub(2);
        let more = beyond(&row.title, &narrative);
        let is_told = !has_room || row.status == Status::Reverted || more.len() < 12;
        entries.push(if is_told { title } else { format!("**{title}** {}", clip(more.trim(), 200)) });
    }
    Ok(bullets(entries, 800).lines().rev().map(|line| format!("{line}\n")).collect())
}

fn git_state(git: &Git) -> String {
    let log =
        git.run(&["log", "-8", "--format=%h %s", "HEAD", "--"]).map(|output| String::from_utf8_lossy(&output).into());
    let part = |title: &str, text: Option<String>, most_lines| {
        let lines: Vec<String> =
            text.unwrap_or_default().lines().take(most_lines).map(|line| clip(&line.replace('`', "'"), 100)).collect();
        format!("{title}:\n{}\n", if lines.is_empty() { "none".into() } else { lines.join("\n") })
    };
    format!(
        "```\n{}\n{}```\n",
        part("Uncommitted changes (git diff --stat)", git.diff_stat(), 17),
        part("Recent commits", log, 8)
    )
}

/// `None` if nothing is known of the project.
pub fn compose(output: &Output, store: &Store) -> Result<Option<String>> {
    let Some(project) = store.projects().find(&output.place)? else { return Ok(None) };
    let recent = recap::recent(store, Some(project.id))?;
    let Some(last) = recent.first() else { return Ok(None) };
    let mut checker = Checker::new(output.home, store, Some(&output.place));
    let summaries = || recent.iter().filter_map(|recap| recap.memory.details.summary.as_ref());
    let replies = store
        .events()
        .conversation(&last.memory.events)?
        .into_iter()
        .rfind(|event| event.header.kind == EventKind::Reply && event.header.speaker == Speaker::Assistant);
    let left_off =
        replies.map(|reply| reply.content.text.clone()).or_else(|| summaries().next()?.completed.last().cloned());
    let quoted =
        |text: &str, columns| format!("{}\n", clip(one_line(text).trim_start_matches(['#', '`', ' ']), columns));
    let mut bodies = vec![
        quoted(summaries().next().map_or("", |summary| &summary.request), 400),
        summary(output, store, &mut checker, project.id)?,
        bullets(steps::open(store, &mut checker, Some(project.id), &recent)?, 170),
        bullets(recent.iter().flat_map(|recap| recap.memory.details.files.iter().rev().cloned()).take(30), 140),
        bullets(summaries().flat_map(|summary| summary.commands.iter().rev().cloned()).take(15), 140),
        quoted(&left_off.unwrap_or("The last request got no reply.".into()), 500),
    ];
    if output.layout.recall.include_git && output.place.git_folder.is_some() {
        bodies.push(git_state(&Git::of(&output.place)));
    }
    let title = format!(
        "{TITLE} — {} (updated {})\n\n_Generated locally by Daybook._\n",
        one_line(&project.name),
        clock::local(clock::now(), "%Y-%m-%dT%H:%M:%S")
    );
    Ok(Some(SECTIONS.iter().zip(bodies).fold(title, |text, (heading, body)| format!("{text}\n## {heading}\n{body}"))))
}
