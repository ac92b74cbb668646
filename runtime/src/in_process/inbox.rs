//! The messages of one topic that a stack in the process can still read.

use std::collections::VecDeque;
use std::sync::Arc;

/// Each is CDR. Copies of a simulation share them.
#[derive(Clone, Default)]
pub(super) struct Inbox {
    messages: VecDeque<Arc<Vec<u8>>>,
    /// Whether the only one is from before the present step.
    is_old: bool,
}

impl Inbox {
    /// As in ROS, the oldest is lost once there are more than `depth`.
    pub fn add(&mut self, message: Vec<u8>, depth: usize) {
        if std::mem::take(&mut self.is_old) || self.messages.len() == depth {
            self.messages.pop_front();
        }
        self.messages.push_back(message.into());
    }

    pub fn begin_step(&mut self) {
        self.messages.drain(..self.messages.len().saturating_sub(1));
        self.is_old = true;
    }

    pub fn latest(&self) -> Option<&[u8]> {
        self.messages.back().map(|message| message.as_slice())
    }

    pub fn of_step(&self) -> impl Iterator<Item = &[u8]> {
        self.messages.iter().filter(|_| !self.is_old).map(|message| message.as_slice())
    }
}
