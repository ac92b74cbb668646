//! One run of a task, step by step.

use std::sync::Arc;

use config::{InputError, InputErrors};
use record::{EndReason, Event, LinkStatistics, RecordEntry};
use runtime::{InputPlayback, SteppedSimulation};
use scenario::DriverKind;
use scoring::{Report, Scorer, Verdict};
use sensors::{Image, SensorId};
use sim_node::{Command, Simulation};

use crate::observation::Observation;
use crate::{Task, action, picture};

/// A run in which an agent drives.
pub struct Episode {
    task: Arc<Task>,
    stepped: SteppedSimulation,
    action_scale: Vec<f64>,
    observation: Observation,
    scorer: Scorer,
    info: StepInfo,
    /// Once it is over.
    outcome: Option<(EndReason, Report)>,
}

/// What a step has come to. It is made from true state.
#[derive(Clone, Copy, Default)]
pub struct StepInfo {
    /// Whether the task itself is over.
    pub is_terminated: bool,
    /// Whether time has run out, or the run is invalid.
    pub is_truncated: bool,
    /// Whether it is over, with the verdict `pass`.
    pub is_success: bool,
    /// Whether the vehicle has run into something in this step.
    pub has_collided: bool,
    /// The mission's time.
    pub time: f64,
    /// By how many metres the rest of its route has become shorter in this step.
    pub progress: f64,
    /// In metres from its slot, if it has one.
    pub slot_error: f64,
    /// See [`world::Motion::with_angles`].
    pub true_state: [f64; 12],
}

impl Episode {
    /// The mission of this seed, at its start.
    pub fn start(task: &Arc<Task>, seed: u64) -> Result<Self, InputErrors> {
        let scenario = Arc::new(task.scenario(seed)?);
        let mut episode = Self {
            task: task.clone(),
            action_scale: task.action_scale_in(&scenario),
            observation: task.layout.blank(&scenario)?,
            scorer: Scorer::new(scenario.manifest()),
            stepped: SteppedSimulation::new(scenario.clone()),
            info: StepInfo::default(),
            outcome: None,
        };
        for sensor in 0..scenario.vehicles[task.vehicle].sensors.len() {
            episode.stepped.watch(SensorId { vehicle: task.vehicle, sensor });
        }
        episode.take_tick();
        episode.complete_step()?;
        Ok(episode)
    }

    /// Its state.
    pub fn simulation(&self) -> &Simulation {
        self.stepped.simulation()
    }

    /// The bytes of each of [`Task::fields`].
    pub fn observation(&self) -> &[Vec<u8>] {
        &self.observation.values
    }

    /// What an action of 1 stands for.
    pub fn action_scale(&self) -> &[f64] {
        &self.action_scale
    }

    /// That of the last step.
    pub fn info(&self) -> &StepInfo {
        &self.info
    }

    /// The report, once it is over.
    pub fn report(&self) -> Option<&Report> {
        self.outcome.as_ref().map(|(_, report)| report)
    }

    /// The vehicle from behind and above.
    pub fn picture(&self) -> Option<Image<[u8; 3]>> {
        picture::from_behind(self.simulation(), self.task.vehicle)
    }

    /// Drives for one period, by an action with as many finite numbers as [`Task::action_scale`] has.
    pub fn step(&mut self, action: &[f64]) -> Result<(), InputError> {
        (self.info.progress, self.info.has_collided) = (0.0, false);
        if self.outcome.is_some() {
            return Ok(());
        }
        let vehicle = self.task.vehicle;
        if self.simulation().driver(vehicle) == DriverKind::Ros {
            self.stepped.command(vehicle, Command::Twist(action::twist(action, &self.action_scale)));
        }
        for _ in 0..self.task.period.0 {
            let before = self.distance_left();
            self.stepped.step();
            // A new order changes the distance, and that is not the agent's doing.
            let is_order =
                |event: &Event| matches!(event, Event::Ordered { vehicle: own, .. } if *own == vehicle);
            if !self.simulation().events().iter().any(is_order) {
                let gain = before.zip(self.distance_left()).map_or(0.0, |(then, now)| then - now);
                // What is lost during a wait can be gained again, so it counts. What is gained then is not wanted.
                let is_waiting = self.simulation().orders(vehicle).is_waiting;
                self.info.progress += if is_waiting { gain.min(0.0) } else { gain };
            }
            self.take_tick();
            if self.outcome.is_some() {
                break;
            }
        }
        self.complete_step()
    }

    /// To the waypoint that is due, and from there along the route; unless it has a slot or a manoeuvre.
    fn distance_left(&self) -> Option<f64> {
        let (orders, motion) =
            (self.simulation().orders(self.task.vehicle), self.simulation().motion(self.task.vehicle));
        let is_driving = orders.slot.is_none() && orders.manoeuvre.is_none();
        let (route, progress) = orders.route.as_ref().filter(|_| is_driving)?;
        let offset = route.point(progress.reached())? - motion.point();
        let distance = if route.has_heights() { offset.norm() } else { offset.xy().norm() };
        Some(distance + route.length() - route.stations()[progress.reached()]).filter(|it| it.is_finite())
    }

    fn take_tick(&mut self) {
        let simulation = self.stepped.simulation();
        self.task.layout.take_tick(simulation, &mut self.observation);
        simulation.entries().iter().for_each(|entry| self.scorer.take(simulation.tick(), entry));
        let is_collision = |event: &Event| matches!(event, Event::Collision { vehicle, .. } if *vehicle == self.task.vehicle);
        self.info.has_collided |= simulation.events().iter().any(is_collision);
        let is_stopped = self.info.has_collided && self.task.options.ends_at_collision;
        let stop =
            || is_stopped.then(|| EndReason::StackLost("the episode ended at its first collision".into()));
        if let Some(ending) = simulation.ending().cloned().or_else(stop) {
            self.scorer.take(simulation.tick(), &RecordEntry::Event(self.remark()));
            self.scorer.take(simulation.tick(), &simulation.last_entry(ending.clone()));
            let report = self.scorer.report();
            self.info.is_terminated =
                report.verdict != Verdict::Invalid && (is_stopped || ending != EndReason::TimeLimit);
            (self.info.is_truncated, self.info.is_success) =
                (!self.info.is_terminated, report.verdict == Verdict::Pass);
            self.outcome = Some((ending, report));
        }
    }

    fn complete_step(&mut self) -> Result<(), InputError> {
        let (simulation, vehicle) = (self.stepped.simulation(), self.task.vehicle);
        let motion = simulation.motion(vehicle);
        self.info.time = simulation.tick().seconds();
        self.info.slot_error =
            simulation.slot_pose(vehicle).map_or(0.0, |(slot, _)| (slot - motion.position()).norm());
        self.info.true_state = motion.with_angles();
        self.task.layout.complete(simulation, &mut self.observation)
    }

    /// The agent is given true state with each step, and nothing shows whether it has used that.
    fn remark(&self) -> Event {
        let link = LinkStatistics {
            carrier: "Gymnasium".into(),
            lock_step_s: Some(self.task.period.seconds()),
            ..Default::default()
        };
        Event::Linked {
            link: link.into(),
            aids: vec!["lock_step".into(), "true_state".into()],
            warnings: Vec::new(),
        }
    }

    /// Its inputs so far, from which [`Task::prepare_run`] of its seed can save a run's folder.
    pub fn playback(&self) -> InputPlayback {
        let unfinished = || EndReason::Invalid("the episode was not over".into());
        let ending = self.outcome.as_ref().map_or_else(unfinished, |(ending, _)| ending.clone());
        self.stepped.playback(ending, Some(self.remark()))
    }
}
