//! The lines of a failed command's output that say what went wrong, told by their form.

const MOST_READ: usize = 400;
const LONGEST: usize = 400;

/// As in `cart.py:12` and `cart.ts(12,3)`.
fn is_location(word: &str) -> bool {
    let is_file = |file: &str| {
        file.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && end.len() <= 5)
    };
    let place = word.split_once([':', '(']);
    place.is_some_and(|(file, line)| is_file(file) && line.starts_with(|c: char| c.is_ascii_digit()))
}

/// As in `KeyError: 'id'`, `error[E0308]: mismatched types` and `--- FAIL: TestTotal`.
fn has_label(line: &str) -> bool {
    let lower = line.to_lowercase();
    let is_label = |label: &str| ["error", "exception", "fail", "fatal", "panic"].iter().any(|it| label.contains(it));
    let labelled = lower.match_indices(": ").take(2).any(|(at, _)| at <= 80 && is_label(&lower[..at]));
    labelled || ["FAILED ", "E   ", "● "].iter().any(|start| line.starts_with(start))
}

fn is_telling(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_located = words.len() >= 3 && words[..2].iter().any(|word| is_location(word)) && words[0] != "at";
    is_located || has_label(line)
}

/// It opens one test's report, so what follows is about that test, and what came before is not.
pub fn names_test(line: &str) -> bool {
    ["--- FAIL: ", "● "].iter().any(|start| line.starts_with(start))
}

/// In their order. A short output with no line of such a form is told by all of it.
pub fn telling_lines(output: &str) -> Vec<&str> {
    let is_said =
        |line: &&str| (4..=LONGEST).contains(&line.len()) && !line.starts_with("Exit code") && !line.starts_with('<');
    let lines: Vec<&str> = output.lines().take(MOST_READ).map(str::trim).filter(is_said).collect();
    let start = lines.iter().position(|line| names_test(line)).unwrap_or(0);
    let telling: Vec<&str> = lines[start..].iter().copied().filter(|line| is_telling(line)).collect();
    if telling.is_empty() && lines.len() <= 6 { lines } else { telling }
}

#[test]
fn a_runners_banner_tells_nothing() {
    let output =
        "Exit code 2\n[lint] $ lint ./...\ncart.go:12:3: total is unused\nmake: *** [Makefile:4: lint] Error 1";
    assert_eq!(telling_lines(output), ["cart.go:12:3: total is unused"]);
}

#[test]
fn what_passing_tests_printed_tells_nothing() {
    let output = "Error: deadline exceeded\n--- FAIL: TestTotal (0.1s)\n    cart_test.go:9: got 3, want 4";
    assert_eq!(telling_lines(output), ["--- FAIL: TestTotal (0.1s)", "cart_test.go:9: got 3, want 4"]);
}
