//! A person who holds a run, sets its pace and intervenes, by requests that come as lines of JSON.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use config::InputErrors;
use playback::OperatorRequest;
use scenario::{Intervention, RosSettings};
use sim_node::Simulation;

use crate::{InvalidRun, RealTimeFactor};

/// So many may wait, and so many are taken between two ticks.
const MOST_REQUESTS: usize = 64;

/// How an operator is shown the run.
pub trait OperatorDisplay {
    /// It is called at the start, after every tick, and now and then during a pause.
    fn show(&mut self, simulation: &Simulation, outlook: OperatorSettings) -> Result<(), InvalidRun>;
}

/// How the operator has things.
#[derive(Clone, Copy)]
pub struct OperatorSettings {
    /// Whether the clock stands still.
    pub is_paused: bool,
    /// How fast it goes otherwise.
    pub rate: RealTimeFactor,
    /// The vehicle whose camera is wanted.
    pub looks_from: Option<usize>,
}

/// The run's end of its link to an operator.
pub struct OperatorConnection {
    feed: Box<dyn OperatorDisplay>,
    /// `None` once the operator has gone.
    requests: Option<Receiver<String>>,
    /// How many more may be taken, during a pause.
    ticks_left: Option<u64>,
    /// One that has been asked for, until the run takes it.
    pub(crate) new_rate: Option<RealTimeFactor>,
    looks_from: Option<usize>,
}

impl OperatorConnection {
    /// Reads requests from one stream, and shows the run through a feed.
    pub fn new(requests: impl Read + Send + 'static, feed: impl OperatorDisplay + 'static) -> Self {
        let (sender, receiver) = sync_channel(MOST_REQUESTS);
        std::thread::spawn(move || {
            BufReader::new(requests).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self {
            feed: Box::new(feed),
            requests: Some(receiver),
            ticks_left: None,
            new_rate: None,
            looks_from: None,
        }
    }

    pub(crate) fn show(&mut self, simulation: &Simulation, rate: RealTimeFactor) -> Result<(), InvalidRun> {
        self.feed.show(
            simulation,
            OperatorSettings { is_paused: self.ticks_left.is_some(), rate, looks_from: self.looks_from },
        )
    }

    /// Carries out what has been asked, and says whether the next tick may be taken. A pause waits a moment for a request.
    pub(crate) fn attend(&mut self, simulation: &mut Simulation) -> Result<bool, InvalidRun> {
        let mut wait = if self.ticks_left == Some(0) { bridge_protocol::BEAT } else { Duration::ZERO };
        for _ in 0..MOST_REQUESTS {
            let Some(requests) = &self.requests else { break };
            let request = match requests.recv_timeout(std::mem::take(&mut wait)) {
                Ok(line) => serde_json::from_str(&line),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    self.leave(simulation);
                    break;
                }
            };
            let outcome = match request {
                Ok(OperatorRequest::Stop) => Err("an operator stopped the run")?,
                Ok(request) => self.carry_out(request, simulation),
                Err(error) => Err(error.into()),
            };
            outcome.unwrap_or_else(|cause| tracing::warn!("a request was refused: {cause}"));
        }
        let may_step = self.ticks_left != Some(0);
        self.ticks_left = self.ticks_left.map(|ticks| ticks.saturating_sub(1));
        Ok(may_step)
    }

    fn carry_out(&mut self, request: OperatorRequest, simulation: &mut Simulation) -> Result<(), InvalidRun> {
        match request {
            OperatorRequest::Play => self.ticks_left = None,
            OperatorRequest::Pause | OperatorRequest::Stop => self.ticks_left = Some(0),
            OperatorRequest::Step => {
                let step = simulation.scenario().ros.lock_step.unwrap_or(RosSettings::STEP);
                self.ticks_left = Some(self.ticks_left.unwrap_or(0) + step.0);
            }
            OperatorRequest::Rate(None) => self.new_rate = Some(RealTimeFactor::MAX),
            OperatorRequest::Rate(Some(rate)) => self.new_rate = Some(rate.to_string().parse()?),
            OperatorRequest::Look(vehicle) => self.looks_from = vehicle,
            OperatorRequest::Intervene(intervention) => {
                simulation.intervene(intervention).map_err(in_one_line)?
            }
        }
        Ok(())
    }

    /// Nothing is left waiting for an operator who has gone.
    fn leave(&mut self, simulation: &mut Simulation) {
        (self.requests, self.ticks_left, self.looks_from) = (None, None, None);
        release_all_vehicles(simulation);
    }
}

pub fn release_all_vehicles(simulation: &mut Simulation) {
    for vehicle in 0..simulation.scenario().vehicles.len() {
        if simulation.is_operated(vehicle) {
            let vehicle = simulation.scenario().vehicles[vehicle].name.clone();
            _ = simulation.intervene(Intervention::Release { vehicle });
        }
    }
}

/// An operator wrote no file, so there is no place to show.
fn in_one_line(errors: InputErrors) -> String {
    let parts =
        errors.as_slice().iter().flat_map(|error| [Some(&error.message), error.help.as_ref()]).flatten();
    parts.cloned().collect::<Vec<_>>().join("; ")
}
