//! Reads a command line as the simple commands that it runs. Nothing is expanded or run.
//!
//! The built-in components compile this same folder, so it uses nothing else of the host.

mod command;
pub mod failure;
pub mod globs;
#[cfg(test)]
mod tests;
mod walk;

pub use command::{Joint, Simple};

/// In the order in which they start. A line that is no POSIX shell, or was cut short, gives what its first line does.
pub fn read(line: &str) -> Vec<Simple> {
    let first_line = line.trim_start().lines().next().unwrap_or_default();
    let opening = first_line.split("<<").next().unwrap_or_default();
    let as_words = || {
        let words = first_line.split_whitespace().map(String::from).collect();
        vec![Simple { words, typed: first_line.into(), ..Simple::default() }]
    };
    walk::commands(line, 0).or_else(|| walk::commands(opening, 0)).unwrap_or_else(as_words)
}
