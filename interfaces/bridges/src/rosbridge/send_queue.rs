//! What waits to be sent to one client. A slow client loses old messages, and holds nothing up.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use tungstenite::Message;

use super::protocol::{Compression, PublishedMessage};

/// Of all kinds together, for a client that asks and never reads.
const MOST_LETTERS: usize = 10_000;

pub(super) enum QueuedMessage {
    /// It is encoded only when its turn comes, and by the client's own thread.
    Publication(Arc<PublishedMessage>, Compression),
    Frame(Message),
}

#[derive(Default)]
pub(super) struct SendQueue {
    letters: Mutex<VecDeque<QueuedMessage>>,
    has_letters: Condvar,
}

impl SendQueue {
    pub fn post(&self, frame: Message) {
        self.push(QueuedMessage::Frame(frame), |letters| (letters.len() >= MOST_LETTERS).then_some(0));
    }

    /// No more than `depth` messages of one topic wait.
    pub fn publish(&self, publication: &Arc<PublishedMessage>, compression: Compression, depth: usize) {
        let is_alike = |letter: &QueuedMessage| matches!(letter, QueuedMessage::Publication(it, _) if it.topic == publication.topic);
        self.push(QueuedMessage::Publication(publication.clone(), compression), |letters| {
            letters
                .iter()
                .position(is_alike)
                .filter(|_| letters.iter().filter(|it| is_alike(it)).count() >= depth)
        });
    }

    fn push(&self, letter: QueuedMessage, outdated: impl FnOnce(&VecDeque<QueuedMessage>) -> Option<usize>) {
        let mut letters = self.letters.lock().unwrap_or_else(PoisonError::into_inner);
        outdated(&letters).and_then(|index| letters.remove(index));
        letters.push_back(letter);
        self.has_letters.notify_one();
    }

    pub fn take(&self, wait: Duration) -> Option<QueuedMessage> {
        let letters = self.letters.lock().unwrap_or_else(PoisonError::into_inner);
        self.has_letters.wait_timeout_while(letters, wait, |letters| letters.is_empty()).ok()?.0.pop_front()
    }
}
