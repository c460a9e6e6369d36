//! Looks for a change in a file as it is now.

use super::change::{Mark, Marked, joined};
use super::{Change, Line, Text};

/// A formatter may join this many lines into one.
const MOST_JOINED: usize = 12;
/// Looking for a line that was wrapped reads the whole file, so only this many are looked for that way.
const MOST_REWRAPPED: usize = 4;
/// Less than this, in another file, is more likely chance than a move.
const LEAST_MOVED: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trace {
    /// Every added line is there, and no removed one is back.
    Holds,
    /// The file is as if it had never been made.
    Undone,
    Altered {
        missing: usize,
    },
}

fn is_reshaped(marked: &Marked, text: &Text) -> bool {
    marked.mark != Mark::Context && text.has_reshaped(marked.line, marked.shape)
}

/// Whether each of a hunk's lines, as they stand before or after the change, is in the text.
fn presence(side: &[Marked], text: &Text) -> Vec<bool> {
    side.iter()
        .zip(presence_of_words(side, text))
        .map(|(marked, is_there)| is_there && !is_reshaped(marked, text))
        .collect()
}

fn presence_of_words(side: &[Marked], text: &Text) -> Vec<bool> {
    if text.has_run(joined(side)) {
        return vec![true; side.len()];
    }
    let mut found = vec![false; side.len()];
    for start in 0..side.len() {
        let mut run = side[start].line;
        for end in start + 1..side.len().min(start + MOST_JOINED) {
            run = run.join(side[end].line);
            if text.has_line(run) {
                found[start..=end].fill(true);
            }
        }
    }
    let mut start = 0;
    for run in side.chunk_by(|a, b| a.mark == b.mark) {
        if run.len() > 1
            && run[0].mark != Mark::Context
            && !run.iter().all(|marked| marked.is_common)
            && text.has_run(joined(run))
        {
            found[start..start + run.len()].fill(true);
        }
        start += run.len();
    }
    let is_there = |at: usize| {
        let (first, last) = (at.saturating_sub(1), side.len().min(at + 2) - 1);
        let stands = |from: usize, to: usize| from < to && text.has_run(joined(&side[from..=to]));
        match side[at] {
            Marked { mark: Mark::Context, .. } => true,
            Marked { is_common: false, line, .. } => text.has_run(line),
            Marked { mark: Mark::Removed, .. } => stands(first, last),
            Marked { line, .. } => {
                stands(first, at)
                    || stands(at, last)
                    || text.has_run(line) && ![first, last].iter().any(|&at| text.has_run(side[at].line))
            }
        }
    };
    found.into_iter().enumerate().map(|(at, found)| found || is_there(at)).collect()
}

fn side(hunk: &[Marked], without: Mark) -> Vec<Marked> {
    hunk.iter().copied().filter(|marked| marked.mark != without).collect()
}

/// What is to be seen of one hunk: for each added line whether it is there, and for each removed one whether it is back.
struct Traces {
    added: Vec<(Marked, bool)>,
    removed: Vec<(Marked, bool)>,
    /// The hunk stands as it did before the change, context and all.
    is_as_before: bool,
}

