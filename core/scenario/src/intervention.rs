//! The changes that an operator can make to a run, through the console, the viewer or a link.

use std::path::Path;
use std::sync::Arc;

use config::{InputError, InputErrors, YamlDocument, find_name};
use nalgebra::Point2;
use sensors::InjectedFault;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use vehicles::Twist;
use world::Manoeuvre;

use crate::{FaultSpec, Scenario, VehicleUnit};

/// In m/s and in rad/s: beyond any vehicle.
const FASTEST: f64 = 1000.0;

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
    /// Takes control, in m/s and rad/s. Unless it is repeated within the command timeout, the vehicle halts.
    Drive {
        vehicle: String,
        speed: f64,
        turn_rate: f64,
        #[serde(default)]
        climb: f64,
    },
    /// Takes control, drives through points that are east and north in the world, and halts.
    /// A craft passes each at its z among the `heights`, or with none keeps its own.
    Route {
        vehicle: String,
        points: Vec<[f64; 2]>,
        #[serde(default)]
        heights: Vec<f64>,
        speed: Option<f64>,
    },
    /// Takes a craft, and keeps it in a manoeuvre.
    Manoeuvre { vehicle: String, manoeuvre: Manoeuvre, speed: Option<f64> },
    /// Takes control, and halts.
    Hold { vehicle: String },
    /// Gives control back.
    Release { vehicle: String },
}

/// An intervention whose names have been looked up.
#[derive(Clone)]
pub enum ResolvedIntervention {
    /// Sets off the event of this index.
    Fire(usize),
    /// Injects a fault into a unit of a vehicle, or with `None` mends the unit.
    Inject(usize, VehicleUnit, Option<Arc<InjectedFault>>),
    /// Takes control of a vehicle, or with `None` gives control back.
    Steer(usize, Option<OperatorCommand>),
}

/// How an operator moves a vehicle.
#[derive(Clone)]
#[expect(missing_docs, reason = "each is as the intervention of the same name")]
pub enum OperatorCommand {
    Twist(Twist),
    Route { points: Vec<Point2<f64>>, heights: Vec<f64>, speed: Option<f64> },
    Manoeuvre(Manoeuvre, Option<f64>),
}

