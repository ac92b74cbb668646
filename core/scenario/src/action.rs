//! What events and phases do.

use std::sync::Arc;

use nalgebra::{Point2, Point3};
use sensors::InjectedFault;
use tasks::Order;
use world::WorldEdit;

use crate::{DriverKind, VehicleUnit};

/// One change. Vehicles and actors are counted as in the mission.
#[derive(Clone)]
#[expect(missing_docs, reason = "docs/reference/missions.md defines each")]
pub enum Action {
    Spawn(usize),
    Remove(usize),
    /// With no speed, it is at the last point at once.
    Move {
        actor: usize,
        points: Vec<Point2<f64>>,
        speed: Option<f64>,
    },
    /// The points' heights are for a craft.
    TakeRoute {
        vehicle: usize,
        points: Vec<Point3<f64>>,
        rejoins: bool,
        is_at_once: bool,
    },
    Order(usize, Order),
    Driver(usize, DriverKind),
    Signal(String),
    /// It takes the place of any that is there. With none, the flow is mended.
    Fault {
        vehicle: usize,
        unit: VehicleUnit,
        injection: Option<Arc<InjectedFault>>,
    },
    Edit(WorldEdit),
    EndPhase,
}
