//! The parameters that are fitted, and their places in a vehicle file.

use config::{InputErrors, YamlDocument};
use serde_json::{Value, json};
use vehicles::GroundModel;
use vehicles::spec::SteeringSpec;

use crate::{Conditions, LogWindows};

/// A positive number. It is fitted as its logarithm.
#[derive(Clone)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub unit: &'static str,
    pub target: Target,
    /// What it is before the fit; `None` if the model has no such limit or effect.
    pub own: Option<f64>,
    /// Where the search starts. A limit must start low enough to be felt.
    pub start: f64,
    pub range: [f64; 2],
    /// One over the standard deviation of its logarithm about `start`, before any log is seen.
    pub prior_weight: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    /// The key of the parameter's name.
    Key,
    CentreOfMass,
    /// These three are factors on what the file has.
    MotorTorque,
    MotorSpeed,
    SideStiffness,
    /// These are of the log with this index.
    Friction(usize),
    RollingResistance(usize),
    SlipStiffness(usize),
    PoseDelay(usize),
    WheelDelay(usize),
}

const TRACK: &str = "base_controller.track";
const TURN_SLIP: &str = "tyre.turn_slip";
const GAIN: &str = "base_controller.speed_loop.gain";
const INTEGRAL_TIME: &str = "base_controller.speed_loop.integral_time";

pub(crate) fn of(model: &GroundModel, logs: &[LogWindows]) -> Vec<Parameter> {
    let (spec, mass) = (model.spec(), model.mass());
    let key = |name, unit, own: Option<f64>, guess: f64, range: [f64; 2]| Parameter {
        name,
        unit,
        target: Target::Key,
        own,
        start: own.unwrap_or(guess).clamp(range[0], range[1]),
        range,
        prior_weight: 1.0,
    };
    let other =
        |name, unit, target, own, guess, range| Parameter { target, ..key(name, unit, own, guess, range) };
    macro_rules! own {
        ($($field:ident).+) => { spec.base_controller.as_ref().and_then(|it| it.$($field).+).map(|it| *it) };
    }
    let speed_loop = spec.base_controller.as_ref().and_then(|it| it.speed_loop);
    let (radius, track, top_speed) = (*spec.tyre.radius, 2.0 * model.half_track(), model.top_speed());
    let mut parameters = vec![
        key("base_controller.delay", "s", own!(delay), 0.05, [0.002, 1.0]),
        key("base_controller.acceleration", "m/s2", own!(acceleration), 2.5, [0.1, 30.0]),
        key(
            "base_controller.deceleration",
            "m/s2",
            own!(deceleration),
            own!(acceleration).unwrap_or(2.5),
            [0.1, 30.0],
        ),
        key(
            "base_controller.max_speed",
            "m/s",
            own!(max_speed),
            0.95 * top_speed,
            [0.2 * top_speed, (3.0 * top_speed).min(100.0)],
        ),
        key("base_controller.wheel_radius", "m", own!(wheel_radius), radius, [0.4 * radius, 2.5 * radius]),
        key(GAIN, "N s/m", speed_loop.map(|it| *it.gain), 10.0 * mass, [0.3 * mass, 300.0 * mass]),
        key(INTEGRAL_TIME, "s", speed_loop.map(|it| *it.integral_time), 1.0, [0.03, 30.0]),
        other("motor torque", "x", Target::MotorTorque, Some(1.0), 1.0, [0.2, 4.0]),
        other("motor speed", "x", Target::MotorSpeed, Some(1.0), 1.0, [0.5, 2.5]),
        other("side stiffness of the tyres", "x", Target::SideStiffness, Some(1.0), 1.0, [0.3, 4.0])
            .known_within(0.5),
    ];
    parameters.extend(match &spec.steering {
        SteeringSpec::Linkage(linkage) => {
            vec![key("steering.linkage.rate", "rad/s", Some(*linkage.rate), 1.0, [0.02, 20.0])]
        }
        SteeringSpec::Skid(_) => vec![
            Parameter {
                start: 0.7,
                ..key(TURN_SLIP, "", spec.tyre.turn_slip.map(|it| *it), 1.5, [0.05, 15.0])
            },
            key(TRACK, "m", own!(track), 1.2 * track, [0.4 * track, 5.0 * track]),
            key("base_controller.max_yaw_rate", "rad/s", own!(max_yaw_rate), 3.0, [0.1, 20.0]),
            key(
                "base_controller.angular_acceleration",
                "rad/s2",
                own!(angular_acceleration),
                4.0,
                [0.1, 100.0],
            ),
            key(
                "base_controller.angular_deceleration",
                "rad/s2",
                own!(angular_deceleration),
                own!(angular_acceleration).unwrap_or(4.0),
                [0.1, 100.0],
            ),
        ],
    });
    // Without the spins of the wheels, their radius cannot be told from the one that the controller calculates with.
    if logs.iter().any(|log| log.windows.iter().any(|window| window.spins.is_some())) {
        parameters.push(
            key("tyre.radius", "m", Some(radius), radius, [0.9 * radius, 1.1 * radius]).known_within(0.04),
        );
    }
    let [rear, front] = axle_span(model);
    let ahead = *spec.chassis.centre_of_mass[0] - rear;
    if matches!(spec.steering, SteeringSpec::Skid(_)) && (0.3..0.7).contains(&(ahead / (front - rear))) {
        let range = [0.25, 0.75].map(|share| share * (front - rear));
        let name = "centre of mass ahead of the rear axle";
        parameters.push(other(name, "m", Target::CentreOfMass, Some(ahead), ahead, range).known_within(0.2));
    }
    parameters.extend((0..logs.len()).flat_map(|log| {
        // Otherwise slippery ground could pass for late poses.
        let delay = crate::window::pose_delay(&logs[log].windows[..2 * logs[log].windows.len() / 3]);
        [
            other("friction", "", Target::Friction(log), None, 0.8, [0.03, 1.5]),
            other("rolling_resistance", "", Target::RollingResistance(log), None, 0.02, [0.001, 0.3]),
            other("slip_stiffness", "", Target::SlipStiffness(log), None, 0.6, [0.05, 1.0]),
            other("pose_delay", "s", Target::PoseDelay(log), None, delay.unwrap_or(0.1), [0.005, 1.0])
                .known_within(if delay.is_some() { 0.05 } else { 1.0 }),
            other("wheel_delay", "s", Target::WheelDelay(log), None, 0.05, [0.002, 0.5]),
        ]
    }));
    parameters
}

