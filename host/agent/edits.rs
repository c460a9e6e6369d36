//! Changes to files, in the forms that several agents give them: two texts, a diff, or a patch of many files.

use crate::domain::call::{Action, Call};
use crate::domain::content::{Content, Key};
use crate::evidence::{Change, Text};
use std::path::Path;

/// Of one file. More say nothing new about whether the change is still there.
const MOST_HUNKS: usize = 100;

pub struct FileEdit {
    pub path: String,
    old: String,
    new: String,
    change: Change,
    is_whole: bool,
}

pub fn between(before: &str, after: &str) -> Change {
    Change::between(&Text::of(before.as_bytes()), &Text::of(after.as_bytes()))
}

/// A hunk as it was, or as it is, by the sign of the lines that this side lacks.
fn side(hunk: &[&str], lacking: char) -> String {
    let lines = hunk.iter().filter(|line| !line.starts_with([lacking, '\\', '*']));
    lines.map(|line| line.get(1..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

impl FileEdit {
    pub fn replacing(path: &str, old: &str, new: &str) -> Self {
        FileEdit {
            path: path.into(),
            old: old.into(),
            new: new.into(),
            change: Change::of_fragment(old, new),
            is_whole: false,
        }
    }

    pub fn writing(path: &str, text: &str) -> Self {
        FileEdit { path: path.into(), old: String::new(), new: text.into(), change: between("", text), is_whole: true }
    }

    /// `text` is empty if it is not known what the file held.
    pub fn deleting(path: &str, text: &str) -> Self {
        let change = if text.is_empty() { Change::unknown() } else { between(text, "") };
        FileEdit { path: path.into(), old: text.into(), new: String::new(), change, is_whole: false }
    }

    fn of_hunks(path: &str, lines: &[&str]) -> Self {
        let hunks = lines.split(|line| line.starts_with("@@")).filter(|hunk| !hunk.is_empty());
        let (old, new): (Vec<String>, Vec<String>) = hunks.map(|hunk| (side(hunk, '+'), side(hunk, '-'))).unzip();
        let changes = old.iter().zip(&new).map(|(old, new)| Change::of_fragment(old, new));
        let mut change = changes.take(MOST_HUNKS).fold(Change::default(), Change::then);
        change.is_partial |= old.len() > MOST_HUNKS;
        FileEdit { path: path.into(), old: old.join("\n"), new: new.join("\n"), change, is_whole: false }
    }

    /// From a unified diff of one file.
    pub fn of_diff(path: &str, diff: &str) -> Self {
        FileEdit::of_hunks(path, &diff.lines().skip_while(|line| !line.starts_with("@@")).collect::<Vec<_>>())
    }

    /// Whole texts are better evidence than a fragment.
    pub fn with_texts(self, before: &str, after: &str) -> Self {
        let old = if self.is_whole { before.into() } else { self.old };
        FileEdit { old, change: between(before, after), ..self }
    }

    /// A call whose result is not known yet.
    pub fn to_content(&self, tool: &str, folder: &str) -> Content {
        let (path, action) = (within(folder, &self.path), Action::Edited { old: &self.old, new: &self.new });
        let content = Call { path: &path, ..Call::begun(tool, action) }.to_content(self.change.clone().into());
        content.with(Key::Whole, if self.is_whole { "true" } else { "" })
    }
}

/// The files of a patch that begins with `*** Begin Patch`.
pub fn of_patch(patch: &str) -> Vec<FileEdit> {
    fn heading(line: &str) -> Option<(&str, &str)> {
        line.strip_prefix("*** ")?.split_once(" File: ")
    }
    let lines: Vec<&str> = patch.lines().take_while(|line| line.trim_end() != "*** End Patch").collect();
    let of_file = |lines: &[&str]| {
        let ((verb, path), body) = (heading(lines[0])?, &lines[1..]);
        let moved_to = body.first().and_then(|line| line.strip_prefix("*** Move to: "));
        Some(match verb {
            "Add" => FileEdit::writing(path.trim(), &side(body, '-')),
            "Delete" => FileEdit::deleting(path.trim(), ""),
            _ => FileEdit::of_hunks(moved_to.unwrap_or(path).trim(), &body[usize::from(moved_to.is_some())..]),
        })
    };
    lines.chunk_by(|_, next| heading(next).is_none()).filter_map(of_file).collect()
}

/// Exclusions go by a whole path, so a relative one must not stay so.
pub fn within(folder: &str, path: &str) -> String {
    if path.is_empty() || folder.is_empty() || Path::new(path).has_root() || path.get(1..2) == Some(":") {
        return path.into();
    }
    let (mut folder, mut path) = (folder.trim_end_matches(['/', '\\']), path);
    while let Some((step @ ("." | ".."), rest)) = path.split_once('/').or(Some((path, "")).filter(|_| !path.is_empty()))
    {
        folder =
            if step == "." { folder } else { folder.rsplit_once(['/', '\\']).map_or(folder, |(parent, _)| parent) };
        path = rest;
    }
    if path.is_empty() { folder.into() } else { format!("{folder}/{path}") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_patch_gives_each_file_with_both_its_sides() {
        let patch = "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n*** Move to: c\n@@ fn f\n same\n-old\n+new\n*** Delete File: d\n*** End Patch\n";
        let files = of_patch(&patch.replace('\n', "\r\n"));
        let sides: Vec<[&str; 3]> = files.iter().map(|it| [&*it.path, &it.old, &it.new]).collect();
        assert_eq!(sides, [["a", "", "one"], ["c", "same\nold", "same\nnew"], ["d", "", ""]]);
        assert_eq!(["./x", "../y/z", "/w", ".."].map(|path| within("/a/b", path)), ["/a/b/x", "/a/y/z", "/w", "/a"]);
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn any_body_stays_with_its_file(bodies in prop::collection::vec("([-+ @é]{0,4}\n){0,5}", 0..4)) {
            let files = bodies.iter().enumerate().map(|(number, body)| format!("*** Update File: {number}\n{body}"));
            let paths: Vec<String> = of_patch(&files.collect::<String>()).into_iter().map(|it| it.path).collect();
            prop_assert_eq!(paths, (0..bodies.len()).map(|number| number.to_string()).collect::<Vec<_>>());
        }
    }
}
