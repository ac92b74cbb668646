//! The conditions on which events take place and phases end.

use nalgebra::Point2;
use world::Tick;
use world::objects::ObjectClass;

/// A condition that holds or not at each tick.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "docs/reference/missions.md defines each")]
pub enum Trigger {
    Time(Tick),
    Waypoint { vehicle: usize, number: usize },
    Arrived(usize),
    Reached { vehicle: usize, place: Point2<f64>, within: f64 },
    Entered { vehicle: usize, zone: String },
    Left { vehicle: usize, zone: String, has_been_inside: bool },
    Near { between: [VehicleOrActor; 2], distance: f64 },
    Apart { between: [VehicleOrActor; 2], distance: f64 },
    Formed { vehicle: usize, within: f64 },
    Stopped(usize),
    Above { vehicle: usize, altitude: f64 },
    Landed(usize),
    Reported(ObjectClass),
    Phase(usize),
    Signal(String),
    Event(String),
    All(Vec<Trigger>),
    Any(Vec<Trigger>),
    Not(Box<Trigger>),
}

impl Trigger {
    /// One of the parts of an `any`.
    pub fn alternative(&self, index: usize) -> Option<&Self> {
        if let Self::Any(parts) = self { parts.get(index) } else { None }
    }
}

/// Something that has a position, by its index.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum VehicleOrActor {
    Vehicle(usize),
    Actor(usize),
}
