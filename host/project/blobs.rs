//! Reads any number of files from git's history through one `git cat-file --batch`.

use super::git::{MOST_OUTPUT, patience};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};

pub struct Blobs {
    child: Child,
    answers: Receiver<Vec<u8>>,
}

/// A line `ID TYPE SIZE`, that many bytes and a line break; or a line that ends in `missing`.
fn read_answer(output: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    let mut words = header.trim_end().rsplit(' ');
    let Some(size) = words.next().and_then(|size| size.parse::<u64>().ok()) else { return Some(Vec::new()) };
    let wanted = if words.next() == Some("blob") { size.min(MOST_OUTPUT) } else { 0 };
    let mut bytes = Vec::new();
    output.take(wanted).read_to_end(&mut bytes).ok()?;
    io::copy(&mut output.take(size - wanted + 1), &mut io::sink()).ok()?;
    Some(bytes)
}

impl Blobs {
    pub fn served_by(mut child: Child) -> Option<Self> {
        let (mut output, (sender, answers)) = (BufReader::new(child.stdout.take()?), mpsc::channel());
        std::thread::spawn(move || std::iter::from_fn(|| read_answer(&mut output)).try_for_each(|it| sender.send(it)));
        Some(Blobs { child, answers })
    }

    /// Empty if there is no such file. After `None`, it cannot be asked again.
    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        if name.contains(['\n', '\r', '\0']) {
            return Some(Vec::new());
        }
        self.child.stdin.as_mut()?.write_all(format!("{name}\n").as_bytes()).ok()?;
        self.answers.recv_timeout(patience()).ok()
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
