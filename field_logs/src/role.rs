//! What the topics of a log can be used as.

use serde::Serialize;

/// What a topic can be used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Role {
    Pose,
    Fix,
    Command,
    Imu,
}

impl Role {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::Pose, Self::Fix, Self::Command, Self::Imu];

    /// As in `--pose-topic`.
    pub fn name(self) -> &'static str {
        ["pose", "fix", "command", "imu"][self as usize]
    }

    /// Goals are poses too, and a receiver gives its velocity as a twist.
    pub(crate) fn fits(self, topic: &str) -> bool {
        let has = |words: &[&str]| words.iter().any(|word| topic.to_lowercase().contains(word));
        match self {
            Self::Pose => !has(&["goal", "initialpose", "setpoint"]),
            Self::Command => has(&["cmd", "command"]),
            Self::Fix | Self::Imu => true,
        }
    }
}
