//! Search across projects. The index only proposes candidates, and nothing of a foreign project bears on their order.

use super::access::Asker;
use super::{audit, erasing};
use crate::base::clock;
use crate::domain::content::{Content, Key};
use crate::transfer::protocol::{Hit, Search};
use crate::transfer::team::is_lesson;
use crate::words::{self, Shape};
use anyhow::Result;
use deadpool_postgres::Object;
use serde_json::json;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

const MOST_TERMS: usize = 6;
const LONGEST_TERM: usize = 100;
const MOST_INDEXED: usize = 2000;
const CANDIDATES: usize = 200;
/// With more than this many projects, it is quicker to leave out the others' records afterwards.
const FEW_PROJECTS: usize = 20;
const ERA: i64 = 30 * clock::DAY;

fn terms_in(text: &str, is_wanted: fn(Shape) -> bool) -> BTreeSet<String> {
    let terms = words::split(text).into_iter().filter(|word| is_wanted(word.shape)).map(|word| word.term);
    terms
        .filter(|term| (1..=LONGEST_TERM).contains(&term.len()) && !term.contains([' ', '\0', '\'', '\\', '=']))
        .collect()
}

/// With spaces between them.
pub fn terms_to_index(content: &Content) -> String {
    let facts = if is_lesson(content) { "" } else { content.get(Key::Facts) };
    let text = [content.get(Key::Title), &content.text, facts, content.get(Key::Files), content.get(Key::Concepts)];
    Vec::from_iter(terms_in(&text.join("\n"), |shape| shape != Shape::Slight).into_iter().take(MOST_INDEXED)).join(" ")
}

/// Each term once more under its project's number, and the record's age: a search that
/// is narrowed by either then reads only a small part of the index.
pub fn with_markers(terms: &str, project: i32, at: i64) -> String {
    let twice = terms.split_whitespace().map(|term| format!(" {term} {project}={term}"));
    format!("era={}{}", at / ERA, twice.collect::<String>())
}

/// A `tsquery` for any `least` of the terms.
fn at_least(least: usize, terms: &[String], prefix: &str) -> String {
    let subsets = (1u32..1 << terms.len()).filter(|subset| subset.count_ones() as usize == least);
    let all_of = |subset: u32| {
        let chosen = terms.iter().enumerate().filter(|(position, _)| subset & (1 << position) != 0);
        chosen.map(|(_, term)| format!("'{prefix}{term}'")).collect::<Vec<_>>().join(" & ")
    };
    format!("({})", subsets.map(all_of).collect::<Vec<_>>().join(" | "))
}

struct Candidate {
    project: i32,
    at: i64,
    /// Those of the query's that it has.
    terms: Vec<String>,
}

/// By their ids. It asks for all the terms first, and for fewer until it has enough. The newest come first.
async fn candidates(
    db: &mut Object,
    projects: &[i32],
    terms: &[String],
    wanted: usize,
) -> Result<BTreeMap<String, Candidate>> {
    let transaction = db.transaction().await?;
    // With a limit, the planner would rather read the whole table in the hope of early luck.
    transaction.batch_execute("SET LOCAL enable_seqscan = off").await?;
    let sql = "SELECT uid, project_id, at, array(SELECT term FROM unnest($3::text[]) AS term WHERE words @@ quote_literal(term)::tsquery)
               FROM unnest($1::text[]) AS query CROSS JOIN LATERAL
                   (SELECT * FROM records WHERE words @@ query::tsquery AND project_id + 0 = ANY ($2) LIMIT $4) AS found";
    let (find, mut found) = (transaction.prepare_cached(sql).await?, BTreeMap::new());
    let prefixes: Vec<String> = match projects.len() {
        ..=FEW_PROJECTS => projects.iter().map(|project| format!("{project}=")).collect(),
        _ => vec![String::new()],
    };
    let most_each = (CANDIDATES / prefixes.len()).max(wanted);
    let recent = format!(" & ('era={}' | 'era={}')", clock::now() / ERA, clock::now() / ERA - 1);
    for least in (1..=terms.len()).rev() {
        for age in [recent.as_str(), ""] {
            let queries: Vec<String> = prefixes.iter().map(|it| at_least(least, terms, it) + age).collect();
            let rows = transaction.query(&find, &[&queries, &projects, &terms, &(most_each as i64)]).await?;
            found.extend(
                rows.iter()
                    .map(|row| (row.get(0), Candidate { project: row.get(1), at: row.get(2), terms: row.get(3) })),
            );
            if rows.len() == most_each * prefixes.len() {
                break;
            }
        }
        if found.len() >= wanted {
            break;
        }
    }
    Ok(found)
}

/// A term counts for more the fewer candidates have it.
fn best_first(found: &BTreeMap<String, Candidate>) -> Vec<&String> {
    let mut holders = BTreeMap::<&String, usize>::new();
    found.values().flat_map(|it| &it.terms).for_each(|term| *holders.entry(term).or_default() += 1);
    let weight = |term| (1000.0 * (1.0 + found.len() as f64 / holders[term] as f64).ln()) as i64;
    let mut ranked = Vec::from_iter(found.keys());
    ranked.sort_by_cached_key(|&uid| Reverse((found[uid].terms.iter().map(weight).sum::<i64>(), found[uid].at)));
    ranked
}

pub async fn search(db: &mut Object, asker: &Asker, Search { query, limit }: &Search) -> Result<Vec<Hit>> {
    let mut terms = Vec::from_iter(terms_in(query, |shape| matches!(shape, Shape::Word | Shape::Part)));
    terms.sort_by_key(|term| Reverse(term.len()));
    terms.truncate(MOST_TERMS);
    let mut projects = BTreeMap::from_iter(erasing::projects(db).await?);
    projects.retain(|_, name| asker.may_read(name));
    let ids = Vec::from_iter(projects.keys().copied());
    let found = if ids.is_empty() { BTreeMap::new() } else { candidates(db, &ids, &terms, *limit).await? };
    // Many people share one lesson, so more are read than are wanted.
    let best: Vec<&String> = best_first(&found).into_iter().take(3 * limit).collect();
    let sql = "SELECT uid, content FROM unnest($1::text[]) WITH ORDINALITY AS best (uid, rank) JOIN records AS it USING (uid)
               WHERE project_id + 0 = ANY ($2) AND content IS NOT NULL
                 AND NOT EXISTS (SELECT FROM records WHERE corrects = it.uid AND project_id + 0 = it.project_id) ORDER BY rank";
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    for row in db.query(&db.prepare_cached(sql).await?, &[&best, &ids]).await? {
        let (id, content): (String, Content) = (row.get(0), serde_json::from_str(row.get(1))?);
        let Candidate { project, at, .. } = found[&id];
        if hits.len() < *limit && seen.insert((project, content.get(Key::Title).to_owned(), content.text.clone())) {
            hits.push(Hit { id, project: projects[&project].clone(), at, content });
        }
    }
    let shown: BTreeSet<&String> = hits.iter().map(|hit| &hit.project).collect();
    audit::record(db, &asker.name, "search", json!({ "projects": shown, "records": hits.len() })).await?;
    Ok(hits)
}
