//! Reads a transcript of JSON lines as a stream, holding one line at a time.

use super::{LARGEST_INPUT, Progress, Transcript, json};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A file that has not said whose session it is by here never will.
const LATEST_HEADING: u64 = 1 << 20;

/// What the lines of one agent's transcripts mean.
pub trait Format {
    type Line: DeserializeOwned;

    /// The position in its progress is where this line begins.
    fn take(&mut self, line: Self::Line);
    /// Gives up what it was holding back.
    fn finish(&mut self);
    fn progress(&mut self) -> &mut Progress;
}

pub struct Reader<R, F> {
    input: R,
    format: F,
    buffer: Vec<u8>,
}

pub fn open(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(256 * 1024, File::open(path)?))
}

impl<R: BufRead + Seek, F: Format> Reader<R, F> {
    pub fn new(input: R, format: F) -> Self {
        Reader { input, format, buffer: Vec::new() }
    }

    pub fn at(mut self, position: u64) -> io::Result<Self> {
        let progress = self.format.progress();
        if position > progress.position {
            (progress.position, progress.turn_start) = (position, position);
            self.input.seek(SeekFrom::Start(position))?;
        }
        Ok(self)
    }

    /// For a format whose first line names the session. `what` is such a file's name, for the error.
    pub fn past_heading(mut self, what: &str) -> io::Result<Self> {
        while self.progress().session.is_none() && self.progress().position < LATEST_HEADING && self.advance()? {}
        let is_empty = self.input.stream_position()? == 0;
        if self.progress().session.is_none() && !is_empty {
            return Err(io::Error::other(format!("it does not begin as {what} does")));
        }
        Ok(self)
    }
}

impl<R: BufRead, F: Format> Transcript for Reader<R, F> {
    fn advance(&mut self) -> io::Result<bool> {
        self.buffer.clear();
        let mut length = (&mut self.input).take(LARGEST_INPUT as u64).read_until(b'\n', &mut self.buffer)?;
        let is_whole = self.buffer.ends_with(b"\n");
        if length == LARGEST_INPUT && !is_whole {
            length += self.input.skip_until(b'\n')?;
            self.progress().bad_lines += 1;
        } else if !self.buffer.trim_ascii().is_empty() {
            match json::parse(&self.buffer) {
                Ok(line) => self.format.take(line),
                Err(_) if is_whole => self.progress().bad_lines += 1,
                Err(_) => length = 0,
            }
        }
        self.progress().position += length as u64;
        if length == 0 {
            self.format.finish();
        }
        Ok(length > 0)
    }

    fn progress(&mut self) -> &mut Progress {
        self.format.progress()
    }
}

/// The files in or below `root`.
pub fn files_below(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(root).follow_links(true).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The last line that has `word` and that `pick` makes something of. A hook has time only for the end of a file.
pub fn latest<T>(path: &Path, word: &str, pick: impl Fn(Value) -> Option<T>) -> Option<T> {
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    let length = file.metadata().ok()?.len();
    [16 << 10, 256 << 10, 4 << 20].into_iter().find_map(|reach: u64| {
        let mut end = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(reach))).ok()?;
        (&mut file).take(reach).read_to_end(&mut end).ok()?;
        let lines = end.rsplit(|&byte| byte == b'\n');
        let mut naming = lines.filter(|line| memchr::memmem::find(line, word.as_bytes()).is_some());
        naming.find_map(|line| pick(json::parse(line).ok()?))
    })
}
