//! The rules by which a whole vehicle file is made from a robot's figures. docs/reference/robots.md states them.

use nalgebra::{Matrix3, Point3, Vector3};
use serde_json::{Value, json};
use world::GRAVITY;

use crate::figures::{Axle, Bounds, MassProperties, RobotFigures, rounded};

/// How far a tyre is pressed in at rest, as a share of its radius.
const DEFLECTION: f64 = 0.03;
const ROLLING_RESISTANCE: f64 = 0.03;
/// On dry pavement, along and across the tyre.
const FRICTION: [f64; 2] = [0.85, 0.75];
/// With it, a Husky turns on the spot on asphalt with the current that a real one draws.
const TURN_SLIP: f64 = 6.0;
/// In m/s. A vehicle that is faster has springs, unless its description shows that it has none.
const FASTEST_UNSPRUNG: f64 = 8.0;
/// In m/s². It keeps a tall robot from being thrown over by its own motors.
const ACCELERATION: f64 = 2.5;

/// How far the body of a robot is below the place that it has on rigid tyres.
pub(crate) fn tyre_deflection(figures: &RobotFigures) -> f64 {
    DEFLECTION * figures.wheel_radius
}

/// The vehicle file. Each estimate adds a sentence to `assumed`.
pub(crate) fn vehicle_file(figures: &RobotFigures, assumed: &mut Vec<String>) -> Value {
    let top_speed = figures.drive.top_speed.unwrap_or_else(|| {
        let speed = rounded((2.0 * figures.wheel_radius * GRAVITY).sqrt());
        assumed.push(format!("The top speed is {speed} m/s, which suits the size of the wheels. Give the true one as `top_speed`."));
        speed
    });
    let has_springs = !figures.is_unsprung && top_speed > FASTEST_UNSPRUNG;
    let [weight, empty_weight] =
        [figures.mass.mass, figures.mass.mass - figures.payload].map(|mass| mass * GRAVITY);
    let estimator = Estimator { figures, top_speed, has_springs, weight, empty_weight };
    let (pull, [min, max]) =
        (estimator.pull(assumed), figures.outline.map(|corner| estimator.lowered(corner)));
    let (length, middle) = (max.x - min.x, f64::midpoint(min.x, max.x));
    let mut file = json!({
        "version": 1,
        "name": figures.name,
        "chassis": estimator.chassis(assumed),
        "body": figures.body.iter().map(|part| estimator.body_box(part)).collect::<Value>(),
        "mounts": { "roof": [middle, 0, max.z + 0.15 * length], "front": [max.x + 0.01, 0, 0.9 * max.z] },
        "axles": estimator.axles(assumed),
        "tyre": estimator.tyre(pull, assumed),
        "steering": estimator.steering(assumed),
        "powertrain": estimator.powertrain(pull, assumed),
        "base_controller": estimator.base_controller(assumed),
        "energy": estimator.energy(assumed),
        "brake_torque": estimator.weight * figures.wheel_radius * pull.max(1.0) / estimator.wheel_count(),
    });
    if let Some(travel) = figures.rocker_travel {
        file["rockers"] = json!({ "travel": travel });
    }
    assumed.push(format!(
        "The brakes can lock the wheels, and it can wade through {} m of water.",
        rounded(estimator.lowered_top() / 2.0)
    ));
    shortened(file)
}

/// With numbers that a person can read.
fn shortened(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            let number = number.as_f64().filter(|number| number.abs() > 1e-12).unwrap_or_default();
            json!(format!("{number:.5e}").parse::<f64>().unwrap_or(number))
        }
        Value::Array(items) => items.into_iter().map(shortened).collect(),
        Value::Object(entries) => entries
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, shortened(value)))
            .collect(),
        other => other,
    }
}

struct Estimator<'a> {
    figures: &'a RobotFigures,
    top_speed: f64,
    has_springs: bool,
    weight: f64,
    /// Without the payload, which does not change the motors or the tyres.
    empty_weight: f64,
}

