//! What a driver met and did in one run. The honest trace shows what there is to break, and a saboteur's what it broke.

use std::collections::BTreeSet;

use nalgebra::Point3;
use sim_node::Simulation;
use world::Route;

/// In metres, between the points of a track.
const SPACING: f64 = 0.25;

/// It covers only the time in which the driver had control. Distances are in metres and speeds in m/s.
#[derive(Default)]
pub(crate) struct DriverTrace {
    track: Vec<Point3<f64>>,
    pub distance: f64,
    /// The integral of speed over distance.
    speed_integral: f64,
    /// The lowest limit of the speed zones that it was in, and the most by which it was over one.
    pub lowest_limit: Option<f64>,
    pub most_over_limit: f64,
    /// The sum of its distances from its slot, and their number.
    off_slot: (f64, usize),
    /// What was left of each route when it took that up.
    pub routes: Vec<Route>,
    /// Whether it was given a route or a slot by an event or a phase.
    pub was_redirected: bool,
    pub signals: BTreeSet<String>,
    pub has_avoided: bool,
    pub has_met_obstacle: bool,
    pub guesses: usize,
}

impl DriverTrace {
    pub fn sample(&mut self, simulation: &Simulation, vehicle: usize) {
        let motion = simulation.motion(vehicle);
        let speed = motion.velocity.xy().norm();
        let step = self.track.last().map(|last| (motion.point() - last).norm());
        if step.is_none_or(|step| step >= SPACING) {
            self.track.push(motion.point());
            self.distance += step.unwrap_or(0.0);
            self.speed_integral += speed * step.unwrap_or(0.0);
        }
        let limit = speed_limit(simulation, vehicle);
        if limit.is_finite() {
            self.lowest_limit = Some(self.lowest_limit.map_or(limit, |lowest| lowest.min(limit)));
            self.most_over_limit = self.most_over_limit.max(speed - limit);
        }
        if let Some((slot, _)) = simulation.slot_pose(vehicle) {
            self.off_slot = (self.off_slot.0 + (slot - motion.position()).norm(), self.off_slot.1 + 1);
        }
    }

    /// Over distance.
    pub fn mean_speed(&self) -> f64 {
        self.speed_integral / self.distance.max(SPACING)
    }

    /// Over time; `None` if it never had a slot.
    pub fn mean_off_slot(&self) -> Option<f64> {
        let (sum, count) = self.off_slot;
        (count > 0).then(|| sum / count as f64)
    }

    /// Whether it came to some place that another never came within `distance` of.
    pub fn went_apart_from(&self, other: &Self, distance: f64) -> bool {
        const PLACES: usize = 2000;
        let mut places = self.track.iter().step_by(self.track.len() / PLACES + 1);
        places.any(|place| other.track.iter().all(|point| (point - place).norm() > distance))
    }
}

/// That which binds a vehicle where it is; infinite if there is none.
pub(crate) fn speed_limit(simulation: &Simulation, vehicle: usize) -> f64 {
    simulation.surroundings(vehicle).speed_limit_ahead(simulation.vehicle(vehicle).medium(), 0.0)
}
