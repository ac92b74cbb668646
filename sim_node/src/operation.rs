//! What a person who watches a run can ask of it, through the console or the viewer.

use std::path::Path;
use std::sync::Arc;

use input::{Document, Fault, Faults, did_you_mean};
use missions::{Injection, Mission, Unit};
use nalgebra::Point2;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use vehicles::Twist;

/// In m/s and in rad/s: beyond any vehicle.
const FASTEST: f64 = 1000.0;

/// One request, which travels as a line of JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// To go on after a pause.
    Play,
    /// To stop the clock.
    Pause,
    /// To take one step, and then to pause.
    Step,
    /// To run at this many simulated seconds per second; or with none, flat out.
    Rate(Option<f64>),
    /// To end the run, which is then invalid.
    Stop,
    /// To be shown what this vehicle's camera sees; or with none, no camera. Only the console asks.
    Look(Option<usize>),
    /// To change what happens.
    Intervene(Intervention),
}

/// A change to a run. It is recorded, so that a replay makes it again and the report tells of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are named as in a mission")]
pub enum Intervention {
    /// Sets off one of the mission's events, whatever its trigger.
    Fire { event: String },
    /// As the action `fault`.
    Fault {
        vehicle: String,
        #[serde(rename = "in")]
        unit: String,
        #[serde(flatten)]
        what: Map<String, Value>,
    },
    /// As the action `mend`.
    Mend {
        vehicle: String,
        #[serde(rename = "in")]
        unit: String,
    },
    /// Takes the wheel, in m/s and rad/s. Unless it is repeated within the command timeout, the vehicle halts.
    Drive { vehicle: String, speed: f64, turn_rate: f64 },
    /// Takes the wheel, drives through points that are east and north in the world, and halts.
    Route { vehicle: String, points: Vec<[f64; 2]> },
    /// Takes the wheel, and halts.
    Hold { vehicle: String },
    /// Gives the wheel back.
    Release { vehicle: String },
}

/// An intervention whose names have been looked up.
pub(crate) enum Deed {
    Fire(usize),
    Inject(usize, Unit, Option<Arc<Injection>>),
    /// With none, the wheel is given back.
    Steer(usize, Option<Manoeuvre>),
}

pub(crate) enum Manoeuvre {
    Twist(Twist),
    Route(Vec<Point2<f64>>),
}

impl Intervention {
    pub(crate) fn resolve(&self, mission: &Mission) -> Result<Deed, Faults> {
        let index = |name| find(name, "vehicle", mission.vehicles.iter().map(|plan| plan.name.as_str()));
        Ok(match self {
            Self::Fire { event } => {
                Deed::Fire(find(event, "event", mission.events.iter().map(|event| event.name.as_str()))?)
            }
            Self::Fault { vehicle, .. } => {
                let (vehicle, text) = (index(vehicle)?, json!(self)["fault"].to_string());
                let document = Document::parse(&text, Path::new("the fault"))?;
                let (unit, injection) = Injection::read(&document, &mission.vehicles[vehicle])?;
                Deed::Inject(vehicle, unit, Some(injection.into()))
            }
            Self::Mend { vehicle, unit } => {
                let vehicle = index(vehicle)?;
                let (names, units): (Vec<_>, Vec<_>) = mission.vehicles[vehicle].units().unzip();
                Deed::Inject(vehicle, units[find(unit, "unit", names.into_iter())?], None)
            }
            Self::Drive { vehicle, speed, turn_rate } => {
                if !(speed.abs() < FASTEST && turn_rate.abs() < FASTEST) {
                    Err(Fault::new("no vehicle moves like that").help("give m/s and rad/s"))?;
                }
                Deed::Steer(
                    index(vehicle)?,
                    Some(Manoeuvre::Twist(Twist { speed: *speed, yaw_rate: *turn_rate })),
                )
            }
            Self::Route { vehicle, points } => {
                let points: Vec<Point2<f64>> = points.iter().copied().map(Into::into).collect();
                if points.is_empty() || points.iter().any(|point| mission.world.ground.at(*point).is_none()) {
                    Err(Fault::new("this route is empty, or leaves the site").help("keep it on the map"))?;
                }
                Deed::Steer(index(vehicle)?, Some(Manoeuvre::Route(points)))
            }
            Self::Hold { vehicle } => Deed::Steer(index(vehicle)?, Some(Manoeuvre::Twist(Twist::default()))),
            Self::Release { vehicle } => Deed::Steer(index(vehicle)?, None),
        })
    }

    /// What follows "an operator" in a report.
    pub(crate) fn words(&self) -> String {
        match self {
            Self::Fire { event } => format!("fired the event `{event}`"),
            Self::Fault { vehicle, unit, what } => {
                let what = Value::from(what.clone()).to_string().replace('"', "").replace(':', ": ");
                let what = what[1..what.len() - 1].replace(',', ", ");
                format!("injected a fault into `{unit}` of `{vehicle}` ({what})")
            }
            Self::Mend { vehicle, unit } => format!("mended `{unit}` of `{vehicle}`"),
            Self::Drive { vehicle, .. } => format!("took the wheel of `{vehicle}`"),
            Self::Route { vehicle, .. } => format!("sent `{vehicle}` along another route"),
            Self::Hold { vehicle } => format!("halted `{vehicle}`"),
            Self::Release { vehicle } => format!("gave the wheel of `{vehicle}` back"),
        }
    }
}

fn find<'a>(name: &str, kind: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<usize, Fault> {
    let unknown =
        || Fault::new(format!("no {kind} is named `{name}`")).help(did_you_mean(name, known.clone()));
    known.clone().position(|known| known == name).ok_or_else(unknown)
}