impl Intervention {
    /// Looks up its names, and checks its numbers.
    pub fn resolve(&self, scenario: &Scenario) -> Result<ResolvedIntervention, InputErrors> {
        let index =
            |name| find_name(name, "vehicle", scenario.vehicles.iter().map(|plan| plan.name.as_str()));
        Ok(match self {
            Self::Fire { event } => ResolvedIntervention::Fire(find_name(
                event,
                "event",
                scenario.events.iter().map(|event| event.name.as_str()),
            )?),
            Self::Fault { vehicle, .. } => {
                let (vehicle, text) = (index(vehicle)?, json!(self)["fault"].to_string());
                let spec: FaultSpec = YamlDocument::parse(&text, Path::new("the fault"))?.decode()?;
                let unit = scenario.vehicles[vehicle].find_unit(&spec.unit)?;
                let injection = spec.resolve(unit, &scenario.vehicles[vehicle])?;
                ResolvedIntervention::Inject(vehicle, unit, Some(injection.into()))
            }
            Self::Mend { vehicle, unit } => {
                let vehicle = index(vehicle)?;
                let (names, units): (Vec<_>, Vec<_>) = scenario.vehicles[vehicle].units().unzip();
                ResolvedIntervention::Inject(vehicle, units[find_name(unit, "unit", names)?], None)
            }
            Self::Drive { vehicle, speed, turn_rate, climb } => {
                if ![speed, turn_rate, climb].iter().all(|rate| rate.abs() < FASTEST) {
                    Err(InputError::new("no vehicle moves like that").help("give m/s and rad/s"))?;
                }
                ResolvedIntervention::Steer(
                    index(vehicle)?,
                    Some(OperatorCommand::Twist(Twist { climb: *climb, ..Twist::level(*speed, *turn_rate) })),
                )
            }
            Self::Route { vehicle, points, heights, speed } => {
                if !(heights.is_empty() || heights.len() == points.len())
                    || !heights.iter().all(|z| z.abs() < 1e5)
                {
                    Err(InputError::new("these heights do not fit the route")
                        .help("give one for each point, or none"))?;
                }
                let points: Vec<Point2<f64>> = points.iter().copied().map(Into::into).collect();
                if points.is_empty() || points.iter().any(|point| scenario.world.ground.at(*point).is_none())
                {
                    Err(
                        InputError::new("this route is empty, or leaves the site").help("keep it on the map")
                    )?;
                }
                ResolvedIntervention::Steer(
                    index(vehicle)?,
                    Some(OperatorCommand::Route {
                        points,
                        heights: heights.clone(),
                        speed: checked(*speed)?,
                    }),
                )
            }
            Self::Manoeuvre { vehicle, manoeuvre, speed } => {
                let (vehicle, needs_legs) = (
                    index(vehicle)?,
                    matches!(manoeuvre, Manoeuvre::TakeOff { .. } | Manoeuvre::Land { .. }),
                );
                let plan = &scenario.vehicles[vehicle];
                if !plan.start.controls_height() || needs_legs && !plan.start.has_landing_gear() {
                    Err(InputError::new(format!("`{}` cannot {}", plan.name, manoeuvre.words()))
                        .help("give it a route"))?;
                }
                if !manoeuvre.is_sound() {
                    Err(InputError::new("no craft can follow this")
                        .help("give metres and radians, with sizes and rates above zero"))?;
                }
                ResolvedIntervention::Steer(
                    vehicle,
                    Some(OperatorCommand::Manoeuvre(*manoeuvre, checked(*speed)?)),
                )
            }
            Self::Hold { vehicle } => {
                ResolvedIntervention::Steer(index(vehicle)?, Some(OperatorCommand::Twist(Twist::default())))
            }
            Self::Release { vehicle } => ResolvedIntervention::Steer(index(vehicle)?, None),
        })
    }

    /// The vehicle whose control it takes or gives back, if any.
    pub fn steers(&self) -> Option<&str> {
        match self {
            Self::Fire { .. } | Self::Fault { .. } | Self::Mend { .. } => None,
            Self::Drive { vehicle, .. }
            | Self::Route { vehicle, .. }
            | Self::Manoeuvre { vehicle, .. }
            | Self::Hold { vehicle }
            | Self::Release { vehicle } => Some(vehicle),
        }
    }

    /// What follows "an operator" in a report.
    pub fn words(&self) -> String {
        match self {
            Self::Fire { event } => format!("fired the event `{event}`"),
            Self::Fault { vehicle, unit, what } => {
                let what = Value::from(what.clone()).to_string().replace('"', "").replace(':', ": ");
                let what = what[1..what.len() - 1].replace(',', ", ");
                format!("injected a fault into `{unit}` of `{vehicle}` ({what})")
            }
            Self::Mend { vehicle, unit } => format!("mended `{unit}` of `{vehicle}`"),
            Self::Drive { vehicle, .. } => format!("took control of `{vehicle}`"),
            Self::Route { vehicle, .. } => format!("sent `{vehicle}` along another route"),
            Self::Manoeuvre { vehicle, manoeuvre, .. } => {
                format!("told `{vehicle}` to {}", manoeuvre.words())
            }
            Self::Hold { vehicle } => format!("halted `{vehicle}`"),
            Self::Release { vehicle } => format!("gave control of `{vehicle}` back"),
        }
    }
}

fn checked(speed: Option<f64>) -> Result<Option<f64>, InputError> {
    let is_sane = speed.is_none_or(|speed| speed > 0.0 && speed < FASTEST);
    is_sane
        .then_some(speed)
        .ok_or_else(|| InputError::new("no vehicle keeps to this speed").help("give m/s, above zero"))
}
