//! Sensors: the world and a pose in, a measurement out.
//!
//! A kind of sensor is one file, with a spec that implements [`Build`], and one line of [`SensorSpec`].

mod camera;
mod lidar;
mod odometry;
mod ray_grid;

use std::f64::consts::PI;

pub use camera::{Image, Intrinsics};
use input::{Placed, quantity};
pub use lidar::{LidarPoint, PointCloud};
use nalgebra::{Isometry3, Point3, UnitQuaternion};
use serde::Deserialize;
use world::{Motion, Schedule, Tick, World};

quantity!(Rate: FREQUENCY, 0.01..=Tick::PER_SECOND as f64);
quantity!(Offset: LENGTH, -30.0..=30.0);
quantity!(Turn: ANGLE, -2.0 * PI..=2.0 * PI);

/// An entry of a vehicle's `sensors`: a preset's name, or `preset: {settings}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct SensorSpec(Preset);

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Preset {
    Lidar(lidar::LidarSpec<16, 1800>),
    #[serde(rename = "lidar_128")]
    Lidar128(lidar::LidarSpec<128, 1024>),
    Camera(camera::CameraSpec),
    Odometry(odometry::OdometrySpec),
}

impl SensorSpec {
    /// The sensor, on a vehicle with these default mounts.
    pub fn build(spec: &Placed<Self>, mounts: &Mounts) -> Result<Sensor, input::Fault> {
        let built = match &spec.0 {
            Preset::Lidar(spec) => spec.build(mounts),
            Preset::Lidar128(spec) => spec.build(mounts),
            Preset::Camera(spec) => spec.build(mounts),
            Preset::Odometry(spec) => spec.build(mounts),
        };
        built.map_err(|fault| fault.or_at(&spec.place))
    }
}

trait Build {
    fn build(&self, mounts: &Mounts) -> Result<Sensor, input::Fault>;
}

trait Instrument: Send + Sync {
    fn measure(&self, world: &World, carrier: &Motion, world_from_sensor: &Isometry3<f64>) -> Measurement;
}

/// Where a vehicle carries sensors unless the mission says otherwise, in `base_link`.
#[derive(Clone, Copy, Debug)]
pub struct Mounts {
    /// With a view all round.
    pub roof: Point3<f64>,
    /// With a view ahead.
    pub front: Point3<f64>,
}

/// A sensor's `mount`. What is left out stays as the vehicle has it: level, and facing forward.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct MountSpec {
    x: Option<Offset>,
    y: Option<Offset>,
    z: Option<Offset>,
    roll: Option<Turn>,
    pitch: Option<Turn>,
    yaw: Option<Turn>,
}

impl MountSpec {
    fn or_at(self, default: Point3<f64>) -> Isometry3<f64> {
        let position = [(self.x, default.x), (self.y, default.y), (self.z, default.z)];
        let [roll, pitch, yaw] = [self.roll, self.pitch, self.yaw].map(|turn| turn.map_or(0.0, |turn| *turn));
        let position = position.map(|(given, default)| given.map_or(default, |offset| *offset));
        Isometry3::from_parts(position.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw))
    }
}

/// The kinds of measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Gives [`Measurement::Cloud`].
    Lidar,
    /// Gives [`Measurement::Image`].
    Camera,
    /// Gives [`Measurement::Odometry`].
    Odometry,
}

impl Kind {
    /// The name of a vehicle's first sensor of this kind.
    pub fn default_name(self) -> &'static str {
        match self {
            Self::Lidar => "lidar",
            Self::Camera => "camera",
            Self::Odometry => "odom",
        }
    }
}

/// A sensor on a vehicle.
pub struct Sensor {
    /// What it measures.
    pub kind: Kind,
    /// Its name, if the mission gives one.
    pub name: Option<Placed<String>>,
    /// Its frame has x forward and z up, whatever its kind.
    pub body_from_sensor: Isometry3<f64>,
    /// When it measures.
    pub schedule: Schedule,
    instrument: Box<dyn Instrument>,
}

impl Sensor {
    /// What it sees from a vehicle in this state.
    pub fn measure(&self, world: &World, carrier: &Motion) -> Measurement {
        self.instrument.measure(world, carrier, &(carrier.world_from_body * self.body_from_sensor))
    }
}

/// What a sensor gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Measurement {
    /// One turn of a LiDAR.
    Cloud(PointCloud),
    /// One frame of a camera.
    Image(Image),
    /// The motion of `base_link`.
    Odometry(Motion),
}

#[cfg(test)]
mod fixtures {
    use nalgebra::{Point2, Vector2};
    use world::{Area, GeoPoint, Ground, HeightGrid, LocalFrame};

    use super::*;

    /// Measures, from 2 m above the origin and facing east, ground of this shape.
    pub fn measure(spec: &str, height: impl Fn(Point2<f64>) -> f64) -> Measurement {
        let grid = HeightGrid::from_fn(Area::centred(Point2::origin(), Vector2::repeat(600.0)), 1.0, height);
        let world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
        let spec = input::Document::parse(spec, "test".as_ref()).unwrap().decode().unwrap();
        let mounts = Mounts { roof: Point3::new(0.0, 0.0, 2.0), front: Point3::new(0.0, 0.0, 2.0) };
        SensorSpec::build(&spec, &mounts).unwrap().measure(&world, &Motion::default())
    }
}
