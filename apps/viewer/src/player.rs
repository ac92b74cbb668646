//! Which moment is shown, and how time passes: the viewer's own, or that of a live run.

use playback::{OperatorRequest, PlaybackRate};

use crate::say;
use crate::timeline::Timeline;

const RATES: [f64; 9] = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0];
/// The picture may be this many seconds of the wall clock behind a live run, to move evenly between its frames.
const SLACK: f64 = 0.2;

pub struct PlaybackClock {
    /// It may be ahead of what has been loaded, and then waits for that.
    pub time: f64,
    own: PlaybackRate,
    /// `None` unless there is a run under way.
    run: Option<PlaybackRate>,
    is_at_head: bool,
}

impl PlaybackClock {
    pub fn at(time: f64) -> Self {
        Self { time, own: PlaybackRate { rate: Some(1.0), is_paused: false }, run: None, is_at_head: false }
    }

    pub fn live() -> Self {
        Self { is_at_head: true, ..Self::at(0.0) }
    }

    /// Whether it shows a run as that happens. Pause and rate are then the run's.
    pub fn is_live(&self) -> bool {
        self.is_at_head && self.run.is_some()
    }

    pub fn pace(&self) -> PlaybackRate {
        self.run.filter(|_| self.is_at_head).unwrap_or(self.own)
    }

    pub fn advance(&mut self, elapsed: f64, timeline: &Timeline) {
        self.run = timeline.live_pace;
        let (head, pace) = (timeline.head(), self.pace());
        let rate = pace.rate.unwrap_or(f64::MAX);
        if self.is_live() {
            self.time = (self.time + elapsed * rate).max(head - SLACK * rate).min(head);
        } else if !pace.is_paused && self.time < head {
            self.time = (self.time + elapsed * rate).min(head);
            self.is_at_head = self.time == head;
        }
        self.time = self.time.min(timeline.duration());
    }

    pub fn seek(&mut self, time: f64, timeline: &Timeline) {
        self.time = time.clamp(0.0, timeline.duration());
        self.is_at_head = time >= timeline.head();
    }

    pub fn toggle_pause(&mut self) {
        match self.is_live() {
            true => say(&if self.pace().is_paused { OperatorRequest::Play } else { OperatorRequest::Pause }),
            false => self.own.is_paused ^= true,
        }
    }

    pub fn change_rate(&mut self, is_faster: bool) {
        let present = self.pace().rate.unwrap_or(f64::INFINITY);
        let next = match is_faster {
            true => RATES.into_iter().find(|rate| *rate > present),
            false => RATES.into_iter().rfind(|rate| *rate < present),
        };
        match next {
            Some(_) if self.is_live() => say(&OperatorRequest::Rate(next)),
            Some(_) => self.own.rate = next,
            None => {}
        }
    }
}
