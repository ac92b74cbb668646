//! Telling a stack that has gone from one that is only slow.

use std::time::Instant;

use sim_node::Simulation;

use super::StackSession;
use crate::stack::process::StackProcess;
use crate::stack::services::SimulationState;

/// In seconds. Whoever paused the run may be no more.
const LONGEST_PAUSE: f64 = 600.0;

/// Time spent waiting. It counts only while the carrier beats, so that a stack is not blamed for a hung bridge.
#[derive(Clone, Copy)]
pub(super) struct WaitTimer {
    since: Instant,
    beats: u32,
}

impl WaitTimer {
    pub fn start() -> Self {
        Self { since: Instant::now(), beats: 0 }
    }

    fn exceeds(self, seconds: f64) -> bool {
        self.since.elapsed().min(bridge_protocol::BEAT * self.beats).as_secs_f64() > seconds
    }
}

impl StackSession<'_> {
    pub(super) fn beat(&mut self, simulation: &Simulation) {
        let has_no_publishers =
            self.started.is_some() && self.has_had_publishers && !self.exchange.has_publishers();
        self.has_had_publishers |= self.exchange.has_publishers();
        self.without_publishers =
            has_no_publishers.then(|| self.without_publishers.unwrap_or_else(WaitTimer::start));
        for wait in
            [&mut self.without_publishers, &mut self.step, &mut self.control.pause].into_iter().flatten()
        {
            wait.beats += 1;
        }
        let is_stalled =
            simulation.is_waiting_for_commands() && simulation.stack_has_work() && self.absence().is_none();
        self.exchange.diagnose(self.started.is_none() && self.control.resets == 0 || is_stalled);
    }

    /// Why the stack is taken to be gone, if it is.
    pub(super) fn absence(&mut self) -> Option<String> {
        let ended = self
            .process
            .as_mut()
            .and_then(StackProcess::exit_status)
            .map(|status| format!("the stack ended ({status})"));
        let has_left = self.without_publishers.is_some_and(|wait| wait.exceeds(self.scenario.ros.patience));
        let left = has_left.then(|| "the stack left the network (it was killed, stopped or cut off)".into());
        self.given_up.clone().or(ended).or(left)
    }

    /// Whether the simulation must wait, for a lock-step's answer or for the end of a pause.
    pub(super) fn is_held(&mut self) -> bool {
        if let Some(cause) = self.absence() {
            self.given_up = self.step.map(|_| cause);
            return false;
        }
        if self.control.pause.is_some_and(|pause| pause.exceeds(LONGEST_PAUSE)) {
            self.exchange.warning_log.warn(&format!("a pause was ended after {LONGEST_PAUSE} s"));
            self.control.play();
        }
        if self.control.state == SimulationState::Paused && self.control.ticks_left == 0 {
            self.step = self.step.map(|_| WaitTimer::start());
            self.pacer.resume();
            return true;
        }
        let (clock, patience) = (self.exchange.clock, self.scenario.ros.patience);
        let Some((step, (topic, done))) = self.step.zip(self.exchange.unanswered(clock)) else {
            return false;
        };
        if step.exceeds(patience) {
            let done = done.map_or("none".into(), |done| format!("{:.2} s", done.seconds()));
            self.given_up = Some(format!(
                "the stack timed out in lock-step ({topic} did not answer the stamp {:.2} s within `ros.patience`, {patience} s; its latest was {done})",
                clock.seconds()
            ));
        }
        self.given_up.is_none()
    }
}