impl Estimator<'_> {
    fn lowered(&self, point: Point3<f64>) -> Point3<f64> {
        point - Vector3::z() * tyre_deflection(self.figures)
    }

    fn lowered_top(&self) -> f64 {
        self.figures.body.iter().map(|[_, max]| self.lowered(*max).z).fold(0.0, f64::max)
    }

    fn wheel_count(&self) -> f64 {
        2.0 * self.figures.fixed_axles().count() as f64
    }

    fn mass_per_wheel(&self) -> f64 {
        self.figures.mass.mass / self.wheel_count()
    }

    /// A wheel with no spring is part of the chassis, so the chassis is given nearly all of its mass.
    fn unsprung_mass(&self) -> f64 {
        (self.mass_per_wheel() * if self.has_springs { 0.15 } else { 0.01 }).max(0.01)
    }

    /// With its share of the motors, through their reduction.
    fn spin_inertia(&self) -> f64 {
        let share = if self.has_springs { 0.05 } else { 0.15 };
        (share * self.mass_per_wheel() * self.figures.wheel_radius.powi(2))
            .max(self.figures.wheel_inertia)
            .max(1e-5)
    }

    fn drag_area(&self) -> f64 {
        let size = self.figures.outline[1] - self.figures.outline[0];
        (0.8 * size.y * size.z).min(50.0)
    }

    fn chassis(&self, assumed: &mut Vec<String>) -> Value {
        let RobotFigures { mass: whole, outline: [min, max], .. } = *self.figures;
        let hubs = self.figures.axles.iter().flat_map(|axle| {
            let height = axle.caster_radius.unwrap_or(self.figures.wheel_radius);
            [0.5, -0.5].map(|side| {
                MassProperties::of_point(
                    -self.unsprung_mass(),
                    Point3::new(axle.x, side * axle.track, height),
                )
            })
        });
        let MassProperties { mass, centre, mut inertia } = hubs.fold(whole, MassProperties::joined);
        inertia.m22 -= (self.spin_inertia() * self.wheel_count()).min(inertia.m22 / 2.0);

        let even = MassProperties::of_box(mass, centre, max - min).inertia;
        if (inertia - even * 0.05).cholesky().is_none() {
            inertia = Matrix3::from_diagonal(&inertia.diagonal().sup(&(even.diagonal() / 2.0)));
            assumed.push("Its inertia is too small for its size, so it is raised to half that of an evenly filled box.".into());
        }
        // Not even mass that is all in the furthest corner has more.
        let furthest = (max - centre).sup(&(centre - min));
        let most = MassProperties::of_box(mass, centre, furthest * 12_f64.sqrt()).inertia;
        if (0..3).any(|axis| inertia[(axis, axis)] > most[(axis, axis)]) {
            inertia = even;
            assumed.push(
                "Its inertia is too large for its size, so that of an evenly filled box is used.".into(),
            );
        }
        json!({
            "mass": mass,
            "centre_of_mass": self.lowered(centre).coords.as_slice(),
            "inertia": inertia.diagonal().map(|moment| moment.max(1e-5)).as_slice(),
            "inertia_products": [inertia.m12, inertia.m13, inertia.m23],
            "drag_area": self.drag_area(),
        })
    }

    fn body_box(&self, part: &Bounds) -> Value {
        /// In metres.
        const THINNEST: f64 = 0.002;
        let [min, max] = part.map(|corner| self.lowered(corner));
        let (bottom, size) = (min.z.max(THINNEST), (max - min).map(|length| length.max(THINNEST)));
        let (x, z) = ([min.x, min.x + size.x], [bottom, max.z.max(bottom + THINNEST)]);
        json!({ "x": x, "y": f64::midpoint(min.y, max.y), "width": size.y, "z": z })
    }

    fn axles(&self, assumed: &mut Vec<String>) -> Value {
        /// In Hz, and as a share of critical damping.
        const RIDE_FREQUENCY: f64 = 1.5;
        const RIDE_DAMPING: f64 = 0.35;
        let (mass, travel) = (self.mass_per_wheel(), 0.3 * self.figures.wheel_radius);
        let frequency = std::f64::consts::TAU * RIDE_FREQUENCY;
        let (rate, damper) = (mass * frequency.powi(2), [[1.0, 2.0 * RIDE_DAMPING * mass * frequency]]);
        let suspension = json!({
            "motion_ratio": 1, "spring_rate": rate, "bump_travel": travel, "rebound_travel": travel,
            "stop": [[travel / 4.0, 4.0 * rate * travel]], "damper": { "compression": damper, "extension": damper },
        });
        if self.has_springs {
            assumed.push(format!(
                "Each wheel has a spring of {RIDE_FREQUENCY} Hz, with {} m of travel each way.",
                rounded(travel)
            ));
        } else if !self.figures.is_unsprung {
            assumed.push("The wheels have no springs.".into());
        }
        // Of casters at both ends, those on the side of the centre of mass carry it.
        let drive_x = self.figures.fixed_axles().map(|axle| axle.x).next().unwrap_or_default();
        let is_carrying = |axle: &Axle| (axle.x > drive_x) == (self.figures.mass.centre.x > drive_x);
        let axle = |axle: &Axle| {
            json!({
                "x": axle.x,
                "track": axle.track.max(0.002),
                "unsprung_mass": self.unsprung_mass(),
                "steered": axle.is_steered,
                "driven": axle.is_driven,
                "caster": axle.caster_radius.map(|radius| json!({ "radius": radius })),
                "lift": axle.caster_radius.filter(|_| !is_carrying(axle)).map(|_| 0.001),
                "suspension": (self.has_springs && axle.caster_radius.is_none()).then_some(&suspension),
            })
        };
        self.figures.axles.iter().map(axle).collect()
    }

    /// The greatest force of the motors at the ground, as a share of the empty weight.
    fn pull(&self, assumed: &mut Vec<String>) -> f64 {
        /// No tyre passes on more.
        const MOST: f64 = 2.0;
        let drive = &self.figures.drive;
        let for_grade = |angle: f64| 1.02 * (libm::sin(angle) + ROLLING_RESISTANCE * libm::cos(angle));
        let of_motors = drive.torque.map(|torque| torque / self.figures.wheel_radius / self.empty_weight);
        drive.steepest_grade.map(for_grade).or(of_motors).map(|pull| pull.min(MOST)).unwrap_or_else(|| {
            let pull = if self.is_skidding() { 0.9 } else { 0.5 };
            assumed.push(format!(
                "The motors can pull {} % of its empty weight. Give `steepest_grade` to set that.",
                100.0 * pull
            ));
            pull
        })
    }

    fn is_skidding(&self) -> bool {
        self.figures.linkage.is_none() && self.figures.fixed_axles().count() > 1
    }

    fn tyre(&self, pull: f64, assumed: &mut Vec<String>) -> Value {
        /// As a share of critical damping.
        const DAMPING: f64 = 0.2;
        let (figures, load) = (self.figures, self.weight / self.wheel_count());
        let stiffness = (load / tyre_deflection(figures)).max(100.0);
        // A vehicle can do what its maker says: climb that grade, and turn on the spot with its own motors.
        let along = figures
            .drive
            .steepest_grade
            .map_or(FRICTION[0], |angle| (1.15 * libm::tan(angle)).max(FRICTION[0]));
        let turnable = if self.is_skidding() {
            0.9 * pull.min(along) * figures.track() / figures.wheelbase()
        } else {
            1.0
        };
        let across = turnable.clamp(0.2, FRICTION[1]);
        if turnable * self.empty_weight / self.weight < 0.9 * across {
            assumed.push("Its motors are too weak to turn it on the spot on dry pavement.".into());
        }
        assumed.push(format!(
            "On dry pavement, the friction of the tyres is {} along and {} across. Their rolling resistance is {ROLLING_RESISTANCE}.",
            rounded(along),
            rounded(across)
        ));
        assumed.push(format!("The weight presses the tyres in by {} % of their radius.", 100.0 * DEFLECTION));
        json!({
            "radius": figures.wheel_radius,
            "width": figures.wheel_width,
            "spin_inertia": self.spin_inertia(),
            "stiffness": stiffness,
            "damping": 2.0 * DAMPING * (stiffness * self.mass_per_wheel()).sqrt() * if self.has_springs { 0.2 } else { 1.0 },
            "rolling_resistance": ROLLING_RESISTANCE,
            "nominal_load": load.max(1.0),
            "along": { "friction": [along, 0.95 * along], "stiffness": [10, 9], "shape": 1.3 },
            "across": { "friction": [across, 0.95 * across], "stiffness": [8, 7], "shape": 1.2 },
            "turn_slip": self.is_skidding().then_some(TURN_SLIP),
        })
    }

    fn steering(&self, assumed: &mut Vec<String>) -> Value {
        let Some(limits) = self.figures.linkage else {
            let turn_rate = (2.0 * self.top_speed / self.figures.track()).clamp(0.05, 20.0);
            return json!({ "skid": { "turn_rate": turn_rate, "response": 0.1 } });
        };
        let lock = limits.lock.unwrap_or_else(|| {
            assumed.push("The wheels steer by up to 30°. Give `turning_radius` to set that.".into());
            30_f64.to_radians()
        });
        let rate = limits.rate.unwrap_or_else(|| {
            assumed.push("The steering goes from straight ahead to full lock in half a second.".into());
            2.0 * lock
        });
        let lock = format!("{:.2} deg", lock.to_degrees().clamp(1.0, 59.9));
        json!({ "linkage": { "lock": lock, "ackermann": 1, "rate": rate.clamp(0.01, 20.0) } })
    }

    /// Electric motors: full torque from standstill, then constant power, and a limiter at the top speed.
    fn powertrain(&self, pull: f64, assumed: &mut Vec<String>) -> Value {
        const AIR_DENSITY: f64 = 1.2;
        /// In W/kg.
        const MOST_USUAL_POWER: f64 = 40.0;
        let (figures, speed, force) = (self.figures, self.top_speed, pull * self.empty_weight);
        let resistance =
            ROLLING_RESISTANCE * self.weight + 0.5 * AIR_DENSITY * self.drag_area() * speed * speed;
        let power = figures.drive.power.unwrap_or_else(|| {
            let when_empty = resistance - ROLLING_RESISTANCE * figures.payload * GRAVITY;
            let most = MOST_USUAL_POWER * self.empty_weight / GRAVITY;
            let power = rounded((0.6 * force * speed).min(most).max(1.5 * when_empty * speed));
            assumed.push(format!("The motors give {power} W. Give `power` to set that."));
            power
        });
        if force < ROLLING_RESISTANCE * self.weight {
            assumed.push("Its motors are too weak to move it. Check its mass and their torque.".into());
        } else if force.min(power / speed) < resistance {
            assumed.push(format!(
                "It does not reach its top speed, which would take about {} N and {} W.",
                rounded(resistance),
                rounded(resistance * speed)
            ));
        }
        let radius = figures.wheel_radius - tyre_deflection(figures) / 3.0;
        let corner = (power / force).min(0.99 * speed);
        let steps = if corner < 0.9 * speed { 6 } else { 0 };
        let between = (0..steps).map(|step| corner * libm::pow(speed / corner, f64::from(step) / 6.0));
        let mut curve: Vec<_> =
            between.chain([speed]).map(|at| [at / radius, force.min(power / at) * radius]).collect();
        curve.push([1.02 * speed / radius, 0.0]);
        json!({
            "full_throttle": curve,
            "engine_braking": [[speed / radius, 0.02 * self.weight * radius]],
            "gears": [1],
            "reverse": 1,
            "final_drive": 1,
        })
    }

    /// A Husky of 50 kg loses 9 % of its weight in its gears and belts. A larger driveline loses less.
    fn energy(&self, assumed: &mut Vec<String>) -> Value {
        let friction = rounded(
            (0.09 * libm::pow(50.0 * GRAVITY / self.empty_weight, 0.25)).min(0.15) * self.empty_weight
                / self.weight,
        );
        assumed.push(format!("Its motors are 75 % efficient, and its gears drag with {friction} of its weight. Give `energy` to set that."));
        json!({ "friction": friction })
    }

    fn base_controller(&self, assumed: &mut Vec<String>) -> Value {
        /// In rad/s.
        const YAW_RATE: f64 = 2.0;
        let (drive, turns_on_the_spot) = (&self.figures.drive, self.figures.linkage.is_none());
        let acceleration = drive.acceleration.unwrap_or_else(|| {
            assumed.push(format!("The base controller changes the speed by up to {ACCELERATION} m/s²."));
            ACCELERATION
        });
        if turns_on_the_spot && drive.max_yaw_rate.is_none() {
            assumed.push(format!("The base controller turns it by up to {YAW_RATE} rad/s."));
        }
        if self.is_skidding() && drive.controller_track.is_none() {
            let factor = rounded(1.0 + (self.figures.wheelbase() / self.figures.track()).powi(2));
            assumed.push(format!(
                "The base controller allows for skid, with a track that is about {factor} times the true one."
            ));
        }
        if let Some(radius) =
            drive.controller_radius.filter(|it| (it / self.figures.wheel_radius - 1.0).abs() > 0.03)
        {
            assumed.push(format!(
                "The base controller calculates with a radius of {} m, so the robot drives {} times as fast as it is asked to.",
                rounded(radius),
                rounded(self.figures.wheel_radius / radius)
            ));
        }
        json!({
            "max_speed": drive.max_speed.map(|limit| limit.min(100.0)),
            "max_reverse_speed": drive.max_reverse_speed.map(|limit| limit.min(100.0)),
            "deceleration": drive.deceleration.map(|limit| limit.clamp(0.01, 100.0)),
            "angular_deceleration": drive.angular_deceleration.map(|limit| limit.clamp(0.01, 1000.0)),
            "wheel_radius": drive.controller_radius,
            "track": drive.controller_track.filter(|_| turns_on_the_spot),
            "max_yaw_rate": turns_on_the_spot.then(|| drive.max_yaw_rate.unwrap_or(YAW_RATE).clamp(0.05, 20.0)),
            "acceleration": acceleration.clamp(0.01, 100.0),
            "angular_acceleration": drive.angular_acceleration.map(|limit| limit.clamp(0.01, 1000.0)),
        })
    }
}
