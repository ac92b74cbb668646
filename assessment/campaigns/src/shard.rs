//! One of several parts of a campaign, which need know nothing of each other.

use std::fmt;
use std::str::FromStr;

use config::InputError;
use serde::{Deserialize, Serialize};

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    pub(crate) number: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// All of a campaign.
    pub const WHOLE: Self = Self { number: 1, count: 1 };
    const MOST: u32 = 100_000;

    /// Pieces of work are dealt out in turn.
    pub(crate) fn takes(self, piece: usize) -> bool {
        piece % self.count as usize == self.number as usize - 1
    }

    /// Its folder, within the campaign's.
    pub fn folder_name(self) -> String {
        format!("shard-{}-of-{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match text.split_once('/').map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count @ ..=Self::MOST))) if (1..=count).contains(&number) => {
                Ok(Self { number, count })
            }
            _ => Err(InputError::new(format!("`{text}` is not a shard"))
                .help(format!("write it like 2/5; they are counted from 1, up to {}", Self::MOST))),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}
