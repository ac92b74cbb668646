//! What a log says of one vehicle.

use nalgebra::{Point3, UnitQuaternion, Vector3};
use world::GeoPoint;

use crate::{Role, Series};

/// A pose in a frame of the robot's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In metres.
    pub position: Point3<f64>,
    /// `None` if the log gives only positions.
    pub attitude: Option<UnitQuaternion<f64>>,
    /// The velocity along the body's axes, if the log gives it.
    pub velocity: Option<Vector3<f64>>,
    /// Likewise.
    pub yaw_rate: Option<f64>,
}

/// A position from a satellite receiver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    /// Where.
    pub place: GeoPoint,
    /// The standard deviation along each axis, if the receiver states it.
    pub sigma: Option<f64>,
}

/// What an IMU measured, along its own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImuReading {
    /// With gravity.
    pub specific_force: Vector3<f64>,
    /// In rad/s.
    pub angular_velocity: Vector3<f64>,
    /// If it estimates one.
    pub attitude: Option<UnitQuaternion<f64>>,
    /// It is the mean of so many messages.
    pub count: u32,
}

/// The measurements of one vehicle. What the log does not have is empty.
#[derive(Clone, Default)]
pub struct Drive {
    /// From odometry or from a localisation.
    pub poses: Series<Pose>,
    /// The frame of those, if the log names it.
    pub pose_frame: String,
    /// Those without a fix are left out.
    pub fixes: Series<Fix>,
    /// The speed and the yaw rate that were asked for. `None` while something else had control.
    pub commands: Series<Option<[f64; 2]>>,
    /// Of the chosen IMU.
    pub imu: Series<ImuReading>,
    /// From a gyro.
    pub yaw_rates: Series<f64>,
    /// Of the left and the right wheels, in rad/s.
    pub wheel_spins: Series<[f64; 2]>,
    /// The first and the last time of each piece, if the log is made of pieces whose poses have nothing in common.
    pub pieces: Vec<[f64; 2]>,
}

/// What was kept of a topic.
pub(crate) enum Samples {
    Poses(Series<Pose>),
    Fixes(Series<Fix>),
    Commands(Series<Option<[f64; 2]>>),
    Imu(Series<ImuReading>),
    None,
}

impl Samples {
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Poses(_) => Some(Role::Pose),
            Self::Fixes(_) => Some(Role::Fix),
            Self::Commands(_) => Some(Role::Command),
            Self::Imu(_) => Some(Role::Imu),
            Self::None => None,
        }
    }

    pub fn times(&self) -> &[f64] {
        match self {
            Self::Poses(series) => &series.times,
            Self::Fixes(series) => &series.times,
            Self::Commands(series) => &series.times,
            Self::Imu(series) => &series.times,
            Self::None => &[],
        }
    }
}

impl Pose {
    /// The direction of the nose, if the log gives it.
    pub fn yaw(&self) -> Option<f64> {
        self.attitude.map(yaw_of)
    }
}

pub(crate) fn yaw_of(attitude: UnitQuaternion<f64>) -> f64 {
    let forward = attitude * Vector3::x();
    libm::atan2(forward.y, forward.x)
}

impl Fix {
    /// A receiver writes 0, 0 until it has a fix.
    pub(crate) fn new(lat: f64, lon: f64, sigma: Option<f64>) -> Option<Self> {
        let (place, sigma) = (GeoPoint { lat, lon }, sigma.filter(|sigma| *sigma > 0.0 && sigma.is_finite()));
        (place.is_valid() && (lat, lon) != (0.0, 0.0)).then_some(Self { place, sigma })
    }
}
