//! Where the vehicles' frames were a short time ago, so that a message can be placed by its stamp.

use std::collections::{HashMap, VecDeque};

use nalgebra::Isometry3;
use sim_node::Simulation;
use world::Tick;

/// Where the two frames of a vehicle that move are.
#[derive(Clone, Copy)]
pub(super) struct FramePoses {
    pub world_from_body: Isometry3<f64>,
    pub world_from_odom: Isometry3<f64>,
}

impl FramePoses {
    pub fn now(vehicle: usize, simulation: &Simulation) -> Self {
        Self {
            world_from_body: simulation.motion(vehicle).world_from_body,
            world_from_odom: simulation.odom_from_map(vehicle).unwrap_or_default().inverse(),
        }
    }
}

/// The recent poses of the vehicles that a stack drives, each with the clock's time.
#[derive(Clone, Default)]
pub struct PoseHistory {
    vehicles: HashMap<usize, VecDeque<(Tick, FramePoses)>>,
    /// What is older has been dropped.
    start: Tick,
    clock: Tick,
}

impl PoseHistory {
    /// Three times what tf2 keeps by default.
    pub(super) const SECONDS: u64 = 30;

    pub(super) fn of(vehicles: impl Iterator<Item = usize>) -> Self {
        Self { vehicles: vehicles.map(|vehicle| (vehicle, VecDeque::new())).collect(), ..Self::default() }
    }

    /// Call at each tick of the clock.
    pub fn note(&mut self, clock: Tick, simulation: &Simulation) {
        self.clock = clock;
        self.start = Tick(clock.0.saturating_sub(Self::SECONDS * Tick::PER_SECOND));
        for (vehicle, poses) in &mut self.vehicles {
            poses.push_back((clock, FramePoses::now(*vehicle, simulation)));
            poses.drain(..poses.partition_point(|(time, _)| *time < self.start));
        }
    }

    /// How far a stamp is behind the clock, by the rules of [`Self::at`].
    pub(super) fn age_of(&self, stamp: Tick) -> Option<Tick> {
        let stamp = if stamp == Tick(0) { self.clock } else { stamp };
        (stamp >= self.start).then(|| Tick(self.clock.0.saturating_sub(stamp.0)))
    }

    /// As in tf2, a stamp of zero means the latest. So does one that is ahead of the clock. `None` if it is too old.
    pub(super) fn at(&self, vehicle: usize, stamp: Tick, simulation: &Simulation) -> Option<FramePoses> {
        let past = self.vehicles.get(&vehicle).filter(|_| stamp > Tick(0));
        match past.and_then(|poses| poses.get(poses.partition_point(|(time, _)| *time < stamp))) {
            Some((_, poses)) => (stamp >= self.start).then_some(*poses),
            None => Some(FramePoses::now(vehicle, simulation)),
        }
    }
}
