//! What became of the rows, features or cells of each file that was read.
//!
//! A reader counts into an [`InputSummary`] and submits it. As with [`crate::store`], whoever wants the accounts wraps the
//! loading in [`InputSummary::collect`], so that no loader has to pass them on.

use std::cell::RefCell;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// One reading of one file. `read` is `used` plus all that is `left_out`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputSummary {
    /// As the user named it.
    pub file: String,
    /// What it was read for, such as `route` or `buildings`.
    pub used_as: String,
    /// What is counted, such as `rows`.
    pub items: String,
    /// How many were found.
    pub read: u64,
    /// How many took effect.
    pub used: u64,
    /// The others, by reason.
    pub left_out: Vec<SkippedItems>,
}

/// Items that were not used, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkippedItems {
    /// How many.
    pub count: u64,
    /// Why.
    pub reason: String,
    /// The first few of them.
    pub examples: Vec<String>,
}

thread_local! {
    static SUBMITTED: RefCell<Option<Vec<InputSummary>>> = const { RefCell::new(None) };
}

impl InputSummary {
    const MOST_EXAMPLES: usize = 5;

    /// With nothing counted yet.
    pub fn new(file: &Path, used_as: &str, items: &str) -> Self {
        let (file, used_as, items) = (file.display().to_string(), used_as.into(), items.into());
        Self { file, used_as, items, read: 0, used: 0, left_out: Vec::new() }
    }

    /// Counts items that are used.
    pub fn add_used(&mut self, count: usize) {
        self.read += count as u64;
        self.used += count as u64;
    }

    /// Counts items that are left out. `example` names one, and is asked for only while there are few.
    pub fn leave_out(&mut self, count: usize, reason: &str, example: impl FnOnce() -> Option<String>) {
        if count == 0 {
            return;
        }
        self.read += count as u64;
        let index = self.left_out.iter().position(|known| known.reason == reason).unwrap_or_else(|| {
            self.left_out.push(SkippedItems { count: 0, reason: reason.into(), examples: Vec::new() });
            self.left_out.len() - 1
        });
        let SkippedItems { count: all, examples, .. } = &mut self.left_out[index];
        *all += count as u64;
        if examples.len() < Self::MOST_EXAMPLES {
            let short = example().map(|text| text.chars().take(80).collect());
            examples.extend(short.filter(|example| !examples.contains(example)));
        }
    }

    /// The same for items that have been counted as used.
    pub fn withdraw(&mut self, count: usize, reason: &str, example: impl FnOnce() -> Option<String>) {
        let count = self.used.min(count as u64);
        (self.read, self.used) = (self.read - count, self.used - count);
        self.leave_out(count as usize, reason, example);
    }

    /// Hands it to whoever collects. The same reading of the same file counts once.
    pub fn submit(self) {
        SUBMITTED.with_borrow_mut(|submitted| {
            if let Some(all) = submitted.as_mut().filter(|all| !all.contains(&self)) {
                all.push(self);
            }
        });
    }

    /// Loads something, and gives the accounts of all that it read.
    pub fn collect<T>(load: impl FnOnce() -> T) -> (T, Vec<Self>) {
        let before = SUBMITTED.replace(Some(Vec::new()));
        let loaded = load();
        (loaded, SUBMITTED.replace(before).unwrap_or_default())
    }
}

impl fmt::Display for InputSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, used_as, items, read, used, left_out } = self;
        write!(out, "{file}, as {used_as}: used {used} of {read} {items}")?;
        left_out.iter().try_for_each(|left_out| write!(out, "; left out {left_out}"))
    }
}

impl fmt::Display for SkippedItems {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.count, self.reason)?;
        let has_more =
            self.examples.len() == InputSummary::MOST_EXAMPLES && self.count > self.examples.len() as u64;
        match self.examples.join(", ") {
            none if none.is_empty() => Ok(()),
            some => write!(out, " ({some}{})", if has_more { ", ..." } else { "" }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_read_is_what_was_used_and_left_out() {
        let ((), accounts) = InputSummary::collect(|| {
            for _ in 0..2 {
                let mut account = InputSummary::new(Path::new("a.csv"), "route", "rows");
                account.add_used(10);
                (1..=7).for_each(|line| account.leave_out(1, "with no fix", || Some(format!("line {line}"))));
                account.withdraw(2, "too near", || None);
                account.submit();
            }
        });
        let said = "a.csv, as route: used 8 of 17 rows; \
            left out 7 with no fix (line 1, line 2, line 3, line 4, line 5, ...); left out 2 too near";
        assert_eq!(accounts.iter().map(InputSummary::to_string).collect::<Vec<_>>(), [said]);
    }
}
