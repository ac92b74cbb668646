//! Counting what a link has had to drop.

use std::collections::BTreeMap;

/// How often each thing has gone amiss. The causes are ours, not the sender's, so there are few.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DropCounts(BTreeMap<&'static str, u64>);

impl DropCounts {
    /// Counts one more.
    pub fn count(&mut self, cause: &'static str) {
        *self.0.entry(cause).or_default() += 1;
    }

    /// Of all causes.
    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// A line for each cause, such as `DIS: a malformed PDU was dropped (3 times)`.
    pub fn warnings(&self, link: &str) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(cause, count)| match count {
            1 => format!("{link}: {cause} (once)"),
            _ => format!("{link}: {cause} ({count} times)"),
        })
    }
}
