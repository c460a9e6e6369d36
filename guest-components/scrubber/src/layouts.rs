//! Values whose name is far from them: above their column or their block, or nowhere, as in a JSON Web Key.

use crate::cues::{self, Cue};
use crate::scan::{Hit, near_run_end};
use crate::scoring::ENOUGH;
use crate::shape::{self, Shape};
use std::ops::Range;

const SEPARATORS: [&str; 6] = ["|", "│", "\t", ",", ";", "  "];
const MOST_COLUMNS: usize = 40;

fn within(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

fn bare(value: &str) -> &str {
    value.trim().trim_matches(['"', '\'', '`', '*'])
}

fn hit(text: &str, value: &str, cue: Cue, points: i32) -> Option<Hit> {
    let shape = shape::of(value);
    let is_secret = shape != Shape::Phrase && points + shape.points() >= ENOUGH;
    is_secret.then(|| (within(text, value), if cue == Cue::Password { "password" } else { "secret" }))
}

fn cells<'a>(line: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    line.split(separator).map(bare).filter(move |cell| separator != "  " || !cell.is_empty()).take(MOST_COLUMNS)
}

/// The values below a heading that is the first of `lines`, and where the table ends.
fn columns(text: &str, lines: &str) -> Option<(Vec<Hit>, usize)> {
    let heading = lines.lines().next().filter(|line| line.len() <= 600)?;
    let is_title =
        |cell: &str| cell.len() <= 40 && !cell.contains(['=', ':', '"', '{', '(']) && shape::of(cell).is_plain();
    let separator =
        SEPARATORS.into_iter().find(|it| cells(heading, it).filter(|cell| !cell.is_empty()).count() >= 2)?;
    let cue = |cell: &str| match cell.is_ascii() {
        true => cues::of_name(&cell.replace(' ', "_")),
        false => crate::stems::strongest(cell.to_lowercase().as_bytes()),
    };
    let headed: Vec<Cue> =
        cells(heading, separator).map(|cell| is_title(cell).then(|| cue(cell))).collect::<Option<_>>()?;
    let for_passwords = if headed.iter().any(|cue| matches!(cue, Cue::Account | Cue::Access)) { 9 } else { 7 };
    let points = |cue| match cue {
        Cue::Password => for_passwords,
        Cue::Token => 6,
        Cue::Key => 4,
        _ => 0,
    };
    let is_rule = |row: &str| row.contains("--") && !row.contains(char::is_alphanumeric) || row.contains('─');
    let (mut hits, mut end) = (Vec::new(), within(text, heading).end);
    for row in
        lines.lines().skip(1).take_while(|_| headed.iter().any(|&cue| points(cue) > 0)).filter(|row| !is_rule(row))
    {
        if cells(row, separator).count() != headed.len() {
            break;
        }
        hits.extend(cells(row, separator).zip(&headed).filter_map(|(cell, &cue)| hit(text, cell, cue, points(cue))));
        end = within(text, row).end;
    }
    Some((hits, end))
}

/// The lines that are indented below the first of `lines`.
fn indented(lines: &str) -> impl Iterator<Item = &str> {
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let own = depth(lines);
    lines
        .lines()
        .skip(1)
        .take_while(move |line| depth(line) > own || depth(line) == own && line.trim_start().starts_with("- "))
}

/// The values in a block such as `passwords:`, `api_key: |` or a Kubernetes Secret's `data:`.
fn block(text: &str, lines: &str, is_kubernetes: bool) -> Option<(Vec<Hit>, usize)> {
    let (name, marker) = lines.lines().next()?.split_once(':')?;
    let (name, is_scalar) = (bare(name), marker.trim().starts_with(['|', '>']) && marker.trim().len() <= 2);
    let (cue, points) = match cues::of_name(name) {
        _ if !is_scalar && !["", "{", "["].contains(&marker.trim()) || name.contains(' ') || !name.is_ascii() => {
            return None;
        }
        _ if is_kubernetes && ["data", "stringData"].contains(&name) => (Cue::Token, ENOUGH),
        cue @ (Cue::Password | Cue::Token) if is_scalar => (cue, 9),
        Cue::Password => (Cue::Password, 7),
        cue @ (Cue::Token | Cue::Key) => (cue, if cue == Cue::Token { 6 } else { 4 }),
        _ => return None,
    };
    let (mut hits, mut end) = (Vec::new(), 0);
    for line in indented(lines) {
        let entry = line.trim().trim_start_matches("- ").trim_end_matches(',');
        let (key, value) = entry.split_once(": ").filter(|_| !is_scalar).unwrap_or(("", entry));
        let is_other =
            points < ENOUGH && key.is_ascii() && matches!(cues::of_name(bare(key)), Cue::Plain | Cue::Account);
        hits.extend(
            hit(text, bare(value), cue, points)
                .filter(|_| !is_other && !value.ends_with(':') && !value.starts_with("-----")),
        );
        end = within(text, line).end;
    }
    Some((hits, end))
}

fn private_parts_of_web_keys(text: &str) -> impl Iterator<Item = Hit> {
    text.match_indices(':').filter_map(|(at, _)| {
        let name =
            text[..at].trim_end_matches(['"', '\'', '\\']).rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
        let start = near_run_end(text.as_bytes(), at + 1, |byte| b" \"'\\".contains(&byte));
        let end = crate::scan::run_end(text.as_bytes(), start, crate::scan::url_safe);
        (["d", "p", "q", "dp", "dq", "qi", "k"].contains(&name) && end - start >= 16)
            .then_some((start..end, "private-key"))
    })
}

/// `cued` are the starts of the lines that have a stem, in order.
pub fn find(text: &str, cued: impl Iterator<Item = usize>) -> Vec<Hit> {
    let (mut hits, mut done) = (Vec::new(), 0);
    let is_kubernetes = ["kind: Secret", "\"kind\": \"Secret\""].iter().any(|kind| text.contains(kind));
    let of_kubernetes = text.match_indices("ata").filter(|_| is_kubernetes);
    let of_kubernetes =
        of_kubernetes.filter_map(|(at, _)| Some(at - text[..at].bytes().rev().take(40).position(|it| it == b'\n')?));
    let mut starts: Vec<usize> = if is_kubernetes { cued.chain(of_kubernetes).collect() } else { cued.collect() };
    starts.sort_unstable();
    starts.dedup();
    for start in starts {
        let lines = Some(&text[start..]).filter(|_| start >= done);
        if let Some((found, end)) =
            lines.and_then(|lines| block(text, lines, is_kubernetes).or_else(|| columns(text, lines)))
        {
            hits.extend(found);
            done = end;
        }
    }
    if text.contains("kty") {
        hits.extend(private_parts_of_web_keys(text));
        hits.sort_by_key(|(range, _)| range.start);
    }
    hits
}
