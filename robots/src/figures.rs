//! What is known of a robot, from a URDF or from a data sheet. Its tyres are rigid here, and the ground is at z = 0.

use nalgebra::{Matrix3, Point3, Vector3};

/// The least and the greatest corner of a box.
pub(crate) type Bounds = [Point3<f64>; 2];

pub(crate) struct RobotFigures {
    pub name: String,
    pub mass: MassProperties,
    /// The part of that mass which the motors were not chosen for.
    pub payload: f64,
    pub body: Vec<Bounds>,
    /// Of all that can be seen of it. Sensors are mounted outside this box.
    pub outline: Bounds,
    /// From front to back.
    pub axles: Vec<Axle>,
    pub wheel_radius: f64,
    pub wheel_width: f64,
    /// Of one wheel about its axle; zero if it is not known.
    pub wheel_inertia: f64,
    /// `None` for skid or differential steering.
    pub linkage: Option<SteeringLimits>,
    pub rocker_travel: Option<f64>,
    /// Whether its wheels are known to have no springs.
    pub is_unsprung: bool,
    pub drive: DriveLimits,
}

#[derive(Clone, Copy)]
pub(crate) struct Axle {
    pub x: f64,
    pub track: f64,
    pub is_steered: bool,
    pub is_driven: bool,
    /// That of its wheels, if they are casters.
    pub caster_radius: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct SteeringLimits {
    /// The angle of a bicycle's front wheel at full lock.
    pub lock: Option<f64>,
    pub rate: Option<f64>,
}

/// What is `None` is estimated, or does not apply.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct DriveLimits {
    /// That of the motors.
    pub top_speed: Option<f64>,
    /// Of all driven wheels together.
    pub torque: Option<f64>,
    pub power: Option<f64>,
    pub steepest_grade: Option<f64>,
    /// These seven are the limits of the base controller.
    pub max_speed: Option<f64>,
    pub max_reverse_speed: Option<f64>,
    pub max_yaw_rate: Option<f64>,
    pub acceleration: Option<f64>,
    pub deceleration: Option<f64>,
    pub angular_acceleration: Option<f64>,
    pub angular_deceleration: Option<f64>,
    /// These two are what the base controller calculates with.
    pub controller_track: Option<f64>,
    pub controller_radius: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MassProperties {
    pub mass: f64,
    pub centre: Point3<f64>,
    /// About the centre.
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    pub fn of_point(mass: f64, centre: Point3<f64>) -> Self {
        Self { mass, centre, inertia: Matrix3::zeros() }
    }

    /// Of a box of even density.
    pub fn of_box(mass: f64, centre: Point3<f64>, size: Vector3<f64>) -> Self {
        let squares = size.component_mul(&size);
        let moments = squares.map(|square| mass * (squares.sum() - square) / 12.0);
        Self { mass, centre, inertia: Matrix3::from_diagonal(&moments) }
    }

    /// Of both together. A negative mass takes a part away.
    pub fn joined(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let centre =
            self.centre + (other.centre - self.centre) * if mass == 0.0 { 0.0 } else { other.mass / mass };
        let about_centre =
            |part: Self| part.inertia - (part.centre - centre).cross_matrix().pow(2) * part.mass;
        Self { mass, centre, inertia: about_centre(self) + about_centre(other) }
    }
}

impl RobotFigures {
    /// Those that are not casters.
    pub fn fixed_axles(&self) -> impl Iterator<Item = &Axle> {
        self.axles.iter().filter(|axle| axle.caster_radius.is_none())
    }

    /// From the first of those to the last.
    pub fn wheelbase(&self) -> f64 {
        let places = || self.fixed_axles().map(|axle| axle.x);
        places().fold(f64::MIN, f64::max) - places().fold(f64::MAX, f64::min)
    }

    /// The widest.
    pub fn track(&self) -> f64 {
        self.fixed_axles().map(|axle| axle.track).fold(0.0, f64::max)
    }
}

/// The box round some points, if there are any.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = Point3<f64>>) -> Option<Bounds> {
    points
        .into_iter()
        .map(|point| [point; 2])
        .reduce(|[min, max], [point, _]| [min.inf(&point), max.sup(&point)])
}

/// A number to three significant figures, for a sentence.
pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