fn traces(hunk: &[Marked], text: &Text, elsewhere: Option<&Text>, in_part: impl Fn(Line) -> bool) -> Traces {
    let (after, before) = (side(hunk, Mark::Removed), side(hunk, Mark::Added));
    let stands = |lines: &[Marked]| {
        !lines.is_empty() && text.has_run(joined(lines)) && !lines.iter().any(|marked| is_reshaped(marked, text))
    };
    let is_in_part = |side: &[Marked], at: usize| {
        (at == 0 || at + 1 == side.len()) && !text.has_line(side[at].line) && in_part(side[at].line)
    };
    let having = |side: &[Marked], mark: Mark| (0..side.len()).filter(|&at| side[at].mark == mark).collect::<Vec<_>>();
    let (here, there) = (presence(&after, text), elsewhere.map(|other| presence_of_words(&after, other)));
    let is_there = |at: usize| here[at] || there.as_ref().is_some_and(|there| there[at]) || is_in_part(&after, at);
    let added: Vec<_> = having(&after, Mark::Added).into_iter().map(|at| (after[at], is_there(at))).collect();
    let is_gone = added.iter().any(|&(_, is_there)| !is_there);
    let is_intact = stands(&after) && (!added.is_empty() || !stands(&before));
    let found = if is_intact { vec![false; before.len()] } else { presence(&before, text) };
    // While what replaced it is there, an old line counts only in its old place: the same words may have been written elsewhere.
    let is_in_place = |at: usize| {
        let pairs =
            [at.checked_sub(1), Some(at)].into_iter().flatten().filter_map(|first| before.get(first..first + 2));
        added.is_empty() && !before[at].is_common || text.has_line(before[at].line) && pairs.into_iter().any(stands)
    };
    let is_back = |at: usize| if is_gone { found[at] || is_in_part(&before, at) } else { found[at] && is_in_place(at) };
    let removed = having(&before, Mark::Removed).into_iter().map(|at| (before[at], is_back(at))).collect();
    Traces { added, removed, is_as_before: !is_intact && stands(&before) || before.is_empty() && is_gone }
}

/// Every hunk is in the text, context and all: that is the same file under another name.
pub fn stands_whole(change: &Change, text: &Text) -> bool {
    let is_there = |hunk: &Vec<Marked>| text.has_run(joined(&side(hunk, Mark::Removed)));
    !change.is_fragment && change.lines_added() > 0 && change.hunks.iter().all(is_there)
}

/// Most of the change is in this version of its file, even if it was touched up.
pub fn is_mostly_in(change: &Change, source: &[u8], text: &Text) -> bool {
    let mut telling = change.hunks.iter().flatten().filter(|it| it.mark == Mark::Added && !it.is_common).peekable();
    if telling.peek().is_none() || change.lines_added() <= 2 {
        return find(change, source, text, None) == Trace::Holds;
    }
    let found: Vec<bool> = telling.map(|marked| text.has_line(marked.line)).collect();
    found.iter().filter(|&&is_there| is_there).count() * 5 >= found.len() * 3
}

/// The file has enough of the lines to be where they were moved to.
pub fn may_have_gained(change: &Change, text: &Text) -> bool {
    let telling = change.hunks.iter().flatten().filter(|it| it.mark == Mark::Added && !it.is_common);
    telling.enumerate().any(|(at, it)| if at < MOST_REWRAPPED { text.has_run(it.line) } else { text.has_line(it.line) })
}

