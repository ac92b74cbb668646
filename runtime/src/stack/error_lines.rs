//! The lines of a stack's log that are most likely to say what went wrong.

/// How many errors are kept from the start, where the cause often is, and from the end.
const KEPT: usize = 2;
const SIGNS_OF_ERROR: [&str; 7] = ["error", "fatal", "exception", "assertion", "fail", "not found", "denied"];
/// Most of a ROS node's warnings are harmless.
const SIGNS_IN_WARNING: [&str; 3] = ["fail", "timed out", "collision"];

/// The first and the last few different errors, and the very last line.
#[derive(Clone, Default)]
pub struct ErrorLines {
    errors: Vec<String>,
    last: Option<String>,
}

impl ErrorLines {
    pub fn add(&mut self, line: &str) {
        let line = line.trim();
        let lower = line.to_lowercase();
        let signs: &[_] = match () {
            () if line.is_empty() => return,
            () if lower.contains("[info]") => &[],
            () if lower.contains("[warn") => &SIGNS_IN_WARNING,
            () => &SIGNS_OF_ERROR,
        };
        self.last = (!signs.iter().any(|sign| lower.contains(sign))).then(|| line.into());
        // A line that is repeated differs in its stamp and its figures.
        let words = |line: &str| line.replace(|letter: char| letter.is_ascii_digit() || letter == '-', "");
        if self.last.is_none() && self.errors.iter().all(|earlier| words(earlier) != words(line)) {
            if self.errors.len() == 2 * KEPT {
                self.errors.remove(KEPT);
            }
            self.errors.push(line.into());
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Oldest first, each as a finding. In a report, backticks are only for our own names.
    pub fn findings(&self) -> Vec<String> {
        let short =
            |line: &String| line.chars().filter(|letter| !letter.is_control()).take(300).collect::<String>();
        self.errors
            .iter()
            .chain(&self.last)
            .map(|line| format!("the stack printed: {}", short(line).replace('`', "'")))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_repeats_nor_consequences_crowd_out_the_cause() {
        let mut lines = ErrorLines::default();
        let start = [
            "[INFO] error codes are set",
            "[WARN] verbose not found",
            "Assertion `p' failed",
            "[ERROR] died",
        ];
        start.iter().for_each(|line| lines.add(line));
        ["a", "b", "c"].iter().for_each(|node| lines.add(&format!("[WARN] {node} timed out")));
        (0..50).for_each(|second| lines.add(&format!("[ERROR] [{second}.5] Goal failed")));
        ["[INFO] waiting for tf", " "].iter().for_each(|line| lines.add(line));
        let kept = [
            "Assertion 'p' failed",
            start[3],
            "[WARN] c timed out",
            "[ERROR] [0.5] Goal failed",
            "[INFO] waiting for tf",
        ];
        assert_eq!(lines.findings(), kept.map(|line| format!("the stack printed: {line}")));
    }
}
