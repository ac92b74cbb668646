//! What a vehicle has been told to do. The simulation and the assessment both keep this, so they cannot disagree.

use nalgebra::{Point2, Point3};
use serde::{Deserialize, Serialize};
use world::{Manoeuvre, Route};

use crate::{RouteProgress, Trail, VehicleTask};

/// A change to a vehicle's orders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// To drive this route, and no longer to follow, manoeuvre or wait.
    Route {
        /// What was left of the old route, with the new one let in.
        route: Route,
        /// How many of its waypoints are behind the vehicle.
        reached: usize,
    },
    /// To keep a place in a formation, and no longer to wait.
    Follow(FormationSlot),
    /// To leave its route for this, and no longer to wait. It is for a craft.
    Manoeuvre(Manoeuvre),
    /// To aim for this speed, in m/s.
    Speed(f64),
    /// To stand still.
    Wait,
    /// To go on after waiting, or after a manoeuvre.
    Resume,
}

/// A place in a formation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormationSlot {
    /// The formation's name.
    pub formation: String,
    /// The vehicle that leads it.
    pub leader: usize,
    /// In metres along the leader's trail.
    pub behind: f64,
    /// In metres from that trail.
    pub left: f64,
}

impl FormationSlot {
    /// Where it is now.
    pub fn position(&self, leader: &Trail) -> Point2<f64> {
        leader.beside(leader.head() - self.behind, self.left)
    }
}

/// The orders in force for one vehicle, and how far it has got with them.
#[derive(Clone, Debug)]
pub struct Orders {
    /// Its waypoints stay due while the vehicle follows or waits.
    pub route: Option<(Route, RouteProgress)>,
    /// While it has one, it keeps to this and not to its route.
    pub slot: Option<FormationSlot>,
    /// Likewise.
    pub manoeuvre: Option<Manoeuvre>,
    /// The speed to aim for.
    pub speed: f64,
    /// How near each waypoint must be passed.
    pub reach: f64,
    /// Whether it is to stand still.
    pub is_waiting: bool,
}

impl Orders {
    /// As at the start.
    pub fn new(task: &VehicleTask) -> Self {
        let route = task.route.as_ref().map(|route| (route.clone(), RouteProgress::new(route, task.reach)));
        Self { route, slot: None, manoeuvre: None, speed: task.speed, reach: task.reach, is_waiting: false }
    }

    /// Takes an order.
    pub fn obey(&mut self, order: &Order) {
        match order {
            Order::Route { route, reached } => {
                let progress = match &self.route {
                    Some((old, progress)) => progress.rerouted(old, route, *reached),
                    None => RouteProgress::resumed(route, self.reach, *reached),
                };
                self.route = Some((route.clone(), progress));
                (self.slot, self.manoeuvre, self.is_waiting) = (None, None, false);
            }
            Order::Follow(slot) => (self.slot, self.is_waiting) = (Some(slot.clone()), false),
            Order::Manoeuvre(manoeuvre) => (self.manoeuvre, self.is_waiting) = (Some(*manoeuvre), false),
            Order::Speed(speed) => self.speed = *speed,
            Order::Wait => self.is_waiting = true,
            Order::Resume => (self.manoeuvre, self.is_waiting) = (None, false),
        }
    }

    /// Takes a sample of where the vehicle is.
    pub fn advance(&mut self, position: Point3<f64>) {
        self.manoeuvre = self.manoeuvre.filter(|manoeuvre| !manoeuvre.is_over(position.z));
        if let Some((route, progress)) = &mut self.route {
            progress.advance(route, position);
        }
    }

    /// Whether it has a route, and has reached all of its waypoints.
    pub fn has_arrived(&self) -> bool {
        self.route.as_ref().is_some_and(|(_, progress)| progress.is_complete())
    }

    /// The waypoint that is due.
    pub fn next_waypoint(&self) -> Option<Point2<f64>> {
        self.route.as_ref().and_then(|(route, progress)| route.waypoints().get(progress.reached()).copied())
    }

    /// The share of its route's length that it has behind it.
    pub fn share_done(&self) -> Option<f64> {
        self.route.as_ref().map(|(route, progress)| progress.covered(route) / route.length())
    }

    /// Its route, while it is to keep to that. One that `drifts` cannot hover, so it keeps to nothing while it waits.
    pub fn route_in_force(&self, drifts: bool) -> Option<&(Route, RouteProgress)> {
        let is_elsewhere = self.slot.is_some() || self.manoeuvre.is_some() || self.is_waiting && drifts;
        self.route.as_ref().filter(|(_, progress)| !is_elsewhere && !progress.has_passed_end())
    }
}
