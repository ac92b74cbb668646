//! One vehicle of a mission: its task, who drives it, and where its units are.

use agents::DriverSettings;
use config::SourceLocation;
use schemars::JsonSchema;
use sensors::{MountedSensor, SensorSuite};
use serde::Deserialize;
use vehicles::{Appearance, Vehicle};
use world::objects::ObjectClass;
use world::{Route, Tick};

use crate::RobotDescription;

/// A vehicle and its task.
#[derive(Clone)]
pub struct VehiclePlan {
    /// Fit for use in a ROS name.
    pub name: String,
    /// Where the mission describes it.
    pub place: SourceLocation,
    /// As it starts.
    pub start: Vehicle,
    /// How sensors see it.
    pub appearance: Appearance,
    /// What its URDF says, if it has one.
    pub description: Option<RobotDescription>,
    /// Whether the stack's own controllers drive its joints, and the stack publishes its frames.
    pub uses_ros2_control: bool,
    /// Whether it lights its way after dark.
    pub has_headlights: bool,
    /// Who drives it.
    pub driver: DriverKind,
    /// Where the unit is that tells the built-in driver its place.
    pub localisation: UnitMode,
    /// Where the one is that works the pedals and the steering.
    pub actuator: UnitMode,
    /// The sensor, by its index, whose fixes the built-in driver takes its position from.
    pub guiding_gnss: Option<usize>,
    /// What it draws, and from what.
    pub energy: crate::EnergyPlan,
    /// How the built-in driver does.
    pub driver_settings: DriverSettings,
    /// The classes of object that the built-in driver reports.
    pub reports: Vec<ObjectClass>,
    /// What it carries.
    pub sensors: Vec<MountedSensor>,
    /// What it must drive, until an event says otherwise.
    pub route: Option<Route>,
    /// The speed to aim for.
    pub speed: f64,
    /// How near it must pass each waypoint.
    pub reach: f64,
    /// How long a command from outside holds.
    pub command_timeout: Tick,
}

impl VehiclePlan {
    /// Whether any of its units but the driver is outside the simulator.
    pub fn has_external_unit(&self) -> bool {
        [self.localisation, self.actuator].contains(&UnitMode::External)
            || self.sensors.iter().any(|it| it.is_external)
    }

    /// Whether one of its sensors tells its true pose.
    pub fn has_ideal_odometry(&self) -> bool {
        self.sensors.iter().any(|mounted| mounted.sensor.is_ideal_odometry())
    }

    /// Its sensors, switched on. It is the vehicle of this index.
    pub fn start_sensors(&self, index: usize, seed: u64) -> SensorSuite {
        SensorSuite::new(index, &self.name, &self.sensors, self.start.motion(), seed)
    }

    /// The units into which a fault can be injected, with their names.
    pub fn units(&self) -> impl Iterator<Item = (&str, VehicleUnit)> {
        let sensors =
            self.sensors.iter().enumerate().map(|(index, it)| (it.name.as_str(), VehicleUnit::Sensor(index)));
        sensors.chain(FIXED_UNITS)
    }
}

/// Who drives a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DriverKind {
    /// The built-in driver follows the route, or keeps formation.
    Waypoint,
    /// The stack under test sends commands.
    Ros,
    /// It stands on its brakes; a craft hovers, circles or drifts.
    Nobody,
}

/// Where a unit is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnitMode {
    /// In the simulator.
    #[default]
    Simulated,
    /// Outside: it is sent its stimulus, and its answers are used.
    External,
    /// Nowhere.
    Disabled,
}

/// One of a vehicle's units, and so the flow of data that comes out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VehicleUnit {
    /// By its index on the vehicle.
    Sensor(usize),
    /// It tells the built-in driver where the vehicle is.
    Localisation,
    /// It asks for a twist, for pedals or for a goal.
    Driver,
    /// It works the pedals and the steering.
    Actuator,
}

/// The units that every vehicle has beside its sensors, with their names.
pub const FIXED_UNITS: [(&str, VehicleUnit); 3] = [
    ("localisation", VehicleUnit::Localisation),
    ("driver", VehicleUnit::Driver),
    ("actuator", VehicleUnit::Actuator),
];