fn axle_span(model: &GroundModel) -> [f64; 2] {
    let places = || model.spec().axles.iter().map(|axle| *axle.x);
    [places().fold(f64::INFINITY, f64::min), places().fold(f64::NEG_INFINITY, f64::max)]
}

impl Parameter {
    /// Where a search starts that takes the ground to be hard. `None` if this has little to do with the ground.
    pub fn on_hard_ground(&self) -> Option<f64> {
        match self.target {
            Target::Friction(_) => Some(1.1),
            Target::SlipStiffness(_) => Some(0.9),
            Target::SideStiffness | Target::CentreOfMass => Some(self.start),
            _ => [TRACK, TURN_SLIP].contains(&self.name).then_some(self.start),
        }
    }

    fn known_within(self, share: f64) -> Self {
        Self { prior_weight: share.recip(), ..self }
    }
}

impl Target {
    pub fn log(self) -> Option<usize> {
        match self {
            Self::Friction(log)
            | Self::RollingResistance(log)
            | Self::SlipStiffness(log)
            | Self::PoseDelay(log)
            | Self::WheelDelay(log) => Some(log),
            Self::Key | Self::CentreOfMass | Self::MotorTorque | Self::MotorSpeed | Self::SideStiffness => {
                None
            }
        }
    }
}

/// To four figures.
pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// A value for each parameter. One without a value is as in the model's own file.
pub(crate) struct Setting<'a> {
    pub parameters: &'a [Parameter],
    pub values: Vec<Option<f64>>,
}

impl Setting<'_> {
    pub fn get(&self, target: Target) -> Option<f64> {
        self.values[self.parameters.iter().position(|it| it.target == target)?]
    }

    /// Those that change how the model moves in a log.
    pub fn values_that_move(&self, log: usize) -> Vec<Option<f64>> {
        let moves = |target: Target| match target {
            Target::PoseDelay(_) | Target::WheelDelay(_) => false,
            _ => target.log().is_none_or(|own| own == log),
        };
        self.parameters.iter().zip(&self.values).filter(|(it, _)| moves(it.target)).map(|it| *it.1).collect()
    }

    pub fn conditions(&self, log: usize) -> Conditions {
        Conditions {
            friction: self.get(Target::Friction(log)).unwrap_or(world::cover::Surface::REFERENCE_FRICTION),
            rolling_resistance: self.get(Target::RollingResistance(log)).unwrap_or(0.0),
            slip_stiffness: self.get(Target::SlipStiffness(log)).unwrap_or(1.0),
            lasting_disturbance: 0.0,
            pose_delay: self.get(Target::PoseDelay(log)).unwrap_or(0.0),
        }
    }

    /// Sets the keys of a file that has this model, or that has it as its `base`.
    pub fn apply(&self, model: &GroundModel, file: &mut YamlDocument) -> Result<(), InputErrors> {
        let mut set = |key: &str, value: Value| file.set(&format!("{key}={value}"));
        let is_set = |name| {
            self.parameters.iter().zip(&self.values).any(|(it, value)| it.name == name && value.is_some())
        };
        for (parameter, value) in
            self.parameters.iter().zip(&self.values).filter(|(it, _)| it.target == Target::Key)
        {
            // A speed loop has both of its keys, or neither.
            let value = match parameter.name {
                GAIN | INTEGRAL_TIME if is_set(GAIN) => value.or(Some(parameter.start)),
                INTEGRAL_TIME => None,
                _ => *value,
            };
            value
                .map(|value| set(parameter.name, json!(format!("{value} {}", parameter.unit).trim_end())))
                .transpose()?;
        }
        let (spec, short) = (model.spec(), |value: f64| format!("{value:.7e}").parse().unwrap_or(value));
        if let [torque, speed] =
            [Target::MotorTorque, Target::MotorSpeed].map(|it| self.get(it).unwrap_or(1.0))
            && [torque, speed] != [1.0; 2]
        {
            let curve = spec
                .powertrain
                .full_throttle
                .points()
                .iter()
                .map(|point| [short(point.0 * speed), short(point.1 * torque)]);
            set("powertrain.full_throttle", json!(curve.collect::<Vec<_>>()))?;
        }
        if let Some(ahead) = self.get(Target::CentreOfMass) {
            let [_, y, z] = spec.chassis.centre_of_mass.map(|it| *it);
            set("chassis.centre_of_mass", json!([short(axle_span(model)[0] + ahead), y, z]))?;
        }
        if let Some(factor) = self.get(Target::SideStiffness) {
            set(
                "tyre.across.stiffness",
                json!(spec.tyre.across.stiffness.map(|own| short((*own * factor).clamp(1.0, 100.0)))),
            )?;
        }
        Ok(())
    }
}
