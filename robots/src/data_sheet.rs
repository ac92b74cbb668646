//! The keys of a data sheet, and the shape of a robot that has nothing else.

use std::f64::consts::FRAC_PI_3;

use config::units::LENGTH;
use config::{InputError, InputErrors, Located, ShortOrLong, SourceLocation, quantity};
use nalgebra::{Point3, Vector3};
use serde::Deserialize;
use vehicles::spec::{Mass, Size};

use crate::figures::{
    Axle, Bounds, DriveLimits, MassProperties, RobotFigures, SteeringLimits, bounds_of, rounded,
};

quantity!(pub(crate) TopSpeed: SPEED, 0.05..=60.0);
quantity!(pub(crate) Power: POWER, 0.1..=2e6);
quantity!(pub(crate) Payload: MASS, 0.0..=2e5);

/// Those that no whole vehicle file has. `steering` is in both, in different forms.
pub(crate) const KEYS: [&str; 12] = [
    "mass",
    "size",
    "wheelbase",
    "track",
    "wheel_radius",
    "top_speed",
    "power",
    "payload",
    "steepest_grade",
    "ground_clearance",
    "wheel_width",
    "turning_radius",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DataSheet {
    /// Checked before decoding.
    #[serde(rename = "version")]
    _version: f64,
    pub name: Option<String>,
    pub mass: Option<Located<Mass>>,
    pub size: Option<Located<ShortOrLong<String, Vec<Size>>>>,
    pub wheelbase: Option<Located<Size>>,
    pub track: Option<Located<Size>>,
    pub wheel_radius: Option<Located<Size>>,
    pub top_speed: Option<TopSpeed>,
    pub steering: Option<Located<SteeringKind>>,
    pub power: Option<Power>,
    /// What it carries, beside its own mass.
    pub payload: Option<Payload>,
    pub steepest_grade: Option<Located<String>>,
    pub ground_clearance: Option<Located<Size>>,
    pub wheel_width: Option<Located<Size>>,
    pub turning_radius: Option<Located<Size>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SteeringKind {
    Skid,
    Differential,
    Ackermann,
}

impl DataSheet {
    /// The robot that it describes alone, before [`Self::apply_to`].
    pub fn figures(
        &self,
        file: &SourceLocation,
        assumed: &mut Vec<String>,
    ) -> Result<RobotFigures, InputErrors> {
        let (Some(mass), Some(size), Some(wheelbase), Some(track), Some(radius), Some(_), Some(steering)) = (
            &self.mass,
            &self.size,
            &self.wheelbase,
            &self.track,
            &self.wheel_radius,
            self.top_speed,
            &self.steering,
        ) else {
            return Err(self.missing_keys(file).into());
        };
        let (length, width, height) = dimensions(size)?;
        let is_differential = steering.value == SteeringKind::Differential;
        let mut errors = InputErrors::default();
        for (is_wrong, key, cause) in [
            (***wheelbase >= length, wheelbase, "the wheelbase is longer than the vehicle"),
            (***track >= width, track, "the track is wider than the vehicle"),
            (
                2.0 * ***radius > if is_differential { length } else { ***wheelbase },
                radius,
                "wheels of this radius do not fit between the axles",
            ),
        ] {
            if is_wrong {
                errors.push(key.error(cause).help("check its unit, and give `size` as length, width and height, and the radius of a wheel and not its diameter"));
            }
        }
        let (mass, wheelbase, track, radius) = (***mass, ***wheelbase, ***track, ***radius);
        let mut given_or = |given: Option<f64>, estimate: f64, what: &str| {
            assumed.extend(given.is_none().then(|| format!("The {what} is {} m.", rounded(estimate))));
            given.unwrap_or(estimate)
        };
        let height = given_or(height, 2.6 * radius, "height");
        let clearance = given_or(
            self.ground_clearance.as_ref().map(|it| ***it),
            (0.8 * radius).min(height / 2.0),
            "ground clearance",
        );
        let wheel_width = (width - track).clamp(0.2 * radius, 0.8 * radius);
        let wheel_width =
            given_or(self.wheel_width.as_ref().map(|it| ***it), wheel_width, "width of a wheel");
        if let Some(key) = self.ground_clearance.as_ref().filter(|_| clearance >= 0.9 * height) {
            errors.push(
                key.error("this leaves no room for a body")
                    .help("give the height in `size`, and check the units"),
            );
        }
        errors.or_value(Some(()))?;

        let wheels =
            |x: f64, is_steered, is_driven| Axle { x, track, is_steered, is_driven, caster_radius: None };
        let caster = Axle {
            x: -wheelbase,
            track: 0.0,
            is_steered: false,
            is_driven: false,
            caster_radius: Some(radius / 2.0),
        };
        let (axles, middle, centre_x) = match steering.value {
            SteeringKind::Differential => {
                (vec![wheels(0.0, false, true), caster], -wheelbase / 2.0, -wheelbase / 4.0)
            }
            kind => (
                vec![
                    wheels(wheelbase / 2.0, kind == SteeringKind::Ackermann, true),
                    wheels(-wheelbase / 2.0, false, true),
                ],
                0.0,
                0.0,
            ),
        };
        assumed.push(match steering.value {
            SteeringKind::Differential => {
                "One caster, half the size of the wheels, carries a quarter of the weight behind them.".into()
            }
            _ => "All four wheels are driven, and carry the same weight.".into(),
        });
        let part = |length: f64, width: f64, z: [f64; 2]| -> Bounds {
            [0, 1].map(|end| {
                Point3::new(middle + (end as f64 - 0.5) * length, (end as f64 - 0.5) * width, z[end])
            })
        };
        let (between_wheels, waist) = (
            (track - wheel_width).max(track / 2.0),
            (clearance + radius / 2.0).min(f64::midpoint(clearance, height)),
        );
        let upper_width = if width > track + 1.1 * wheel_width { width } else { between_wheels };
        let body = vec![
            part((wheelbase + 1.2 * radius).min(length), between_wheels, [clearance, waist]),
            part(length, upper_width, [waist, height]),
        ];
        let centre = Point3::new(centre_x, 0.0, (height / 2.0).max(clearance));
        assumed.push(format!(
            "The mass fills the vehicle's box evenly, with its centre {} m above the ground.",
            rounded(centre.z)
        ));
        assumed.push("The body is a box of the full length, above a shorter box between the wheels.".into());
        Ok(RobotFigures {
            name: String::new(),
            mass: MassProperties::of_box(mass, centre, Vector3::new(length, width, height)),
            payload: 0.0,
            outline: part(length, width, [0.0, height]),
            body,
            axles,
            wheel_radius: radius,
            wheel_width,
            wheel_inertia: 0.0,
            linkage: (steering.value == SteeringKind::Ackermann).then(SteeringLimits::default),
            rocker_travel: None,
            is_unsprung: false,
            drive: DriveLimits::default(),
        })
    }

    fn missing_keys(&self, file: &SourceLocation) -> InputError {
        let keys = [
            ("`mass`", self.mass.is_some()),
            ("`size`", self.size.is_some()),
            ("`wheelbase`", self.wheelbase.is_some()),
            ("`track`", self.track.is_some()),
            ("`wheel_radius`", self.wheel_radius.is_some()),
            ("`top_speed`", self.top_speed.is_some()),
            ("`steering`", self.steering.is_some()),
        ];
        let missing: Vec<_> =
            keys.into_iter().filter_map(|(key, is_given)| (!is_given).then_some(key)).collect();
        let error = file.error(format!("this data sheet lacks {}", missing.join(", ")));
        error.help("add what is missing, or name a model that has it with `base`; `steering` is skid, differential or ackermann")
    }

    /// Puts in the figures that do not change the shape of a robot.
    pub fn apply_to(&self, figures: &mut RobotFigures, assumed: &mut Vec<String>) -> Result<(), InputError> {
        figures.name = self.name.clone().unwrap_or(std::mem::take(&mut figures.name));
        figures.mass =
            self.loaded(figures.mass, bounds_of(figures.body.concat()).unwrap_or_default(), assumed);
        figures.payload = self.payload.map_or(0.0, |payload| *payload);
        let (wheelbase, drive) = (figures.wheelbase(), &mut figures.drive);
        if let Some(speed) = self.top_speed {
            (drive.top_speed, drive.max_speed) = (Some(*speed), None);
        }
        drive.power = self.power.map(|it| *it);
        drive.steepest_grade = self.steepest_grade.as_ref().map(slope).transpose()?;
        if let Some(radius) = &self.turning_radius {
            let not_steered =
                || radius.error("a vehicle that turns on the spot has no turning radius").help("remove it");
            let lock = libm::atan(wheelbase / ***radius);
            if lock > FRAC_PI_3 {
                return Err(radius
                    .error("no steering is so sharp")
                    .help("give the radius of the path of the middle of the rear axle"));
            }
            figures.linkage.as_mut().ok_or_else(not_steered)?.lock = Some(lock);
        }
        Ok(())
    }

    /// With its `mass` in place of the vehicle's own, and its `payload` on top of the body.
    pub fn loaded(
        &self,
        own: MassProperties,
        [min, max]: Bounds,
        assumed: &mut Vec<String>,
    ) -> MassProperties {
        let mass = self.mass.as_ref().map_or(own.mass, |mass| ***mass);
        let own = MassProperties { mass, inertia: own.inertia * mass / own.mass, ..own };
        let Some(payload) = self.payload.filter(|payload| **payload > 0.0) else { return own };
        let size = (max - min).component_mul(&Vector3::new(0.5, 0.5, 0.25));
        let centre = Point3::new(own.centre.x, 0.0, max.z + size.z / 2.0);
        assumed.push(format!(
            "It carries the payload of {} kg on top, with its centre {} m above the ground.",
            *payload,
            rounded(centre.z)
        ));
        own.joined(MassProperties::of_box(*payload, centre, size))
    }

    /// Those of the keys that describe its shape which are given.
    pub fn shape_keys(&self) -> impl Iterator<Item = (&'static str, &SourceLocation)> {
        let sizes = [
            ("wheelbase", &self.wheelbase),
            ("track", &self.track),
            ("wheel_radius", &self.wheel_radius),
            ("ground_clearance", &self.ground_clearance),
            ("wheel_width", &self.wheel_width),
        ];
        let sizes = sizes.into_iter().filter_map(|(key, value)| Some((key, &value.as_ref()?.place)));
        sizes
            .chain(self.size.iter().map(|it| ("size", &it.place)))
            .chain(self.steering.iter().map(|it| ("steering", &it.place)))
    }
}

/// The length, the width and any height, from a list or from text such as `1.52 x 1.38 m`.
fn dimensions(size: &Located<ShortOrLong<String, Vec<Size>>>) -> Result<(f64, f64, Option<f64>), InputError> {
    let lengths: Vec<f64> = match &size.value {
        ShortOrLong::Long(lengths) => lengths.iter().map(|length| **length).collect(),
        ShortOrLong::Short(text) => {
            let parts = || text.split(['x', 'X', '×']).map(str::trim);
            let unit = parts().next_back().and_then(config::units::split).map_or("", |(_, unit)| unit);
            let length = |part: &str| match part.parse::<f64>() {
                Ok(_) => LENGTH.parse(&format!("{part} {unit}"), 0.001..=30.0),
                Err(_) => LENGTH.parse(part, 0.001..=30.0),
            };
            parts().map(length).collect::<Result<_, _>>().map_err(|error| error.or_at(&size.place))?
        }
    };
    match lengths[..] {
        [length, width] => Ok((length, width, None)),
        [length, width, height] => Ok((length, width, Some(height))),
        _ => Err(size
            .error("a size has two or three lengths")
            .help("write it like `[1.52 m, 1.38 m, 0.83 m]`: length, width and height")),
    }
}

/// The angle of a slope that is written as one, or in per cent.
fn slope(text: &Located<String>) -> Result<f64, InputError> {
    let angle = match text.trim().ends_with('%') {
        true => config::units::NUMBER.parse(text, 0.03..=1.73).map(libm::atan),
        false => config::units::ANGLE.parse(text, 0.03..=FRAC_PI_3),
    };
    angle.map_err(|error| error.or_at(&text.place))
}