/// `source` is the file, and `elsewhere` one that its lines may have moved to.
pub fn find(change: &Change, source: &[u8], text: &Text, elsewhere: Option<&Text>) -> Trace {
    let in_part = |line: Line| change.is_fragment && Text::has_words(source, line);
    let hunks: Vec<Traces> = change.hunks.iter().map(|hunk| traces(hunk, text, elsewhere, in_part)).collect();
    let added: Vec<_> = hunks.iter().flat_map(|hunk| &hunk.added).copied().collect();
    let removed: Vec<_> = hunks.iter().flat_map(|hunk| &hunk.removed).copied().collect();
    let missing = added.iter().filter(|&&(_, is_there)| !is_there).count();
    let moved: u32 =
        added.iter().filter(|(marked, _)| !text.has_line(marked.line)).map(|(marked, _)| marked.line.1).sum();
    let all_telling = |lines: &[(Marked, bool)], wanted: bool| {
        let has_unique = lines.iter().any(|(marked, _)| !marked.is_common);
        lines.iter().filter(|(marked, _)| !marked.is_common || !has_unique).all(|&(_, is)| is == wanted)
    };
    let is_as_before = hunks.iter().all(|hunk| hunk.is_as_before);
    match () {
        _ if missing == 0
            && removed.iter().all(|&(_, is_back)| !is_back)
            && (elsewhere.is_none() || moved >= LEAST_MOVED) =>
        {
            Trace::Holds
        }
        _ if is_as_before && missing * 2 > added.len() => Trace::Undone,
        _ if all_telling(&added, false) && all_telling(&removed, true) && (is_as_before || !removed.is_empty()) => {
            Trace::Undone
        }
        _ => Trace::Altered { missing },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn verdict(change: &Change, now: &str) -> Trace {
        let stored = Change::from(String::from(change.clone()));
        find(&stored, now.as_bytes(), &Text::of(now.as_bytes()), None)
    }

    fn between(before: &str, after: &str) -> Change {
        Change::between(&Text::of(before.as_bytes()), &Text::of(after.as_bytes()))
    }

    #[test]
    fn layout_does_not_matter_and_words_do() {
        let change = between("start()\nsend(a)\nend()", "start()\nsend(a, 'retry', 30)\nend()");
        assert_eq!(
            verdict(&change, "end()\r\n\r\n  send(\r\n    a,\r\n    \"retry\",\r\n    30,\r\n  )\r\nstart()"),
            Trace::Holds
        );
        assert_eq!(verdict(&change, "start()\nsend(a, 'retry', 30) + 1\nend()"), Trace::Altered { missing: 1 });
        assert_eq!(verdict(&change, "start()\nsend(a, 're try', 30)\nend()"), Trace::Altered { missing: 1 });
        let change = between("send(\na,\n)\nend()", "send(\na,\nretry,\n)\nend()");
        assert_eq!(verdict(&change, "send(a, retry)\nend()"), Trace::Holds);
        assert_eq!(verdict(&change, "send(a)\nend()"), Trace::Undone);
    }

    #[test]
    fn brackets_and_indentation_count_where_they_alter_the_meaning() {
        for [before, after, same] in [
            ["x = a + b * c", "x = (a + b) * c", "x = ((a + b) * c)"],
            ["go(f(a), b)", "go(f(a, b))", "go(\n  f(a, b),\n)"],
            ["ok = !a && b", "ok = !(a && b)", "ok = (!(a && b));"],
            ["if a:\n  f()\ng()", "if a:\n  f()\n  g()", "if (a):\n\tf()\n\tg()"],
            [" if (a) {\n f()\n }\n g()", " if (a) {\n f()\n g()\n }", "if(a)\n{\n    f();\n    g();\n}"],
            ["db:\n  port: 1\nhost: x", "db:\n  port: 1\n  host: x", "db:\n    port: 1\n    host: 'x'"],
        ] {
            let change = between(before, after);
            let verdicts = [before, after, same].map(|now| verdict(&change, now));
            assert_eq!(verdicts, [Trace::Undone, Trace::Holds, Trace::Holds], "{after}");
            assert_ne!(verdict(&between("", after), before), Trace::Holds, "{after}");
        }
    }

    #[test]
    fn a_line_that_is_also_elsewhere_is_known_by_its_neighbours() {
        let before = "fn a\nlock()\nwork_a()\nfn b\nwork_b()";
        assert_eq!(verdict(&between(before, "fn a\nlock()\nwork_a()\nfn b\nlock()\nwork_b()"), before), Trace::Undone);
    }

    #[test]
    fn part_of_a_line_is_found_by_whole_words() {
        let change = Change::of_fragment("timeout=5", "timeout=30");
        let verdicts = ["30", "5", "300"].map(|value| verdict(&change, &format!("call(url, timeout={value}, x)")));
        assert_eq!(verdicts, [Trace::Holds, Trace::Undone, Trace::Altered { missing: 1 }]);
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn a_change_holds_after_it_and_is_undone_before_it(lines in prop::collection::vec(0..3_u8, 1..40)) {
            let version = |without: u8| lines.iter().enumerate().filter(|&(_, &side)| side != without).map(|(at, _)| format!("line <{at}>\n")).collect::<String>();
            let (before, after) = (version(1), version(2));
            prop_assume!(before != after);
            let change = between(&before, &after);
            prop_assert_eq!((verdict(&change, &after), verdict(&change, &before)), (Trace::Holds, Trace::Undone));
            prop_assert!(change.then(between(&after, &before)).is_empty());
        }

        #[test]
        fn any_stored_text_reads_as_some_change(text in "[-+=*~|. 0-9a-fpé]{0,30}") {
            let once = String::from(Change::from(text));
            prop_assert_eq!(String::from(Change::from(once.clone())), once);
        }
    }
}
