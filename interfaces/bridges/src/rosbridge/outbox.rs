//! What waits to be sent to one client. A slow client loses old messages, and holds nothing up.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use tungstenite::Message;

use super::protocol::{Compression, Publication};

/// Of all kinds together, for a client that asks and never reads.
const MOST_LETTERS: usize = 10_000;

pub(super) enum Letter {
    /// It is encoded only when its turn comes, and by the client's own thread.
    Publication(Arc<Publication>, Compression),
    Frame(Message),
}

#[derive(Default)]
pub(super) struct Outbox {
    letters: Mutex<VecDeque<Letter>>,
    has_letters: Condvar,
}

impl Outbox {
    pub fn post(&self, frame: Message) {
        self.push(Letter::Frame(frame), |letters| (letters.len() >= MOST_LETTERS).then_some(0));
    }

    /// No more than `depth` messages of one topic wait.
    pub fn publish(&self, publication: &Arc<Publication>, compression: Compression, depth: usize) {
        let is_alike =
            |letter: &Letter| matches!(letter, Letter::Publication(it, _) if it.topic == publication.topic);
        self.push(Letter::Publication(publication.clone(), compression), |letters| {
            letters
                .iter()
                .position(is_alike)
                .filter(|_| letters.iter().filter(|it| is_alike(it)).count() >= depth)
        });
    }

    fn push(&self, letter: Letter, outdated: impl FnOnce(&VecDeque<Letter>) -> Option<usize>) {
        let mut letters = self.letters.lock().unwrap_or_else(PoisonError::into_inner);
        outdated(&letters).and_then(|index| letters.remove(index));
        letters.push_back(letter);
        self.has_letters.notify_one();
    }

    pub fn take(&self, wait: Duration) -> Option<Letter> {
        let letters = self.letters.lock().unwrap_or_else(PoisonError::into_inner);
        self.has_letters.wait_timeout_while(letters, wait, |letters| letters.is_empty()).ok()?.0.pop_front()
    }
}
