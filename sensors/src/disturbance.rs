//! The numbers in a measurement that an injected fault can change.

use config::units::{ACCELERATION, ANGLE, ANGULAR_SPEED, Dimension, LENGTH, NUMBER, PRESSURE, SPEED};
use nalgebra::{Point2, UnitQuaternion, Vector3};
use world::{LocalFrame, Motion};

use crate::Measurement;

/// A kind of number that flows from one of a vehicle's units to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "docs/reference/benches.md defines each")]
pub enum SignalQuantity {
    Range,
    Brightness,
    X,
    Y,
    Yaw,
    Speed,
    TurnRate,
    Acceleration,
    Pressure,
    Throttle,
    Brake,
    Steer,
    Pitch,
    Roll,
}

/// Gives what becomes of each number.
pub type SignalChange<'a> = &'a mut dyn FnMut(SignalQuantity, f64) -> f64;

impl SignalQuantity {
    /// Those of a [`Motion`].
    pub const OF_MOTION: &[Self] = &[Self::X, Self::Y, Self::Yaw, Self::Speed, Self::TurnRate];

    /// What a mission calls it, and writes it in.
    pub fn key(self) -> (&'static str, &'static Dimension) {
        match self {
            Self::Range => ("range", &LENGTH),
            Self::Brightness => ("brightness", &NUMBER),
            Self::X => ("x", &LENGTH),
            Self::Y => ("y", &LENGTH),
            Self::Yaw => ("yaw", &ANGLE),
            Self::Speed => ("speed", &SPEED),
            Self::TurnRate => ("turn_rate", &ANGULAR_SPEED),
            Self::Acceleration => ("acceleration", &ACCELERATION),
            Self::Pressure => ("pressure", &PRESSURE),
            Self::Throttle => ("throttle", &NUMBER),
            Self::Brake => ("brake", &NUMBER),
            Self::Steer => ("steer", &NUMBER),
            Self::Pitch => ("pitch", &NUMBER),
            Self::Roll => ("roll", &NUMBER),
        }
    }
}

impl Measurement {
    /// Passes each of its quantities through `change`.
    pub fn disturb(&mut self, frame: &LocalFrame, change: SignalChange) {
        let mut range = |range: f32| change(SignalQuantity::Range, range.into()).max(0.0) as f32;
        let mut along_ray = |position: &mut [f32; 3]| {
            let before = Vector3::from(*position).norm();
            let factor = range(before) / before;
            *position = position.map(|axis| axis * factor);
        };
        match self {
            Self::Returns(points) => points.iter_mut().for_each(|point| along_ray(&mut point.position)),
            Self::DepthCloud(cloud) => {
                cloud.pixels.iter_mut().for_each(|point| along_ray(&mut point.position))
            }
            Self::Scan(crate::Scan { ranges, .. }) | Self::Depth(crate::Image { pixels: ranges, .. }) => {
                ranges.iter_mut().filter(|it| it.is_finite()).for_each(|it| *it = range(*it));
            }
            Self::Colour(picture) => {
                for level in picture.pixels.as_flattened_mut() {
                    *level =
                        (change(SignalQuantity::Brightness, f64::from(*level) / 255.0) * 255.0).round() as u8;
                }
            }
            Self::Detections(detections) => {
                for [x, y, _] in detections.iter_mut().map(|detection| &mut detection.position) {
                    [*x, *y] = shifted(Point2::new(*x, *y).cast(), change).cast::<f32>().into();
                }
            }
            Self::Odometry(odometry) => disturb_motion(&mut odometry.motion, change),
            Self::Imu(imu) => {
                imu.orientation = turned(imu.orientation, change);
                imu.angular_velocity.z = change(SignalQuantity::TurnRate, imu.angular_velocity.z);
                imu.acceleration.x = change(SignalQuantity::Acceleration, imu.acceleration.x);
            }
            Self::Range { range: measured, .. } => {
                *measured = if measured.is_finite() { range(*measured) } else { *measured }
            }
            Self::Velocity { velocity, .. } => velocity.x = change(SignalQuantity::Speed, velocity.x),
            Self::Pressure { pressure, .. } => *pressure = change(SignalQuantity::Pressure, *pressure),
            Self::Fix(fix) if fix.altitude.is_nan() => {}
            Self::Fix(fix) => fix.place = frame.to_geo(shifted(frame.to_local(fix.place), change)),
            Self::Classes(_) | Self::Instances(_) | Self::Calibration(_) | Self::Battery(_) => {}
        }
    }
}

/// Passes each of [`SignalQuantity::OF_MOTION`] through `change`.
pub fn disturb_motion(motion: &mut Motion, change: SignalChange) {
    let (position, pose) = (shifted(motion.position(), change), &mut motion.world_from_body);
    (pose.translation.x, pose.translation.y) = (position.x, position.y);
    pose.rotation = turned(pose.rotation, change);
    motion.velocity.x = change(SignalQuantity::Speed, motion.velocity.x);
    motion.angular_velocity.z = change(SignalQuantity::TurnRate, motion.angular_velocity.z);
}

fn shifted(point: Point2<f64>, change: SignalChange) -> Point2<f64> {
    Point2::new(change(SignalQuantity::X, point.x), change(SignalQuantity::Y, point.y))
}

fn turned(rotation: UnitQuaternion<f64>, change: SignalChange) -> UnitQuaternion<f64> {
    UnitQuaternion::new(Vector3::z() * change(SignalQuantity::Yaw, 0.0)) * rotation
}
