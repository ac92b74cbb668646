//! The lines of a stack's log that are most likely to say what went wrong.

use std::collections::VecDeque;

/// How many warnings and errors are kept.
const KEPT: usize = 3;
const SIGNS: [&str; 7] = ["error", "fatal", "warn", "exception", "fail", "not found", "denied"];

/// The last few different warnings and errors, and the very last line.
#[derive(Default)]
pub struct ErrorLines {
    errors: VecDeque<String>,
    last: Option<String>,
}

impl ErrorLines {
    pub fn add(&mut self, line: &str) {
        let line = line.trim();
        if line.is_empty() {
            return;
        }
        let lower = line.to_lowercase();
        self.last = None;
        if !SIGNS.iter().any(|sign| lower.contains(sign)) {
            return self.last = Some(line.into());
        }
        // A line that is repeated differs in its stamp and its figures.
        let words = |line: &str| line.replace(|letter: char| letter.is_ascii_digit(), "");
        self.errors.retain(|earlier| words(earlier) != words(line));
        self.errors.push_back(line.into());
        self.errors.drain(..self.errors.len().saturating_sub(KEPT));
    }

    /// Oldest first, each as a finding.
    pub fn findings(&self) -> Vec<String> {
        let short =
            |line: &String| line.chars().filter(|letter| !letter.is_control()).take(300).collect::<String>();
        self.errors
            .iter()
            .chain(&self.last)
            .map(|line| format!("the stack printed: {}", short(line)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_errors_do_not_crowd_out_the_cause() {
        let mut lines = ErrorLines::default();
        ["[WARN] old", "[WARN] older", "starting", "[ERROR] no map"].iter().for_each(|line| lines.add(line));
        (0..50).for_each(|second| lines.add(&format!("[ERROR] [{second}.5] Goal failed")));
        ["[INFO] waiting for tf", " "].iter().for_each(|line| lines.add(line));
        let kept = ["[WARN] older", "[ERROR] no map", "[ERROR] [49.5] Goal failed", "[INFO] waiting for tf"];
        assert_eq!(lines.findings(), kept.map(|line| format!("the stack printed: {line}")));
    }
}
